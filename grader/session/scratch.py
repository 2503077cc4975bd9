"""Remember a scratch folder, and put it back as it was.

The folder is the student's, so no path in it is followed: each step opens one name in a folder
that is already open, and refuses a link.
"""

import os
import shutil
import stat
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from typing import BinaryIO, TypeAlias

_SECOND = 10**9
_DAY = 86_400 * _SECOND


class _Harm(IntEnum):
    """The worst that was done to the entries of a snapshot."""

    NONE = 0
    WRITTEN = 1  # Such files are mended in place: SQLite notices if its open file is another.
    REPLACED = 2


@dataclass
class _File:
    content: bytes
    mode: int
    modified: int
    identity: tuple[int, ...] = ()  # Differs once the file has been written, moved or replaced.


# By name: a file, a folder, or where a symbolic link points.
_Tree: TypeAlias = "dict[str, _File | _Tree | str]"


class Snapshot:
    """A folder's files at one time, in memory. Those unchanged since `earlier` are shared with it.

    `known` spares reading the files that were just written there, by relative path. Raises OSError
    for what could not be put back, such as a pipe, or for more than `most` bytes of new content.

    >>> snapshot = Snapshot(folder, most=1 << 20)
    >>> snapshot.restore()
    """

    def __init__(
        self,
        folder: str,
        most: int,
        earlier: "Snapshot | None" = None,
        known: Mapping[str, bytes] | None = None,
    ) -> None:
        self.size = 0  # Of the content that this snapshot alone holds.
        self._folder, self._most, self._known = folder, most, known or {}
        with _opened(folder) as root:
            found = os.fstat(root)
            self._owner = found.st_uid, found.st_gid
            try:
                self._tree: _Tree = self._read(root, "", earlier._tree if earlier else {})
            except RecursionError:
                raise OSError("the folder is too deep") from None

    def restore(self) -> None:
        """Undo all that was done to the folder since. Raises OSError if it cannot."""
        with _opened(self._folder) as root:
            try:
                # Which files were written anew would itself be a message, so it is none or all.
                harm = _prune(root, self._tree)
                if harm is _Harm.REPLACED:
                    _prune(root, {})
                if harm:
                    self._write(root, self._tree, in_place=harm is _Harm.WRITTEN)
            except RecursionError:
                raise OSError("the folder is too deep") from None

    def _read(self, folder: int, prefix: str, earlier: _Tree) -> _Tree:
        tree: _Tree = {}
        for name in os.listdir(folder):
            found, before = os.lstat(name, dir_fd=folder), earlier.get(name)
            if stat.S_ISDIR(found.st_mode):
                with _opened(name, folder) as inner:
                    below = before if isinstance(before, dict) else {}
                    tree[name] = self._read(inner, f"{prefix}{name}/", below)
            elif stat.S_ISLNK(found.st_mode):
                tree[name] = os.readlink(name, dir_fd=folder)
            elif isinstance(before, _File) and before.identity == _identity(found):
                tree[name] = before
            else:
                with _opened(name, folder) as file:
                    tree[name] = self._read_file(file, self._known.get(prefix + name))
        return tree

    def _read_file(self, descriptor: int, content: bytes | None) -> _File:
        found = os.fstat(descriptor)
        _require_plain(found)
        if content is None:
            self.size += found.st_size
            if self.size > self._most:
                raise OSError("there is too much to remember")
            with open(descriptor, "rb", closefd=False) as reader:
                content = reader.read(found.st_size)
        # File clocks tick coarsely. Set back, the time differs after any write, however soon.
        file = _File(content, stat.S_IMODE(found.st_mode), found.st_mtime_ns - _SECOND)
        _stamp(descriptor, file)
        return file

    def _write(self, folder: int, tree: _Tree, *, in_place: bool) -> None:
        for name, entry in tree.items():
            if isinstance(entry, _File):
                flags = os.O_NOFOLLOW | os.O_NONBLOCK if in_place else os.O_CREAT | os.O_EXCL
                with open(os.open(name, os.O_WRONLY | flags, dir_fd=folder), "wb") as file:
                    self._write_file(file, entry)
            elif isinstance(entry, dict):
                if not in_place:
                    os.mkdir(name, dir_fd=folder)
                with _opened(name, folder) as inner:
                    os.fchown(inner, *self._owner)
                    self._write(inner, entry, in_place=in_place)
            elif not in_place:
                os.symlink(entry, name, dir_fd=folder)

    def _write_file(self, file: BinaryIO, entry: _File) -> None:
        _require_plain(os.fstat(file.fileno()))
        file.write(entry.content)
        file.truncate()
        os.fchown(file.fileno(), *self._owner)
        os.fchmod(file.fileno(), entry.mode & 0o777)
        _stamp(file.fileno(), entry)


def _prune(folder: int, tree: _Tree) -> _Harm:
    """Remove what `tree` does not hold. Returns what has become of the rest."""
    names = os.listdir(folder)
    harms = [_Harm.NONE if tree.keys() <= set(names) else _Harm.REPLACED]
    for name in names:
        found, entry = os.lstat(name, dir_fd=folder), tree.get(name)
        if entry is None and stat.S_ISDIR(found.st_mode):
            shutil.rmtree(name, dir_fd=folder)
        elif entry is None:
            os.unlink(name, dir_fd=folder)
        elif isinstance(entry, dict) and stat.S_ISDIR(found.st_mode):
            with _opened(name, folder) as inner:
                harms.append(_prune(inner, entry))
        elif isinstance(entry, str) and stat.S_ISLNK(found.st_mode):
            harms.append(
                _Harm.NONE if os.readlink(name, dir_fd=folder) == entry else _Harm.REPLACED
            )
        elif isinstance(entry, _File) and stat.S_ISREG(found.st_mode):
            harms.append(_harm_to(entry, found))
        else:
            harms.append(_Harm.REPLACED)
    os.utime(folder)  # Its times would tell whether a file had come and gone.
    return max(harms)


def _harm_to(file: _File, found: os.stat_result) -> _Harm:
    if file.identity == _identity(found):
        return _Harm.NONE
    return _Harm.WRITTEN if file.identity[0] == found.st_ino else _Harm.REPLACED


def _require_plain(found: os.stat_result) -> None:
    if not stat.S_ISREG(found.st_mode) or found.st_nlink != 1:
        raise OSError("only plain files can be put back")


def _stamp(descriptor: int, file: _File) -> None:
    """Reading a file leaves its access time alone while that lies in the future."""
    os.utime(descriptor, ns=(time.time_ns() + _DAY, file.modified))
    file.identity = _identity(os.fstat(descriptor))


def _identity(found: os.stat_result) -> tuple[int, ...]:
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


@contextmanager
def _opened(name: str, folder: int | None = None) -> Iterator[int]:
    descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
