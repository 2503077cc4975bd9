"""Pull submissions from an LMS's API, and push grades and feedback to it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from grader.classroom.deadlines import Deadlines
from grader.classroom.publish import publish
from grader.classroom.staleness import require_current
from grader.explain.templating import plain
from grader.gradebook import Gradebook
from grader.lms import every, named
from grader.lms.base import Lms
from grader.lms.matching import Notices, match
from grader.lms.pulled import Pulled, pull_into
from grader.lms.pushing import GradeChange, Push, Sent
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


@contextmanager
def _connected(url: str | None) -> Iterator[tuple[Lms, Remote]]:
    for lms in every():
        if url and (remote := lms.connect(url.strip())):
            with closing(remote):
                yield lms, remote
            return
    # Not quoted, since a mistaken argument may be the token.
    fault = "That is not" if url else "Give"
    examples = " or ".join(lms.example_address for lms in every() if lms.example_address)
    raise GraderError(
        f"{fault} the address of an assignment's page. Copy it from your browser: "
        f"it looks like {examples}."
    )


def pull(course: Course, id: str, url: str | None, folder: Path, progress: Progress) -> Pulled:
    """Bring `folder` up to date with the submissions at `url`, or at the address last used."""
    limit = load_assignment(course, id).limits.submission
    with (
        Gradebook(course.gradebook) as book,
        _connected(url or book.recall(id, _URL)) as (lms, remote),
    ):
        pulled = pull_into(folder, lms, remote, limit, book.students(id), progress)
        book.remember(id, _URL, remote.url)
    return pulled


def push(
    course: Course,
    id: str,
    url: str | None,
    notices: Notices,
    *,
    approve: Callable[[Remote, Sequence[GradeChange]], bool],
    progress: Progress,
    zero: Sequence[Status] = (),
    overwrite: bool = False,
    early_feedback: bool = False,
) -> Push:
    """Nothing in the LMS changes unless `approve` agrees to the plan.

    `url` is the assignment's page; by default, the one last used. `zero` holds the statuses that
    count as 0. `overwrite` replaces grades that a person set. Feedback waits for every deadline,
    unless `early_feedback`.
    """
    with (
        Gradebook(course.gradebook) as book,
        _connected(url or book.recall(id, _URL)) as (lms, remote),
    ):
        described = book.description(id)
        require_current(course, id, book)
        pages = Pages.of(course, described.outline, described.lang)
        language = pages.language
        grades = publish(course, id, book, pages=pages)

        deadlines = Deadlines(course, id, book, remote.own_deadlines(), remote.due)
        held = not early_feedback and deadlines.holds_feedback(notices, remote.hides_grades)

        def feedback(grade: Grade) -> tuple[str, bytes]:
            if held:
                return "", b""
            if grade.status is Status.MISSING:
                return language(msg("Nothing was handed in, so the grade is 0.")), b""
            if grade.status is Status.UNREADABLE:
                why = plain(grade.result.reason, language) if grade.result.reason else ""
                zeroed = msg("The submission could not be read, so the grade is 0.")
                return f"{language(zeroed)} {why}".strip(), b""
            page = course.results(id) / "feedback" / page_name(grade.student.key)
            return pages.comment(grade), page.read_bytes()

        users = remote.users()
        pairs = match(
            grades,
            users,
            notices,
            lms=lms,
            source=named(described.source_kind),
            where=f"“{remote.title}”",
            zero=zero,
        )
        pairs = deadlines.without_early_zeros(pairs, notices)
        run = Push(
            lms, remote, _Ledger(book, id, remote.url), feedback, notices, overwrite=overwrite
        )
        try:
            with FileLock(course.results(id) / ".push.lock", timeout=0):
                changes = run.plan(pairs, users, progress)
                if approve(remote, changes):
                    book.remember(id, _URL, remote.url)
                    run.apply(changes, progress)
        except Timeout:
            raise GraderError(f"Another push of {id} is running. Wait for it to end.") from None
        return run
