"""The order in which a submission's tasks are graded, and errors carried forward."""

from collections.abc import Collection, Sequence
from contextlib import ExitStack
from typing import Any

from grader.grading.values import grade_value, grade_written
from grader.grading.versions import FunctionVersions, version_of_value
from grader.kinds import kind_of
from grader.model import Note, Program, Result, Status, Suite, TaskResult, Verdict
from grader.session.base import Outcome, Relay, Session
from grader.session.runner import Runner

_MOST_NOTES = 60
_MOST_RELAYS = 20_000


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
    runs: dict[str, FunctionVersions] = {}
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
    for task in tasks:
        if task.name not in results:
            runs[task.name] = FunctionVersions(session, task, suite)

    # From here on, whatever comes back may carry a hidden input.
    outlines = {task.name: task.outline for task in assignment.tasks}
    with ExitStack() as stack:

        def finish(name: str) -> None:
            needed = assignment.outline.needs(name)
            for other in needed:
                if other in runs and other not in results:
                    finish(other)
            wrong = {
                other: outlines[other].parameters
                for other in needed
                if other in results and results[other].verdict is not Verdict.PASSED
            }
            relay = None
            if wrong and runner and suite.reference:
                relay = Relay(wrong, _Reference(suite, runner, stack))
            results[name] = runs[name].finish(relay)

        # Those that hang go last, so that they cannot spend the others' time.
        for name in sorted(runs, key=lambda name: runs[name].costly):
            if name not in results:
                finish(name)

    notes = [*(Note(message=note) for note in program.notes), *session.notices, *session.failures]
    return Result(
        status=Status.GRADED,
        filename=program.filename,
        tasks=tuple(results[task.name] for task in tasks),
        notes=tuple(notes[:_MOST_NOTES]),
        claimed_id=session.claimed_id,
    )


class _Reference:
    """Answers a student's calls from a runner of its own, started when the first one comes."""

    def __init__(self, suite: Suite, runner: Runner, stack: ExitStack) -> None:
        self._suite, self._runner, self._stack = suite, runner, stack
        self._session: Session | None = None
        self._left = _MOST_RELAYS

    def __call__(self, name: str, arguments: Sequence[Any]) -> Outcome:
        if self._left <= 0:
            return Outcome(Verdict.LIMIT)
        if not self._session:
            suite, program = self._suite, Program.module(self._suite.reference)
            session = self._runner.start(program, suite.data, suite.assignment.limits)
            self._session = self._stack.enter_context(session)
        outcome = self._session.call(name, arguments)
        self._left = 0 if outcome.verdict is Verdict.LIMIT else self._left - 1
        return outcome
