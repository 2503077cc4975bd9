"""nbgrader's source notebooks: each cell's role is in its metadata."""

import math
import re
from pathlib import Path
from typing import Any

from grader.importers.master import BEGIN, END, Master, MasterCell, Question, Test, as_solution
from grader.model import GraderError
from grader.spec.cell_text import visible_part

# nbgrader takes any line that holds these words for a marker. Authors forget the S of TESTS.
_MARKER = re.compile(r"(?m)^([ \t]*).*?\b(BEGIN|END) (SOLUTION|HIDDEN TEST|MARK SCHEME).*")
_LOOKS_LIKE_OURS = re.compile(r"(#+ *)SOLUTION\b")
_UNANSWERED = re.compile(r"(?m)^\s*raise NotImplementedError|^YOUR ANSWER HERE\s*\Z")
_GENERATED = re.compile(r"(?m)^\s*### (HASHED )?AUTOTEST")


def recognises(cells: list[MasterCell]) -> bool:
    return any(_role(cell).get("grade") or _role(cell).get("task") for cell in cells)


def read(path: Path, cells: list[MasterCell]) -> Master:
    """Raises GraderError if it is a released notebook, whose solutions are gone."""
    master = Master(path, "nbgrader")
    _require_source(path, cells)
    answers: list[MasterCell] = []  # The latest run of them.
    tested = False
    for cell in cells:
        role = _role(cell)
        id = str(role.get("grade_id") or "")
        is_test = role.get("grade") and cell.is_code and not role.get("solution")
        master.cells.append(cell)
        if is_test:
            cell.test, cell.source = cell.source, visible_part(cell.source).rstrip()
            test = _test(cell, _points(cell, master))
            master.questions.append(Question(id, answers, cell, [test]))
            tested = True
        cell.source = _with_our_markers(cell, master)
        if role.get("solution") and BEGIN not in cell.source:
            cell.source = as_solution(cell.source)
        if BEGIN in cell.source:
            cell.is_answer = True
            answers, tested = [*([] if tested else answers), cell], False
        if not is_test and (role.get("grade") or role.get("task")):
            own = [cell] if cell.is_answer else []
            master.questions.append(Question(id, own, cell, by_hand=_points(cell, master)))
    return master


def _role(cell: MasterCell) -> dict[str, Any]:
    role = cell.metadata.get("nbgrader")
    return role if isinstance(role, dict) else {}


def _require_source(path: Path, cells: list[MasterCell]) -> None:
    answers = [cell.source for cell in cells if _role(cell).get("solution")]
    if answers and all(_UNANSWERED.search(text) and "BEGIN SOL" not in text for text in answers):
        raise GraderError(
            f"{path} is a released notebook: its solutions have been taken out. "
            "Give the one in nbgrader's source/ folder."
        )


def _points(cell: MasterCell, master: Master) -> float:
    """Old metadata has them as text, or empty for none."""
    saved = _role(cell).get("points") or 0
    try:
        if 0 <= float(saved) < math.inf:
            return float(saved)
    except (TypeError, ValueError):
        pass
    master.remarks.append((cell.number, f"its points, {saved!r}, were taken as 0."))
    return 0


def _test(cell: MasterCell, points: float) -> Test:
    hidden = "BEGIN HIDDEN TEST" in cell.test
    test = Test(cell.number, cell.test, points, hidden, may_give_points=True)
    test.visible = cell.source if hidden else ""
    if _GENERATED.search(cell.test):
        test.fault = "nbgrader writes its tests from `### AUTOTEST` lines, which are not read."
    return test


def _with_our_markers(cell: MasterCell, master: Master) -> str:
    """A region that is never closed ends with its cell, so that none of it is handed out."""
    lines, opened = [], ""
    for line in cell.source.split("\n"):
        marker = _MARKER.match(line)
        if not marker:
            lines.append(_LOOKS_LIKE_OURS.sub(r"\1Solution", line))
        elif (marker[2], opened) in (("BEGIN", ""), ("END", marker[3])):
            lines.append(f"{marker[1]}### {marker[2]} {marker[3]}")
            opened = marker[3] if marker[2] == "BEGIN" else ""
    if opened:
        master.remarks.append((cell.number, f"`BEGIN {opened}` has no END, so it ends the cell."))
        lines.append(END.replace("SOLUTION", opened))
    return "\n".join(lines)
