"""Work out what a grade's page says: the score's lines, and the standing of each task."""

from dataclasses import dataclass
from typing import Literal

from grader.explain.diagnosis import Diagnosis, diagnose
from grader.i18n import Language
from grader.model import (
    Grade,
    Mark,
    Message,
    Outline,
    Place,
    Status,
    TaskOutline,
    TaskResult,
    Verdict,
    msg,
)

State = Literal["full", "part", "none", "waiting"]


@dataclass(frozen=True)
class Standing:
    """One task on a page."""

    outline: TaskOutline
    result: TaskResult
    points: float | None
    mark: Mark
    state: State
    diagnosis: Diagnosis | None  # None when the automatic result lost nothing that counts.

    @property
    def overridden(self) -> bool:
        """A person's points replace automatic ones. A stale mark does not count."""
        given = self.mark.points is not None and not self.mark.stale
        return given and self.result.verdict is not Verdict.UNMARKED

    @property
    def untried(self) -> bool:
        """Blank or absent, with no sign that the student meant to answer."""
        result = self.result
        absent = result.verdict in (Verdict.BLANK, Verdict.MISSING)
        return absent and not (result.cause or result.notes or result.points)


def standing(task: TaskOutline, result: TaskResult, points: float | None, mark: Mark) -> Standing:
    state: State = "part" if points and points > 0 else "none"
    failed = result.verdict not in (Verdict.PASSED, Verdict.UNMARKED)
    if points is None:
        state = "waiting"
    elif points >= result.max - 1e-9 and (result.max > 0 or not failed):
        state = "full"
    diagnosis = diagnose(result) if failed and state != "full" else None
    return Standing(task, result, points, mark, state, diagnosis)


def standings(outline: Outline, grade: Grade) -> list[Standing]:
    if grade.total is None:
        return []
    results = {result.name: result for result in grade.result.tasks}
    return [
        standing(
            task,
            results.get(task.name) or _by_hand(task),
            grade.points.get(task.name),
            grade.marks.get(task.name, Mark()),
        )
        for task in outline.tasks
    ]


def _by_hand(task: TaskOutline) -> TaskResult:
    """Stands in where a person marked what could not be run, such as a PDF."""
    return TaskResult(name=task.name, points=0, max=task.points, verdict=Verdict.UNMARKED)


def first_to_fix(tasks: list[Standing]) -> Standing | None:
    """The earliest attempt that failed, as later tasks build on it; a blank only if none did."""
    lost = (task for task in tasks if task.diagnosis)
    return min(lost, key=lambda task: task.untried, default=None)


def remarks(grade: Grade, language: Language) -> list[Message]:
    """Why there is no score, or how the score came about."""
    if grade.status is Status.MISSING:
        return [msg("No submission of yours was found. If you handed one in, tell your teacher.")]
    if grade.status is Status.PENDING:
        return [msg("Your submission was received, and has not been graded yet.")]
    if grade.status is Status.UNREADABLE:
        return [
            msg("Your submission could not be read. This is not a zero: talk to your teacher."),
            *([grade.result.reason] if grade.result.reason else []),
        ]
    if grade.total is None or grade.raw is None:
        # The error's own text is for the instructor: it may quote the reference or a hidden case.
        return [msg("Grading failed for a reason that is not your doing. This is not a zero.")]
    said = []
    if grade.status is Status.NEEDS_REVIEW:
        said.append(msg("This score is provisional: some of your answers are still to be marked."))
    if grade.lateness.penalty > 0:
        said.append(
            msg(
                "Handed in {delay} late: {percent}% was taken off your {raw} points.",
                delay=_duration(grade.lateness.seconds),
                percent=language.number(100 * grade.lateness.penalty),
                raw=language.number(grade.raw),
            )
            if grade.lateness.seconds > 0
            else msg(
                "Handed in late: {percent}% was taken off your {raw} points.",
                percent=language.number(100 * grade.lateness.penalty),
                raw=language.number(grade.raw),
            )
        )
    return said


def where(place: Place) -> Message:
    if place.file:
        return msg("{file}, line {line}", file=place.file, line=place.line)
    if place.cell is None:
        return msg("Line {line}", line=place.line)
    return msg("Cell {cell}, line {line}", cell=place.cell, line=place.line)


def _duration(seconds: float) -> str:
    hours, minutes = divmod(-int(-seconds // 60), 60)
    parts = zip((*divmod(hours, 24), minutes), ("d", "h", "min"), strict=True)
    return " ".join(f"{count} {unit}" for count, unit in parts if count)
