"""What both runners offer: boxes for a worker to run in, and sessions on top of them."""

from __future__ import annotations

import os
import socket
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from grader.model import Limits, Program

if TYPE_CHECKING:
    from grader.sandbox.remote import RemoteSession


@dataclass(frozen=True)
class Box:
    """One worker, in its scratch folder."""

    connection: socket.socket
    folder: str
    processes: Callable[[], list[int]]  # Its whole tree.
    stop: Callable[[], None]  # Ends the tree. Raises RunnerError if our own side had failed.
    baseline: int = 0  # Memory that is the warm libraries', not the submission's.


class Runner(ABC):
    def start(
        self,
        program: Program,
        data: Mapping[str, bytes] | None = None,
        limits: Limits | None = None,
        *,
        student_id: str | None = None,
    ) -> RemoteSession:
        """Run the program's top level, and keep it ready to answer."""
        from grader.sandbox.remote import RemoteSession

        return RemoteSession(self, program, data or {}, limits or Limits(), student_id)

    @abstractmethod
    def warm(self, sources: Iterable[str]) -> None:
        """Begin to import the libraries that these sources use."""

    @abstractmethod
    def box(self, files: Mapping[str, bytes], limits: Limits, libraries: list[str]) -> Box: ...

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def lay_out(folder: str, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        path = Path(folder, os.fsdecode(name.encode()))  # The worker's names are always UTF-8.
        try:
            if "/" in name:
                path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        except (FileExistsError, IsADirectoryError, NotADirectoryError):
            continue  # A sibling that clashes with an earlier file or folder.
