"""Keep ordinary code working where confinement denies what it normally leans on."""

import _multiprocessing
import ctypes
import mmap
import os
from multiprocessing.heap import Arena
from typing import Any

_SemLock = _multiprocessing.SemLock
_libc = ctypes.CDLL(None)
_MAP_FIXED = 0x10
_memory: list[mmap.mmap] = []


class _PrivateSemLock:
    """A semaphore in anonymous memory, which forks share: /dev/shm is out of reach."""

    SEM_VALUE_MAX = _SemLock.SEM_VALUE_MAX

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        if not unlink:  # A process that is not a fork could not find it.
            raise PermissionError("named semaphores are not available in the sandbox")
        _memory.append(mmap.mmap(-1, 64))
        address = ctypes.addressof(ctypes.c_char.from_buffer(_memory[-1]))
        _libc.sem_init(ctypes.c_void_p(address), 1, value)
        return _SemLock._rebuild(address, kind, maxvalue, None)


def remap_semaphores(*, shared: bool) -> None:
    """Move each semaphore to new memory at the same address, which no earlier process shares."""
    flags = _MAP_FIXED | mmap.MAP_ANONYMOUS | (mmap.MAP_SHARED if shared else mmap.MAP_PRIVATE)
    for memory in _memory:
        content, address = memory[:], ctypes.addressof(ctypes.c_char.from_buffer(memory))
        access = mmap.PROT_READ | mmap.PROT_WRITE
        size, offset = ctypes.c_size_t(len(content)), ctypes.c_long(0)
        _libc.mmap(ctypes.c_void_p(address), size, access, flags, -1, offset)
        memory[:] = content


def _utime(path: Any, *args: Any, **options: Any) -> None:
    """Times cannot be set, but `Path.touch` relies on an error for a missing file."""
    os.stat(path)


def install() -> None:
    _multiprocessing.SemLock = _PrivateSemLock
    Arena._dir_candidates = []  # type: ignore[attr-defined]
    os.utime = _utime
