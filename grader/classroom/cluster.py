"""Grade orders on a Dask cluster. Workers need the package, and no disk in common."""

import threading
import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any

from grader.classroom.job import not_graded, run_job
from grader.classroom.plan import Done, Order
from grader.confine import open_runner
from grader.model import CannotConfine, GraderError, Result, Student
from grader.model.engine import engine_version
from grader.model.log import LOGGER
from grader.program import reading
from grader.program.records import Files
from grader.session.runner import Runner
from grader.suite import Build

_CONNECT_SECONDS = 20
_WORKER_SECONDS = 600  # SLURM may take a while to start the first worker.
_MOST_IN_FLIGHT = 256 << 20

_runs: dict[str, tuple[Build, Collection[str], Runner]] = {}  # On a worker.
_lock = threading.Lock()


def run_on_cluster(
    address: str, built: Build, classmates: Collection[str], orders: Sequence[Order], sandbox: bool
) -> Iterator[tuple[Order, Done]]:
    try:
        import cloudpickle
        from distributed import Client, as_completed
    except ImportError:
        raise GraderError("--cluster needs Dask: install this package's `cluster` extra.") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise GraderError(f"No Dask scheduler answers at {address}: {error}") from None
    run = uuid.uuid4().hex
    with client:
        client.forward_logging(LOGGER)
        # A task, not scattered data: the scheduler can make it again if its worker dies.
        payload = cloudpickle.dumps((engine_version(judging=True), built, classmates, sandbox))
        course = client.submit(bytes, payload, key=f"course-{run}")
        running: dict[Any, tuple[Order, str, int]] = {}
        finished = as_completed(loop=client.loop)

        def collect() -> tuple[Order, Done]:
            while not finished.has_ready():
                _await_worker(client, address)
                with finished.thread_condition:
                    finished.thread_condition.wait_for(finished.has_ready, 1)
            future = next(finished)
            order, fingerprint, _ = running.pop(future)
            try:
                return order, Done(fingerprint, *future.result())
            except CannotConfine:
                raise
            except Exception as error:
                return order, Done(fingerprint, not_graded(error, order.submission.students))

        try:
            room = 0
            for index, order in enumerate(orders):
                if index % 50 == 0:
                    room = 3 * _await_worker(client, address)
                try:
                    files = reading.read(order.submission, built.suite.assignment.limits)
                except Exception as error:
                    yield order, Done("", not_graded(error, order.submission.students))
                    continue
                fingerprint = reading.fingerprint(files)
                students, earlier = order.submission.students, order.earlier_for(fingerprint)
                job = cloudpickle.dumps((files, students, earlier))
                future = client.submit(_job, run, course, job, key=f"job-{run}-{index}")
                running[future] = order, fingerprint, len(job)
                finished.add(future)
                while len(running) >= room or sum(r[2] for r in running.values()) > _MOST_IN_FLIGHT:
                    yield collect()
            while running:
                yield collect()
        finally:
            with suppress(Exception):
                client.run(_forget, run, on_error="ignore")
                client.unforward_logging(LOGGER)


def _await_worker(client: Any, address: str) -> int:
    """The number of threads in the cluster, once there is one."""
    try:
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        return max(1, sum(client.nthreads().values()))
    except Exception as error:
        raise GraderError(
            f"The cluster at {address} has no workers, or went away ({error}). "
            "What was graded is kept: run the same command again."
        ) from None


def _job(run: str, course: bytes, job: bytes) -> Any:
    import cloudpickle

    with _lock:
        if run not in _runs:
            version, built, classmates, sandbox = cloudpickle.loads(course)
            if version != (here := engine_version(judging=True)):
                raise GraderError(f"A worker has Gabarito {here}, not {version}.")
            _runs[run] = built, classmates, open_runner(sandbox=sandbox)
    built, classmates, runner = _runs[run]
    order: tuple[Files, Sequence[Student], Result | None] = cloudpickle.loads(job)
    files, students, earlier = order
    return run_job(built, files, students, runner, classmates=classmates, earlier=earlier)


def _forget(run: str) -> None:
    with _lock:
        if run in _runs:
            _runs.pop(run)[2].close()
