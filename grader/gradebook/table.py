"""grades.csv."""

import csv
import io
from collections.abc import Iterable

from grader.model import Grade, Outline, inert


def grades_csv(outline: Outline, grades: Iterable[Grade]) -> str:
    names = [task.name for task in outline.tasks]
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(["student", "name", "status", "total", "max", *names])
    for grade in sorted(grades, key=lambda grade: grade.student.key):
        numbers = [grade.total, grade.max, *map(grade.points.get, names)]
        who = [inert(grade.student.key), inert(grade.student.name)]
        table.writerow([*who, grade.status, *map(_number, numbers)])
    return text.getvalue()


def _number(points: float | None) -> str:
    return "" if points is None else f"{points:.6f}".rstrip("0").rstrip(".")
