"""Find what in a class's grades needs a person."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from grader.model import Flag, Grade, Message, Status, Student, Verdict
from grader.pages.report_figures import answers_to_mark

# A value that is right for more students than this is nobody's own.
_MOST_OWNERS = 3


@dataclass(frozen=True)
class Topic:
    id: str
    title: str
    advice: str
    tone: Literal["bad", "warn", "calm"]
    figure: int = 0  # What to count in its heading, if not its people.


Concern = tuple[Student, Message | None]


TOPICS = (
    Topic(
        "error",
        "Not graded, through no fault of the student",
        "Put the cause right and grade again.",
        "bad",
    ),
    Topic(
        "pending",
        "Handed in, and not graded yet",
        "A run is under way, or was stopped. If it was stopped, grade the same files again.",
        "warn",
    ),
    Topic(
        "unreadable",
        "Unreadable",
        "Ask for another file, or give points for every task in the review.",
        "bad",
    ),
    Topic(
        "stale",
        "Marked, but changed since",
        "These marks do not count until you confirm or change them in the review.",
        "bad",
    ),
    Topic(
        "off-topic",
        "None of the tasks is in the file",
        "They have no total. Grade the right files, or give points in the review.",
        "bad",
    ),
    Topic(
        "unmarked",
        "Written answers to mark",
        "Their totals are provisional, and are not exported.",
        "warn",
    ),
    Topic(
        "classmate",
        "Answers that fit a classmate's variant",
        "One number can match by chance; several hardly do.",
        "warn",
    ),
    Topic(
        Flag.WRONG_ID,
        "Another id in the submission",
        "Each was graded on their own variant. It may be a typing slip.",
        "warn",
    ),
    Topic(
        Flag.HARD_CODED,
        "Examples that look hard-coded",
        "Read the code before you conclude anything.",
        "warn",
    ),
    Topic(Flag.FORBIDDEN, "Forbidden calls", "These tasks lost their points.", "warn"),
    Topic(
        Flag.CARRIED,
        "Errors carried forward",
        "These tasks earned points with the reference in place of an earlier wrong function.",
        "calm",
    ),
    Topic("missing", "Nothing handed in", "They have no total, not a zero.", "calm"),
)


def concerns(grades: Sequence[Grade]) -> dict[Topic, list[Concern]]:
    """The topics that anyone falls under, most urgent first."""
    owners: dict[tuple[str, str], list[Student]] = defaultdict(list)
    for grade in grades:
        for task in grade.result.tasks:
            if task.variant:
                owners[task.name, task.variant].append(grade.student)
    found = defaultdict(list)
    for grade in grades:
        for topic, detail in (*_of_status(grade), *_of_flags(grade), *_borrowed(grade, owners)):
            found[topic].append((grade.student, detail))
    figures = {"unmarked": answers_to_mark(grades)}
    topics = (replace(topic, figure=figures.get(topic.id, 0)) for topic in TOPICS)
    return {topic: found[topic.id] for topic in topics if topic.id in found}


_Found = Iterator[tuple[str, Message | None]]


def _of_status(grade: Grade) -> _Found:
    if grade.off_topic:
        yield "off-topic", None
    elif grade.total is None:
        yield grade.status, grade.result.reason
    stale = [name for name, mark in grade.marks.items() if mark.stale]
    if stale:
        yield "stale", _listing(stale)
    if grade.status is Status.NEEDS_REVIEW:
        waiting = [n for n, points in grade.points.items() if points is None and n not in stale]
        if waiting:
            yield "unmarked", _listing(waiting)


def _of_flags(grade: Grade) -> _Found:
    flagged = defaultdict(list)
    for task in grade.result.tasks:
        for flag in task.flags:
            flagged[flag].append(task.name)
    for flag, names in flagged.items():
        if flag is Flag.WRONG_ID:
            yield flag, Message("It says “{id}”.", {"id": grade.result.claimed_id})
        else:
            yield flag, _listing(names)


def _borrowed(grade: Grade, owners: dict[tuple[str, str], list[Student]]) -> _Found:
    fits = defaultdict(list)
    for task in grade.result.tasks:
        if task.verdict is not Verdict.PASSED and task.behaviour != task.variant:
            classmates = owners.get((task.name, task.behaviour), [])
            if len({student.group or student.key for student in classmates}) <= _MOST_OWNERS:
                for classmate in classmates:
                    fits[classmate].append(task.name)
    for classmate, names in fits.items():
        values = {"tasks": ", ".join(names), "who": classmate.label}
        yield "classmate", Message("`{tasks}`: right for {who}", values)


def _listing(tasks: list[str]) -> Message:
    return Message("`{tasks}`", {"tasks": ", ".join(tasks)})
