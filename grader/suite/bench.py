"""Measure one case: the right answer, how far round-off moves it, and each mistake's answer."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from grader import checks, spec
from grader.checks.values import has_nan
from grader.grading.trials import check_for
from grader.kinds import kind_of
from grader.model import (
    Assignment,
    AssignmentError,
    Case,
    Expected,
    Generator,
    Mistake,
    Task,
    Trial,
)
from grader.model.time_limit import TimeLimit
from grader.session.runner import Runner
from grader.spec.surroundings import seeded, workplace
from grader.suite import values
from grader.suite.methods import Method, Running, start
from grader.suite.sources import Sources

# Jitters laid on one another before a disagreement is called real: about eight rounding errors.
DOUBT = 64
# With no input to jitter, a difference this far below the answer's size can only be round-off.
ROUND_OFF = 1e-11


@dataclass(frozen=True)
class Bench:
    sources: Sources
    assignment: Assignment
    reference: Running
    accepted: tuple[Running, ...]
    generators: list[Generator]
    mistakes: list[Mistake]

    def trial(self, task: Task, case: Case, where: str) -> Trial:
        jitters = jittered(case, checks.JITTERS)
        trial = self.measure(task, case, where, jitters)
        mistakes, raises = {}, {}
        for mistake, answer in self.exposed(task, case, trial.expected):
            if isinstance(answer, np.linalg.LinAlgError):
                raises[mistake.name] = "LinAlgError"
            # An unfinished mistake returns None, as does every student who forgets `return`.
            if answer is None or isinstance(answer, BaseException):
                continue
            others = [self.mistaken(mistake, task, moved) for moved in jitters]
            spread = [other for other in others if not isinstance(other, BaseException)]
            # A wrong answer may be of a kind that the check cannot even measure.
            with suppress(AssignmentError):
                mistakes[mistake.name] = _calibrate(task, case, answer, spread)
        return replace(trial, mistakes=mistakes, raises=raises)

    def measure(self, task: Task, case: Case, where: str, jitters: Sequence[Case]) -> Trial:
        """The right answer and its noise, without the mistakes."""
        outcome = self.reference.answer(task, case, where)
        want = outcome.value
        spread = _answers(self.reference, task, jitters)
        alone = _calibrate(task, case, want, spread)
        own = check_for(task, case).compare(want, alone, case.arguments)
        if not own.passed:
            raise AssignmentError(
                f"{self.reference.method.file}: {where}: the reference fails the task's own check: "
                f"{own.message or own.verdict}"
            )
        same, disputed = [], []
        for other in self.accepted:
            if task.name in other.method.tasks:
                same.append(got := other.answer(task, case, where).value)
                spread += _answers(other, task, jitters)
                if not check_for(task, case).compare(got, alone, case.arguments).passed:
                    disputed.append((other, got))
        expected = alone
        # A student's own values are measured with the reference alone, so the build's are too.
        if same and not is_personal(self.assignment, task):
            expected = checks.calibrate(
                check_for(task, case), want, case.arguments, same=same, jittered=spread
            )
        for other, got in disputed:
            if not (
                self.is_round_off(task, case, want, other, got)
                and check_for(task, case).compare(got, expected, case.arguments).passed
            ):
                comparison = check_for(task, case).compare(got, alone, case.arguments)
                raise AssignmentError(
                    f"{other.method.file}: {where}: it disagrees with the reference by more than "
                    f"round-off explains: {comparison.message or comparison.verdict}\n"
                    "Correct one of the two. If both are right, give the task a check that allows "
                    "it, such as close(atol=...)."
                )
        return Trial(case, expected, outcome.cpu)

    def rough(self, task: Task, case: Case, want: Any) -> Expected:
        """A cheap measure, from the reference and one jitter."""
        return _calibrate(task, case, want, _answers(self.reference, task, jittered(case, 1)))

    def is_round_off(self, task: Task, case: Case, want: Any, other: Running, got: Any) -> bool:
        """Whether either method's own round-off explains the difference between their answers.

        Each method's noise is measured around its own answer. Measured around the reference's,
        a wrong solution's error would count as noise and excuse itself.
        """
        shaken = jittered(case, DOUBT, compound=True)[3::4]
        if not shaken:
            return values.distance(got, want) < ROUND_OFF
        for method, centre, rival in ((self.reference, want, got), (other, got, want)):
            around = _calibrate(task, case, centre, _answers(method, task, shaken))
            chaotic = method is other and checks.uninformative(around)
            if not chaotic and check_for(task, case).compare(rival, around, case.arguments).passed:
                return True
        return False

    def exposed(self, task: Task, case: Case, expected: Expected) -> list[tuple[Mistake, Any]]:
        """The mistakes that fail this case, with their answers."""
        answers = [
            (mistake, self.mistaken(mistake, task, case))
            for mistake in self.mistakes
            if mistake.task == task.name
        ]
        return [
            (mistake, answer)
            for mistake, answer in answers
            if isinstance(answer, BaseException)
            or not check_for(task, case).compare(answer, expected, case.arguments).passed
        ]

    def mistaken(self, mistake: Mistake, task: Task, case: Case) -> Any:
        """The mistake's answer, or the exception that says why it has none."""
        file = self.sources.hidden.name
        culprit = f"{file}: task {task.name}: the mistake {mistake.name}"
        with TimeLimit(culprit, file, self.assignment.limits.call_cpu):
            try:
                inputs = kind_of(task).mistake_inputs(mistake.function, case, self.variable)
                answer = values.as_sent(mistake.function(*inputs))
            except (Exception, SystemExit) as error:
                return error
        return FloatingPointError("it returns NaN") if has_nan(answer) else answer

    def variable(self, name: str) -> Any:
        outcome = self.reference.session.read(name)
        if outcome.verdict is not None:
            raise NameError(f"{self.reference.method.file} has no variable `{name}`")
        return outcome.value


@contextmanager
def open_bench(
    sources: Sources, assignment: Assignment, runner: Runner, student_id: str | None = None
) -> Iterator[Bench]:
    """With a student's id, only the reference runs: that is done once for every submission."""
    methods = [Method.reference(sources, assignment)]
    if student_id is None:
        methods += [Method.accepted(file, sources, assignment) for file in sources.accepted]
    with ExitStack() as stack:
        reference, *accepted = [
            stack.enter_context(start(method, assignment, sources.data, runner, student_id))
            for method in methods
        ]
        stack.enter_context(workplace(sources.data))
        stack.enter_context(seeded(0))
        yield Bench(
            sources, assignment, reference, tuple(accepted), *load_hidden(sources, assignment)
        )


def load_hidden(sources: Sources, assignment: Assignment) -> tuple[list[Generator], list[Mistake]]:
    file = sources.hidden
    with seeded(values.hashed(sources.seed)), TimeLimit(file.name, file.name):
        return spec.load_hidden(assignment, file.text, file.name)


def is_personal(assignment: Assignment, task: Task) -> bool:
    return assignment.personal and kind_of(task).personal


def jittered(case: Case, count: int, *, compound: bool = False, stream: str = "") -> list[Case]:
    """Copies of a case's inputs, off by a rounding error. They depend on the case alone."""
    rng = np.random.default_rng(values.hashed(case.arguments, compound, stream))
    copies: list[Case] = []
    while len(copies) < count:
        copy = checks.jitter((copies[-1] if compound and copies else case).arguments, rng)
        if copy is None:
            break
        copies.append(replace(case, arguments=copy))
    return copies


def _answers(method: Running, task: Task, inputs: Sequence[Case]) -> list[Any]:
    """Jitter may take an input out of the method's domain: such a copy tells nothing."""
    outcomes = (method.ask(task, case) for case in inputs)
    return [outcome.value for outcome in outcomes if method.fault(task, outcome) is None]


def _calibrate(task: Task, case: Case, want: Any, spread: list[Any]) -> Expected:
    return checks.calibrate(check_for(task, case), want, case.arguments, same=[], jittered=spread)
