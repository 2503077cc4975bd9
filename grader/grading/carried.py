"""Errors carried forward: try a failed task again, with right answers to those that it uses.

All of them are replaced, not only the wrong ones. One may pass its own cases and still mislead
another, and deleting it would then raise the grade.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
from msgspec import structs

from grader.grading import notes
from grader.grading.trials import judge
from grader.grading.versions import versions_of_value
from grader.kinds import kind_of
from grader.model import Case, Flag, Key, Program, Suite, Task, TaskResult, Verdict
from grader.session.base import Outcome, Relay, Session
from grader.session.runner import Runner
from grader.values import wire
from grader.values.types.parcels import pickles_in
from grader.values.walk import numbers
from grader.worker.rerunning import Rerun

_MOST_RELAYS = 20_000  # At half a millisecond each, this is half of a statement's limit.


class Carrier:
    """Serves one submission. The reference is started when its first answer is needed."""

    def __init__(self, suite: Suite, runner: Runner, stack: ExitStack) -> None:
        self._suite, self._runner, self._stack = suite, runner, stack
        self._tasks = {task.name: task for task in suite.assignment.tasks}
        self._reference: Session | None = None

    def relay(self, task: Task) -> Relay | None:
        """What answers the task's calls to the functions that it uses; None if it uses none."""
        functions = {
            used.name: used.outline.parameters
            for used in self._needed(task)
            if kind_of(used).has_cases
        }
        left = _MOST_RELAYS

        def answer(name: str, arguments: Sequence[Any]) -> Outcome:
            nonlocal left
            if left <= 0:
                return Outcome(Verdict.LIMIT)
            outcome = self._call(task, name, arguments)
            left = 0 if outcome.verdict is Verdict.LIMIT else left - 1
            return outcome

        return Relay(functions, answer) if functions else None

    def variable(
        self, session: Session, program: Program, task: Task, result: TaskResult
    ) -> TaskResult:
        """`result`, or a pass if the student's code gives the right value from right ones."""
        if result.verdict is Verdict.PASSED or not result.code:
            return result
        versions = versions_of_value(session, task, self._suite.keys[task.name])
        sound = (each for each in versions if self._follows(session, each, program, task))
        if not (version := next(sound, None)):
            return result
        passed = {"points": result.max, "verdict": Verdict.PASSED}
        return structs.replace(
            result,
            **passed,
            groups=tuple(structs.replace(g, **passed, mistake="", hint="") for g in result.groups),
            answer=result.answer and structs.replace(result.answer, message=None, hint=""),
            cause=None,
            code=version.excerpt(task.name),
            notes=(notes.on_carrying(task.outline.uses),),
            flags=(*result.flags, Flag.CARRIED),
            behaviour="",
        )

    def _follows(self, session: Session, version: Session, program: Program, task: Task) -> bool:
        """Whether this version of a variable comes out right, given right ones for all it uses."""
        needed = self._needed(task)
        first = _first_cell(session, version, task, needed)
        cells = _cells_making(session, version, program, task)[first - 1 :]
        values = {
            used.name: self._suite.keys[used.name].groups[0].trials[0].expected.value
            for used in needed
            if not kind_of(used).takes_input
        }
        relay, cpu = self.relay(task), session.limits.statement_cpu
        trial = self._suite.keys[task.name].groups[0].trials[0]

        def passes(as_own: bool) -> bool:
            relayed = relay.functions if relay else {}
            request = Rerun(task.name, cells, wire.encode(values), cpu, relayed, as_own)
            with session.apart(at=first - 1):
                outcome = session.outcome(session.ask(request, cpu=cpu, relay=relay))
            return not outcome.verdict and judge(task, trial, outcome.value).passed

        # The reference's container is tried too, since a student who leaves a blank gets that one.
        return passes(as_own=False) or (bool(values) and passes(as_own=True))

    def _needed(self, task: Task) -> list[Task]:
        return [self._tasks[name] for name in self._suite.assignment.outline.needs(task.name)]

    def _call(self, caller: Task, name: str, arguments: Sequence[Any]) -> Outcome:
        suite = self._suite
        if not self._reference:
            assert suite.reference
            started = self._runner.start(suite.reference, suite.data, suite.assignment.limits)
            self._reference = self._stack.enter_context(started)
        usual = _cases(suite.keys[name])[0].arguments.values()
        given = [*map(_as_usual, arguments, usual), *arguments[len(usual) :]]
        # A function that the caller's case gave it may be passed on. Only we hold its pickle.
        pickles = pickles_in(given) and pickles_in(
            [case.arguments for case in _cases(suite.keys[caller.name])]
        )
        return self._reference.call(name, given, pickles=pickles)


def _first_cell(session: Session, version: Session, task: Task, needed: list[Task]) -> int:
    """The number of the first cell that set the variable, or any version of what it uses."""
    codes = [version.excerpt(task.name)]
    for used in needed:
        codes += [each.excerpt(used.name) for each in (session, *session.earlier(used.name))]
    return min((code.place.cell or 1 for code in codes if code), default=1)


def _cells_making(session: Session, version: Session, program: Program, task: Task) -> list[str]:
    """Each cell's code, from the top down to where this version of the variable was finished."""
    end, code = version.spoilt_by, version.excerpt(task.name)
    changes = [
        code.place if code else None,
        *(each.spoilt_by for each in session.earlier(task.name)),
    ]
    cells = [
        place.cell or len(program.cells)
        for place in filter(None, changes)
        if not end or place.file or (place.cell or 0, place.line) < (end.cell or 0, end.line)
    ]
    last = min(max(cells, default=0), end.cell or 1) if end else max(cells, default=0)
    sources = [cell.source if cell.kind == "code" else "" for cell in program.cells[:last]]
    if end and (end.cell or 1) == last:
        sources[-1] = "\n".join(sources[-1].split("\n")[: end.line - 1])
    return sources


def _cases(key: Key) -> list[Case]:
    trials = (*(trial for group in key.groups for trial in group.trials), *key.examples)
    return [trial.case for trial in trials if not trial.case.script] or [Case("", {})]


def _as_usual(given: Any, usual: Any) -> Any:
    """The student's own function may take a list or whole numbers where the cases have floats."""
    array = numbers(given) if isinstance(usual, np.ndarray) else None
    return given if array is None else array.astype(np.result_type(array, usual))
