"""The order in which a submission's tasks are graded."""

from collections.abc import Collection
from contextlib import ExitStack

from grader.grading.carried import Carrier
from grader.grading.tested import TestsRun
from grader.grading.together import Together
from grader.grading.values import grade_value, grade_written
from grader.grading.versions import CodeVersions, version_of_value
from grader.kinds import kind_of
from grader.model import Note, Program, Result, Status, Suite, Task, TaskResult
from grader.session.base import Session
from grader.session.runner import Runner

_MOST_NOTES = 60


def grade_session(
    suite: Suite,
    session: Session,
    program: Program,
    *,
    runner: Runner | None = None,
    only: Collection[str] | None = None,
    earlier: Result | None = None,
) -> Result:
    """`earlier` results of this same submission stand wherever their key has not changed."""
    assignment = suite.assignment
    tasks = [task for task in assignment.tasks if only is None or task.name in only]
    results: dict[str, TaskResult] = {}
    values: list[Task] = []
    same_file = earlier and earlier.filename == program.filename
    stored = {task.name: task for task in earlier.tasks} if earlier and same_file else {}
    for task in tasks:
        name, key, kind = task.name, suite.keys[task.name], kind_of(task)
        if name in stored and stored[name].digest == key.digest:
            results[name] = stored[name]
        elif kind.by_hand:
            results[name] = grade_written(task, key, program.written.get(name))
        elif not (kind.takes_input or key.by_scenarios):
            version = version_of_value(session, task, key)
            results[name] = grade_value(version, task, key, assignment.personal)
            values.append(task)
    functions = [task for task in tasks if task.name not in results]
    together = Together(session, program, functions, suite)
    runs = {
        task.name: TestsRun(session, task, suite, together)
        if kind_of(task).in_place
        else CodeVersions(session, task, suite)
        for task in functions
    }

    # From here on, whatever comes back may carry a hidden input.
    with ExitStack() as stack:
        carrier = Carrier(suite, runner, stack) if runner and suite.reference else None
        # Those that hang go last, so that they cannot spend the others' time. Those that are
        # likely to fail go first: they need a worker that has seen no other group.
        for task in sorted(functions, key=lambda t: (runs[t.name].costly, runs[t.name].promising)):
            results[task.name] = runs[task.name].finish(carrier.relay(task) if carrier else None)
        for task in values:
            if carrier and task.outline.uses:
                results[task.name] = carrier.variable(session, program, task, results[task.name])

    failures = [note for note in session.failures if not _is_a_visible_test(note, program)]
    notes = [*(Note(message=note) for note in program.notes), *session.notices, *failures]
    return Result(
        status=Status.GRADED,
        filename=program.filename,
        tasks=tuple(results[task.name] for task in tasks),
        notes=tuple(notes[:_MOST_NOTES]),
        claimed_id=session.claimed_id,
    )


def _is_a_visible_test(failure: Note, program: Program) -> bool:
    """Its task's result says the same, and better."""
    place = failure.place
    if not (place and place.cell and place.cell - 1 in program.tested_at.values()):
        return False
    return "assert" in place.code.lower()
