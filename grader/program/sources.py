"""Listing a folder or a class's zip, and fetching one listed file."""

import io
import os
import stat
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.model import GraderError, Limits, Unreadable, msg
from grader.program import archives, names
from grader.program.records import Entry

_READ_FLAGS = sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


def file_entry(location: str, path: str) -> Entry:
    status = os.lstat(location)
    return Entry(
        path=names.safe_path(archives.decode_name(os.fsencode(path), "cp1252")),
        size=status.st_size,
        modified=status.st_mtime,
        location=location,
        link=not stat.S_ISREG(status.st_mode),
    )


def list_folder(folder: Path, limits: Limits) -> list[Entry]:
    entries: list[Entry] = []
    for entry in _walk(str(folder)):
        entries.append(entry)
        _check_count(folder, len(entries), limits)
    return sorted(entries, key=lambda entry: entry.path)


def _walk(root: str) -> Iterator[Entry]:
    pending = [(root, "")]
    while pending:
        folder, prefix = pending.pop()
        try:
            with os.scandir(folder) as children:
                for child in children:
                    path = prefix + child.name + "/" * child.is_dir(follow_symlinks=False)
                    if not names.is_clutter(path):
                        yield file_entry(child.path, path)
                        if path.endswith("/"):
                            pending.append((child.path, path))
        except OSError as error:
            if not prefix:
                raise GraderError(f"Cannot list {root}: {error.strerror}.") from error
            path = names.safe_path(prefix)
            cause = msg("`{name}` cannot be opened: {cause}.", name=path, cause=error.strerror)
            yield Entry(path=path, refusal=cause)


def list_zip(path: Path, limits: Limits) -> list[Entry]:
    """Raises one of `archives.DAMAGE` if it is not a whole zip."""
    location = str(path)
    version = _version(location)
    infos = _open_zip(location, version).infolist()
    _check_count(path, len(infos), limits)
    # A member over a submission's limit is never unpacked, so one bomb cannot stop the class.
    if (
        sum(info.file_size for info in infos if info.file_size <= limits.submission)
        > limits.archive
    ):
        raise GraderError(
            f"{path} is over the limit of {limits.archive / (1 << 30):g} GiB, unpacked. "
            "Download it in parts, or raise `archive` in the spec's LIMITS."
        )
    entries = (
        replace(archives.zip_entry(info), location=location, member=index, version=version)
        for index, info in enumerate(infos)
    )
    kept = (e for e in entries if e.path and (e.refusal or not names.is_clutter(e.path)))
    return sorted(kept, key=lambda entry: entry.path)


def fetch(entry: Entry) -> bytes:
    """At most a byte more than the listed size, which the caller has checked against its limit."""
    if entry.member is not None:
        archive = _open_zip(entry.location, entry.version)
        try:
            return archives.read_member(archive, archive.infolist()[entry.member])
        except archives.DAMAGE as error:
            raise Unreadable(archives.damaged(entry.path)) from error
    try:
        with open(os.open(entry.location, os.O_RDONLY | _READ_FLAGS), "rb") as stream:
            content = stream.read(entry.size + 1)
    except OSError as error:
        cause = msg("`{name}` cannot be opened: {cause}.", name=entry.path, cause=error.strerror)
        raise Unreadable(cause) from error
    if len(content) != entry.size:
        raise Unreadable(msg("`{name}` changed while it was being graded.", name=entry.path))
    return content


def _check_count(source: Path, count: int, limits: Limits) -> None:
    if count > limits.archive_entries:
        raise GraderError(
            f"{source} holds more than {limits.archive_entries:,} files. "
            "Name only the submissions, or raise `archive_entries` in the spec's LIMITS."
        )


def _version(location: str) -> tuple[int, int]:
    status = os.stat(location)
    return status.st_size, status.st_mtime_ns


@lru_cache(maxsize=2)
def _open_zip(location: str, version: tuple[int, int]) -> zipfile.ZipFile:
    """Its directory is parsed once in a process, and forks inherit it."""
    return zipfile.ZipFile(_Reopened(location, version))


class _Reopened(io.RawIOBase):
    """A file that is opened for each read: forks share no offset, and inherit no descriptor."""

    def __init__(self, location: str, version: tuple[int, int]) -> None:
        self._location, self._version, self._offset = location, version, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        offset += (0, self._offset, self._version[0])[whence]
        if offset < 0:
            raise OSError("before the start of the file")
        self._offset = offset
        return offset

    def readinto(self, buffer: Any) -> int:
        if not os.path.exists(self._location) or _version(self._location) != self._version:
            raise GraderError(f"{self._location} changed during the run. Run the command again.")
        with open(self._location, "rb", buffering=0) as stream:
            stream.seek(self._offset)
            count = stream.readinto(buffer)
        self._offset += count
        return count
