"""A question that only its tests define, as nbgrader's and otter-grader's are."""

from grader.checks import close
from grader.kinds.base import Declaration, Definition, Kind, Site
from grader.model import Landmark


def tested(
    *, points: float, statement: str | None = None, landmark: Landmark | None = None
) -> Declaration:
    """A question whose answer may have any names. Its scenarios, public ones too, share its points.

    They see the notebook as it stood at the line `# Tests of NAME`, or else at its end.

    Args:
        points: What the task is worth.
        statement: Markdown, with maths between dollar signs. By default, the text above the
            task in `solution.ipynb`.
        landmark: Where it is in notebooks that another grader handed out.

    Example:
        q1 = tested(points=2, landmark=Landmark(id="cell-5f3a"))
    """
    return Declaration(TESTED, points, statement, landmark=landmark)


class Tested(Kind):
    name = "tested"
    has_scenarios = True
    named = False
    in_place = True

    def define(self, declared: Declaration, site: Site) -> Definition:
        return Definition(site.statement(declared.statement), "", close())


TESTED = Tested()
