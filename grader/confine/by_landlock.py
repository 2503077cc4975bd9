"""Keep a worker from files and processes with Landlock, which any user may do."""

import os
import struct
from collections.abc import Sequence
from contextlib import suppress
from ctypes import create_string_buffer

import py_landlock as landlock
from py_landlock import AccessFs, Scope

from grader.confine.kernel import Unavailable, libc

# The rights that each version of the ABI added. A kernel rejects any that it does not know, so
# one that a later py-landlock adds is left alone until it is listed here.
_RIGHTS_SINCE = {
    1: "EXECUTE WRITE_FILE READ_FILE READ_DIR REMOVE_DIR REMOVE_FILE "
    "MAKE_CHAR MAKE_DIR MAKE_REG MAKE_SOCK MAKE_FIFO MAKE_BLOCK MAKE_SYM",
    2: "REFER",
    3: "TRUNCATE",
    5: "IOCTL_DEV",
}
SCOPES_SINCE = 6
_READ = int(AccessFs.READ_FILE | AccessFs.READ_DIR | AccessFs.EXECUTE)
_FOR_FILES = int(AccessFs.READ_FILE | AccessFs.EXECUTE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE)
_DEVICES = int(AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK)
_CAP_DAC_READ_SEARCH = 1 << 2
_CAPABILITY_VERSION_3 = 0x20080522


def landlock_abi() -> int:
    """The version of Landlock that this kernel offers, or 0."""
    try:
        return int(landlock.get_abi_version())
    except landlock.LandlockError:
        return 0


class ByLandlock:
    """Allows the `readable` paths and the scratch folder, on a kernel with that `abi`."""

    def __init__(self, readable: list[str], abi: int) -> None:
        known = " ".join(names for since, names in _RIGHTS_SINCE.items() if since <= abi)
        self._handled = sum(int(AccessFs[name]) for name in known.split())
        scoped = Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET if abi >= SCOPES_SINCE else 0
        self._ruleset = landlock.RulesetAttr(handled_access_fs=self._handled, scoped=scoped)
        wanted = {**dict.fromkeys((*readable, "/proc/self"), _READ), os.devnull: _FOR_FILES}
        self._rules = [
            (path, self._handled & (access if os.path.isdir(path) else access & _FOR_FILES))
            for path, access in wanted.items()
            if os.path.exists(path)
        ]

    def enter(self, folder: str, processes: int, also: Sequence[str] = ()) -> None:
        """Restrict this process, for good, to the readable paths, `also` those, and `folder`."""
        ruleset = landlock.create_ruleset(self._ruleset)
        extra = [(path, self._handled & _READ) for path in also]
        for path, access in (*self._rules, *extra, (folder, self._handled & ~_DEVICES)):
            with suppress(FileNotFoundError, PermissionError):
                descriptor = os.open(path, os.O_PATH)
                rule = landlock.PathBeneathAttr(allowed_access=access, parent_fd=descriptor)
                landlock.add_rule(ruleset, rule)
                os.close(descriptor)
        landlock.restrict_self(ruleset, None)
        os.close(ruleset)
        _drop_capabilities()

    def prove(self) -> None:
        """Raise Unavailable if the rules did not take."""
        with suppress(PermissionError):
            os.close(os.open("/", os.O_RDONLY))
            raise Unavailable("student code would be able to read any file")


def _drop_capabilities() -> None:
    """Root keeps only the right to pass through other users' folders, which Landlock bounds."""
    header = create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION_3, 0))
    for kept in (_CAP_DAC_READ_SEARCH if os.geteuid() == 0 else 0, 0):
        if not libc.capset(header, struct.pack("6I", kept, kept, 0, 0, 0, 0)):
            return
    raise Unavailable("capabilities could not be dropped")
