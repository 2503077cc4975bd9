"""The worker as a fresh process, for systems without fork."""

import os
import socket
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module

from grader.worker.serve import serve
from grader.worker.start_method import fork_by_default
from grader.worker.unset_entries import zero_unset_entries


def _end_with(judge: int) -> None:
    time.sleep(1)  # Most runs are over by then, and never pay for the import.
    import psutil

    while psutil.pid_exists(judge):
        time.sleep(0.5)
    os._exit(1)


def main() -> None:
    judge, port, token = sys.stdin.readline().split()
    threading.Thread(target=_end_with, args=[int(judge)], daemon=True).start()
    fork_by_default()
    zero_unset_entries()
    while libraries := sys.stdin.readline().split():
        for name in libraries:
            with suppress(ImportError):  # The submission's own import will say so.
                import_module(name)
    sys.stdin = open(os.devnull)  # noqa: SIM115
    os.dup2(sys.stdin.fileno(), 0)
    connection = socket.create_connection(("127.0.0.1", int(port)))
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    connection.sendall(token.encode())
    serve(connection)
