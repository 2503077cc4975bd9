"""Start the warm server's process. Only quick imports belong here: a whole run waits for it."""

import atexit
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress

from grader.session import environment

_ahead: list["ServerProcess"] = []


class ServerProcess:
    """It imports its own code, then waits on `control` for its settings. `home` is its folder."""

    def __init__(self) -> None:
        self._owner = os.getpid()
        self.home = tempfile.mkdtemp(prefix="gabarito-")
        os.chmod(self.home, 0o711)
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._complaints = tempfile.TemporaryFile()  # noqa: SIM115
        with theirs:
            self._process = subprocess.Popen(
                environment.command("grader.confine.server", str(theirs.fileno()), self.home),
                env=environment.variables(self.home),
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._complaints,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # It outlives a Ctrl-C or a kill, to clean up.
            )

    def complaints(self) -> str:
        """What it wrote to its standard error before it was ready."""
        return os.pread(self._complaints.fileno(), 1 << 20, 0).decode(errors="replace").strip()

    def close(self) -> None:
        """End it, and all its workers. In a fork of its owner, only let go of it."""
        if self._owner == os.getpid() and self.control.fileno() >= 0:
            with suppress(OSError):
                self.control.shutdown(socket.SHUT_RDWR)
            if self._process.wait():  # It was killed before it could clean up.
                shutil.rmtree(self.home, ignore_errors=True)
        self.control.close()
        self._complaints.close()


def launch_ahead() -> None:
    """Start a server now, for the runner that this process will open once it has imported it."""
    if sys.platform == "linux" and not _ahead:
        with suppress(OSError):  # The runner will try again, where the command can say why.
            _ahead.append(ServerProcess())
            atexit.register(_ahead[0].close)


def launched() -> ServerProcess:
    """The server that was launched ahead, or else a new one."""
    return _ahead.pop() if _ahead else ServerProcess()
