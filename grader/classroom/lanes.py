"""Spread work over this machine's cores: orders to grade, pages to write, mutants to try."""

import functools
import gc
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, TypeVar

from grader.classroom.job import not_graded
from grader.classroom.plan import Done, Order
from grader.model import RunnerError
from grader.model.time_limit import mark_process_disposable

Work = Callable[[Order], Done]
Item = TypeVar("Item")
_KILLED = (
    "The process that judges this submission was killed twice. A check may have passed its "
    "time limit inside compiled code, or the machine may be out of memory."
)
_LANE_KILLED = (
    "A process was killed. A check or a generator may have passed its time limit inside compiled "
    "code, or the machine may be out of memory."
)
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # From glibc's malloc.h.
_KEPT_MEMORY = 32 << 20  # Freed, for the next job: fresh pages cost more than filling them.
_LISTEN_SECONDS = 0.25  # On Windows, Ctrl-C is heard only between waits.
_BATCH = 8  # A page takes about as long to write as a message to a lane and back.
_inherited: list[Callable[..., Any]] = []  # The work. Lanes are forks, so it is never copied.


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def run_in_lanes(
    work: Work, orders: Sequence[Order], jobs: int, meanwhile: Callable[[], None]
) -> Iterator[tuple[Order, Done]]:
    """Yields as they finish. Only a few results wait at a time, so memory stays flat.

    `meanwhile` is called once, in this process, as soon as the lanes have work.
    """
    once = functools.cache(meanwhile)
    _inherited[:] = [lambda index: work(orders[index])]
    waiting = deque(range(len(orders)))
    while waiting:
        suspects = yield from _until_broken(orders, waiting, min(jobs, len(waiting)), once)
        for index in suspects:  # A lane was killed. Each of its neighbours gets a run alone.
            if (yield from _until_broken(orders, deque([index]), 1, once)):
                students = orders[index].submission.students
                yield orders[index], Done("", not_graded(RunnerError(_KILLED), students))


def for_each_in_lanes(work: Callable[[int, Item], None], items: Iterable[Item], jobs: int) -> None:
    """Call `work` with each item's number and the item. Only a few are taken ahead of it."""
    _inherited[:] = [work]
    numbered, running = enumerate(items), deque[Future[None]]()
    try:
        with _pool(jobs) as pool:
            while batch := [*islice(numbered, _BATCH)]:
                running.append(pool.submit(_run_batch, batch))
                if len(running) > 2 * jobs:
                    running.popleft().result()
            for future in running:
                future.result()
    except BrokenExecutor:
        raise OSError("a process was killed, perhaps for want of memory") from None


def call_in_lanes(
    calls: Sequence[Callable[[], Item]], jobs: int, progress: Callable[[int, int], None]
) -> list[Item]:
    """Their results, in order. `progress` takes how many are done, and how many there are."""
    _inherited[:] = [lambda index: calls[index]()]
    progress(0, len(calls))
    try:
        with _killed_on_error(_pool(max(1, min(jobs, len(calls))))) as pool:
            futures: list[Future[Any]] = [pool.submit(_run, index) for index in range(len(calls))]
            for future in futures:  # In order, so one error is always first.
                while not wait([future], _LISTEN_SECONDS).done:
                    progress(sum(each.done() for each in futures), len(calls))
                future.result()
    except BrokenExecutor:
        raise RunnerError(_LANE_KILLED) from None
    progress(len(calls), len(calls))
    return [future.result() for future in futures]


def _until_broken(
    orders: Sequence[Order], waiting: deque[int], jobs: int, meanwhile: Callable[[], None]
) -> Generator[tuple[Order, Done], None, list[int]]:
    running: dict[Future[Done], int] = {}
    try:
        with _killed_on_error(_pool(jobs)) as pool:
            while waiting or running:
                while waiting and len(running) < 4 * jobs:
                    running[pool.submit(_run, waiting[0])] = waiting[0]
                    waiting.popleft()
                meanwhile()
                finished = wait(running, _LISTEN_SECONDS, FIRST_COMPLETED).done
                for future in sorted(finished, key=running.__getitem__):  # A set has no order.
                    done = future.result()
                    yield orders[running.pop(future)], done
    except BrokenExecutor:
        return list(running.values())
    return []


@contextmanager
def _killed_on_error(pool: Executor) -> Iterator[Executor]:
    """An error or a Ctrl-C does not wait for the work that is under way."""
    try:
        yield pool
    except BaseException:
        for lane in multiprocessing.active_children():
            lane.kill()
        raise
    finally:
        # A thread cannot be killed. It ends when the runner closes, which this must not delay.
        pool.shutdown(wait=isinstance(pool, ProcessPoolExecutor), cancel_futures=True)


def _pool(jobs: int) -> Executor:
    """`jobs` forks of this process, which end with it; off Linux, threads."""
    if sys.platform != "linux":  # There, each submission's own interpreter is nearly all the work.
        return ThreadPoolExecutor(jobs)
    return ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _begin, (os.getpid(),))


def _begin(parent: int) -> None:
    from grader.confine.kernel import die_with_parent, libc  # Only Linux can import it.

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    mark_process_disposable()
    gc.freeze()  # Its collections would otherwise copy all that it has inherited.
    with suppress(AttributeError):  # Only glibc has this.
        libc.mallopt(_M_MMAP_THRESHOLD, _KEPT_MEMORY)
        libc.mallopt(_M_TRIM_THRESHOLD, _KEPT_MEMORY)
    die_with_parent()
    if os.getppid() != parent:
        os._exit(1)


def _run(index: int) -> Any:
    result = _inherited[0](index)
    if multiprocessing.parent_process():
        gc.collect()  # A scenario's stand-ins hold its arrays in cycles.
    return result


def _run_batch(batch: list[tuple[int, Any]]) -> None:
    for number, item in batch:
        _inherited[0](number, item)
