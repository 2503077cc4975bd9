"""Look at a few submissions before the run, to begin its slow one-off work early."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from grader.classroom.plan import Order
from grader.model import MIB, Assignment, Program, RanCell, Transcript
from grader.program import reading
from grader.program.choosing import program_of

# All of a small class, whose cells are then typeset while the server imports. Of a large one,
# enough to meet the libraries and the cells that most share.
_SAMPLED = 24
_LARGEST_SAMPLED = 4 * MIB  # A larger one is slow to parse, and its own lane will parse it again.


def sample(orders: Sequence[Order], assignment: Assignment) -> list[Program]:
    """The programs of the first few `orders`, of those that can be read."""
    small = (order for order in orders if _size(order) <= _LARGEST_SAMPLED)
    programs = []
    for order in islice(small, _SAMPLED):
        with suppress(Exception):  # Its own job will say what is wrong with it.
            files = reading.read(order.submission, assignment.limits)
            programs.append(program_of(files, assignment.outline))
    return programs


def unrun(program: Program) -> Transcript:
    """Its cells as a page will show them, but for their outputs."""
    return tuple(RanCell(kind=cell.kind, source=cell.source) for cell in program.cells)


def likely_slow_first(orders: Sequence[Order]) -> list[Order]:
    """So that no core ends long after the others. Saved plots are most of a notebook's size."""
    return sorted(orders, key=_size, reverse=True)


def _size(order: Order) -> int:
    return sum(entry.size for entry in order.submission.entries)
