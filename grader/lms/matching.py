"""Which grades go to the LMS, as what score, and to whom."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from grader.lms.base import Lms
from grader.lms.bundles import same_letters
from grader.model import Grade, GraderError, Status, Student
from grader.model.files import decimals
from grader.program.text import listed
from grader.rosters import Directory

MAY_BE_ZERO = (Status.MISSING, Status.UNREADABLE)
_PULLED = "user"
_CLOCK_SLACK = timedelta(minutes=1)  # A worksheet's times have no seconds.


@dataclass(frozen=True)
class User:
    """A student as the LMS lists them."""

    id: str
    keys: tuple[str, ...]  # What the LMS's downloads call them, the usual one first.
    name: str = ""
    ids: tuple[str, ...] = ()  # From an API, always number, login and email; any may be empty.
    group: str = ""
    shares_grade: str = ""  # Set, and equal, for those whom the LMS can only grade together.


@dataclass
class Notices:
    """What an export or a push has to tell the instructor."""

    left_out: list[tuple[Student, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def leave_out(self, grade: Grade, why: str) -> None:
        """Record that this grade is not sent."""
        self.left_out.append((grade.student, why))


def pulled_key(user: int) -> str:
    """For a user to whom the LMS has given no key yet. A bare number could be someone else's."""
    return f"{_PULLED}{user}"


def plain_number(value: float) -> str:
    """With a point, which LMSs read in every language, and never an exponent."""
    return decimals(value, 5)


def score_for(lms: Lms, grade: Grade, maximum: float, notices: Notices) -> float:
    """The total on the LMS's scale, to as many places as it keeps."""
    score = max((grade.total or 0) / grade.max * maximum, 0) if grade.max else 0
    score = round(score, lms.decimals)
    if score > maximum and not lms.allows_extra_credit:
        notices.notes.append(
            f"{grade.student.label}: {plain_number(score)} is cut to {lms.title}'s maximum."
        )
        return maximum
    return score


def superseded(grade: Grade, handed_in: datetime | None, file_ids: Iterable[str] = ()) -> bool:
    """Whether the work that the LMS holds, by its time or its file ids, is not what was graded."""
    graded = grade.lateness
    later = graded.submitted_at and handed_in and handed_in > graded.submitted_at + _CLOCK_SLACK
    other_files = graded.file_ids and set(graded.file_ids) != set(file_ids)
    return grade.status is Status.MISSING or bool(later or other_files)


def match(
    grades: Sequence[Grade],
    users: Sequence[User],
    notices: Notices,
    *,
    lms: Lms,
    source: Lms,
    where: str,
    zero: Iterable[Status] = (),
) -> list[tuple[User, Grade]]:
    """Pair each grade that may be sent with its person, and account for all the others.

    Names never join anyone; they only vouch for a key that the LMS did not hand out.
    """
    if source.own_keys and source is not lms:
        raise GraderError(
            f"The graded work came from {source.title}, but {where} is from {lms.title}, "
            "whose ids mean other people. Grade that LMS's download first."
        )
    keyed = source is lms and lms.own_keys
    find = _finder(users, lms, keyed=keyed)
    found = [(grade, find(grade.student)) for grade in grades]
    present = [hits for grade, hits in found if grade.status is not Status.MISSING]
    if present and not any(present):
        advice = "Name each file by the student's id number, login or email."
        if source is lms:
            advice = "Is it from another assignment or class? Was the work graded with --roster?"
        raise GraderError(f"None of the students whose work was graded is in {where}. {advice}")
    claims = Counter(user for hits in present for user in hits)  # Submissions, by whose they are.
    allowed = {Status.GRADED, *(status for status in zero if status in MAY_BE_ZERO)}
    # One whom the LMS itself numbered has left the class. Any other may be anyone in it.
    ownerless = [
        grade.student.key
        for grade, hits in found
        if grade.status is not Status.MISSING
        and len(hits) != 1
        and not (keyed and grade.student.key not in grade.student.ids)
    ]
    pairs: dict[User, Grade] = {}
    for grade, hits in found:
        user = next(iter(hits), None)
        own_claims = 0 if grade.status is Status.MISSING else 1
        if grade.status not in allowed:
            notices.leave_out(grade, grade.status)
        elif why := _against_zero(grade, ownerless):
            notices.leave_out(grade, f"{grade.status}, but {why}")
        elif user is None:
            notices.leave_out(grade, f"not in {where}")
        elif len(hits) > 1:
            notices.leave_out(grade, f"matches several people in {where}")
        elif user in pairs or claims[user] > own_claims:
            notices.leave_out(grade, f"another submission is also {user.name or user.id}'s")
        else:
            pairs[user] = grade
    return list(pairs.items())


def _against_zero(grade: Grade, ownerless: Sequence[str]) -> str:
    """Why a row with no total cannot count as 0, even on request; empty if it can."""
    if grade.status is Status.GRADED:
        return ""
    if any(mark.points is not None for mark in grade.marks.values()):
        return "partly marked: give points for the other tasks in the review"
    if grade.off_topic or grade.result.awaits_person:
        return "a person must look at it: give points in the review, or grade the right files"
    if grade.status is Status.MISSING and ownerless:
        return f"the work of {listed([*ownerless])} may be theirs: name it by their id, or drop it"
    return ""


def _finder(users: Sequence[User], lms: Lms, *, keyed: bool) -> Callable[[Student], set[User]]:
    """`keyed`: the students' keys came from this LMS."""
    by_id = {user.id: user for user in users}
    by_key = {key: user for user in users for key in user.keys}
    directory = Directory(
        Student(key=f"\0{user.id}", ids=tuple(filter(None, user.ids))) for user in users
    )
    teams = lms.numbers_teams and any(user.group for user in users)

    def find(student: Student) -> set[User]:
        user = by_key.get(student.key)
        named = user and student.name and same_letters(student.name, user.name)
        # Among an LMS's keys there may be a late file, named by an id that the student knows.
        theirs = keyed and student.key not in student.ids
        if theirs and (user or student.name or student.ids) and not student.key.startswith(_PULLED):
            # With no roster, a team's key is its group's id, which may be some student's too.
            return {user} if user and (named or student.group or not teams) else set()
        if user and (theirs or named):
            return {user}
        matches = map(directory.match, (student.key, *student.ids))
        return {by_id[match.key[1:]] for match in matches if match}

    return find
