"""Say what an exception was, and at which line of the student's own code."""

import errno
import linecache
import mmap
import os
import sys
import traceback
from contextlib import suppress
from typing import Any

from grader.worker.protocol import Fault, Limit, Spot, clip

_ERRNO_LIMITS: dict[int | None, Limit] = {errno.EFBIG: "scratch", errno.EAGAIN: "processes"}
_PACKAGE = os.path.dirname(os.path.dirname(__file__))
MAX_FILES = 10_000


class OutOfTime(BaseException):
    """Raised into a call by its CPU timer. Not an Exception, so that few handlers catch it."""


class Code:
    """Tells the student's code from libraries', and where each piece of it was written."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.folder = os.path.join(os.getcwd(), "")
        self.shadowed: set[str] = set()  # Standard modules that the student's own stand in for.
        self._origins: dict[str, tuple[str, int | None]] = {}

    def register(self, filename: str, source: str, file: str, cell: int | None) -> None:
        self._origins[filename] = file, cell
        lines = [line + "\n" for line in source.split("\n")]
        linecache.cache[filename] = (len(source), None, lines, filename)

    def owns(self, scope: dict[str, Any]) -> bool:
        """Whether `scope`, a module's globals, is the submission's or a sibling's."""
        if scope is self.namespace:
            return True
        path = scope.get("__file__")
        return (
            isinstance(path, str)
            and path.startswith(self.folder)
            and "-packages" not in path
            and not path.startswith(_PACKAGE)
        )

    def spot(self, filename: str, line: int, column: int | None = None) -> Spot:
        file, cell = self._origins.get(filename, ("", None))
        code = linecache.getline(filename, line).rstrip()
        return Spot(clip(file), cell, max(line, 0), clip(code, 300), column)

    def innermost(self, frames: Any) -> Spot | None:
        """The last of the student's own among (frame, line) pairs."""
        for frame, line in reversed(list(frames)):
            filename = frame.f_code.co_filename
            if self.owns(frame.f_globals) and line and linecache.getline(filename, line):
                return self.spot(filename, line)
        return None

    def fault(self, error: BaseException) -> Fault:
        spot = self.innermost(traceback.walk_tb(error.__traceback__))
        text = ""
        with suppress(Exception):
            text = clip(error).replace(self.folder, "")
        name = (error.name or "") if isinstance(error, NameError) else ""
        return Fault(clip(type(error).__name__), text, spot, clip(name), _limit(error))

    def syntax_fault(self, error: SyntaxError, filename: str) -> Fault:
        spot = self.spot(filename, error.lineno or 1, max(error.offset or 1, 1))
        character = spot.code[(spot.column or 1) - 1 :][:1]
        odd = character if not character.isascii() and "character" in error.msg else ""
        return Fault(type(error).__name__, clip(error.msg), spot, odd)


def _limit(error: BaseException) -> Limit | None:
    match error:
        case OutOfTime():
            return "cpu"
        case MemoryError():
            return "memory"
        case RecursionError():
            return "recursion"
        case OSError():
            return _ERRNO_LIMITS.get(error.errno)
    return None


def memory_headroom(limit: int) -> int:
    """How far past the limit the kernel lets a worker go, so that it can still report."""
    return max(limit // 8, 64 << 20)


def memory_spent(limit: int) -> bool:
    """Whether the headroom is in use, as after a MemoryError that was caught."""
    if sys.platform == "linux":
        try:
            mmap.mmap(-1, memory_headroom(limit), flags=mmap.MAP_PRIVATE).close()
        except OSError:
            return True
    return False


def folder_size(folder: str) -> float:
    """Bytes under `folder`; infinite if it has too many entries, or any that are hidden."""
    size, count, pending = 0, 0, [folder]
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    count += 1
                    if count > MAX_FILES:
                        return float("inf")
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    else:
                        size += entry.stat(follow_symlinks=False).st_size
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return float("inf")
    return size
