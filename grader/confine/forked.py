"""The Linux runner: asks the warm server's keepers for workers. Usable from forked processes."""

from __future__ import annotations

import functools
import json
import os
import signal
import socket
import tempfile
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from grader.confine.launching import launched
from grader.confine.refusal import cannot_confine
from grader.model import CannotConfine, Limits, Program, RunnerError
from grader.session import environment
from grader.session.box import Box, Forking, lay_out
from grader.session.libraries import libraries_in
from grader.session.runner import Runner

if TYPE_CHECKING:
    from grader.session.parked import Loan

_PATIENCE = 300  # Seconds for a keeper to answer, which may include importing a library.


class ForkRunner(Runner):
    """Its parameters are `open_runner`'s."""

    def __init__(self, sandbox: bool, secrets: list[str], own_code: bool) -> None:
        self._secrets = secrets if sandbox else None
        self._own_code = own_code
        self._idle: dict[int, list[socket.socket]] = {}  # By the process that may use them.
        self._lock = threading.Lock()
        self._start_server()
        from grader.session.beginnings import Beginnings  # Imported while the server starts.

        self._beginnings = Beginnings(functools.partial(self.box, shared=True))

    def _start_server(self) -> None:
        self._server = launched()
        self._control = self._server.control
        self._control.settimeout(_PATIENCE)
        settings = self._secrets is not None and {
            "readable": environment.readable(self._secrets),
            "secrets": self._secrets,
            # Lowering the ABI is how older kernels' paths are tested.
            "abi": int(os.environ.get("GABARITO_LANDLOCK_ABI", 99)),
        }
        with suppress(OSError):  # If it has died already, `_await_server` says why.
            self._control.send(json.dumps(settings).encode())

    def _restart_server(self) -> None:
        self.close()
        self._start_server()

    def _await_server(self) -> None:
        """Raises CannotConfine if it could not start, and OSError if it was killed."""
        with suppress(ConnectionError):
            # Its one message is left unread, so that every fork of this process finds it.
            if self._control.recv(16, socket.MSG_PEEK):
                return
        if not (said := self._server.complaints()):
            raise ConnectionError("its server was killed")
        cause = said.splitlines()[-1]
        if "Traceback (most recent call last)" in said:
            raise CannotConfine(f"The sandbox could not start ({cause}). Install Gabarito again.")
        raise cannot_confine(cause)

    def warm(self, sources: Iterable[str]) -> None:
        with suppress(OSError):
            self._control.send(json.dumps(libraries_in(sources)).encode())

    def _keeper(self, libraries: list[str]) -> socket.socket:
        with self._lock:
            if idle := self._idle.get(os.getpid()):
                return idle.pop()
            ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            ours.settimeout(_PATIENCE)
            with theirs:
                request = [json.dumps(libraries).encode()], [theirs.fileno()]
                try:
                    self._await_server()
                    socket.send_fds(self._control, *request)
                except OSError:  # The server has died.
                    self._restart_server()
                    self._await_server()
                    socket.send_fds(self._control, *request)
            return ours

    def borrow(self, program: Program, data: Mapping[str, bytes], limits: Limits) -> Loan | None:
        return self._beginnings.borrow(program, data, limits)

    def box(
        self, files: Mapping[str, bytes], limits: Limits, libraries: list[str], shared: bool = False
    ) -> Box:
        try:
            return self._box(files, limits, libraries, shared)
        except RunnerError:  # An idle keeper, or the server, had died: the next is new.
            self._idle.pop(os.getpid(), None)
        except CannotConfine:
            if not self._own_code:
                raise
            self._secrets = None  # It was confined only to run as students' code will.
            self._restart_server()
        return self._box(files, limits, libraries, shared)

    def _box(
        self, files: Mapping[str, bytes], limits: Limits, libraries: list[str], shared: bool
    ) -> Box:
        keeper = self._keeper(libraries)
        connection, theirs = socket.socketpair()
        try:
            with theirs:
                folder = tempfile.mkdtemp(dir=self._server.home)
                lay_out(folder, files)
                order = {
                    "folder": folder,
                    "libraries": libraries,
                    "memory": limits.memory,
                    "scratch": limits.scratch,
                    "processes": limits.processes,
                    "shared": shared,
                }
                socket.send_fds(keeper, [json.dumps(order).encode()], [theirs.fileno()])
            answer = _answer(keeper)
        except OSError as error:
            keeper.close()
            connection.close()
            raise RunnerError(f"The sandbox could not start: {error}") from error
        if answer["error"]:
            keeper.close()
            connection.close()
            raise cannot_confine(answer["error"])

        def stop() -> None:
            try:
                keeper.send(b"stop")
                _answer(keeper)
            except OSError as error:
                keeper.close()
                with suppress(ProcessLookupError):
                    os.killpg(answer["worker"], signal.SIGKILL)
                raise RunnerError("The sandbox's keeper died during the run.") from error
            finally:
                connection.close()
            self._idle.setdefault(os.getpid(), []).append(keeper)

        def allow(processes: int) -> None:
            with suppress(OSError):  # `stop` will say that the keeper has died.
                keeper.send(b"%d" % processes)

        from grader.session.processes import descendants, reaped_cpu

        pid, before = answer["keeper"], answer["reaped"]
        forking = Forking(
            answer["worker"], allow, lambda: reaped_cpu(pid) - before, answer["shareable"]
        )
        return Box(connection, folder, lambda: descendants(pid), stop, answer["resident"], forking)

    def close(self) -> None:
        self._beginnings.close()
        for keeper in self._idle.pop(os.getpid(), []):
            keeper.close()
        self._server.close()


def _answer(keeper: socket.socket) -> Any:
    if not (message := keeper.recv(1 << 16)):
        raise ConnectionError("the keeper hung up")
    return json.loads(message)
