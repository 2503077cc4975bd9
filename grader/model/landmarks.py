"""Find a question again in a student's notebook, which may be another grader's release."""

import re
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from grader.model.submission import Cell, Program

_HEADING = re.compile(r"(?m)^# Tests of (\w+)[ \t]*$")
_CHECK = re.compile(r"""(?m)^[^#\n]*?\bcheck\(\s*["']([^"'\n]+)["']""")


class Landmark(Struct, frozen=True, kw_only=True):
    """Where a question is in the notebooks that nbgrader or otter-grader handed out.

    Args:
        id: nbgrader's id of the cell, or otter-grader's name of the question.
        above: Some words of the given cell above the answer.
        below: Some words of the first given cell after the question.

    Example:
        Landmark(id="q1", above="Question 1. Compute the mean", below="Question 2.")
    """

    id: str = ""
    above: str = ""
    below: str = ""


def heading_of(task: str) -> str:
    """The comment that says where in a notebook a task is tested: `# Tests of q1`."""
    return f"# Tests of {task}"


def headed(source: str) -> list[str]:
    """The tasks whose heading is in this code: `["q1"]` for `# Tests of q1`."""
    return _HEADING.findall(source)


def letters(text: str) -> str:
    """What editors and releases leave unchanged of a text: `"Q1a"` for `"**Q 1.a**"`."""
    return re.sub(r"[\W_]+", "", text)


class Landmarks:
    """One notebook's. Cells count from 1, and of a cell that was copied the last counts.

    >>> Landmarks([Cell("code", "x = 1"), Cell("code", "check('q1')")]).tested_at("q1", Landmark())
    2
    """

    def __init__(self, cells: Sequence[Cell]) -> None:
        self._cells = cells
        self._letters: list[str] = []
        self._ids = {cell.id: number for number, cell in enumerate(cells, 1) if cell.id}
        code = [(n, cell.source) for n, cell in enumerate(cells, 1) if cell.kind == "code"]
        self._checks = {name: n for n, source in code for name in _CHECK.findall(source)}
        self._headings = {name: n for n, source in code for name in headed(source)}
        first_lines = ((n, source.lstrip().partition("\n")[0]) for n, source in code)
        self._test_cells = {name: n for n, line in first_lines for name in headed(line)}

    def tested_at(self, task: str, landmark: Landmark) -> int | None:
        """The cell after which the task's tests belong; None if nothing here shows it."""
        if test_cell := self._test_cells.get(task) or self.with_id(landmark.id):
            return test_cell - 1
        checked = self._checks.get(landmark.id) or self._checks.get(task)
        if place := checked or self._headings.get(task):
            return place
        below = self.with_words(landmark.below)
        return below - 1 if below else None

    def with_id(self, id: str) -> int | None:
        """The cell that has this id of nbgrader's."""
        return self._ids.get(id)

    def with_words(self, words: str, after: int = 0) -> int | None:
        """The first cell below `after` that holds these words, whatever lies between them."""
        if not (wanted := letters(words)):
            return None
        self._letters = self._letters or [letters(cell.source) for cell in self._cells]
        cells = enumerate(self._letters[after:], after + 1)
        return next((number for number, text in cells if wanted in text), None)


def with_places(program: Program, tasks: Mapping[str, Landmark]) -> Program:
    """The program with its `tested_at`, for those of `tasks` that it shows a place for."""
    if not (tasks and program.notebook):
        return program
    found = Landmarks(program.cells)
    places = {name: found.tested_at(name, landmark) for name, landmark in tasks.items()}
    tested_at = {name: cell for name, cell in places.items() if cell is not None}
    return replace(program, tested_at=tested_at)
