"""Run a Dask worker's jobs in processes of their own, which a check's time limit may end.

Only that stops a check inside compiled code, and the worker itself must outlive it.
"""

import io
import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress

from grader.classroom import cluster_worker
from grader.model import GraderError, Result, RunnerError, Transcript
from grader.model.log import LOGGER
from grader.model.time_limit import mark_process_disposable
from grader.session import environment

Answer = tuple[Result, Transcript, str]
"""A job's outcome, and the tracebacks that were logged on the way."""

_idle: dict[str, list["_Judge"]] = {}  # By run. There is at most one for each of Dask's threads.
_lock = threading.Lock()


def grade(run_id: str, briefing: bytes, job: bytes) -> Answer:
    """As `cluster_worker.grade`. Raises RunnerError if the process that ran the job died."""
    with _lock:
        idle = _idle.setdefault(run_id, [])
        judge = idle.pop() if idle else None
    judge = judge or _Judge(briefing)
    answer = judge.ask(job)
    with _lock:
        idle.append(judge)
        forgotten = run_id not in _idle
    if forgotten:
        judge.close()
    if isinstance(answer, GraderError):
        raise answer
    return answer


def forget(run_id: str) -> None:
    """End the run's processes, and with them its secrets and its sandboxes."""
    with _lock:
        judges = [*_idle.pop(run_id, ())]
    for judge in judges:
        judge.close()


class _Judge:
    """A process that runs `main`. It is sent the briefing once, and then one job at a time."""

    def __init__(self, briefing: bytes) -> None:
        command, pipe = environment.command(__name__), subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe)
        self._unsent = [briefing]

    def ask(self, job: bytes) -> Answer | GraderError:
        assert self._process.stdin and self._process.stdout
        try:
            while self._unsent:
                pickle.dump(self._unsent.pop(), self._process.stdin)
            pickle.dump(job, self._process.stdin)
            self._process.stdin.flush()
            answer: Answer | GraderError = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            raise RunnerError(
                "The process that judges this submission ended. A check may have passed its "
                "time limit inside compiled code, or the machine may be out of memory."
            ) from None
        return answer

    def close(self) -> None:
        with suppress(OSError):
            self._process.communicate()  # The end of its input ends it.


def main() -> None:
    """Answer jobs until the worker hangs up, or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    mark_process_disposable()
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # The author's code may print.
    sys.stdin = io.StringIO()
    try:
        with suppress(EOFError, BrokenPipeError):
            briefing = pickle.load(requests)
            while job := pickle.load(requests):
                pickle.dump(_answer(briefing, job), answers)
                answers.flush()
    finally:
        cluster_worker.forget("")


def _answer(briefing: bytes, job: bytes) -> Answer | GraderError:
    log = io.StringIO()
    logging.getLogger(LOGGER).handlers = [logging.StreamHandler(log)]
    try:
        return *cluster_worker.grade("", briefing, job), log.getvalue()
    except GraderError as error:
        return error
    except Exception as error:  # Such as a library that unpickling needs, and this machine lacks.
        return GraderError(f"{type(error).__name__}: {error}")
