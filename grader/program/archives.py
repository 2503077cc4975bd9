"""The members of a zip or a tar, and which of them make a submission unsafe."""

import io
import lzma
import stat
import struct
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, TypeAlias

from grader.model import MIB, Message, Unreadable, msg
from grader.program import names
from grader.program.records import Entry

# All that the standard library raises for an archive whose bytes are wrong.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    struct.error,
    EOFError,
    OSError,
    ValueError,
    OverflowError,
    NotImplementedError,
)
MOST_FILES = 10_000
_LONGEST_PATH = 1000
_MOST_NESTED = 32  # Folders. Each is remembered by its whole path, so depth costs its square.
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800

Member: TypeAlias = tuple[Entry, Callable[[], bytes]]


class Budget:
    """What one submission may still take, counted before anything is unpacked."""

    def __init__(self, limit: int) -> None:
        self.limit = self.left = limit
        self.files = 0

    def spend(self, size: int, name: str, files: int = 1) -> None:
        self.left -= size
        self.files += files
        if self.left < 0:
            text = msg(
                "With `{name}`, the submission is over the limit of {limit} MiB, unpacked.",
                name=name,
                limit=f"{self.limit / MIB:g}",
            )
            raise Unreadable(text)
        if self.files > MOST_FILES:
            raise Unreadable(msg("The submission has over {limit} files.", limit=MOST_FILES))


def damaged(name: str) -> Message:
    return msg("`{name}` is damaged or incomplete, and cannot be unpacked.", name=name)


def zip_entry(info: zipfile.ZipInfo) -> Entry:
    name = info.orig_filename
    if not info.flag_bits & _UTF8_NAME:
        name = decode_name(name.encode("cp437"), "cp850")  # What Windows' own zipper writes.
    special = stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR)
    return Entry(
        path=names.safe_path(name),
        size=info.file_size,
        modified=time.mktime((*info.date_time, 0, 0, -1)),
        refusal=_refusal(name, special, encrypted=bool(info.flag_bits & _ENCRYPTED)),
    )


def decode_name(name: bytes, legacy: str) -> str:
    try:
        return name.decode()
    except UnicodeDecodeError:
        return name.decode(legacy, errors="replace")


def read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    with archive.open(info) as stream:
        if info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            return stream.read(info.file_size + 1)
        # zipfile does not bound what other methods expand to, whatever size they declare.
        text = msg(
            "`{name}` is compressed by an unusual method. Hand in an ordinary zip.",
            name=zip_entry(info).path,
        )
        raise Unreadable(text)


def members(name: str, content: bytes, budget: Budget) -> Iterator[Member]:
    """Each member, with a function that reads it. Raises one of DAMAGE, or Unreadable."""
    if not content.startswith((b"PK\3\4", b"PK\5\6")):
        yield from _tar_members(name, content, budget)
        return
    # zipfile makes a record of every member as it opens, so count them first.
    budget.spend(0, name, files=content.count(b"PK\1\2"))
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for info in archive.infolist():
            entry = zip_entry(info)
            if not names.is_clutter(entry.path):
                budget.spend(entry.size, entry.path, files=0)
            yield entry, partial(read_member, archive, info)


def _tar_members(name: str, content: bytes, budget: Budget) -> Iterator[Member]:
    import tarfile

    plain = _expanded(name, content, budget)
    try:
        with tarfile.open(fileobj=io.BytesIO(plain), mode="r:") as archive:
            for info in archive:
                budget.spend(0, name)
                path = decode_name(info.name.encode(errors="surrogateescape"), "cp1252")
                special = not (info.isfile() or info.isdir()) or info.issparse()
                if info.size < 0 or (not special and info.offset_data + info.size > len(plain)):
                    raise EOFError
                entry = Entry(
                    path=names.safe_path(path + "/" * info.isdir()),
                    modified=info.mtime,
                    refusal=_refusal(path, special),
                )
                yield entry, memoryview(plain)[info.offset_data :][: info.size].tobytes
    except (tarfile.TarError, RecursionError) as error:
        raise ValueError(name) from error


def _expanded(name: str, content: bytes, budget: Budget) -> bytes:
    """Undo a tar's compression here: tarfile itself would expand a header of any size."""
    import bz2
    import gzip

    openers: dict[bytes, Callable[[IO[bytes]], io.BufferedIOBase]] = {
        b"\x1f\x8b": gzip.open,
        b"BZh": bz2.open,
        b"\xfd7zXZ": lzma.open,
    }
    for magic, opener in openers.items():
        if content.startswith(magic):
            with opener(io.BytesIO(content)) as stream:
                content = stream.read(budget.left + 1)
            break
    budget.spend(len(content), name, files=0)
    return content


def _refusal(name: str, special: bool, encrypted: bool = False) -> Message | None:
    shown = ascii(name[:200])[1:-1] if not name.isprintable() else name[:200]
    if names.leaves_folder(name):
        return msg("The archive's path `{name}` points outside its folder.", name=shown)
    if names.is_clutter(names.safe_path(name)):
        return None
    if len(name.encode()) > _LONGEST_PATH or names.safe_path(name).count("/") > _MOST_NESTED:
        return msg("The archive's path `{name}` is too long.", name=shown)
    if special:
        return msg("`{name}` in the archive is a link or a device, not a file.", name=shown)
    if encrypted:
        return msg("`{name}` is protected by a password.", name=shown)
    return None
