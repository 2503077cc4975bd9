"""A figure to draw."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grader.checks import same_points
from grader.kinds.base import Declaration, Definition, Kind, Site
from grader.kinds.settings import CheckLike, checked_by
from grader.model import Case, Task

if TYPE_CHECKING:
    from grader.session.base import Outcome, Relay, Session


def plot(*, points: float, statement: str | None = None, check: CheckLike = None) -> Declaration:
    """A figure to draw with matplotlib, judged against what the reference draws.

    Args:
        points: What the task is worth.
        statement: Markdown, with maths between dollar signs. By default, the text above the
            task in `solution.ipynb`.
        check: `same_points()` by default.

    Example:
        fit = plot(points=2, statement="Plot y against x.", check=same_points(labels=True))
    """
    return Declaration(PLOT, points, statement, same_points() if check is None else check)


class Plot(Kind):
    name = "plot"
    named = False
    drawn = True
    personal = True

    def define(self, declared: Declaration, site: Site) -> Definition:
        return Definition(site.statement(declared.statement), "", checked_by(declared.check))

    def ask(
        self, session: Session, task: Task, case: Case, cpu: float, relay: Relay | None
    ) -> Outcome:
        return session.figures()


PLOT = Plot()
