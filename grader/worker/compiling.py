"""Stop a request's clocks while numba compiles, which it does on a function's first call."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from grader.worker.protocol import Compiling


@contextmanager
def compiling_uncharged(send: Callable[[Compiling], None]) -> Iterator[None]:
    """Meanwhile, hold the worker's own timer over each compilation, and tell the judge."""
    events = sys.modules.get("numba.core.event")
    if events is None or not hasattr(signal, "setitimer"):
        yield
        return
    timers: list[float] = []  # One compilation may start another.

    def on_start(listener: Any, event: Any) -> None:
        timers.append(signal.setitimer(signal.ITIMER_PROF, 0)[0])
        if len(timers) == 1:
            send(Compiling(True))

    def on_end(listener: Any, event: Any) -> None:
        if len(timers) == 1:
            send(Compiling(False))
        signal.setitimer(signal.ITIMER_PROF, timers.pop())

    listener = type("Listener", (events.Listener,), {"on_start": on_start, "on_end": on_end})
    with events.install_listener("numba:compile", listener()):
        yield
