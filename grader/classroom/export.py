"""Write the files that take grades and feedback to an LMS."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from grader import intake
from grader.classroom.deadlines import Deadlines, deadlines_in
from grader.classroom.publish import publish
from grader.classroom.staleness import require_current
from grader.gradebook import Gradebook
from grader.lms import named
from grader.lms.base import Lms
from grader.lms.exporting import Export, Upload, users_in
from grader.lms.matching import Notices, User, match
from grader.model import Course, Grade, GraderError, Status, page_name, write_whole
from grader.pages.feedback import Pages


def export(
    course: Course,
    id: str,
    lms: Lms,
    path: Path | None,
    notices: Notices,
    *,
    zero: Sequence[Status] = (),
    column: str | None = None,
    early_feedback: bool = False,
) -> Upload:
    """Write assignment `id`'s grades into a copy of `lms`'s own table, which is at `path`.

    `zero` holds the statuses that count as 0. `column` is the LMS's name for the assignment.
    Both `path` and `column` default to those last given. Pages wait for every deadline,
    unless `early_feedback`.
    """
    folder = course.results(id) / lms.name
    with Gradebook(course.gradebook) as book:
        described = book.description(id)
        require_current(course, id, book)
        if not (named_path := path or book.recall(id, "roster")):
            raise GraderError(f"Give {lms.roster_title} with --roster.")
        path = Path(named_path)
        settings, rules = intake.read_settings(course), intake.read_policy(course, id).rules
        roster = intake.read_roster(path, settings.timezone, settings.dates)
        if roster.kind != lms.name or path.resolve().parent == folder:
            raise GraderError(f"{path} is not {lms.roster_title}. Give that with --roster.")
        pages = Pages.of(course, described.outline, described.lang)
        pairs = match(
            publish(course, id, book, pages=pages),
            users_in(roster),
            notices,
            lms=lms,
            source=named(described.source_kind),
            where=path.name,
            zero=zero,
        )
        deadlines = Deadlines(course, id, book, deadlines_in(roster))
        pairs = deadlines.without_early_zeros(pairs, notices)
        may_hold = lms.exports_pages and not early_feedback
        held = may_hold and deadlines.holds_feedback(notices, lms.hides_grades(roster))
        notices.notes += _untimed(roster, pairs, rules.due)
        column = column or book.recall(id, f"{lms.name}-column")
        titles = [column] if column else [described.outline.title, id]

        def page(grade: Grade, team: str) -> bytes:
            if team:
                shared = replace(grade, student=replace(grade.student, name=team))
                return pages.render(shared, book.transcript(id, grade.student.key)).encode()
            return (course.results(id) / "feedback" / page_name(grade.student.key)).read_bytes()

        groups_known = described.source_kind != "plain" or rules.groups is not None
        upload = lms.export(
            Export(
                lms, roster, pairs, titles, None if held else page, folder, notices, groups_known
            )
        )
        for name, content in upload.files.items():
            if content is None:
                (folder / name).unlink(missing_ok=True)
            else:
                write_whole(folder / name, content)
        book.remember(id, f"{lms.name}-column", column)
        book.remember(id, "roster", str(path.resolve()))
    return upload


def _untimed(
    roster: intake.Roster, pairs: Sequence[tuple[User, Grade]], due: datetime | None
) -> list[str]:
    """A note on late work that was graded before its hand-in time was known."""
    times = ((grade, roster.members[user.id].submitted_at) for user, grade in pairs)
    keys = [
        grade.student.key
        for grade, time in times
        if due and time and time > due and grade.total and not grade.lateness.submitted_at
    ]
    advice = f"Grade their files again with --roster {roster.table.path}."
    note = f"Late in the worksheet, but graded with no time or penalty: {', '.join(keys)}. {advice}"
    return [note] if keys else []
