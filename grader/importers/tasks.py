"""Decide which tasks a master's questions become, with their names and landmarks."""

import keyword
import math
import re
from dataclasses import dataclass, field

from grader.importers.master import Master, MasterCell, Question, Test
from grader.model import Landmark
from grader.model.landmarks import letters

_RESERVED = {
    *("student", "name", "status", "total", "max", "check"),  # The spec refuses them.
    *("tested", "written", "scenario", "run_test", "landmark", "limits", "setup"),
}
_MACHINE_MADE = re.compile(r"(cell-)?[0-9a-f-]{8,}")
# A starter has no comments, and may give a picture another address.
_UNSTEADY = re.compile(r"!\[.*|<img.*|data:image.*|(?s:<!--.*?-->)|\[//\]:.*")
# Fewer letters might be in a student's answer too. More would only lengthen the spec.
_FEWEST_LETTERS, _MOST_LETTERS = 12, 40


@dataclass(frozen=True, eq=False)
class Planned:
    """One task. With no tests, a person marks it."""

    name: str
    points: float
    question: Question
    landmark: Landmark
    tests: list[Test] = field(default_factory=list)


def plan(master: Master) -> list[Planned]:
    """A test that has a fault gives its points to a person."""
    planned: list[Planned] = []
    taken = set(_RESERVED)
    for number, question in enumerate(master.questions, 1):
        name = _name(question.id, number, taken)
        sound = [test for test in question.tests if not test.fault]
        lost = [test for test in question.tests if test.fault]
        below = _words_below(master, question.place)
        if sound:
            points = math.fsum(test.points for test in sound)
            landmark = Landmark(id=question.id, below=below)
            planned.append(Planned(name, points, question, landmark, sound))
        by_hand = math.fsum([question.by_hand or 0, *(test.points for test in lost)])
        if by_hand or question.by_hand is not None:
            name = _name(f"{name}_by_hand", number, taken) if sound else name
            planned.append(Planned(name, by_hand, question, _answers_landmark(master, question)))
    return planned


def _name(id: str, number: int, taken: set[str]) -> str:
    stem = "" if _MACHINE_MADE.fullmatch(id) else re.sub(r"\W+", "_", id).strip("_")
    stem = stem if stem.isidentifier() and not keyword.iskeyword(stem) else f"q{stem or number}"
    name, copy = stem, 1
    while name.lower() in taken:
        copy += 1
        name = f"{stem}_{copy}"
    taken.add(name.lower())
    return name


def _answers_landmark(master: Master, question: Question) -> Landmark:
    if not question.answers:  # The answer may be anywhere, so it is never taken for a blank.
        return Landmark()
    first, last = question.answers[0], question.answers[-1]
    above = reversed(master.cells[: master.cells.index(first)])
    role = first.metadata.get("nbgrader") or {}
    return Landmark(
        id=str(role.get("grade_id") or ""),
        above=next(filter(None, (_words(master, cell) for cell in above)), ""),
        below=_words_below(master, last),
    )


def _words_below(master: Master, place: MasterCell) -> str:
    below = master.cells[master.cells.index(place) + 1 :]
    return next(filter(None, (_words(master, cell) for cell in below)), "")


def _words(master: Master, cell: MasterCell) -> str:
    """Words of a given cell that no other cell has; "" if there are none."""
    if cell.is_answer or "### BEGIN" in cell.source:
        return ""
    others = [letters(other.source) for other in master.cells if other is not cell]
    for passage in _UNSTEADY.split(cell.source):
        words = passage.split()
        for start in range(len(words)):
            chosen: list[str] = []
            for word in words[start:]:
                chosen.append(word)
                if len(letters("".join(chosen))) >= _MOST_LETTERS:
                    break
            found = letters("".join(chosen))
            if len(found) >= _FEWEST_LETTERS and not any(found in other for other in others):
                return " ".join(chosen)
    return ""
