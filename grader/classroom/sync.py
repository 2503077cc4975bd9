"""Pull submissions from an LMS's API, and push grades and feedback to it."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from grader.classroom.publish import publish, suspect_zeros
from grader.explain.templating import plain
from grader.gradebook import Gradebook
from grader.lms import canvas_api, moodle_api
from grader.lms.matching import Account, match
from grader.lms.pulled import Pulled, pull_into
from grader.lms.pushing import Change, Push, Sent
from grader.lms.remote import Progress, Remote
from grader.model import Course, Grade, GraderError, Status, msg, page_name
from grader.pages.feedback import Pages
from grader.suite import load_assignment

_URL = "lms-url"


@dataclass(frozen=True)
class _Ledger:
    """What was pushed to one assignment of one LMS."""

    book: Gradebook
    id: str
    url: str

    def __getitem__(self, user: str) -> Sent:
        return self.book.recall(self.id, f"pushed {self.url} {user}", Sent) or Sent()

    def __setitem__(self, user: str, sent: Sent) -> None:
        self.book.remember(self.id, f"pushed {self.url} {user}", sent)


def connect(url: str | None) -> Remote:
    if url is None:
        raise GraderError("Give the address of the assignment's page in Moodle or Canvas.")
    if address := moodle_api.ADDRESS.match(url.strip()):
        return moodle_api.Moodle(address)
    if address := canvas_api.ADDRESS.match(url.strip()):
        return canvas_api.Canvas(address)
    # Not quoted, since a mistaken argument may be the token.
    raise GraderError(
        "That is not the address of an assignment's page. Copy it from your browser: it looks like "
        "https://SITE/mod/assign/view.php?id=12 or https://SITE/courses/3/assignments/45."
    )


def pull(course: Course, id: str, url: str | None, folder: Path, progress: Progress) -> Pulled:
    limit = load_assignment(course, id).limits.submission
    with (
        Gradebook(course.gradebook) as book,
        closing(connect(url or book.recall(id, _URL))) as remote,
    ):
        pulled = pull_into(folder, remote, limit, book.students(id), progress)
        book.remember(id, _URL, remote.url)
    return pulled


def push(
    course: Course,
    id: str,
    url: str | None,
    account: Account,
    *,
    approve: Callable[[Remote, Sequence[Change]], bool],
    progress: Progress,
    zero: Sequence[Status] = (),
    overwrite: bool = False,
) -> Push:
    """Nothing in the LMS changes unless `approve` agrees to the plan."""
    with (
        Gradebook(course.gradebook) as book,
        closing(connect(url or book.recall(id, _URL))) as remote,
    ):
        described = book.description(id)
        pages = Pages.of(course, described.outline, described.lang)
        language = pages.language
        grades = publish(course, id, book, pages=pages)

        def feedback(grade: Grade) -> tuple[str, bytes]:
            if grade.status is Status.MISSING:
                return language(msg("Nothing was handed in, so the grade is 0.")), b""
            if grade.status is Status.UNREADABLE:
                why = plain(grade.result.reason, language) if grade.result.reason else ""
                zeroed = msg("The submission could not be read, so the grade is 0.")
                return f"{language(zeroed)} {why}".strip(), b""
            page = course.results(id) / "feedback" / page_name(grade.student.key)
            return pages.comment(grade), page.read_bytes()

        people = remote.people()
        pairs = match(
            grades,
            people,
            account,
            lms=remote.kind,
            source_kind=described.source_kind,
            where=f"“{remote.title}”",
            zero=zero,
        )
        account.notes += suspect_zeros(grade for _, grade in pairs)
        run = Push(remote, _Ledger(book, id, remote.url), feedback, account, overwrite=overwrite)
        try:
            with FileLock(course.results(id) / ".push.lock", timeout=0):
                changes = run.plan(pairs, people, progress)
                if approve(remote, changes):
                    book.remember(id, _URL, remote.url)
                    run.apply(changes, progress)
        except Timeout:
            raise GraderError(f"Another push of {id} is running. Wait for it to end.") from None
        return run
