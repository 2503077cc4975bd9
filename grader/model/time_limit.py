"""Stop the author's code (a check, a generator, a scenario) that runs too long in our process."""

import signal
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from types import FrameType, TracebackType

from grader.model.messages import AssignmentError

MOST_CPU = 20.0  # Seconds for one run of one piece of the author's code.
# Code that sleeps uses no CPU. Even a crowded machine gives a process a tenth of a core.
_WALL_FACTOR = 10
_LAST_RESORT_FACTOR = 1.5  # Leaves the ordinary stop, which names the line, time to work.
_AGAIN = 0.05  # Seconds between tries, since a bare `except:` may swallow one.

_disposable = False


class Overrun(BaseException):
    """Not an Exception, so that the author's own `except Exception` lets it through."""


def mark_process_disposable() -> None:
    """Let a limit end this whole process: only that stops a loop inside compiled code.

    For a process whose parent notices its death and goes on. It has no effect on Windows.
    """
    global _disposable
    _disposable = True


class TimeLimit:
    """Turn an overrun into an AssignmentError that names the line. It nests, and any thread may.

    Args:
        culprit: Whose code it is, as the subject of a sentence.
        filename: The author's file, for the line that it was stopped at.
        allowed: Seconds of CPU, if it needs more than `MOST_CPU`.
        waits: It waits on a sandbox, which has limits of its own, so only its CPU time counts.

    Example:
        with TimeLimit("the scenario `refitting`", "solutions/ridge/hidden.py", waits=True):
            scenario(student, rng)
    """

    def __init__(
        self, culprit: str, filename: str, allowed: float = 0, *, waits: bool = False
    ) -> None:
        self._culprit, self._filename = culprit, filename
        self._cpu = max(MOST_CPU, allowed)
        self._wall = 0 if waits else _WALL_FACTOR * self._cpu  # As for a timer, 0 is none.
        self._passed = ""  # The limit that was passed, in words.
        self._ended = False
        self._cleanup = ExitStack()

    def __enter__(self) -> None:
        if hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread():
            self._use_signals()
        else:
            self._use_thread()

    def __exit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._ended = True
        self._cleanup.close()
        # Also if the stop was swallowed: what the code went on to decide cannot be trusted.
        if self._passed and not isinstance(error, KeyboardInterrupt):
            line = authors_line(error, self._filename) if error else ""
            raise AssignmentError(
                f"{self._culprit} was stopped after {self._passed}{line}. "
                "Look for a loop that never ends."
            ) from error

    def _note(self, *, cpu: bool) -> None:
        self._passed = f"{self._cpu:g} s of CPU" if cpu else f"{self._wall:g} s on the clock"

    def _use_signals(self) -> None:
        """Cheap, and it also interrupts a sleep, a regular expression or a huge power."""

        def stop(number: int, frame: FrameType | None) -> None:
            if not self._ended and frame and frame.f_code.co_filename != __file__:
                self._note(cpu=number == signal.SIGPROF)
                raise Overrun

        timers = [(signal.ITIMER_PROF, signal.SIGPROF, self._cpu)]
        if self._wall:
            timers.append((signal.ITIMER_REAL, signal.SIGALRM, self._wall))
        for timer, number, seconds in timers:
            self._cleanup.callback(signal.signal, number, signal.signal(number, stop))
            self._set(timer, seconds)
        if _disposable:  # Nothing handles this timer's signal, so it ends the process.
            self._set(signal.ITIMER_VIRTUAL, _LAST_RESORT_FACTOR * self._cpu)

    def _set(self, timer: int, seconds: float) -> None:
        outer = signal.setitimer(timer, seconds, _AGAIN)
        self._cleanup.callback(signal.setitimer, timer, *outer)

    def _use_thread(self) -> None:
        """Have another thread raise `Overrun` in this one, between two of its bytecodes."""
        import ctypes

        raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
        thread, clock = ctypes.c_ulong(threading.get_ident()), _cpu_clock()
        cpu_start, wall_start = clock(), time.monotonic()
        done = threading.Event()

        def watch() -> None:
            while not done.wait(_AGAIN) and not self._ended:
                wall = time.monotonic() - wall_start
                spent = min(clock() - cpu_start, wall) > self._cpu
                if spent or 0 < self._wall < wall:
                    self._note(cpu=spent)
                    raise_in(thread, ctypes.py_object(Overrun))

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        self._cleanup.callback(watcher.join)
        self._cleanup.callback(done.set)


def _cpu_clock() -> Callable[[], float]:
    """This thread's CPU time, for another to read. Windows and macOS offer only the process's."""
    if not hasattr(time, "pthread_getcpuclockid"):
        return time.process_time
    clock = time.pthread_getcpuclockid(threading.get_ident())
    return lambda: time.clock_gettime(clock)


def authors_line(error: BaseException, filename: str) -> str:
    """The last line of `filename` that `error` passed through, as " (line 12)"; or else ""."""
    lines = [
        line
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename == filename
    ]
    return f" (line {lines[-1]})" if lines else ""
