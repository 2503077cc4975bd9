"""grades.csv."""

from collections.abc import Iterable

from grader.model import Grade, Outline, inert
from grader.model.files import csv_text, decimals


def grades_csv(outline: Outline, grades: Iterable[Grade]) -> str:
    """One row a student, by key, with a column for each task."""
    names = [task.name for task in outline.tasks]
    rows = [["student", "name", "status", "total", "max", *names]]
    for grade in sorted(grades, key=lambda grade: grade.student.key):
        numbers = [grade.total, grade.max, *map(grade.points.get, names)]
        who = [inert(grade.student.key), inert(grade.student.name)]
        rows.append([*who, grade.status, *(decimals(number, 6) for number in numbers)])
    return csv_text(rows)
