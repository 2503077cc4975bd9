"""The checks that an assignment must pass before anyone is graded with it."""

import ast
from dataclasses import replace
from pkgutil import resolve_name

from grader import checks
from grader.grading import grade, judge
from grader.kinds import kind_of
from grader.model import (
    Assignment,
    AssignmentError,
    Program,
    Result,
    Status,
    Suite,
    TaskResult,
    Trial,
    Verdict,
)
from grader.session.runner import Runner
from grader.spec.surroundings import describe
from grader.suite import syntax
from grader.suite.bench import Bench
from grader.suite.keys import located
from grader.suite.methods import Method, automatic, start
from grader.suite.sources import Sources
from grader.values.digest import hashed

# A runner seeds the global generators before each call, which would hide that an answer is random.
_IMPORT, _RESEED = ast.parse(
    "import random as gabarito_random, numpy as gabarito_numpy\n"
    "gabarito_random.seed(1), gabarito_numpy.random.seed(1)"
).body


def require_same_names(sources: Sources, assignment: Assignment) -> None:
    """The reference takes the stubs' parameters, in their order."""
    file = sources.solution.name
    module = syntax.parse(sources.solution)
    functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
    for task in assignment.tasks:
        if kind_of(task).takes_input and task.name in functions:
            found = functions[task.name].args
            names = tuple(argument.arg for argument in (*found.posonlyargs, *found.args))
            if names != task.outline.parameters or found.vararg or None in found.kw_defaults:
                raise AssignmentError(
                    f"{file}: task {task.name}: the signatures differ. The spec has "
                    f"`{task.name}({', '.join(task.outline.parameters)})`, "
                    f"and the reference has `{task.name}({ast.unparse(found)})`."
                )
    if assignment.personal and "student_seed" not in sources.solution.text:
        raise AssignmentError(
            f"{file}: the spec's SETUP calls `student_seed`, so the reference must too."
        )


def require_answers(file: str, suite: Suite) -> None:
    """None may answer some cases. If it answered all, a forgotten `return` would earn points."""
    for task in suite.assignment.tasks:
        answers = [trial.expected.value for _, trial in located(task, suite.keys[task.name])]
        if answers and all(answer is None for answer in answers):
            raise AssignmentError(
                f"{file}: task {task.name}: the answer is always None. Is a `return` missing?"
            )


def require_repeatable(bench: Bench, suite: Suite, runner: Runner) -> None:
    """Run the reference anew, with other random numbers."""
    assignment, method = suite.assignment, _reseeded(bench.reference.method, suite.assignment)
    with start(method, assignment, suite.data, runner) as again:
        moved = [
            (task, where, trial, answer)
            for task in assignment.tasks
            for where, trial in located(task, suite.keys[task.name])
            for answer in [again.ask(task, trial.case).value]
            if hashed(answer) != hashed(trial.expected.value)
        ]
    if not moved:
        return
    # A random start is fine if the answer does not depend on it. A clock or a fresh seed is not.
    with start(method, assignment, suite.data, runner) as third:
        for task, where, trial, answer in moved:
            steady = hashed(third.ask(task, trial.case).value) == hashed(answer)
            if not steady or not judge(task, trial, answer).passed:
                raise AssignmentError(
                    f"{method.file}: {where}: the reference is not repeatable: a second run gave "
                    "another answer. If it draws random numbers, give it a fixed seed, "
                    "or the seed as an argument."
                )


def _reseeded(method: Method, assignment: Assignment) -> Method:
    module = ast.parse(method.source)
    future = sum(getattr(node, "module", "") == "__future__" for node in module.body)
    at = future and future + (ast.get_docstring(module) is not None)
    module.body[at:at] = [_IMPORT, _RESEED]
    functions = {task.name for task in assignment.tasks if kind_of(task).takes_input}
    for node in module.body:
        if isinstance(node, ast.FunctionDef) and node.name in functions:
            node.body.insert(0, _RESEED)
    return replace(method, source=ast.unparse(module))


def require_full_marks(file: str, suite: Suite, runner: Runner) -> None:
    for task in scored(suite, Program.module(suite.reference), runner, file).tasks:
        if task.verdict is not Verdict.PASSED:
            raise AssignmentError(
                f"{file}: task {task.name}: graded as a submission, the reference scores "
                f"{task.points:g} of {task.max:g}: {why(task)}"
            )


def require_blank_zero(file: str, suite: Suite, runner: Runner) -> None:
    assignment = suite.assignment
    starter = "\n\n".join([assignment.setup, *(task.starter for task in assignment.tasks)])
    for task in scored(suite, Program.module(starter, "starter.py"), runner, file).tasks:
        if task.points > 0:
            raise AssignmentError(
                f"{file}: task {task.name}: the blank starter scores {task.points:g} of "
                f"{task.max:g}. Take the answer out of SETUP, or ask for more."
            )


def scored(suite: Suite, program: Program, runner: Runner, file: str) -> Result:
    result, _ = grade(suite, program, runner, only=automatic(suite.assignment))
    if result.status is not Status.GRADED:
        raise AssignmentError(f"{file}: it could not be graded: {result.reason}")
    return result


def why(task: TaskResult) -> str:
    """The cause of a task's failure, for the instructor."""
    for group in task.groups:
        if group.verdict is not Verdict.PASSED:
            return f"group {group.name}: {group.reason or group.exception or group.verdict}"
    messages = (example.message for example in task.examples if example.message)
    return str(next(messages, task.verdict))


def warnings(bench: Bench, suite: Suite) -> list[str]:
    """What is likely a fault, though grading can go on."""
    found = []
    file = bench.sources.hidden.name
    for task in suite.assignment.tasks:
        key = suite.keys[task.name]
        trials: dict[str, Trial] = dict(located(task, key))
        found += [
            f"{where}: round-off is near the size of the answer, so this case tells little."
            for where, trial in trials.items()
            if checks.uninformative(trial.expected)
        ]
        if kind_of(task).takes_input and not key.groups:
            found.append(
                f"task {task.name}: it has no hidden group, so its examples carry the points."
            )
        found += [
            f"task {task.name}: it forbids `{name}`, which does not exist. Check the spelling."
            for name in task.outline.forbid
            if _misspelt(name)
        ]
        for mistake in (mistake for mistake in bench.mistakes if mistake.task == task.name):
            answers = [bench.mistaken(mistake, task, t.case) for t in trials.values()]
            if all(a is None or isinstance(a, BaseException) for a in answers) and not any(
                mistake.name in trial.raises for trial in trials.values()
            ):
                cause = describe(answers[0], file) if answers[0] else "it returns nothing."
                found.append(
                    f"task {task.name}: the mistake {mistake.name} answers no case, "
                    f"so its hint is never shown: {cause}"
                )
    return found


def _misspelt(forbidden: str) -> bool:
    """Only a full name in numpy or scipy can be looked up."""
    package, _, rest = forbidden.partition(".")
    try:
        if rest and package in ("np", "numpy", "scipy"):
            resolve_name(f"{package.replace('np', 'numpy')}.{rest}")
    except (AttributeError, ImportError, ValueError):
        return True
    return False
