"""The software that a verdict depends on: Gabarito, Python and the libraries."""

import hashlib
import os
import platform
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

from grader.model.engine import engine_version
from grader.session.environment import library_folders

# A course's own library is edited in place, so it counts by its code. One with more modules than
# this is somebody's release: its version tells as much, and is far quicker to read.
_MOST_MODULES = 100
_INSTALLED = re.compile(r"([^-]+)-([^-]+).*\.(?:dist|egg)-info")
# Not a parser, so that it also finds the imports in a string such as SETUP.
_IMPORT = re.compile(r"from +(\w+)[\w.]* +import\b|import +([\w., ]+)")


def software_for(code: Iterable[str]) -> dict[str, str]:
    """Versions by name, such as `{"Python": "3.12.1", "numpy": "2.1.0", ...}`.

    Every installed library counts, since a student may import any. `code` is the assignment's.
    """
    found = {"Gabarito": engine_version(judging=True), "Python": platform.python_version()}
    installed = _installed()
    return found | dict(sorted((installed | _edited_in_place(code, installed)).items()))


def pickling_software() -> str:
    """What two machines must share to exchange a build: "Gabarito 0.2.0+1a2b on Python 3.12"."""
    major, minor = sys.version_info[:2]
    return f"Gabarito {engine_version(judging=True)} on Python {major}.{minor}"


def versions_by_import(code: Iterable[str]) -> dict[str, str]:
    """Libraries by the names that import them, as `{"sklearn": "1.5.2", ...}`. It is slow.

    `code` is the assignment's, for the loose modules that it uses.
    """
    from importlib.metadata import packages_distributions

    installed = _installed()
    found = {
        name: version
        for name, (distribution, *_) in packages_distributions().items()
        if (version := installed.get(re.sub(r"[-_.]+", "_", distribution or "").lower()))
    }
    edited = _edited_in_place(code, installed)
    return {name.removeprefix("module "): digest for name, digest in edited.items()} | found


def differences(old: dict[str, str], new: dict[str, str]) -> list[str]:
    """In words, such as `["numpy 2.1.0 -> 2.2.0"]`. What was only added or removed comes last."""
    changed = [f"{n} {old[n]} -> {new[n]}" for n in old if new.get(n, old[n]) != old[n]]
    added = [f"{name} was installed" for name in new if name not in old]
    removed = [f"{name} was removed" for name in old if name not in new]
    return changed or added + removed


def _installed() -> dict[str, str]:
    """From the folders' names, since `importlib.metadata` would parse a file for each."""
    versions: dict[str, str] = {}
    for folder in library_folders():
        with suppress(OSError):  # Python's path may name a folder that does not exist.
            for found in filter(None, map(_INSTALLED.fullmatch, sorted(os.listdir(folder)))):
                versions.setdefault(found[1].lower(), found[2])
    versions.pop("gabarito", None)
    return versions


def _edited_in_place(code: Iterable[str], installed: Collection[str]) -> dict[str, str]:
    """Digests of the small libraries that `code` imports, also through a loose module."""
    digests = {}
    seen = {"grader", "__main__", *sys.stdlib_module_names}
    waiting = imported(code) | {"sitecustomize"}  # Python itself imports that one.
    while waiting := waiting - seen:
        seen.add(name := waiting.pop())
        if texts := [path.read_text("latin-1") for path in _modules(name)]:
            digests[f"module {name}"] = hashlib.sha256(ascii(texts).encode()).hexdigest()[:12]
            if name.lower() not in installed:
                waiting |= imported(texts)
    return digests


def imported(code: Iterable[str]) -> set[str]:
    """The top-level names that it imports: `{"scipy"}` for `["from scipy.linalg import lu"]`."""
    lists = (first or second for text in code for first, second in _IMPORT.findall(text))
    return {name for names in lists for name in re.findall(r"(?:^|,)\s*(\w+)", names)}


def _modules(name: str) -> list[Path]:
    """The files of a small library; none if it is large, or absent."""
    try:
        spec = find_spec(name)
    except ValueError:  # Already imported, and from no file.
        return []
    if spec is None:
        return []
    folders = spec.submodule_search_locations
    if folders is None:
        paths = [spec.origin or ""]
    else:
        paths = list(islice(_modules_in(folders), _MOST_MODULES + 1))
    return sorted(map(Path, filter(os.path.isfile, paths))) if len(paths) <= _MOST_MODULES else []


def _modules_in(folders: Iterable[str]) -> Iterator[str]:
    for top in folders:
        for folder, inner, names in os.walk(top):
            inner[:] = [name for name in inner if name != "__pycache__"]
            yield from (os.path.join(folder, name) for name in names if name.endswith(".py"))
