"""Interrupt a call that has used up its CPU time, so that the line it was on is known."""

import _signal
import _thread
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from grader.worker.faults import OutOfTime

_LOOK_SECONDS = 0.02  # About one tick of Windows's CPU clock.
Ring = Callable[..., None]


@contextmanager
def cpu_timer(seconds: float) -> Iterator[None]:
    """Raise OutOfTime in the block after `seconds` of CPU, and again if the block caught it.

    Most endless loops end here. The judge's clock catches the rest.
    """
    expired: list[OutOfTime] = []

    def expire(*frame: object) -> None:
        expired.append(OutOfTime())
        raise expired[0]

    with (_by_signal if hasattr(signal, "setitimer") else _by_thread)(seconds, expire):
        yield
    if expired:
        raise expired[0]


@contextmanager
def _by_signal(seconds: float, ring: Ring) -> Iterator[None]:
    _signal.signal(signal.SIGPROF, ring)  # `signal`'s own wrapper costs as much as a small call.
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


@contextmanager
def _by_thread(seconds: float, ring: Ring) -> Iterator[None]:
    """Windows has no timer, but a thread can have Python act as if a signal had come."""
    deadline, finished = time.process_time() + seconds, threading.Event()

    def look() -> None:
        while not finished.wait(_LOOK_SECONDS):
            if time.process_time() >= deadline:
                _thread.interrupt_main(signal.SIGTERM)
                return

    looker = threading.Thread(target=look, daemon=True)
    earlier = signal.signal(signal.SIGTERM, ring)
    looker.start()
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # It must not ring outside the block.
        finished.set()
        looker.join()
        signal.signal(signal.SIGTERM, earlier)
