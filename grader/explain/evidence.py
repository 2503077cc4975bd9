"""Prepare what backs a finding: the case in full, and the student's code with its line marked."""

from dataclasses import dataclass
from typing import Any

from grader.explain.panels import ABSENT, Pair, describe, side_by_side
from grader.explain.picture import Framed, framed
from grader.kinds import kind_of
from grader.model import Excerpt, Message, Place, Shown, TaskOutline, Verdict, msg
from grader.values import wire
from grader.values.printer import Unwritable, pasted_call

MOST_LINES, LONGEST_LINE = 60, 300
LARGEST_VALUE = 8 << 20


@dataclass(frozen=True)
class Evidence:
    label: str
    code: str  # Runs the case; empty if it is too large to paste.
    inputs: dict[str, str]  # The arguments in brief, when there is no code.
    sketch: str  # A scenario's steps in brief, when there is no code.
    expected_title: Message
    pairs: list[Pair]
    picture: Framed | None
    output: str


@dataclass(frozen=True)
class Listing:
    place: Place
    source: str
    first: int  # The number of its first line.
    marked: int | None
    cut: bool


def evidence(task: TaskOutline, case: Shown) -> Evidence:
    arguments = _value(case.arguments, plain=False)
    expected, got, wrong = map(_value, (case.expected, case.got, case.wrong))
    if not (kind_of(task).takes_input or case.code or case.sketch):  # It would be the answer.
        arguments = expected = wrong = ABSENT
    code, inputs, drawn = case.code, {}, framed(case.drawing) if case.drawing else None
    if isinstance(arguments, dict):
        try:
            code = pasted_call(task.name, arguments)
        except Unwritable:
            inputs = {name: describe(value) for name, value in arguments.items()}
    unseen = kind_of(task).drawn or (expected is ABSENT and got is ABSENT)
    pairs = [] if unseen else side_by_side(expected, got, wrong)
    # Many answers can have a property, and the student should not chase the reference's.
    one_of_many = case.verdict is Verdict.PROPERTY and wrong is ABSENT
    title = msg("A right answer") if one_of_many else msg("Expected")
    return Evidence(case.label, code, inputs, case.sketch, title, pairs, drawn, case.output)


def listing(code: Excerpt, place: Place | None) -> Listing:
    """The answer's code; of a long one, the part around the failing line."""
    lines = code.source.rstrip().split("\n")
    first, marked, start = code.place.line, None, 0
    same_cell = place and (place.cell, place.file) == (code.place.cell, code.place.file)
    if place and same_cell and first <= place.line < first + len(lines):
        marked = place.line
        start = max(0, min(marked - first - MOST_LINES // 2, len(lines) - MOST_LINES))
    kept = [
        line if len(line) <= LONGEST_LINE else f"{line[:LONGEST_LINE]} […]"
        for line in lines[start : start + MOST_LINES]
    ]
    return Listing(code.place, "\n".join(kept), first + start, marked, len(kept) < len(lines))


def _value(data: bytes, plain: bool = True) -> Any:
    try:
        return wire.decode(data, LARGEST_VALUE, plain=plain) if data else ABSENT
    except wire.WireError:  # Too large, or from a library that is not installed here.
        return ABSENT
