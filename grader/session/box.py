"""A box: one worker in its scratch folder, however it was started."""

import os
import socket
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from grader.model import Limits


@dataclass(frozen=True)
class Forking:
    """What a box offers if its worker can leave parked copies."""

    group: int  # The process group of the whole tree.
    allow: Callable[[int], None]  # Reap orphans, and allow so many processes beyond the limit.
    reaped: Callable[[], float]  # The CPU time of processes that have left the tree.
    shareable: bool  # One submission after another may run here.


@dataclass(frozen=True)
class Box:
    """One worker, in its scratch folder."""

    connection: socket.socket
    folder: str
    processes: Callable[[], list[int]]  # Its whole tree.
    stop: Callable[[], None]  # Ends the tree. Raises RunnerError if our own side had failed.
    baseline: int = 0  # Memory that is the warm libraries', not the submission's.
    forking: Forking | None = None


OpenBox = Callable[[Mapping[str, bytes], Limits, list[str]], Box]
"""Starts a worker, given its files, its limits and the libraries that it will import."""


def lay_out(folder: str, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        path = Path(folder, os.fsdecode(name.encode()))  # The worker's names are always UTF-8.
        try:
            if "/" in name:
                path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        except (FileExistsError, IsADirectoryError, NotADirectoryError):
            continue  # A sibling that clashes with an earlier file or folder.
