"""Compare a class's submissions, and keep the suspect pairs until a result changes."""

import hashlib
from collections.abc import Sequence

import msgspec

from grader import __version__
from grader.gradebook import Gradebook, Stored
from grader.model import Assignment, Outline, Result, Status, failure_key
from grader.program import names
from grader.similarity import ComparedWork, SuspectPair, suspect_pairs

_LARGEST_MODULE = 200_000  # Bytes. A larger one is data or a library, and nobody's answer.


class _Compared(msgspec.Struct):
    inputs: str = ""  # A digest of all that the pairs follow from.
    pairs: list[SuspectPair] = []


def remember_starter(book: Gradebook, assignment: Assignment) -> None:
    """Keep the code that every student was given, which is evidence against nobody."""
    modules = assignment.lesson.modules.values() if assignment.lesson else ()
    sources = [*assignment.starter_code, *modules]
    book.remember(assignment.outline.id, "starter", sources)


def last_pairs(book: Gradebook, id: str) -> list[SuspectPair]:
    """The pairs that `current_pairs` last found."""
    return _recalled(book, id).pairs


def current_pairs(book: Gradebook, id: str, latest: dict[str, Stored]) -> list[SuspectPair]:
    """The suspect pairs among the `latest` results. A team stands under its first member's key."""
    with book.together():
        outline, students = book.outline(id), book.students(id)
        starter, before = book.recall(id, "starter", list[str]) or [], _recalled(book, id)
    teams: dict[tuple[str, ...], tuple[str, str]] = {}
    for key, (student, _) in students.items():
        if key in latest and latest[key].result.status is Status.GRADED:
            team = (student.group, latest[key].fingerprint) if student.group else (key,)
            teams.setdefault(team, (key, student.group))
    versions = [(key, latest[key].fingerprint, latest[key].saved_at) for key, _ in teams.values()]
    inputs = hashlib.sha256(ascii((__version__, starter, teams, versions)).encode()).hexdigest()
    if inputs == before.inputs:
        return before.pairs
    works = [
        ComparedWork(
            key, _sources(book, id, key, latest[key]), group, _mistakes(outline, latest[key].result)
        )
        for key, group in teams.values()
    ]
    pairs = suspect_pairs(works, starter)
    book.remember(id, "similar", _Compared(inputs, pairs))
    return pairs


def _recalled(book: Gradebook, id: str) -> _Compared:
    return book.recall(id, "similar", _Compared) or _Compared()


def _sources(book: Gradebook, id: str, key: str, stored: Stored) -> Sequence[str]:
    """The code cells that ran, and the modules beside them."""
    with book.together():
        cells = [cell.source for cell in book.transcript(id, key) if cell.kind == "code"]
        modules = [
            book.file(stored.fingerprint, path).decode(errors="replace")
            for path, size in book.files(stored.fingerprint).items()
            if path.endswith(".py")
            and names.base(path) != stored.result.filename
            and size <= _LARGEST_MODULE
        ]
    return cells + modules


def _mistakes(outline: Outline, result: Result) -> frozenset[tuple[str, str]]:
    """The wrong values that do not just follow from an earlier one."""
    wrong = {task.name: task for task in result.tasks if failure_key(task)}
    roots = [
        wrong[task.name]
        for task in outline.tasks
        if task.name in wrong and not wrong.keys() & outline.needs(task.name)
    ]
    # One variable is computed from another, whether or not the spec says so.
    later_variables = [task.name for task in roots if task.answer][1:]
    return frozenset(
        (task.name, how)
        for task in roots
        if task.name not in later_variables
        and (how := failure_key(task)).startswith(("behaviour", "code", "mistake"))
    )
