"""The surroundings in which the author's generators and mistakes run, inside this process."""

import random
import signal
import tempfile
import threading
import traceback
import warnings
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from pathlib import Path

import numpy as np

from grader.model import AssignmentError

# Seconds of CPU for loading a file, for one run of a generator and for one call of a mistake.
MOST_CPU = 20.0
# The working folder and the random state belong to the process, not to a thread.
_TURN = threading.RLock()


@contextmanager
def inside(folder: Path) -> Iterator[None]:
    with _TURN, chdir(folder):
        yield


@contextmanager
def workplace(data: Mapping[str, bytes]) -> Iterator[None]:
    """Work in a scratch folder that holds the data files where a student sees them."""
    with tempfile.TemporaryDirectory(prefix="gabarito-build-") as scratch:
        for name, content in data.items():
            path = Path(scratch, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        with inside(Path(scratch)), warnings.catch_warnings(action="ignore"):
            yield


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Make code that calls `random` or `np.random` directly repeat."""
    with _TURN:
        python, numpy = random.getstate(), np.random.get_state()
        random.seed(seed)
        np.random.seed(seed % 2**32)
        try:
            yield
        finally:
            random.setstate(python)
            np.random.set_state(numpy)


class _Overrun(BaseException):
    """Not an Exception, so that the author's own `except Exception` lets it through."""


def _overrun(*_: object) -> None:
    raise _Overrun


@contextmanager
def timed(culprit: str, filename: str, allowed: float = 0) -> Iterator[None]:
    """Stop an endless loop, where signals can: in the main thread, and not on Windows."""
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return
    seconds = max(MOST_CPU, allowed)
    handler = signal.signal(signal.SIGPROF, _overrun)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    except _Overrun as error:
        raise AssignmentError(
            f"{culprit} was stopped after {seconds:g} s of CPU{_line(error, filename)}. "
            "Look for a loop that never ends."
        ) from None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)


def describe(error: BaseException, filename: str) -> str:
    return f"{type(error).__name__}: {error}{_line(error, filename)}"


def _line(error: BaseException, filename: str) -> str:
    """The last line of the author's file that an exception passed through."""
    lines = [
        line
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename == filename
    ]
    return f" (line {lines[-1]})" if lines else ""
