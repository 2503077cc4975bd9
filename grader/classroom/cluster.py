"""Grade orders on a Dask cluster. Workers need the package, and no disk in common."""

import logging
import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.classroom import cluster_worker, judges
from grader.classroom.job import not_graded
from grader.classroom.plan import Done, Order
from grader.model import CannotConfine, GraderError
from grader.model.log import LOGGER
from grader.program import reading
from grader.suite import Build
from grader.suite.software import versions_by_import

_CONNECT_SECONDS = 20
_WORKER_SECONDS = 600  # SLURM may take a while to start the first worker.
_MOST_IN_FLIGHT = 256 << 20


def run_on_cluster(
    address: str,
    built: Build,
    classmates: Collection[str],
    orders: Sequence[Order],
    sandbox: bool,
    secrets: Sequence[Path],
) -> Iterator[tuple[Order, Done]]:
    """Yields as they finish. `address` is the scheduler's; the last two are `open_runner`'s."""
    try:
        import cloudpickle
        from distributed import as_completed
    except ImportError:
        raise GraderError("--cluster needs Dask: install this package's `cluster` extra.") from None
    run = uuid.uuid4().hex
    with _connect(address) as client:
        libraries = versions_by_import(file.text for file in built.sources.code)
        secrets = [path.resolve() for path in secrets]
        briefing = cluster_worker.Briefing(built, classmates, sandbox, secrets, libraries)
        # A task, not scattered data: the scheduler can make it again if its worker dies.
        course = client.submit(bytes, briefing.packed(), key=f"course-{run}")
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
                result, transcript, log = future.result()
            except CannotConfine:
                raise
            except Exception as error:
                return order, Done(fingerprint, not_graded(error, order.submission.students))
            if log:
                logging.getLogger(LOGGER).error("%s", log)
            return order, Done(fingerprint, result, transcript)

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
                key = f"job-{run}-{index}"
                future = client.submit(judges.grade, run, course, job, key=key)
                running[future] = order, fingerprint, len(job)
                finished.add(future)
                while len(running) >= room or sum(r[2] for r in running.values()) > _MOST_IN_FLIGHT:
                    yield collect()
            while running:
                yield collect()
        finally:
            with suppress(Exception):
                client.run(judges.forget, run, on_error="ignore")


def _connect(address: str) -> Any:
    from distributed import Client, Security

    try:
        security = Security()
        if (
            address.startswith("tls://")
            and not security.get_connection_args("client")["ssl_context"]
        ):
            raise GraderError(
                f"{address} needs a certificate. Name it under `distributed.comm.tls` in Dask's "
                "configuration: `ca-file`, and the client's `cert` and `key`."
            )
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False, security=security)
    except (OSError, ValueError, RuntimeError) as error:
        cause = error.__cause__ or error  # Dask words a refused certificate as a time-out.
        raise GraderError(f"Could not connect to a Dask scheduler at {address}: {cause}") from None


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
