"""Choose the files beside a master that its students were given."""

import re
from collections.abc import Iterator
from pathlib import Path

from grader.importers.master import Master

_CLUTTER = re.compile(r"(^|/)(\.|__pycache__|feedback/|nbgrader_config\.py)|\.(ipynb|pyc)$")


def data_of(master: Master, *, whole_folder: bool) -> dict[str, Path]:
    """By the path that the notebook uses. What is declared and cannot be copied is remarked on.

    Args:
        whole_folder: Take every file, as nbgrader releases them, and not only those that it names.
    """
    folder = master.path.parent
    text = "\n".join(cell.test or cell.source for cell in master.cells)
    chosen = [path for path in sorted(folder.iterdir()) if whole_folder or _is_named(path, text)]
    for name in master.files:
        if (folder / name).exists() and (folder / name).resolve().is_relative_to(folder.resolve()):
            chosen.append(folder / name)
        else:
            master.remarks.append((0, f"{name} is not in its folder, so it was not copied."))
    secret = [folder / name for name in master.secret_files]
    for name in master.secret_files:
        remark = f"{name} is for the autograder only. Students get data/, so it was not copied."
        master.remarks.append((0, remark))
    files = {
        file.relative_to(folder).as_posix(): file
        for path in chosen
        for file in _files_in(path)
        if not any(file.is_relative_to(other) for other in secret)
    }
    return {name: file for name, file in files.items() if not _CLUTTER.search(name)}


def _is_named(path: Path, text: str) -> bool:
    name, stem = re.escape(path.name), re.escape(path.name.removesuffix(".py"))
    imported = rf"(?m:^\s*(from|import|%run)\s+{stem}\b)"
    used = rf"""["'(](\./)?{name}(/|["'],)""" if path.is_dir() else rf"(?<![\w.-]){name}(?![\w-])"
    return bool(re.search(f"{imported}|{used}", text))


def _files_in(path: Path) -> Iterator[Path]:
    return (file for file in (path, *sorted(path.glob("**/*"))) if file.is_file())
