"""Find the files that the author's code reads, beyond those that every assignment has."""

import hashlib
import os
import site
import sys
import sysconfig
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

_READING = frozenset({"open", "os.listdir", "os.scandir", "sqlite3.connect"})  # Audit events.
_PACKAGE = Path(__file__).parents[1]
# An import reads a library's files. A session, which a scenario drives, reads its scratch folder.
_READ_FOR_THEMSELVES = ("<frozen importlib", os.path.join(_PACKAGE, "session", ""))
_watching: ContextVar[tuple[Collection[str], set[str]] | None] = ContextVar("_", default=None)


@contextmanager
def watching(authors_files: Collection[str], opened: set[str]) -> Iterator[None]:
    """Add to `opened` each file or folder that code from `authors_files` tries to read.

    Example:
        with watching(["solutions/lab/hidden.py"], opened := set()):
            make_keys(measurer)
    """
    _listen()
    token = _watching.set((authors_files, opened))
    try:
        yield
    finally:
        _watching.reset(token)


def digests(root: Path, names: Iterable[str]) -> dict[str, str]:
    """Of what each file holds now, by its name from `root`, so that a course can be moved."""
    return dict(sorted((_name(root, root / name), _digest(root / name)) for name in names))


def _name(root: Path, path: Path) -> str:
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _digest(path: Path) -> str:
    try:
        if path.is_dir():
            names = sorted(name for name in os.listdir(path) if not name.startswith((".", "__")))
            return hashlib.sha256(ascii(names).encode()).hexdigest()
        if not path.is_file():  # Such as /dev/urandom, which has no end.
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


@cache
def _listen() -> None:
    sys.addaudithook(_on_event)  # Python cannot remove a hook, so there is only ever one.


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _READING or not (watched := _watching.get()):
        return
    authors_files, opened = watched
    path = arguments[0]
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_CREAT)
    if writes or not isinstance(path, str | bytes | os.PathLike):
        return
    if _for_author(sys._getframe().f_back, authors_files):
        path = os.path.abspath(os.fsdecode(path))
        if not path.startswith(_not_the_authors()):
            opened.add(path)


def _for_author(frame: FrameType | None, authors_files: Collection[str]) -> bool:
    """Whether the author's code asked for this, and nothing that only works on its behalf."""
    while frame and not frame.f_code.co_filename.startswith(_READ_FOR_THEMSELVES):
        if frame.f_code.co_filename in authors_files:
            return True
        frame = frame.f_back
    return False


@cache
def _not_the_authors() -> tuple[str, ...]:
    """Libraries count by their versions, and the system's own files change all the time."""
    libraries = (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))
    folders = (*libraries, str(_PACKAGE), "/proc", "/sys", "/etc", "/usr/share")
    scratch = os.path.join(os.path.realpath(tempfile.gettempdir()), "gabarito-build-")  # Of data/.
    return (scratch, *(os.path.join(folder, "") for folder in folders))
