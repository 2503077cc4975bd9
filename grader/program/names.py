"""What a file's name says: whether it is safe, clutter, an archive or a program."""

import re
from collections.abc import Container

from grader.program.text import nfc

_PROGRAM = re.compile(r"(\.(ipynb|pyw?))+( ?\(\d+\))?(\.(txt|json))?$", re.I)
_ARCHIVE = re.compile(r"\.(zip|tgz|tar(\.(gz|bz2|xz))?)$", re.I)
_SPREADSHEET = re.compile(r"\.(csv|tsv|xlsx?|ods)$", re.I)
_CLUTTER_FOLDERS = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "venv"}
_CLUTTER_FILES = {"thumbs.db", "desktop.ini"}
_UNWRITABLE = re.compile(r'[\x00-\x1f:*?"<>|\ud800-\udfff]')
_LONGEST_PART = 240  # In bytes: disks allow 255, and `unused` may add a few.


def is_program(path: str) -> bool:
    return bool(_PROGRAM.search(path))


def is_archive(path: str) -> bool:
    return bool(_ARCHIVE.search(path))


def is_spreadsheet(path: str) -> bool:
    return bool(_SPREADSHEET.search(path))


def is_clutter(path: str) -> bool:
    """Whether an editor, an archiver or a package manager left it there."""
    *folders, name = path.split("/")
    return (
        any(folder.startswith(".") or folder in _CLUTTER_FOLDERS for folder in folders)
        or name.lower() in _CLUTTER_FILES
        or name.startswith(("._", "~$", ".#"))
        or (name.startswith(".") and not is_program(name))
    )


def base(path: str) -> str:
    return path.rpartition("/")[2]


def stem(name: str) -> str:
    """The name without its extension, which may be double: `.ipynb.txt`, `.tar.gz`."""
    bare = _PROGRAM.sub("", _ARCHIVE.sub("", name))
    return (bare if bare != name else re.sub(r"\.[A-Za-z0-9]{1,5}$", "", name)) or name


def leaves_folder(name: str) -> bool:
    return bool(re.search(r"^[/\\]|^[A-Za-z]:[/\\]|(^|[/\\])\.\.([/\\]|$)", name))


def safe_path(name: str) -> str:
    """A relative path that stays inside its folder and that a disk accepts."""
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]
    cut = (_UNWRITABLE.sub("_", part).encode()[-_LONGEST_PART:] for part in parts)
    path = "/".join(part.decode(errors="ignore") for part in cut)
    return path + "/" if path and name.endswith(("/", "\\")) else path


def unused(path: str, taken: Container[str], number: int) -> str:
    """`path` in one Unicode form, or a numbered one if that is taken."""
    path = free = nfc(path)
    while free in taken:
        free = f"{path.removesuffix(base(path))}{number}-{base(path)}"
        number += 1
    return free
