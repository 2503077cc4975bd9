"""What both runners offer: boxes for a worker to run in, and sessions on top of them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Self

from grader.model import Limits, Program
from grader.session.box import Box
from grader.worker.protocol import Variation

if TYPE_CHECKING:
    from grader.session.remote import RemoteSession


class Runner(ABC):
    def start(
        self,
        program: Program,
        data: Mapping[str, bytes] | None = None,
        limits: Limits | None = None,
        *,
        student_id: str | None = None,
        variation: Variation | None = None,
    ) -> RemoteSession:
        """Run the program's top level, and keep it ready to answer."""
        from grader.session.remote import RemoteSession

        return RemoteSession(
            self.box, program, data or {}, limits or Limits(), student_id, variation or Variation()
        )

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
