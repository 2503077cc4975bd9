"""Moodle's zip of feedback files.

Moodle gives each file to whoever has the number in its name. For teams that is a group id, which
may equal some student's participant id. So only the numbers of its own download are used.
"""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence

from grader.lms.exporting import Export, RenderPage
from grader.lms.matching import User
from grader.lms.moodle.download import NO_TEAM
from grader.model import Grade, Status
from grader.program.text import words


def feedback_zip(export: Export, filled: Sequence[tuple[User, Grade]]) -> bytes | None:
    """The pages of those whose grades were `filled` in; None if there is none to send."""
    if export.page is None:
        return None
    graded = [(user, grade) for user, grade in filled if grade.status is Status.GRADED]
    if export.roster.table.has("group"):
        pages = _team_pages(export, export.page, graded)
    else:
        pages = ((user.name, user.id, export.page(grade, "")) for user, grade in graded)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, number, page in pages:
            # The flat form is one that every revision of the importer takes.
            name = re.sub(r"[^a-z0-9 ]", "", words(name)).title()[:60].strip() or "Participant"
            archive.writestr(f"{name}_{number}_assignsubmission_file_feedback.html", page)
    return buffer.getvalue() if archive.namelist() else None


def _team_pages(
    export: Export, render: RenderPage, graded: Sequence[tuple[User, Grade]]
) -> Iterator[tuple[str, str, bytes]]:
    by_key = {user.id: grade for user, grade in graded}
    teams: dict[str, list[Grade | None]] = {}
    for student in export.roster.students:
        teams.setdefault(student.group, []).append(by_key.get(student.key))
    for name, members in teams.items():
        if not (grades := [grade for grade in members if grade]):
            continue
        if why := _obstacle(name, grades, len(members)):
            who = ", ".join(grade.student.name or grade.student.key for grade in grades)
            export.notices.notes.append(f"No page for {who}: {why}. `grader push` can send them.")
            continue
        page = render(grades[0], name)
        for number in dict.fromkeys(grade.student.group_id for grade in grades):
            yield name, number, page


def _obstacle(team: str, grades: list[Grade], size: int) -> str:
    """Why one page cannot go to the whole team."""
    numbers = {grade.student.group_id for grade in grades}
    if NO_TEAM in numbers:
        return "Moodle's zip upload cannot reach students who are in no team"
    if "" in numbers or any(grade.student.group != team for grade in grades):
        return f"only Moodle's own zip tells the number of {team}, and it was not graded from one"
    first = grades[0]
    alike = all(
        (g.total, g.points, g.marks) == (first.total, first.points, first.marks) for g in grades
    )
    if len(grades) < size or not alike:
        return f"Moodle gives all of {team} one file, and their grades or marks differ"
    return ""
