"""The public face of a reference that is a notebook: that notebook less its solutions."""

from msgspec import Struct

from grader.model.submission import Cell, Picture


class StarterCell(Struct, frozen=True, kw_only=True):
    """One cell of the starter, and the reference's cell that it came from."""

    cell: Cell
    origin: int  # From 1, or 0 for SETUP. Markdown is split at an answer, so cells may share one.
    blank: bool = False  # A solution was taken out of it.
    tasks: tuple[str, ...] = ()  # Those that are answered here.


class Taught(Struct, frozen=True, kw_only=True):
    """What the notebook says of one task."""

    statement: str = ""  # The text above it.
    pictures: tuple[Picture, ...] = ()  # Of that text.
    stub: str = ""  # Its `def` or `class`, less the solutions.


class Lesson(Struct, frozen=True, kw_only=True):
    """Holds no secret. A handout adds its own cells between these."""

    cells: tuple[StarterCell, ...]
    taught: dict[str, Taught]  # By task. A written one may have no place in the notebook.
    modules: dict[str, str] = {}  # The starter's other files, by their path from the notebook.
    setup: str = ""  # The given statements that rest on no solution, without their magics.

    @property
    def code(self) -> list[str]:
        """The sources of its code cells."""
        return [each.cell.source for each in self.cells if each.cell.kind == "code"]
