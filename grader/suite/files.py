"""One of an assignment's files of code: a module, or a notebook."""

from dataclasses import dataclass
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path

from grader.model import AssignmentError, Cell, Course, Program
from grader.suite.notebooks import AuthorsCell, cells_of


@dataclass(frozen=True)
class SourceFile:
    name: str  # From the course's root, as messages give it.
    text: str  # Of a notebook: its code cells, one below the other.
    cells: tuple[AuthorsCell, ...] = ()  # Only a notebook has any.

    @property
    def program(self) -> Program:
        """As a submission. A notebook's cells keep their numbers, and lose their prose."""
        if not self.cells:
            return Program.module(self.text)
        cells = (Cell("code", c.source) if c.is_code else Cell("markdown", "") for c in self.cells)
        return Program(filename=Path(self.name).name, notebook=True, cells=tuple(cells))

    @cached_property
    def code_cells(self) -> list[tuple[int, int, str]]:
        """Each one's number, the count of the lines of `text` above it, and its source."""
        found, above = [], 0
        for number, cell in enumerate(self.program.cells, 1):
            if cell.kind == "code":
                found.append((number, above, cell.source))
                above += cell.source.count("\n") + 1
        return found

    def cell_at(self, line: int) -> tuple[int, int]:
        """The cell that holds this line of `text`, and the line's number in it."""
        return max((number, line - above) for number, above, _ in self.code_cells if above < line)


def name_of(course: Course, path: Path) -> str:
    """As messages give it: `solutions/ridge/hidden.py`."""
    return path.relative_to(course.root).as_posix()


def read_file(course: Course, path: Path) -> SourceFile:
    """Raises AssignmentError if it is neither UTF-8 text nor, by its name, a notebook."""
    name = name_of(course, path)
    if path.suffix == ".ipynb":
        if not (cells := cells_of(name, path.read_bytes())):
            raise AssignmentError(f"{name} has no cell. Write the reference solution there.")
        return SourceFile(name, "\n".join(cell.source for cell in cells if cell.is_code), cells)
    try:
        return SourceFile(name, decode_source(path.read_bytes()))
    except (SyntaxError, UnicodeError):
        raise AssignmentError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
