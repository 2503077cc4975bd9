"""report.html and similar.html: the class at a glance, for the instructor."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from markupsafe import Markup

from grader.explain.templating import blaming, environment
from grader.i18n import Language
from grader.model import Grade, Outline, Student, page_name
from grader.model.files import decimals
from grader.pages.names import display_names, name_order
from grader.pages.pictures import illustrated
from grader.pages.report_concerns import concerns
from grader.pages.report_figures import rates, spread, wrong_groups
from grader.similarity.pairs import PAIRS_SHOWN, SuspectPair

if TYPE_CHECKING:
    from jinja2 import Environment


def report(
    outline: Outline,
    grades: Sequence[Grade],
    notes: Sequence[str] = (),
    templates: Path | None = None,
    pairs: Sequence[SuspectPair] = (),
) -> str:
    """The class's report, with the last run's `notes` and the course's own `templates`."""
    grades = sorted(grades, key=lambda grade: name_order(grade.student))
    return _render(
        "report/report.html",
        templates,
        assignment=outline,
        grades=grades,
        notes=notes,
        pairs=pairs,
        statuses=Counter(grade.status for grade in grades),
        concerns=concerns(grades),
        spread=spread(grades),
        rates=rates(outline, grades),
        wrong=wrong_groups(grades),
    )


def similar_page(
    outline: Outline,
    grades: Sequence[Grade],
    pairs: Sequence[SuspectPair],
    templates: Path | None = None,
) -> str:
    """The code of the suspect `pairs`, side by side."""
    return _render("report/similar.html", templates, assignment=outline, grades=grades, pairs=pairs)


def instructor_environment(templates: Path | None) -> Environment:
    """The instructor's pages are in English, whatever the students' language."""
    env = environment(templates, Language.load(None))
    env.filters["illustrated"] = illustrated
    env.filters["points"] = _points
    env.globals["PAIRS_SHOWN"] = PAIRS_SHOWN
    env.filters["by_key"] = lambda grades: {grade.student.key: grade.student for grade in grades}
    return env


def _render(name: str, templates: Path | None, **context: Any) -> str:
    @cache
    def link(student: Student) -> Markup:
        return Markup("feedback/" + quote(page_name(student.key)))

    who = display_names(grade.student for grade in context["grades"])
    with blaming(templates):
        env = instructor_environment(templates) if templates else _builtin_environment()
        return env.get_template(name).render(context, link=link, who=who)


@cache
def _builtin_environment() -> Environment:
    """Compiled once. A course's own templates may be edited while the review is running."""
    return instructor_environment(None)


@cache
def _points(points: float | None) -> str:
    return decimals(points, 2)
