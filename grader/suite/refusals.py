"""The checks that an assignment must pass before anyone is graded with it."""

import ast
import re
from collections.abc import Collection
from pkgutil import resolve_name

from grader import checks
from grader.grading import grade, judge
from grader.kinds import kind_of
from grader.model import (
    Assignment,
    AssignmentError,
    Expected,
    Mistake,
    Program,
    Result,
    Status,
    Suite,
    Task,
    TaskResult,
    Trial,
    Verdict,
)
from grader.session.runner import Runner
from grader.spec.surroundings import describe
from grader.suite import syntax
from grader.suite.freedom import check_allowing
from grader.suite.keys import located
from grader.suite.measuring import NOT_REPEATABLE, Measurer
from grader.suite.methods import RESEEDED, automatic, start
from grader.suite.sources import Sources
from grader.values.digest import hashed
from grader.worker.protocol import Variation
from grader.worker.rounding.choices import ROUTINES

# Two runs of one method differ by under a thousand rounding errors, and use less than this share
# of a tolerance that is 1e8 times their spread.
_SAME_ANSWER, _SAME_MARGIN = checks.close(rtol=1e-12), 1e-7


def require_same_names(sources: Sources, assignment: Assignment) -> None:
    """The reference takes the stubs' parameters, in their order."""
    file = sources.solution.name
    files = (*sources.modules.values(), sources.solution)
    nodes = (node for each in files for node in syntax.parse(each).body)
    functions = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
    for task in assignment.tasks:
        if kind_of(task).has_cases and task.name in functions:
            found = functions[task.name].args
            names = tuple(argument.arg for argument in (*found.posonlyargs, *found.args))
            if names != task.outline.parameters:
                raise AssignmentError(
                    f"{file}: task {task.name}: the signatures differ. The spec has "
                    f"`{task.name}({', '.join(task.outline.parameters)})`, "
                    f"and the reference has `{task.name}({ast.unparse(found)})`."
                )
    if assignment.personal and "student_seed" not in sources.reference_code:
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


def require_repeatable(measurer: Measurer, suite: Suite, runner: Runner) -> None:
    """Run the reference anew, with other random numbers."""
    assignment, method = suite.assignment, measurer.reference.method
    moved = [
        (task, where, trial, answer)
        for task in assignment.tasks
        for where, trial in located(task, suite.keys[task.name])
        for answer in [measurer.reference.ask(task, trial.case, RESEEDED).value]
        if hashed(answer) != hashed(trial.expected.value)
    ]
    if not moved:
        return
    # A random start is fine if the answer does not depend on it. A clock or a fresh seed is not.
    with start(method, measurer.assignment, suite.data, runner) as third:
        for task, where, trial, answer in moved:
            steady = hashed(third.ask(task, trial.case, RESEEDED).value) == hashed(answer)
            if not steady or not judge(task, trial, answer).passed:
                raise AssignmentError(f"{method.file}: {where}: {NOT_REPEATABLE}")


def require_no_freedom(measurer: Measurer, suite: Suite) -> list[str]:
    """Run the reference with the other sign or order, wherever a library is free to choose.

    An explicit tolerance says that this very choice is wanted. Returns a warning for each such.
    """
    reference, found = measurer.reference, []
    if ROUTINES.isdisjoint(re.findall(r"\w+", measurer.sources.reference_code)):
        return []
    for task in suite.assignment.tasks:
        for where, trial in located(task, suite.keys[task.name]):
            answers = reference.answers(task, trial.case, [Variation(other_choices=True)])
            for answer in (other for other in answers if not judge(task, trial, other).passed):
                allowing = check_allowing(answer, trial.expected.value)
                text = (
                    f"{where}: the answer depends on a sign or an order that a library is free to "
                    "choose, as for eigenvectors, singular vectors and roots, so other right "
                    "methods would fail. "
                    + (f"Use check={allowing}, or fix" if allowing else "Fix")
                    + " the choice in the statement and in the reference, or check a property."
                )
                if not checks.is_explicit(task.check):
                    raise AssignmentError(f"{reference.method.file}: {text}")
                found.append(text)
    return found[:1]


def require_mistakes_caught(measurer: Measurer, suite: Suite) -> None:
    """Each declared mistake loses points."""
    tasks = {task.name: task for task in suite.assignment.tasks}
    for mistake in (mistake for mistake in measurer.mistakes if mistake.task in tasks):
        task, key = tasks[mistake.task], suite.keys[mistake.task]
        trials = [(where, trial) for where, trial in located(task, key)]
        graded = trials[len(key.examples) :] or trials
        if not any(_catches(measurer, mistake, task, trial) for _, trial in graded):
            shown = [*trials[: len(key.examples)]]
            shown += [
                (f"a practice case of {group.name}", trial)
                for group in key.groups
                for trial in group.practice
            ]
            raise AssignmentError(
                f"{measurer.sources.hidden.name}: task {task.name}: the mistake {mistake.name} "
                f"earns full marks. {_how_it_passes(measurer, mistake, task, graded, shown)}"
            )


def _catches(measurer: Measurer, mistake: Mistake, task: Task, trial: Trial) -> bool:
    if mistake.name in trial.mistakes:
        return True
    answer = measurer.mistaken(mistake, task, trial.case)
    return isinstance(answer, BaseException) or not judge(task, trial, answer).passed


def _how_it_passes(
    measurer: Measurer,
    mistake: Mistake,
    task: Task,
    graded: list[tuple[str, Trial]],
    shown: list[tuple[str, Trial]],
) -> str:
    for where, trial in graded:
        answer = measurer.mistaken(mistake, task, trial.case)
        margin = judge(task, trial, answer).margin
        if _SAME_ANSWER.compare(answer, Expected(trial.expected.value), {}).passed:
            continue
        if margin is None:
            return f"The check lets it through: it accepts its other answer to {where}."
        if margin > _SAME_MARGIN:
            return (
                f"The tolerance lets it through: its answer to {where} is off, but only by "
                f"{margin:.2g} of what is allowed. Tighten the check, as with close(rtol=...), or "
                "try it where it errs more."
            )
    failed = next(
        (where for where, trial in shown if _catches(measurer, mistake, task, trial)), None
    )
    advice = f"It fails {failed}: add such a case." if failed else "Add a case that it fails."
    return f"The cases let it through: it gives the right answer to each. {advice}"


def require_full_marks(file: str, suite: Suite, runner: Runner, tasks: Collection[str]) -> None:
    assert suite.reference
    for task in scored(suite, suite.reference, runner, file, tasks).tasks:
        if task.verdict is not Verdict.PASSED:
            raise AssignmentError(
                f"{file}: task {task.name}: graded as a submission, the reference scores "
                f"{task.points:g} of {task.max:g}: {why(task)}"
            )


def require_blank_zero(file: str, suite: Suite, runner: Runner) -> None:
    assignment = suite.assignment
    given = "the notebook's given code" if assignment.lesson else "SETUP or the stub"
    for task in scored(suite, assignment.starter, runner, file, suite.keys).tasks:
        if task.points > 0:
            passed = [group.name for group in task.groups if group.verdict is Verdict.PASSED]
            raise AssignmentError(
                f"{file}: task {task.name}: the blank starter scores {task.points:g} of "
                f"{task.max:g}{', in ' if passed else ''}{', '.join(passed)}. "
                f"Take the answer out of {given}, or ask for more."
            )


def scored(
    suite: Suite, program: Program, runner: Runner, file: str, tasks: Collection[str]
) -> Result:
    result, _ = grade(suite, program, runner, only=automatic(suite.assignment).intersection(tasks))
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


def warnings(measurer: Measurer, suite: Suite) -> list[str]:
    """What is likely a fault, though grading can go on."""
    found = []
    file = measurer.sources.hidden.name
    for task in suite.assignment.tasks:
        key = suite.keys[task.name]
        trials: dict[str, Trial] = dict(located(task, key))
        if kind_of(task).takes_input and not key.groups:
            found.append(
                f"task {task.name}: it has no hidden group, so its examples carry the points."
            )
        found += [
            f"task {task.name}: it forbids `{name}`, which does not exist. Check the spelling."
            for name in task.outline.forbid
            if _misspelt(name)
        ]
        for mistake in (mistake for mistake in measurer.mistakes if mistake.task == task.name):
            answers = [measurer.mistaken(mistake, task, t.case) for t in trials.values()]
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
