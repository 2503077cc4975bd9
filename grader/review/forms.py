"""What the pages send, and reading the numbers and texts that a marker typed in it.

A form's `revision` is that of the thing when it was shown. If it differs now, nothing is saved.
"""

import math
import re
from fractions import Fraction

from msgspec import Struct

from grader.gradebook import Basis
from grader.model import GraderError
from grader.model.files import decimals
from grader.program.text import unix_lines
from grader.review.handing_out import Move

LONGEST_TEXT = 10_000
_NUMBER = re.compile(r"[+-]?(\d{1,6}([.,]\d{0,17})?|[.,]\d{1,17}|\d{1,6}/[1-9]\d{0,5})")


class MarkForm(Struct, frozen=True):
    """A mark or an override. An empty one clears it."""

    seen: Basis  # Of the answer on the marker's screen.
    revision: str
    points: str = ""
    rubric: tuple[int, ...] = ()
    comment: str = ""
    reason: str = ""


class ItemForm(Struct, frozen=True):
    """A rubric item. With no number it is new, and with no text it is removed."""

    text: str
    points: str = ""
    number: int | None = None


class RubricForm(Struct, frozen=True):
    """Only what was changed in a rubric."""

    revision: str = ""
    items: tuple[ItemForm, ...] = ()
    counts_down: bool | None = None


class CommentForm(Struct, frozen=True):
    """A comment on the group whose `failure_key` is `way`."""

    way: str
    revision: str
    text: str


class MoveForm(Struct, frozen=True):
    """Where to go from the answer with the handle `start`."""

    to: Move
    start: str = ""


def parse_points(text: str, least: float, most: float) -> float | None:
    """Read 1.5, 1,5 or 3/2, from `least` to `most`; None for an empty field."""
    typed = text.strip().replace("\N{MINUS SIGN}", "-")
    if not typed:
        return None
    if not _NUMBER.fullmatch(typed):
        raise GraderError(f"“{typed[:30]}” is not a number. Write it as 1.5, 1,5 or 3/2.")
    points = float(Fraction(typed.replace(",", ".")))
    if math.isclose(points, most, abs_tol=1e-6):
        return most
    if not least <= points <= most:
        raise GraderError(f"Points go from {least:g} to {most:g} here, so {typed} cannot be given.")
    return points


def points_as_typed(points: float | None) -> str:
    """What `parse_points` reads back as `points`: `points_as_typed(1.5)` is `"1.5"`."""
    return decimals(points, 9)


def parse_text(text: str) -> str:
    """A comment or a reason, without the space around it."""
    if len(text) > LONGEST_TEXT:
        raise GraderError(f"A text can have at most {LONGEST_TEXT} characters. Shorten it.")
    return unix_lines(text).strip()
