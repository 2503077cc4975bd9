"""Tell a worker that sleeps from one that waits for a core, which is not its doing."""

import sys
from contextlib import suppress

import psutil

from grader.session.processes import threads

_STATES_ARE_TRUE = sys.platform == "linux"  # Other systems call a sleeping process running.
_BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
# Elsewhere we judge by CPU time, over stretches long enough for any scheduler to give a turn. Code
# that wants a core gets less than this share only among 50 rivals; a loop of sleeps uses less.
_STRETCH_SECONDS = 1.0
_LEAST_SHARE = 0.02


class Idling:
    """Follows one statement or call of a worker that has used `cpu` seconds so far."""

    def __init__(self, cpu: float) -> None:
        self._cpu_before, self._stretch = cpu, 0.0

    def seconds(self, tree: list[psutil.Process], cpu: float, passed: float) -> float:
        """The idle time to add, now that `passed` more seconds have left the tree at `cpu`."""
        if _STATES_ARE_TRUE:
            return 0 if any(map(_busy, tree)) else passed
        self._stretch += passed
        if self._stretch < _STRETCH_SECONDS:
            return 0
        stretch, used = self._stretch, cpu - self._cpu_before
        self._cpu_before, self._stretch = cpu, 0.0
        return stretch if used < _LEAST_SHARE * stretch else 0


def _busy(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        if process.status() in _BUSY:
            return True
        others = threads(process.pid)[1:]
        return any(psutil.Process(int(thread)).status() in _BUSY for thread in others)
    return False
