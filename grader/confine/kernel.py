"""Calls into Linux that Python's own library lacks."""

import ctypes
import os
import signal
from contextlib import suppress

libc = ctypes.CDLL(None, use_errno=True)
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 1, 36, 38


class Unavailable(Exception):
    """This machine cannot confine code."""


def checked(result: int, call: str) -> None:
    """Raise OSError, naming `call`, if a C function's `result` says that it failed."""
    if result:
        raise OSError(ctypes.get_errno(), f"{call}: {os.strerror(ctypes.get_errno())}")


def adopt_orphans() -> None:
    """Become the parent of any descendant whose own parent ends.

    Older gVisor refuses. There `descendants` finds orphans by their session instead.
    """
    with suppress(OSError):
        _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def die_with_parent() -> None:
    """Be killed when the parent ends. A change of user undoes this."""
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def forgo_privileges() -> None:
    """No program that this process runs, not even `sudo`, can gain a right."""
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)


def _prctl(option: int, value: int) -> None:
    checked(libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))), f"prctl {option}")
