"""How a starter lays out a written question, and how its answer is found again.

The anchors are in the text, because cell metadata is often lost. They are Markdown comments,
which no viewer shows, and they hold no word that a translation would change.
"""

import re
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.kinds import kind_of
from grader.model import Cell, Landmark, Outline, WrittenAnswer
from grader.model.landmarks import Landmarks
from grader.program.landmarked import answer_at
from grader.program.pictures import EMBEDDED
from grader.program.scratch import is_scratch

LONGEST = 64 << 10  # Characters kept of one answer.
_BLANK = "..."
_ANCHOR = re.compile(r"\[//\]: # \((given|question|answer)(?: (\w+))?(?: (\w+))?\)")
_LABEL = re.compile(r"^\s*\*\*\[(\w+)\]\*\* *(\.\.\.|…)?")
_DEFINITION = re.compile(r"(?:def +)?(\w+) *[(=]")
# What an export to `.py` puts between cells, and calls of the self-check.
_FURNITURE = re.compile(
    r'\s*(In ?\[[ \d]*\]:|%%.*|"""|from grader import .*|(grader\.)?check\(.*)\s*$'
)
_STRING = r"""[rRuUfF]?(?:\"\"\"(?s:(.*?))(?:\"\"\"|\Z)|'''(?s:(.*?))(?:'''|\Z)|"(.*)"|'(.*)')"""


def given(text: str) -> str:
    """Any other Markdown cell of a starter: marked, so that it is never taken for an answer."""
    return f"[//]: # (given)\n\n{text}"


def question_cells(name: str, text: str) -> tuple[str, str]:
    """Two Markdown cells: `text` (heading, statement, invitation), and the one to answer in."""
    return (
        f"[//]: # (question {name})\n\n{text}\n\n[//]: # (answer {name} {_checksum(text)})\n",
        f"**[{name}]** {_BLANK}",
    )


def module_stub(name: str) -> str:
    """The place to answer in a starter module. The string is raw, for the sake of LaTeX."""
    return f'{name} = r"""\n{_BLANK}\n"""'


def answers(cells: Sequence[Cell], outline: Outline) -> dict[str, WrittenAnswer]:
    """The written answers that are not blank, by task."""
    wanted = [task for task in outline.tasks if kind_of(task).by_hand]
    if not wanted:
        return {}
    reader = _Reader(outline, any(_ANCHOR.search(cell.source) for cell in cells))
    for cell in cells:
        reader.feed(cell)
    code = "\n\n".join(cell.source for cell in cells if cell.kind == "code")
    found = {}
    landmarks = Landmarks(cells)
    for task in wanted:
        # An empty landmark leaves only our own starter's anchors to go by.
        if task.landmark and (task.landmark != Landmark() or task.name not in reader.below):
            if answer := answer_at(task.landmark, cells, landmarks):
                found[task.name] = replace(answer, text=_shortened(answer.text))
            continue
        assigned, lines = [*_assigned(task.name, code)], reader.below.get(task.name, [])
        if not assigned and not lines:  # Take what follows a heading that names the task.
            asked = set(task.statement.splitlines()) - {""}
            lines = [line for line in reader.headed.get(task.name, []) if line.text not in asked]
        if _only_scratch(lines, cells):
            lines = []
        places = [*map(_tidy, [*assigned, _joined(lines)])]
        if not (text := "\n\n".join(dict.fromkeys(filter(None, places)))):
            lines = reader.strayed.get(task.name, [])
            text = _tidy(_joined(lines))
        if text:
            # A module is one cell, and all of it is no answer.
            numbers = {line.cell for line in lines if len(cells) > 1 and _tidy(line.text)}
            found[task.name] = WrittenAnswer(text=_shortened(text), cells=tuple(sorted(numbers)))
    return found


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST else text[:LONGEST] + " […]"


class _Line(NamedTuple):
    text: str
    cell: int  # From 1.


def _only_scratch(lines: list[_Line], cells: Sequence[Cell]) -> bool:
    """Beside words, code is part of an answer. Alone, it is somebody trying things out."""
    used = (cells[number - 1] for number in {line.cell for line in lines if _tidy(line.text)})
    return len(cells) > 1 and all(cell.kind == "code" and is_scratch(cell.source) for cell in used)


def _joined(lines: list[_Line]) -> str:
    return "\n".join(line.text for line in lines)


class _Reader:
    """Walks the lines in order, and gives each to the question that it follows."""

    def __init__(self, outline: Outline, anchored: bool) -> None:
        self.anchored = anchored
        self.tasks = {task.name: kind_of(task) for task in outline.tasks}
        self.below: dict[str, list[_Line]] = {}  # After the question's anchor or its label.
        self.headed: dict[str, list[_Line]] = {}  # After a heading with the task's name.
        self.strayed: dict[str, list[_Line]] = {}  # Inside the question's text, or just above it.
        self.loose: list[_Line] = []  # Text that belongs to no question.
        self.asking: list[_Line] | None = None  # The question's own text, while it is being read.
        self.target: list[_Line] | None = None  # Where the next line goes, if to an answer.
        self.ours = False  # The rest of this cell is the starter's.
        self.cell = 0  # The number of the one that is being read.

    def feed(self, cell: Cell) -> None:
        self.cell += 1
        self.ours = False
        lines = cell.source.split("\n")
        if cell.kind == "code" and any(map(self._defines, lines)) and "[//]" not in cell.source:
            self.target = None
        for line in lines:
            if cell.kind == "markdown":
                self._prose(line)
            elif self._defines(line):
                self.target = self.asking = None
            elif not _FURNITURE.match(line := re.sub(r'^(#( |$)|""")|"""$', "", line)):
                self._prose(line, code=True)
        if cell.kind == "code":
            self.loose = []
        self.asking = None
        self._keep("")

    def _defines(self, line: str) -> bool:
        definition = _DEFINITION.match(line)
        return definition is not None and definition[1] in self.tasks

    def _prose(self, line: str, code: bool = False) -> None:
        if anchor := _ANCHOR.search(line):
            self._keep(line[: anchor.start()], code)
            self._anchor(*anchor.groups(""))
            line = line[anchor.end() :]
        elif (label := _LABEL.match(line)) and label[1] in self.tasks:
            self.target = self.below.setdefault(label[1], [])
            line = line[label.end() :]
        elif (task := self._heading(line[:200])) and self._starts_section(task):
            self.target = self.headed.setdefault(task, [])
            return
        self._keep(line, code)

    def _starts_section(self, task: str) -> bool:
        """Where there are anchors, a heading counts only for a question that has lost its own."""
        if not self.anchored:
            return True
        answering = any(self.target is lines for lines in self.below.values())
        return self.tasks[task].by_hand and not (self.ours or answering)

    def _heading(self, line: str) -> str | None:
        if not re.match(r"#{1,6} ", line):
            return None
        named = re.findall(r"`(\w+)`", line) or re.findall(r"^[\W\d]*(\w+)\W*(?:\(.*)?$", line)
        return next((name for name in named if name in self.tasks), None)

    def _anchor(self, role: str, name: str, checksum: str) -> None:
        if role == "answer":
            if self.asking and (asked := _joined(self.asking)) and _checksum(asked) != checksum:
                self.strayed[name] = self.asking
            self.target, self.asking, self.ours = self.below.setdefault(name, []), None, False
        elif role == "question":
            self.strayed.setdefault(name, self.loose)
            self.target, self.asking = self.below.setdefault(name, []), []
        else:
            self.target, self.asking, self.ours = None, None, True
        self.loose = []

    def _keep(self, text: str, code: bool = False) -> None:
        line = _Line(text, self.cell)
        if self.asking is not None:
            self.asking.append(line)
        elif self.target is not None:
            self.target.append(line)
        elif not self.ours and not code:
            self.loose.append(line)


def _assigned(name: str, code: str) -> Iterator[str]:
    """The text of `name = "..."`, as typed, and of the comments that touch it below."""
    strings = rf"{_STRING}(?:\s*{_STRING})*"
    pattern = rf"^{name} *(?::[^=\n]*)?= *(?:\(\s*)?({strings}|\.\.\.)"
    for match in re.finditer(pattern + r"(?P<comments>(?: *\n#.*)*)", code, re.M):
        yield "".join("".join(parts) for parts in re.findall(_STRING, match[1]))
        yield re.sub(r"(?m)^# ?", "", match["comments"])


def _checksum(text: str) -> str:
    """Of letters and digits only, since editors and exports change the rest."""
    text = EMBEDDED.sub(r"\1", text)
    return f"{zlib.crc32(re.sub('[^A-Za-z0-9]', '', text).encode()):08x}"


def _tidy(text: str) -> str:
    text = EMBEDDED.sub(r"\1", text)
    lines = (line.rstrip() for line in text.split("\n") if line.strip() not in (_BLANK, "…"))
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
    return text if re.search(r"\w", text) else ""
