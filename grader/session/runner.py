"""What both runners offer: boxes for a worker to run in, and sessions on top of them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Self

from grader.model import Limits, Program
from grader.session.box import Box
from grader.worker.protocol import Variation

if TYPE_CHECKING:
    from grader.session.parked import Loan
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

        data, limits, variation = data or {}, limits or Limits(), variation or Variation()
        usual = student_id is None and variation == Variation()
        loan = self.borrow(program, data, limits) if usual and program.given else None
        return RemoteSession(self.box, program, data, limits, student_id, variation, loan)

    def borrow(self, program: Program, data: Mapping[str, bytes], limits: Limits) -> Loan | None:
        """The program's given cells, already run, where this runner can share them."""
        return None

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
