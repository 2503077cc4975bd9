"""The portable runner: a fresh, unconfined interpreter for each worker."""

import os
import re
import secrets
import socket
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from grader.model import Limits, Program, RunnerError
from grader.model.files import fits_windows
from grader.session import environment
from grader.session.box import Box, lay_out
from grader.session.libraries import libraries_in
from grader.session.runner import Runner
from grader.worker.protocol import Variation

if TYPE_CHECKING:
    from grader.session.remote import RemoteSession

_PATIENCE = 300
_ON_WINDOWS = os.name == "nt"
# Ctrl-C is for the grader alone. This is Windows's way to say what `start_new_session` says.
_OWN_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)


class Abandoned(BaseException):
    """The runner was closed under this thread. Not an Exception, so that no grade is made of it."""


class _Process:
    """A worker that connects back over loopback: the one channel that every system can poll."""

    def __init__(self) -> None:
        self.home = os.path.realpath(tempfile.mkdtemp(prefix="gabarito-"))
        self.folder = os.path.join(self.home, "work")
        os.mkdir(self.folder)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._token = secrets.token_hex(16).encode()
        self._child = subprocess.Popen(
            environment.command("grader.worker.spawned"),
            env=environment.variables(self.home),
            cwd=self.folder,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=_OWN_GROUP,
        )
        assert self._child.stdin
        self._pipe = self._child.stdin
        self.tell(f"{os.getpid()} {self._listener.getsockname()[1]} {self._token.decode()}")

    def tell(self, line: str) -> None:
        """After the first, each line names libraries to import. An empty one ends the list."""
        with suppress(OSError):  # If it has died, `connect` says so.
            self._pipe.write(f"{line}\n".encode())

    def connect(self) -> socket.socket:
        self.tell("")
        self._listener.settimeout(0.2)
        for _ in range(_PATIENCE * 5):
            with suppress(TimeoutError):
                connection, _ = self._listener.accept()
                connection.settimeout(5)
                if connection.recv(len(self._token)) == self._token:
                    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._listener.close()
                    return connection
                connection.close()
            if self._child.poll() is not None:
                break
        raise RunnerError("Python could not be started to run the submission.")

    def tree(self) -> list[int]:
        from grader.session.processes import descendants

        return [self._child.pid, *descendants(self._child.pid)]

    def kill(self) -> None:
        import psutil

        for pid in self.tree():
            with suppress(psutil.Error):
                psutil.Process(pid).kill()
        if hasattr(os, "killpg"):
            with suppress(OSError):
                os.killpg(self._child.pid, 9)

    def stop(self) -> None:
        from grader.session.processes import remove_folder

        self.kill()
        self._child.wait()
        self._pipe.close()
        self._listener.close()
        remove_folder(self.home)


class SpawnRunner(Runner):
    """Threads may share it. Closing it ends their workers, so that Ctrl-C need not wait."""

    def __init__(self) -> None:
        self._ready = {os.getpid(): _Process()}  # It starts while the caller reads its files.
        self._running: set[_Process] = set()
        self._closed = False
        self._lock = threading.Lock()

    def start(
        self,
        program: Program,
        data: Mapping[str, bytes] | None = None,
        limits: Limits | None = None,
        *,
        student_id: str | None = None,
        variation: Variation | None = None,
    ) -> "RemoteSession":
        program = _for_windows(program) if _ON_WINDOWS else program
        return super().start(program, data, limits, student_id=student_id, variation=variation)

    def warm(self, sources: Iterable[str]) -> None:
        # IPython is often named in code that never runs, and is imported when it is needed.
        names = [name for name in libraries_in(sources) if name != "IPython"]
        if names and (process := self._ready.get(os.getpid())):
            process.tell(" ".join(names))

    def box(self, files: Mapping[str, bytes], limits: Limits, libraries: list[str]) -> Box:
        with self._lock:
            if self._closed:
                raise Abandoned
            process = self._ready.pop(os.getpid(), None) or _Process()
            self._running.add(process)
        try:
            lay_out(process.folder, files)
            connection = process.connect()
        except BaseException:
            self._stop(process)
            raise

        def stop() -> None:
            with connection:
                self._stop(process)

        return Box(connection, process.folder, process.tree, stop)

    def _stop(self, process: _Process) -> None:
        with self._lock:
            self._running.discard(process)
        process.stop()
        if self._closed:  # Whatever the worker last did was our doing.
            raise Abandoned

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._running:
                process.kill()  # Its own thread then tidies up.
        if unused := self._ready.pop(os.getpid(), None):
            unused.stop()


def _for_windows(program: Program) -> Program:
    """Leave out files that Windows cannot name. Raises RunnerError if the code may need one."""
    kept = {path: content for path, content in program.files.items() if fits_windows(path)}
    modules = [content.decode("latin-1") for path, content in kept.items() if path.endswith(".py")]
    code = "\n".join([*(cell.source for cell in program.cells if cell.kind == "code"), *modules])
    for path in program.files.keys() - kept.keys():
        name = path.rpartition("/")[2].removesuffix(".py")
        if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", code):
            raise RunnerError(f"Windows cannot hold a file called {path}, which this work uses.")
    return replace(program, files=kept)
