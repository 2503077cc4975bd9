"""Another grader's assignment, in terms that are the same for every grader."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"


@dataclass(eq=False)
class MasterCell:
    """One cell of the notebook that was read, or of the reference that will be written."""

    number: int  # In the notebook that was read, from 1.
    kind: str  # code, markdown or raw.
    source: str
    metadata: dict[str, Any] = field(default_factory=dict)
    attachments: Any = None
    shown: str = ""  # The text of its saved outputs.
    is_answer: bool = False  # Students write in it.
    test: str = ""  # All of its text, if it is a test cell. `source` is then the visible part.
    may_fail: bool = False

    @property
    def is_code(self) -> bool:
        return self.kind == "code"


@dataclass(eq=False)
class Test:
    """One cell of tests."""

    cell: int  # Its number in the notebook that was read.
    text: str
    points: float
    hidden: bool
    visible: str = ""  # The part of a hidden test that students have.
    shows: str | None = None  # A doctest's output.
    may_give_points: bool = False  # A number that its last line gives is partial credit.
    hint: str = ""
    fault: str = ""  # Why it cannot be carried over.


@dataclass(eq=False)
class Question:
    id: str  # The other grader's.
    answers: list[MasterCell]  # The cells that students write in.
    place: MasterCell  # Its test cell, or else its last cell.
    tests: list[Test] = field(default_factory=list)
    by_hand: float | None = None  # The points that a person gives.
    all_or_nothing: bool = False


@dataclass
class Master:
    path: Path
    grader: str  # nbgrader or otter-grader.
    cells: list[MasterCell] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # That it declares, by their path from it.
    secret_files: list[str] = field(default_factory=list)
    seeding: str = ""  # Code that runs before each cell of a submission.
    remarks: list[tuple[int, str]] = field(default_factory=list)  # By cell, or 0 for the whole.


def as_solution(source: str) -> str:
    """A whole cell between markers. A cell magic has to stay on the first line."""
    magic = re.match(r"(%%.*\n)?", source)
    assert magic
    return f"{magic[0]}{BEGIN}\n{source[magic.end() :].rstrip()}\n{END}"
