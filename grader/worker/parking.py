"""Leave a parked copy of the worker, which does nothing but fork live workers on demand.

Forks share open files and shared memory. So a copy lets go of both, and each live worker gets its
own anew. The judge checks that from outside: see `session.parked`.
"""

import _signal
import ctypes
import functools
import gc
import os
import random
import select
import stat
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field

from grader.worker.channel import Channel
from grader.worker.protocol import Parked

# Looking at all 1,024 would cost more than the fork. The judge refuses a copy with a higher one.
_DESCRIPTORS = range(128)
_MOST_NAMELESS = 1 << 20  # Bytes of a deleted file, which every live worker writes out again.
# Forks lose their threads. This one only redraws tqdm's bars.
_IDLE_THREADS = ("TMonitor",)


@dataclass
class _OpenFile:
    """Enough to open a file again, at the same place and under the same numbers."""

    path: str
    flags: int
    offset: int
    content: bytes | None  # Of a file that has no name any more.
    numbers: list[int] = field(default_factory=list)

    def reopen(self, folder: str) -> None:
        if self.content is None:
            opened = os.open(self.path, self.flags)
        else:
            path = os.path.join(folder, ".nameless")
            opened = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL)
            os.unlink(path)
            os.write(opened, self.content)
        if self.offset or self.content:
            os.lseek(opened, self.offset, os.SEEK_SET)
        for number in self.numbers:
            os.dup2(opened, number)
        if opened not in self.numbers:
            os.close(opened)


def park(channel: Channel, folder: str, *, detached: bool) -> None:
    """Park a copy on the channel's offered connection, or just close that if none can be made.

    This returns in the caller, and again in each live worker that the copy forks. A `detached`
    copy is not the caller's child, so that the statements still to run cannot wait for it.
    """
    # Freed pages that the copy shared would be copied on their next use.
    with suppress(AttributeError):  # Only glibc has this.
        _libc().malloc_trim(0)
    try:
        copy = None if _needs_threads() else _fork()
    except OSError:
        copy = None
    if copy != 0:
        channel.drop_offer()
        if copy and detached:
            with suppress(ChildProcessError):
                os.waitpid(copy, 0)
        return
    if detached and _fork():
        os._exit(0)
    _stay_parked(channel, folder)  # If this raises, the copy ends, and the judge does without.


def _stay_parked(channel: Channel, folder: str) -> None:
    """Returns only in a live worker, which finds all as it was."""
    from grader.worker import shims

    collecting = gc.isenabled()
    gc.disable()  # It could close a file's number while that is another's.
    # No handler of the student's may run here. `signal`'s own wrapper takes 0.2 ms.
    mask = _signal.pthread_sigmask(_signal.SIG_BLOCK, _signal.valid_signals())
    channel.take_offer()
    # Listed only now: a library's hook may close files in a fork, as matplotlib's does its fonts.
    files, directory = _open_files(channel.fileno()), os.getcwd()
    for file in files:
        for number in file.numbers:
            os.close(number)
    shims.remap_semaphores(shared=False)
    _fork_on_demand(channel)
    shims.remap_semaphores(shared=True)
    for file in files:
        file.reopen(folder)
    os.chdir(directory)  # The judge may have made the folder anew.
    if collecting:
        gc.enable()
    _signal.pthread_sigmask(_signal.SIG_SETMASK, mask)


def _fork_on_demand(channel: Channel) -> None:
    """Returns only in a new fork."""
    parked = Parked(os.getpid())
    while True:
        channel.send(parked)
        channel.receive()
        with suppress(ChildProcessError):  # The judge has ended the last one.
            os.waitpid(-1, os.WNOHANG)
        if _fork() == 0:
            channel.take_offer()
            return
        channel.drop_offer()


def _fork() -> int:
    """Like `os.fork`, but the child goes on exactly as the parent would have.

    Python's hooks tidy up after other threads, and draw a new seed. With one thread they are only
    a fifth of the cost, so the C library's own call is used, holding the interpreter's lock.
    """
    if threading.active_count() > 1:
        chance = random.getstate()
        child = os.fork()
        random.setstate(chance)
    elif (child := _libc().fork()) < 0:
        raise OSError("no process could be forked")
    return child


@functools.cache
def _libc() -> ctypes.PyDLL:
    return ctypes.PyDLL(None)


def _needs_threads() -> bool:
    """Whether a fork would miss a thread, such as a pool's or one of jax's."""
    idle = sum(type(thread).__name__ in _IDLE_THREADS for thread in threading.enumerate())
    running = os.stat("/proc/self/task").st_nlink - 2  # It has a folder for each thread.
    return max(running, threading.active_count()) > 1 + idle


def _open_files(ours: int) -> list[_OpenFile]:
    """All but `ours`. Raises OSError for what cannot be opened again, such as a pipe."""
    assert sys.platform == "linux"
    import fcntl

    probe = select.poll()
    for number in _DESCRIPTORS:
        probe.register(number, 0)
    closed = {number for number, state in probe.poll(0) if state & select.POLLNVAL}
    files: dict[tuple[int, ...], _OpenFile] = {}
    for number in sorted(set(_DESCRIPTORS) - closed - {ours}):
        found = os.fstat(number)
        flags, offset = fcntl.fcntl(number, fcntl.F_GETFL), os.lseek(number, 0, os.SEEK_CUR)
        path, content = os.readlink(f"/proc/self/fd/{number}"), None
        if stat.S_ISREG(found.st_mode) and not found.st_nlink and found.st_size <= _MOST_NAMELESS:
            content = os.pread(number, found.st_size, 0)
        elif not (found.st_nlink and os.path.isabs(path)):
            raise OSError(f"{path} cannot be opened again")
        key = found.st_dev, found.st_ino, flags, offset
        files.setdefault(key, _OpenFile(path, flags, offset, content)).numbers.append(number)
    return list(files.values())
