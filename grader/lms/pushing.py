"""Decide what a push may change, and send it so that it can be cut off at any point."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from msgspec import Struct

from grader.lms.base import Lms
from grader.lms.matching import Notices, User, plain_number, score_for, superseded
from grader.lms.remote import Delivery, HandIn, Progress, Recorded, Remote
from grader.lms.web import Refused
from grader.model import Grade, Status


class Sent(Struct, frozen=True):
    """What of ours the LMS may hold for one user. Written before sending, as no reply may come."""

    scores: tuple[float, ...] = ()
    comments: tuple[str, ...] = ()
    confirmed: bool = False  # A score of ours was seen there.


class Ledger(Protocol):
    """What was sent, by user id. It outlasts the push."""

    def __getitem__(self, user_id: str) -> Sent: ...

    def __setitem__(self, user_id: str, sent: Sent) -> None: ...


@dataclass(frozen=True)
class GradeChange:
    """One student's part of a plan."""

    user: User
    grade: Grade
    score: float
    before: Recorded
    teammates: tuple[str, ...] = ()  # Users whom the LMS will give the same score.

    def __str__(self) -> str:
        old, new = self.before.score, plain_number(self.score)
        if _same(old, self.score):
            why = "for a new attempt" if self.before.outdated else "new feedback"
            return f"{self.grade.student.label}: stays {new}, {why}"
        return f"{self.grade.student.label}: {'-' if old is None else plain_number(old)} → {new}"


def _same(score: float | None, other: float | None) -> bool:
    if score is None or other is None:
        return score is other
    return math.isclose(score, other, abs_tol=1e-6)


def _has_score(recorded: Recorded, score: float) -> bool:
    return _same(recorded.score, score) and not recorded.outdated


def _has_the_rest(recorded: Recorded, delivery: Delivery) -> bool:
    return recorded.delivered and not (recorded.deducted and delivery.penalised)


class Push:
    """`feedback` gives a grade's comment and page. `overwrite` replaces grades set by a person."""

    def __init__(
        self,
        lms: Lms,
        remote: Remote,
        ledger: Ledger,
        feedback: Callable[[Grade], tuple[str, bytes]],
        notices: Notices,
        *,
        overwrite: bool = False,
    ) -> None:
        self._lms = lms
        self._remote, self._ledger, self._feedback = remote, ledger, feedback
        self._notices, self._overwrite = notices, overwrite
        self._said: set[str] = set()
        self.current = 0
        self.sent = 0
        self.failures: list[str] = []

    def plan(
        self, pairs: Sequence[tuple[User, Grade]], users: Sequence[User], progress: Progress
    ) -> list[GradeChange]:
        """Changes nothing in the LMS."""
        remote, notices = self._remote, self._notices
        maximum, work = remote.maximum(), remote.work()
        notices.notes += remote.caveats()
        scores: dict[str, float] = {}
        for user, grade in pairs:
            if why := _ungraded_work(user, grade, work.get(user.id)):
                notices.leave_out(grade, why)
            else:
                scores[user.id] = score_for(self._lms, grade, maximum, notices)
        pairs = [(user, grade) for user, grade in pairs if user.id in scores]
        teams = defaultdict(list)
        for user in users:
            if user.shares_grade:
                teams[user.shares_grade].append(user.id)
        changes = []
        for done, (user, grade) in enumerate(pairs):
            progress(done, len(pairs))
            score = scores[user.id]
            mates = tuple(user_id for user_id in teams[user.shares_grade] if user_id != user.id)
            delivery = self._delivery(user, grade, score)
            try:
                change = GradeChange(user, grade, score, remote.look(user.id, delivery), mates)
                objection = self._objection(change, delivery)
            except Refused as error:
                self.failures.append(f"{grade.student.label}: {error}")
                continue
            if any(scores.get(user_id, score) != score for user_id in mates):
                objection = "the LMS gives their group one grade, and its members' differ here"
            elif grade.status is not Status.GRADED and not scores.keys() >= {*mates}:
                objection = f"{grade.status}, but a 0 would become their whole group's grade"
            if objection:
                notices.leave_out(grade, objection)
            elif _has_score(change.before, score) and _has_the_rest(change.before, delivery):
                self._confirm(change, delivery, change.before)
                self.current += 1
            else:
                changes.append(change)
        return changes

    def apply(self, changes: Sequence[GradeChange], progress: Progress) -> None:
        """Send each change and read it back. One student's failure does not stop the rest."""
        for done, change in enumerate(changes):
            progress(done, len(changes))
            try:
                self._apply(change)
            except Refused as error:
                self.failures.append(f"{change.grade.student.label}: {error}")

    def _apply(self, change: GradeChange) -> None:
        remote, user_id = self._remote, change.user.id
        delivery = self._delivery(change.user, change.grade, change.score)
        now = remote.look(user_id, delivery)
        if now.closed or not (
            _same(now.score, change.before.score) or _same(now.score, change.score)
        ):
            raise Refused("changed in the LMS during this push, so it was left as it is.")
        for member in (user_id, *change.teammates):
            sent = self._ledger[member]
            comments = (*sent.comments, delivery.comment) if member == user_id else sent.comments
            self._ledger[member] = Sent((*sent.scores, delivery.score), comments, sent.confirmed)
        remote.send(user_id, delivery)
        after = remote.look(user_id, delivery)
        if not _has_score(after, delivery.score):
            raise Refused("the LMS did not keep the grade. Is it locked or overridden there?")
        if not after.delivered:
            raise Refused("the LMS kept the grade, but not the feedback.")
        if after.deducted and delivery.penalised:
            raise Refused("the LMS takes off its own late penalty as well. Keep one of the two.")
        self._confirm(change, delivery, after)
        self.sent += 1

    def _delivery(self, user: User, grade: Grade, score: float) -> Delivery:
        earlier, penalised = self._ledger[user.id].comments, bool(grade.lateness.penalty)
        return Delivery(score, *self._feedback(grade), earlier, penalised)

    def _confirm(self, change: GradeChange, delivery: Delivery, recorded: Recorded) -> None:
        comments = (delivery.comment,) if delivery.comment else delivery.earlier
        sent = Sent((delivery.score,), tuple(filter(None, comments)), confirmed=True)
        if self._ledger[change.user.id] != sent:
            self._ledger[change.user.id] = sent
        notes = self._notices.notes
        if recorded.deducted:
            taken = plain_number(recorded.deducted)
            notes.append(f"{change.grade.student.label}: the LMS takes off {taken} for lateness.")
        if recorded.hidden and recorded.hidden not in self._said:
            self._said.add(recorded.hidden)
            notes.append(recorded.hidden)

    def _objection(self, change: GradeChange, delivery: Delivery) -> str:
        if change.before.closed:
            return change.before.closed
        if self._overwrite or _same(change.before.score, change.score):
            return ""
        advice = "; --overwrite replaces it"
        if self._by_hand(change.user.id, change.before, change.score):
            old = change.before.score
            was = "removed" if old is None else f"set to {plain_number(old)}"
            return f"{was} in the LMS, and is {plain_number(change.score)} here{advice}"
        for user_id in change.teammates:
            recorded = self._remote.look(user_id, delivery)
            if self._by_hand(user_id, recorded, change.score):
                return f"the grade would also replace a teammate's, set in the LMS{advice}"
        return ""

    def _by_hand(self, user_id: str, recorded: Recorded, score: float) -> bool:
        sent = self._ledger[user_id]
        if recorded.automatic:
            return False
        if recorded.score is None:
            return sent.confirmed
        return not any(_same(recorded.score, ours) for ours in (score, *sent.scores))


def _ungraded_work(user: User, grade: Grade, work: HandIn | None) -> str:
    if not (work and superseded(grade, work.submitted_at, work.file_ids)):
        return ""
    if user.shares_grade and grade.status is Status.MISSING:
        return "has no work here, and gets whatever their group gets"
    return "handed in newer work than was graded; pull and grade again"
