"""What `grader grade` shows in the terminal."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from grader.classroom.run import Summary
from grader.model import Grade, Status
from grader.model.files import decimals

_MOST_LISTED = 40


def print_summary(summary: Summary, folder: Path) -> None:
    grades = summary.grades
    listed = grades
    if len(grades) > _MOST_LISTED:
        listed = [g for g in grades if g.status in (Status.ERROR, Status.UNREADABLE)]
    rows = [
        (g.student.key, g.student.name, g.status, _score(g), _why(g)) for g in listed[:_MOST_LISTED]
    ]
    _table(("student", "name", "status", "total", "why"), rows)
    counts = Counter(grade.status for grade in grades)
    totals = [grade.total for grade in grades if grade.total is not None]
    line = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
    if totals:
        line += f"; mean {sum(totals) / len(totals):.2f} of {summary.outline.points:g}"
    print(f"{summary.outline.id}: {line}. Ran {summary.ran} submission{'s' * (summary.ran != 1)}.")
    _notes(summary)
    print(f"Grades:   {folder / 'grades.csv'}")
    print(f"Report:   {folder / 'report.html'}")
    print(f"Feedback: {folder / 'feedback'}")
    if (folder / "similar.html").exists():
        print(f"Similar:  {folder / 'similar.html'}")
    if counts[Status.NEEDS_REVIEW]:
        print(f"Mark the written answers with: grader review {summary.outline.id}")


def print_changes(summary: Summary) -> None:
    before = {grade.student.key: grade for grade in summary.before}
    rows = []
    for new in summary.grades:
        key = new.student.key
        old = before.get(key)
        if old and (old.status, old.total, old.points) == (new.status, new.total, new.points):
            continue
        why = [summary.reasons[key]] if key in summary.reasons else []
        if old and old.lateness.penalty != new.lateness.penalty:
            why.append(f"late penalty {_penalty(old)} -> {_penalty(new)}")
        why += [
            f"{name} {_number(old.points.get(name))} -> {_number(points)}"
            for name, points in new.points.items()
            if old and old.total is not None and old.points.get(name) != points
        ]
        was = (_score(old) or old.status) if old else "-"
        rows.append((key, new.student.name, was, _score(new) or new.status, "; ".join(why)))
    _table(("student", "name", "now", "would be", "why"), rows)
    _notes(summary)
    print(f"Dry run: {len(rows)} of {len(summary.grades)} would change. Nothing was saved.")


def _number(points: float | None) -> str:
    return decimals(points, 2) or "-"


def _score(grade: Grade) -> str:
    return "" if grade.total is None else f"{_number(grade.total)}/{_number(grade.max)}"


def _penalty(grade: Grade) -> str:
    return f"{_number(100 * grade.lateness.penalty)}%"


def _why(grade: Grade) -> str:
    return str(
        grade.result.reason or (f"late: {_penalty(grade)} off" if grade.lateness.penalty else "")
    )


def _notes(summary: Summary) -> None:
    for note in summary.notes:
        print(f"Note: {_inert(note)}")


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    columns = [
        [title, *map(_inert, cells)]
        for title, *cells in zip(header, *rows, strict=True)
        if any(cells)
    ]
    widths = [max(map(len, column)) for column in columns]
    for row in zip(*columns, strict=True):
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    if rows:
        print()


def _inert(text: str) -> str:
    """A file's name must not be able to drive the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
