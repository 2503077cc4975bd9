"""report.html: the class at a glance, for the instructor."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from markupsafe import Markup

from grader.explain.templating import blaming, environment
from grader.i18n import Language
from grader.model import Grade, Outline, Student, page_name
from grader.pages.report_concerns import concerns
from grader.pages.report_figures import alike, rates, spread

if TYPE_CHECKING:
    from jinja2 import Environment


def report(
    outline: Outline,
    grades: Sequence[Grade],
    notes: Sequence[str] = (),
    templates: Path | None = None,
) -> str:
    @cache
    def link(student: Student) -> Markup:
        return Markup("feedback/" + quote(page_name(student.key)))

    with blaming(templates):
        return (
            instructor_environment(templates)
            .get_template("report/report.html")
            .render(
                assignment=outline,
                grades=grades,
                notes=notes,
                statuses=Counter(grade.status for grade in grades),
                concerns=concerns(grades),
                spread=spread(grades),
                rates=rates(outline, grades),
                wrong=alike(grades),
                link=link,
                who=lambda student: student.name or student.key,
            )
        )


def instructor_environment(templates: Path | None) -> Environment:
    """The instructor's pages are in English, whatever the students' language."""
    env = environment(templates, Language.load(None))
    env.filters["points"] = _points
    return env


@cache
def _points(points: float | None) -> str:
    return "" if points is None else f"{round(points, 2):g}"
