"""Write the files that take grades and feedback to Moodle or Canvas."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from grader import intake
from grader.classroom.publish import publish, suspect_zeros
from grader.gradebook import Gradebook
from grader.lms import canvas_files, moodle_files
from grader.lms.matching import Account, Person, match
from grader.lms.sheets import people_in
from grader.model import Course, Grade, GraderError, Status, page_name, write_whole

_DOWNLOADS = {"moodle": "Moodle's grading worksheet", "canvas": "Canvas's gradebook export"}


def export(
    course: Course,
    id: str,
    lms: str,
    path: Path | None,
    account: Account,
    *,
    zero: Sequence[Status] = (),
    column: str | None = None,
) -> tuple[int, list[str]]:
    """Returns the number of grades written, and the steps by which to upload them."""
    folder = course.results(id) / lms
    with Gradebook(course.gradebook) as book:
        described = book.description(id)
        path = path or book.recall(id, "roster") and Path(book.recall(id, "roster"))
        if not path:
            raise GraderError(f"Give {_DOWNLOADS[lms]} with --roster.")
        settings = intake.read_settings(course)
        roster = intake.read_roster(path, settings.timezone, settings.dates)
        if roster.kind != lms or path.resolve().parent == folder:
            raise GraderError(f"{path} is not {_DOWNLOADS[lms]}. Give that with --roster.")
        pairs = match(
            publish(course, id, book),
            people_in(roster),
            account,
            lms=lms,
            source_kind=described.source_kind,
            where=path.name,
            zero=zero,
        )
        account.notes += suspect_zeros(grade for _, grade in pairs)
        account.notes += _untimed(roster, pairs, settings, id)
        if lms == "moodle":
            count, steps = _moodle(roster, pairs, folder, account)
        else:
            column = column or book.recall(id, "canvas-column")
            names = [column] if column else [described.outline.title, id]
            found = canvas_files.find_column(roster.table, names)
            text, count = canvas_files.fill_gradebook(roster, pairs, found, account)
            write_whole(folder / "gradebook.csv", text)
            book.remember(id, "canvas-column", column)
            steps = canvas_files.upload_steps(folder)
        book.remember(id, "roster", str(path.resolve()))
    return count, steps


def _untimed(
    roster: intake.Roster, pairs: Sequence[tuple[Person, Grade]], settings: intake.Settings, id: str
) -> list[str]:
    """A note on late work that was graded before its hand-in time was known."""
    due = settings.assignments[id].due if id in settings.assignments else None
    times = ((grade, roster.members[person.id].submitted_at) for person, grade in pairs)
    keys = [
        grade.student.key
        for grade, time in times
        if due and time and time > due and grade.total and not grade.lateness.submitted_at
    ]
    advice = f"Grade their files again with --roster {roster.table.path}."
    note = f"Late in the worksheet, but graded with no time or penalty: {', '.join(keys)}. {advice}"
    return [note] if keys else []


def _moodle(
    roster: intake.Roster, pairs: Sequence[tuple[Person, Grade]], folder: Path, account: Account
) -> tuple[int, list[str]]:
    downloaded = datetime.fromtimestamp(roster.table.path.stat().st_mtime).astimezone()
    text, filled = moodle_files.fill_worksheet(roster, pairs, downloaded, account)
    people = []
    teams: dict[str, tuple[str, str, Path]] = {}
    for person, grade in filled:
        if grade.status is Status.GRADED:
            page = folder.parent / "feedback" / page_name(grade.student.key)
            people.append((person.name, person.id, page))
            if team := grade.student.group_id:
                teams.setdefault(team, (person.group, team, page))
    write_whole(folder / "worksheet.csv", text)
    write_whole(folder / "feedback.zip", moodle_files.feedback_zip(people))
    if teams:
        write_whole(folder / "feedback-teams.zip", moodle_files.feedback_zip(teams.values()))
    else:
        (folder / "feedback-teams.zip").unlink(missing_ok=True)
    return len(filled), moodle_files.upload_steps(roster, folder, teams=bool(teams))
