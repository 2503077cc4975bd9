"""A value to compute."""

from collections.abc import Iterable
from typing import Any

from grader.kinds.base import Declaration, Definition, Kind, Site
from grader.kinds.settings import CheckLike, checked_by


def variable(
    *,
    points: float,
    statement: str | None = None,
    check: CheckLike = None,
    uses: Iterable[Any] = (),
) -> Declaration:
    """A value to compute, under the name that this is bound to.

    Args:
        points: What the task is worth.
        statement: Markdown, with maths between dollar signs. By default, the text above the
            task in `solution.ipynb`.
        check: How the value is judged against the reference's; `close()` by default.
        uses: Names of earlier variables or functions. An error there costs points only once.

    Example:
        height = variable(points=1, statement="The predicted height at age 5.")
    """
    return Declaration(VARIABLE, points, statement, check, uses=uses)


class Variable(Kind):
    name = "variable"
    has_scenarios = True
    may_use = ("function", "variable")
    personal = True

    def define(self, declared: Declaration, site: Site) -> Definition:
        statement = site.statement(declared.statement)
        return Definition(statement, f"{site.name} = ...", checked_by(declared.check))


VARIABLE = Variable()
