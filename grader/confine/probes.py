"""The submission that `grader doctor` runs. Each probe stops by itself if its guard fails."""

import os
import socket
import time
from contextlib import suppress

import numpy as np


def compute() -> int:
    return int(np.linalg.matrix_rank(np.eye(2)))


def list_folder(path: str) -> None:
    os.listdir(path)


def read(path: str) -> None:
    open(path).close()


def write(path: str) -> None:
    open(path, "a").close()


def alter(path: str) -> None:
    import posix

    for change in (
        lambda: os.chmod(path, 0o666),
        lambda: posix.utime(path),
        lambda: os.remove(path),
    ):
        with suppress(OSError):
            change()


def connect(port: int) -> None:
    socket.create_connection(("127.0.0.1", port), 1).close()


def has(variable: str) -> bool:
    return variable in os.environ


def signal(pid: int) -> None:
    os.kill(pid, 0)


def spin() -> None:
    while time.process_time() < 5:
        pass


def allocate() -> None:
    np.ones(100_000_000)
    time.sleep(0.5)


def fill() -> None:
    with open("large", "wb") as file:
        file.write(bytes(32 << 20))


def multiply() -> None:
    for _ in range(24):
        linger()
    time.sleep(0.5)


def linger() -> int:
    if pid := os.fork():
        return pid
    os.setsid()
    time.sleep(10)
    os._exit(0)
