"""Wrong answers that need no runner: constants, memorised examples and declared mistakes."""

from collections.abc import Iterator, Sequence
from typing import Any

from grader.audit.findings import Audit, Finding
from grader.grading import judge
from grader.kinds import kind_of
from grader.model import Key, Task, Trial
from grader.suite import cases
from grader.suite.measuring import Measurer


def graded(key: Key) -> list[Trial]:
    """The trials that carry points."""
    public = [trial for trial in key.examples if trial.case.script and trial.case.script.weight]
    hidden = [trial for group in key.groups for trial in group.trials]
    return [*public, *hidden] if hidden else list(key.examples)


def try_constants(task: Task, key: Key, audit: Audit) -> None:
    if any(trial.case.script for trial in graded(key)):  # Its answer is no single value.
        return
    for name, value in _constants(task, key):
        if all(judge(task, trial, value).passed for trial in graded(key)):
            audit.holes.append(Finding(task.name, f"always answering {name} earns full marks."))
            return
        audit.tasks[task.name].caught()
    for group in key.groups if kind_of(task).takes_input else ():
        value = group.trials[0].expected.value
        if len(group.trials) > 1 and all(judge(task, t, value).passed for t in group.trials):
            audit.notes.append(f"task {task.name}: one constant answer passes group {group.name}.")


def _constants(task: Task, key: Key) -> Iterator[tuple[str, Any]]:
    yield from kind_of(task).guesses(task.outline)
    if kind_of(task).takes_input:
        yield "the first case's answer", graded(key)[0].expected.value


def try_memorised(task: Task, key: Key, audit: Audit) -> None:
    """A table of the public examples passes just those groups that hold nothing else."""
    if not key.examples:
        return
    public = {cases.identity([trial.case]) for trial in key.examples}
    passed = [
        group.name
        for group in key.groups
        if all(cases.identity([trial.case]) in public for trial in group.trials)
    ]
    if len(passed) == len(key.groups):
        more = "group of other cases" if kind_of(task).has_cases else "scenario"
        text = f"hard-coding the examples earns full marks. Add a hidden {more}."
        audit.holes.append(Finding(task.name, text))
        return
    audit.tasks[task.name].caught()
    audit.notes += [f"task {task.name}: hard-coding the examples passes group {g}." for g in passed]


def try_mistakes(measurer: Measurer, task: Task, key: Key, audit: Audit) -> None:
    """Note by how much each declared mistake fails. The build has seen to it that it does."""
    for mistake in (mistake for mistake in measurer.mistakes if mistake.task == task.name):
        margins: list[float | None] = []
        for trial in graded(key):
            answer = measurer.mistaken(mistake, task, trial.case)
            if isinstance(answer, BaseException):
                margins.append(None)
            elif not (comparison := judge(task, trial, answer)).passed:
                margins.append(comparison.margin)
        audit.tasks[task.name].caught(worst(margins or [None]))


def worst(margins: Sequence[float | None]) -> float | None:
    """None stands for a failure that no tolerance would excuse."""
    return None if None in margins else max(margin or 0 for margin in margins)
