"""An answer in words, which a person marks."""

from grader.checks import close
from grader.kinds.base import Declaration, Definition, Kind, Site
from grader.model import Landmark, Message, Task, msg


def written(
    *, points: float, statement: str | None = None, landmark: Landmark | None = None
) -> Declaration:
    """An answer in words, for a person to mark with `grader review`.

    Args:
        points: What the task is worth.
        statement: Markdown, with maths between dollar signs. By default, the text above the
            task in `solution.ipynb`.
        landmark: Where it is in notebooks that another grader handed out.

    Example:
        why = written(points=2, statement="Why is the residual orthogonal to the columns?")
    """
    return Declaration(WRITTEN, points, statement, landmark=landmark)


class Written(Kind):
    name = "written"
    by_hand = True
    named = False

    def define(self, declared: Declaration, site: Site) -> Definition:
        return Definition(site.statement(declared.statement), "", close())

    def instruction(self, task: Task) -> Message:
        return msg("Write your answer in place of the dots below.")


WRITTEN = Written()
