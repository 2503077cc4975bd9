"""The portable runner: a fresh, unconfined interpreter for each worker."""

import os
import secrets
import socket
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress

from grader.model import Limits, RunnerError
from grader.session import environment
from grader.session.box import Box, lay_out
from grader.session.libraries import libraries_in
from grader.session.runner import Runner

_PATIENCE = 300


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

    def stop(self) -> None:
        import psutil

        from grader.session.processes import remove_folder

        for pid in self.tree():
            with suppress(psutil.Error):
                psutil.Process(pid).kill()
        if hasattr(os, "killpg"):
            with suppress(OSError):
                os.killpg(self._child.pid, 9)
        self._child.wait()
        self._pipe.close()
        self._listener.close()
        remove_folder(self.home)


class SpawnRunner(Runner):
    def __init__(self) -> None:
        self._ready = {os.getpid(): _Process()}  # It starts while the caller reads its files.

    def warm(self, sources: Iterable[str]) -> None:
        # IPython is often named in code that never runs, and is imported when it is needed.
        names = [name for name in libraries_in(sources) if name != "IPython"]
        if names and (process := self._ready.get(os.getpid())):
            process.tell(" ".join(names))

    def box(self, files: Mapping[str, bytes], limits: Limits, libraries: list[str]) -> Box:
        process = self._ready.pop(os.getpid(), None) or _Process()
        try:
            lay_out(process.folder, files)
            connection = process.connect()
        except BaseException:
            process.stop()
            raise

        def stop() -> None:
            process.stop()
            connection.close()

        return Box(connection, process.folder, process.tree, stop)

    def close(self) -> None:
        if process := self._ready.pop(os.getpid(), None):
            process.stop()
