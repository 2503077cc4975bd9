"""A file for Canvas's gradebook import that holds one assignment."""

import re

from grader.lms.bundles import same_letters
from grader.lms.exporting import Export, Upload, may_replace, number_in
from grader.lms.matching import plain_number, score_for
from grader.model import GraderError, Status, inert
from grader.model.files import csv_text
from grader.program.text import words

_ASSIGNMENT = re.compile(r"(?P<title>.*?)\s*\((?P<id>\d+)\)", re.DOTALL)
_A_TOTAL = re.compile(r"(Current|Final) (?=Score|Points|Grade)", re.IGNORECASE)
_CLOSED = {"EX": "excused in Canvas", "N/A": "not assigned, or anonymous, in Canvas"}
_MAY_BE_GROUPS = (
    "in a group assignment a 0 would go to the whole group. If this is none, set `groups = false` "
    "for it in course.toml; or use `grader push`"
)


def upload(export: Export) -> Upload:
    """Those with no grade to send have no row: an empty cell would erase what they have."""
    roster, notices, table = export.roster, export.notices, export.roster.table
    column = export.find_column(_ASSIGNMENT)
    cells, sections = table.cells(column), table.cells(table.column("Section"))
    students = {member.row for member in roster.members.values()}
    possible = (
        cells[n]
        for n, row in enumerate(table.rows)
        if n not in students and "points possible" in map(words, row)
    )
    heading = table.header[column].strip()
    if not (maximum := number_in(next(possible, ""))) or maximum < 0:
        raise GraderError(
            f"{table.path} gives no Points Possible for “{heading}”. Make it worth points in "
            "Canvas, and export the gradebook again."
        )
    rows, by_groups = [], _graded_by_groups(export)
    totals: dict[str, set[float | None]] = {}
    for _, grade in export.pairs:
        if grade.student.group and grade.status is not Status.MISSING:
            totals.setdefault(grade.student.group, set()).add(grade.total)
    for user, grade in export.pairs:
        row, score = roster.members[user.id].row, score_for(export.lms, grade, maximum, notices)
        if closed := _CLOSED.get(cells[row].upper()):
            notices.leave_out(grade, closed)
        elif not export.groups_known and grade.status is not Status.GRADED:
            notices.leave_out(grade, f"{grade.status}, but {_MAY_BE_GROUPS}")
        elif by_groups and grade.status is Status.MISSING:
            notices.leave_out(grade, "missing, but a 0 could become their whole group's grade")
        elif by_groups and len(totals.get(grade.student.group, ())) > 1:
            notices.leave_out(grade, "Canvas gives their group one grade, and its members' differ")
        elif may_replace(cells[row], grade, score, notices):
            rows.append((_text(user.name), user.id, _text(sections[row]), plain_number(score)))
    if any(grade.lateness.penalty for _, grade in export.pairs):
        notices.notes.append(
            "These grades are after your late penalty. Turn off Canvas's own before you import "
            "them, or use `grader push`, which does so for each student."
        )
    # Canvas takes a heading such as "Final Score" for a total. It is the id that it matches on.
    header = ("Student", "ID", "Section", _text(_A_TOTAL.sub("", heading)))
    steps = [
        f"Open Grades, choose Import and give it {export.folder / 'gradebook.csv'}.",
        "Look over the changes that it shows, and save them.",
        "This file cannot carry feedback pages. `grader push` sends them.",
    ]
    return Upload({"gradebook.csv": csv_text([header, *rows]).encode()}, len(rows), steps)


def _graded_by_groups(export: Export) -> bool:
    """Whether the zip was named for groups. On import, a group's last row then sets its grade."""
    # Without names in the roster at grading, a student has the name that the zip gave.
    renamed = any(
        grade.student.name and not same_letters(grade.student.name, user.name)
        for user, grade in export.pairs
    )
    unsent = (student for student, _ in export.notices.left_out)
    students = [*unsent, *(grade.student for _, grade in export.pairs)]
    return renamed or any(student.group_id for student in students)


def _text(cell: str) -> str:
    """Semicolons in the first lines could be taken for the separator."""
    return inert(cell.replace(";", ","))
