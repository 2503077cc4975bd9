"""What must wait while a deadline is open: feedback, which gives answers away, and zeros."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from grader import intake
from grader.gradebook import Gradebook
from grader.lms.matching import Notices, User
from grader.model import Course, Grade, Status
from grader.rosters import Directory

_NEVER = datetime.fromtimestamp(0, UTC)  # Stands for no deadline: it has always passed.


def now() -> datetime:
    """The time against which deadlines are held."""
    return datetime.now(UTC)


def deadlines_in(roster: intake.Roster) -> dict[str, datetime]:
    """By key, for those whom the roster gives one."""
    return {key: member.due for key, member in roster.members.items() if member.due}


class Deadlines:
    """All that are known for assignment `id`: the course's, the roster's and the LMS's.

    `in_lms` has the LMS's by user id, and `for_all` is its deadline for the rest.
    """

    def __init__(
        self,
        course: Course,
        id: str,
        book: Gradebook,
        in_lms: Mapping[str, datetime],
        for_all: datetime | None = None,
    ) -> None:
        settings, policy = intake.read_settings(course), intake.read_policy(course, id)
        self._zone = settings.timezone
        self._grace = timedelta(minutes=policy.rules.late.grace_minutes)
        self._for_all = _latest([policy.rules.due, for_all])
        self._by_user = in_lms
        students = [student for student, _ in book.students(id).values()]
        self._by_key = policy.granted(Directory(students, ids_first=True))
        path = book.recall(id, "graded-with")
        if path and Path(path).is_file():
            roster = intake.read_roster(Path(path), settings.timezone, settings.dates)
            for key, due in deadlines_in(roster).items():
                self._by_key[key] = _latest([due, self._by_key.get(key)])
        # An extension counts even if its student has no row yet.
        extensions = [extension.due for extension in policy.extensions]
        self._last = _latest([self._for_all, *extensions, *self._by_key.values(), *in_lms.values()])

    def holds_feedback(self, notices: Notices, hides_grades: str) -> bool:
        """Whether feedback must wait, for a deadline or as the LMS `hides_grades`. Says why."""
        reasons = [hides_grades] if hides_grades else []
        if self._is_open(self._last):
            reasons.append(
                f"it gives answers away, and a deadline is open {self._until(self._last)}"
            )
        if reasons:
            notices.notes.append(
                f"Feedback is held back: {'; '.join(reasons)}. Run this again after that, "
                "or pass --early-feedback."
            )
        return bool(reasons)

    def without_early_zeros(
        self, pairs: Sequence[tuple[User, Grade]], notices: Notices
    ) -> list[tuple[User, Grade]]:
        """Leave out the missing who can still hand in on time, or whose teammate can."""
        own = {
            user.id: _latest([self._by_user.get(user.id), self._by_key.get(grade.student.key)])
            for user, grade in pairs
        }
        groups = {user.id: user.group or grade.student.group for user, grade in pairs}
        by_group: dict[str, datetime] = {}
        for id, group in groups.items():
            if group:
                by_group[group] = _latest([own[id], by_group.get(group)])
        kept = []
        for user, grade in pairs:
            due = _latest([self._for_all, own[user.id], by_group.get(groups[user.id])])
            if grade.status is Status.MISSING and self._is_open(due):
                notices.leave_out(grade, f"missing, but may hand in {self._until(due)}")
            else:
                kept.append((user, grade))
        return kept

    def _is_open(self, due: datetime) -> bool:
        return now() < due + self._grace + timedelta(minutes=1)  # 23:59 lasts all that minute.

    def _until(self, due: datetime) -> str:
        return f"until {(due + self._grace).astimezone(self._zone):%Y-%m-%d %H:%M}"


def _latest(moments: Iterable[datetime | None]) -> datetime:
    return max(filter(None, moments), default=_NEVER)
