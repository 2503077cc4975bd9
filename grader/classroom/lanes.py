"""Grade orders on this machine's cores. Each lane reads, runs, compares and renders."""

import ctypes
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)

from grader.classroom.job import not_graded
from grader.classroom.plan import Done, Order
from grader.model import RunnerError
from grader.model.time_limit import mark_process_disposable

Work = Callable[[Order], Done]
_KILLED = (
    "The process that judges this submission was killed twice. A check may have passed its "
    "time limit inside compiled code, or the machine may be out of memory."
)
_PR_SET_PDEATHSIG = 1
_LISTEN_SECONDS = 0.25  # On Windows, Ctrl-C is heard only between waits.
_inherited: list[tuple[Work, Sequence[Order]]] = []  # Lanes are forks, so this is never copied.


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def run_in_lanes(work: Work, orders: Sequence[Order], jobs: int) -> Iterator[tuple[Order, Done]]:
    """Yields as they finish. Only a few results wait at a time, so memory stays flat."""
    _inherited[:] = [(work, orders)]
    waiting = deque(range(len(orders)))
    while waiting:
        suspects = yield from _until_broken(orders, waiting, min(jobs, len(waiting)))
        for index in suspects:  # A lane was killed. Each of its neighbours gets a run alone.
            if (yield from _until_broken(orders, deque([index]), 1)):
                students = orders[index].submission.students
                yield orders[index], Done("", not_graded(RunnerError(_KILLED), students))


def _until_broken(
    orders: Sequence[Order], waiting: deque[int], jobs: int
) -> Generator[tuple[Order, Done], None, list[int]]:
    running: dict[Future[Done], int] = {}
    pool = _pool(jobs)
    try:
        while waiting or running:
            while waiting and len(running) < 4 * jobs:
                running[pool.submit(_run, waiting[0])] = waiting[0]
                waiting.popleft()
            for future in wait(running, _LISTEN_SECONDS, FIRST_COMPLETED).done:
                done = future.result()
                yield orders[running.pop(future)], done
    except BrokenExecutor:
        return list(running.values())
    except BaseException:
        for lane in multiprocessing.active_children():
            lane.kill()
        raise
    finally:
        # A thread cannot be killed. It ends when the runner closes, which this must not delay.
        pool.shutdown(wait=isinstance(pool, ProcessPoolExecutor), cancel_futures=True)
    return []


def _pool(jobs: int) -> Executor:
    if sys.platform != "linux":  # There, each submission's own interpreter is nearly all the work.
        return ThreadPoolExecutor(jobs)
    return ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _begin, (os.getpid(),))


def _begin(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    mark_process_disposable()
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        os._exit(1)


def _run(index: int) -> Done:
    work, orders = _inherited[0]
    return work(orders[index])
