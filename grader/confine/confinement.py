"""Confine a freshly forked worker. `Confinement.enter` reads top to bottom as the checklist."""

import ctypes
import os
import socket
import struct
from collections.abc import Callable
from contextlib import suppress

import msgspec

from grader.confine.by_landlock import SCOPES_SINCE, ByLandlock, landlock_abi
from grader.confine.by_user import ByUser
from grader.confine.kernel import Unavailable, forgo_privileges, libc
from grader.worker import shims

_SET_MODE_FILTER, _NEW_LISTENER = 1, 8


class Confinement:
    """Prepared once in the server, entered by each worker.

    Student code may read the `readable` paths and never the `secrets`. `abi` is the newest
    version of Landlock to use. Raises Unavailable where code cannot be confined.
    """

    def __init__(self, readable: list[str], secrets: list[str], abi: int) -> None:
        self.abi = min(landlock_abi(), abi)
        if not self.abi and os.geteuid() != 0:
            raise Unavailable(
                "this kernel has no Landlock (Linux 5.13 or later, switched on), and only root "
                "can confine code without it"
            )
        self._files = ByLandlock(readable, self.abi) if self.abi else ByUser(readable, secrets)
        self._filters: dict[int, bytes] = {}  # By the flag to load each with, the best first.
        try:
            from grader.confine import syscalls

            self._seccomp = syscalls.number("seccomp")
            with suppress(OSError):  # This kernel, or this libseccomp, has no listeners.
                self._filters[_NEW_LISTENER] = syscalls.program(self.abi, ask_keeper=True)
            self._filters[0] = syscalls.program(self.abi, ask_keeper=False)
        except (OSError, RuntimeError) as error:
            raise Unavailable(f"libseccomp is missing or too old ({error})") from error

    def enter(self, folder: str, processes: int, *, shared: bool = False) -> int | None:
        """Returns the descriptor on which the keeper is asked about forks and signals.

        A `shared` worker runs only the instructor's cells, and each of its forks must `narrow`.
        """
        forgo_privileges()
        if shared and isinstance(self._files, ByLandlock):
            self._files.enter(folder, processes, also=["/proc"])  # For each fork's /proc/self.
        else:
            self._files.enter(folder, processes)
        listener = self._filter_calls()
        shims.install()
        self._prove(folder, asks_keeper=listener is not None)
        return listener

    def narrow(self, folder: str, processes: int) -> None:
        """Confine a fork of a `shared` worker as any other, and keep it from its parent."""
        self._files.enter(folder, processes)
        if _works(os.listdir, "/proc"):
            raise Unavailable("student code would be able to list other processes")

    def tidy(self, folder: str) -> None:
        """For the keeper to call when the worker of `folder` has ended."""
        if isinstance(self._files, ByUser):
            self._files.sweep(folder)

    def _filter_calls(self) -> int | None:
        # Only one listener may exist in a chain of filters, and WSL2 or a container may hold it.
        for flag, code in self._filters.items():
            buffer = ctypes.create_string_buffer(code, len(code))
            program = struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))
            result = int(libc.syscall(self._seccomp, _SET_MODE_FILTER, flag, program))
            if result >= 0:
                return result if flag == _NEW_LISTENER else None
        raise Unavailable(f"seccomp was refused: {os.strerror(ctypes.get_errno())}")

    def _prove(self, folder: str, asks_keeper: bool) -> None:
        """Trust nothing that was not tried."""
        self._files.prove()
        for needed in (os.__file__, msgspec.__file__, __file__, folder):
            if not _works(_open, needed):
                raise Unavailable(f"student code would be unable to read {needed}")
        keeper = os.getppid()
        attempts: dict[str, Callable[[], object]] = {
            "open a socket": lambda: socket.socket().close(),
            "write outside its folder": lambda: os.mkdir(f"{folder}-outside"),
            "read another process's memory": lambda: _open(f"/proc/{keeper}/mem"),
            "read your environment variables": lambda: _open(f"/proc/{keeper}/environ"),
        }
        # Else the filter, proved by the socket, would ask a keeper that is not listening yet.
        if not (asks_keeper and 0 < self.abi < SCOPES_SINCE):
            attempts["signal another process"] = lambda: os.kill(keeper, 0)
        for deed, attempt in attempts.items():
            if _works(attempt):
                raise Unavailable(f"student code would be able to {deed}")


def _open(path: str) -> None:
    os.close(os.open(path, os.O_RDONLY))


def _works(attempt: Callable[..., object], *arguments: object) -> bool:
    try:
        attempt(*arguments)
    except OSError:
        return False
    return True
