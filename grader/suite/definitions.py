"""Make functions' keys without running a slow top level again for each rounding."""

import ast
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace

from grader.kinds import kind_of
from grader.model import AssignmentError, Key, Program, Task
from grader.session.runner import Runner
from grader.suite import syntax
from grader.suite.dependence import Dependence
from grader.suite.keys import make_keys
from grader.suite.measuring import Measurer
from grader.suite.methods import Running, start
from grader.values.digest import hashed

_RUNS_NOTHING = (ast.FunctionDef, ast.Import, ast.ImportFrom)


def keys_and_measurer(
    measurer: Measurer, tasks: Sequence[Task], runner: Runner, stack: ExitStack
) -> tuple[dict[str, Key], Measurer]:
    """The keys of `make_keys`, and the measurer that measured them, which lasts as long as `stack`.

    Where the tasks need nothing but the reference's definitions, only those are run in each
    variation. The right answers still come from all of it, and the two must agree bit for bit.
    """
    if measurer.reference.eager and (program := _definitions(measurer, tasks)):
        method = replace(measurer.reference.method, program=program)
        with suppress(AssignmentError):  # The whole reference will say so, if it is a true fault.
            short = stack.enter_context(
                start(method, measurer.assignment, measurer.sources.data, runner)
            )
            reference = replace(measurer.reference, varied=short.varied, eager=False)
            quick = replace(measurer, reference=reference)
            keys = make_keys(quick, tasks)
            if all(_agrees(short, task, keys[task.name]) for task in tasks):
                return keys, quick
    return make_keys(measurer, tasks), measurer


def _definitions(measurer: Measurer, tasks: Sequence[Task]) -> Program | None:
    """None if a task is no plain function, or may read what the top level computes."""
    reference = measurer.reference.method.program
    if reference.files or reference.seeding or not all(kind_of(t).has_cases for t in tasks):
        return None
    body = syntax.parse(measurer.sources.solution).body
    dependence = Dependence(body)
    needed = dependence.needed({task.name for task in tasks})
    if not needed or not all(isinstance(body[at], _RUNS_NOTHING) for at in needed):
        return None
    kept = sorted(needed | dependence.settings)
    return Program.module("\n".join(ast.unparse(body[at]) for at in kept))


def _agrees(short: Running, task: Task, key: Key) -> bool:
    """A scenario may ask for any name, so it never does."""
    trials = [*key.examples, *(t for group in key.groups for t in (*group.trials, *group.practice))]
    return not any(trial.case.script for trial in trials) and all(
        hashed(short.answer(task, trial.case, "").value) == hashed(trial.expected.value)
        for trial in trials
    )
