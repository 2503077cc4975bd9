"""Try each protection from inside the sandbox, on files and listeners made for the purpose."""

import inspect
import os
import socket
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from grader.confine import open_runner, probes
from grader.model import MIB, Course, Limits, Program, Verdict

_LIMITS = Limits(call_cpu=0.3, memory=256 * MIB, scratch=8 * MIB, processes=8)
_REFUSALS = ("PermissionError", "FileNotFoundError")  # Forbidden, or hidden altogether.


def examine(course: Course) -> dict[str, bool]:
    """Whether each protection holds. Raises GraderError where there is no confinement at all."""
    marker = "GABARITO_DOCTOR"
    os.environ[marker] = "secret"
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0)) as listener,
        open_runner(secrets=[course.root, course.out]) as runner,
    ):
        del os.environ[marker]
        file = Path(folder, "secret")
        file.write_text("secret")
        before = file.stat()
        with runner.start(Program.module(inspect.getsource(probes)), limits=_LIMITS) as session:

            def refused(probe: str, *arguments: object) -> bool:
                return session.call(probe, arguments).exception in _REFUSALS

            def limited(probe: str) -> bool:
                return session.call(probe, []).verdict is Verdict.LIMIT

            session.call("alter", [str(file)])
            findings = {
                "ordinary code runs": session.call("compute", []).value == 2,
                "the course cannot be read": refused("list_folder", str(course.root)),
                "other files cannot be read": refused("read", str(file)),
                "nothing outside the scratch folder can be changed": (
                    refused("write", str(file)) and file.stat().st_ctime_ns == before.st_ctime_ns
                ),
                "no network": refused("connect", listener.getsockname()[1]),
                "none of your environment variables": session.call("has", [marker]).value is False,
                "no signal to another process": refused("signal", os.getpid()),
                "no look into another process": refused("read", f"/proc/{os.getpid()}/environ"),
                "CPU time is limited": limited("spin"),
                "memory is limited": limited("allocate"),
                "scratch files are limited": limited("fill"),
                "processes are limited": limited("multiply"),
            }
            daemon = session.call("linger", []).value
        findings["no process survives"] = isinstance(daemon, int) and _has_ended(daemon)
    return findings


def _has_ended(pid: int) -> bool:
    """An orphan that the keeper could not adopt dies in its own time, and may stay unreaped."""
    time.sleep(0.2 if psutil.pid_exists(pid) else 0)
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)
    return True
