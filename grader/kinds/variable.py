"""A value to compute."""

from grader.kinds.base import Declaration, Definition, Kind, Site
from grader.kinds.settings import CheckLike, checked_by, prose


def variable(*, points: float, statement: str, check: CheckLike = None) -> Declaration:
    """A value to compute, under the name that this is bound to.

    Args:
        points: What the task is worth.
        statement: Markdown, with maths between dollar signs.
        check: How the value is judged against the reference's; `close()` by default.

    Example:
        height = variable(points=1, statement="The predicted height at age 5.")
    """
    return Declaration(VARIABLE, points, statement, check)


class Variable(Kind):
    name = "variable"
    has_scenarios = True
    personal = True

    def define(self, declared: Declaration, site: Site) -> Definition:
        statement = prose(declared.statement, "`statement`")
        return Definition(statement, f"{site.name} = ...", checked_by(declared.check))


VARIABLE = Variable()
