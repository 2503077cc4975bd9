"""Confine a freshly forked worker. `Confinement.enter` reads top to bottom as the checklist."""

import ctypes
import os
import resource
import socket
import struct
from collections.abc import Callable
from contextlib import suppress

import py_landlock as landlock
from py_landlock import AccessFs, Scope

from grader.worker import shims

libc = ctypes.CDLL(None, use_errno=True)
_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 22, 38
_CAP_DAC_READ_SEARCH = 1 << 2
_READ = AccessFs.READ_FILE | AccessFs.READ_DIR | AccessFs.EXECUTE
_FOR_FILES = AccessFs.READ_FILE | AccessFs.EXECUTE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
_DEVICES = int(AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK)
_SINCE = {AccessFs.REFER: 2, AccessFs.TRUNCATE: 3, AccessFs.IOCTL_DEV: 5}


class Unavailable(Exception):
    """This machine cannot confine code."""


def landlock_abi(most: int) -> int:
    try:
        return min(int(landlock.get_abi_version()), most)
    except landlock.LandlockError:
        return 0


def prctl(option: int, *values: int) -> None:
    if libc.prctl(option, *map(ctypes.c_ulong, (*values, 0, 0, 0, 0)[:4])):
        raise OSError(ctypes.get_errno(), f"prctl {option} failed")


class Confinement:
    """Prepared once in the server, entered by each worker."""

    def __init__(self, readable: list[str], secrets: list[str], abi: int, optional: bool) -> None:
        self.abi = landlock_abi(abi)
        if not self.abi and not (optional and os.geteuid() == 0):
            raise Unavailable("this kernel has no Landlock (Linux 5.13 or later, switched on)")
        self._secrets = secrets
        self._handled = sum(right for right in AccessFs if _SINCE.get(right, 1) <= self.abi)
        scoped = Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET if self.abi >= 6 else 0
        self._ruleset = landlock.RulesetAttr(self._handled, 0, scoped)
        self._rules = [
            (path, int(self._handled & (access if os.path.isdir(path) else access & _FOR_FILES)))
            for path, access in [(p, _READ) for p in (*readable, "/proc/self")]
            + [(os.devnull, _FOR_FILES)]
            if os.path.exists(path)
        ]
        self._filters: list[bytes] = []
        try:
            from grader.confine import syscalls

            self._seccomp = syscalls.number("seccomp")
            # As another user, the kernel itself keeps signals in and files whole.
            abi = self.abi or 6
            self._filters = [syscalls.program(abi, ask_keeper=ask) for ask in (True, False)]
        except (OSError, RuntimeError) as error:
            if self.abi:
                raise Unavailable(f"libseccomp is missing or too old ({error})") from error

    def enter(self, folder: str, processes: int) -> int | None:
        """Returns the descriptor on which the keeper is asked about forks and signals."""
        prctl(_PR_SET_NO_NEW_PRIVS, 1)
        if self.abi:
            self._restrict_files(folder)
            _drop_capabilities()
        else:
            _become_another_user(folder, processes)
        listener = self._filter_calls()
        shims.install()
        self._prove()
        return listener

    def _restrict_files(self, folder: str) -> None:
        ruleset = landlock.create_ruleset(self._ruleset)
        for path, access in (*self._rules, (folder, self._handled & ~_DEVICES)):
            with suppress(FileNotFoundError, PermissionError):
                descriptor = os.open(path, os.O_PATH)
                landlock.add_rule(ruleset, landlock.PathBeneathAttr(access, descriptor))
                os.close(descriptor)
        landlock.restrict_self(ruleset, None)
        os.close(ruleset)

    def _filter_calls(self) -> int | None:
        # Only one listener may exist in a chain of filters, and WSL2 or a container may hold it.
        for code, new_listener in zip(self._filters, (8, 0), strict=False):
            buffer = ctypes.create_string_buffer(code, len(code))
            program = struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))
            result = int(libc.syscall(self._seccomp, 1, new_listener, program))
            if result >= 0:
                return result if new_listener else None
        if self.abi:
            raise Unavailable(f"seccomp was refused: {os.strerror(ctypes.get_errno())}")
        return None

    def _prove(self) -> None:
        """Trust nothing that was not tried."""
        for library in (os.__file__, landlock.__file__, __file__):
            if not _works(os.open, library, os.O_RDONLY):
                raise Unavailable(f"student code would be unable to read {library}")
        for path in ["/"] if self.abi else self._secrets:
            if _works(os.open, path, os.O_RDONLY):
                raise Unavailable(f"student code would be able to read {path}")
        if self.abi and _works(lambda: socket.socket().detach()):
            raise Unavailable("student code would be able to open a socket")


def _works(opener: Callable[..., int], *arguments: object) -> bool:
    try:
        os.close(opener(*arguments))
    except OSError:
        return False
    return True


def _drop_capabilities() -> None:
    """Root keeps only the right to pass through other users' folders, which Landlock bounds."""
    header = ctypes.create_string_buffer(struct.pack("Ii", 0x20080522, 0))
    for kept in (_CAP_DAC_READ_SEARCH if os.geteuid() == 0 else 0, 0):
        if not libc.capset(header, struct.pack("6I", kept, kept, 0, 0, 0, 0)):
            return
    raise Unavailable("capabilities could not be dropped")


def _become_another_user(folder: str, processes: int) -> None:
    user = 45_000 + os.getppid() % 20_000  # One for each keeper, so neighbours are strangers.
    for parent, _, files in os.walk(folder):
        for name in (".", *files):
            os.chown(os.path.join(parent, name), user, user)
    os.setgroups([])
    os.setresgid(user, user, user)
    os.setresuid(user, user, user)
    resource.setrlimit(resource.RLIMIT_NPROC, (processes * 4, processes * 4))
