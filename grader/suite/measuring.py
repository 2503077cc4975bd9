"""Measure one case: the right answer, how far round-off moves it, and each mistake's answer."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from grader import checks, spec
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
from grader.scenarios.observations import Observations
from grader.session.runner import Runner
from grader.spec.surroundings import seeded, workplace
from grader.suite import syntax
from grader.suite.freedom import check_allowing
from grader.suite.methods import COARSELY_ROUNDED, RESEEDED, ROUNDED, Method, Running, start
from grader.suite.sources import Sources
from grader.values import wire
from grader.values.digest import hashed
from grader.values.types.draws import repeated
from grader.values.walk import has_nan
from grader.worker.protocol import Variation

NOT_REPEATABLE = (
    "the reference is not repeatable: a second run gave another answer. If it draws random "
    "numbers, give it a fixed seed, "
    "or the seed as an argument, or use check=same_distribution()."
)


@dataclass(frozen=True, eq=False)
class Measurer:
    """The running reference and accepted solutions, with the author's hidden cases and mistakes."""

    sources: Sources
    assignment: Assignment
    reference: Running
    accepted: tuple[Running, ...]
    generators: list[Generator]
    mistakes: list[Mistake]

    def trial(self, task: Task, case: Case, where: str, like: Expected | None = None) -> Trial:
        """All that judges one case. `like` is the same answer on other data, if it was measured."""
        trial = self.measure(task, case, where, like)
        case = trial.case
        mistakes, raises = {}, {}
        for mistake, answer in self.exposed(task, case, trial.expected):
            if (raised := type(answer).__name__) in task.round_off_errors:
                raises[mistake.name] = raised
            # An unfinished mistake returns None, as does every student who forgets `return`.
            if answer is None or isinstance(answer, BaseException):
                continue
            # A wrong answer may be of a kind that the check cannot even measure.
            with suppress(AssignmentError):
                mistakes[mistake.name] = checks.calibrate(
                    check_for(task, case),
                    answer,
                    case.arguments,
                    rounded=self._jittered(mistake, task, case, ROUNDED),
                    coarse=self._jittered(mistake, task, case, COARSELY_ROUNDED),
                )
        return replace(trial, mistakes=mistakes, raises=raises)

    def _jittered(
        self, mistake: Mistake, task: Task, case: Case, variations: list[Variation]
    ) -> Iterator[Any]:
        """A mistake runs in this process, where only its inputs can be rounded."""
        for variation in variations:
            if arguments := checks.jitter(case.arguments, variation.rounding, variation.scale):
                answer = self.mistaken(mistake, task, replace(case, arguments=arguments))
                if not isinstance(answer, BaseException):
                    yield answer

    def measure(self, task: Task, case: Case, where: str, like: Expected | None = None) -> Trial:
        """The right answer and its tolerance. Refuses a case on which right methods disagree."""
        outcome, check = self.reference.answer(task, case, where), check_for(task, case)
        if checks.draws_for(check):
            # On other random numbers than the students', to be independent.
            outcome = self.reference.answer(task, case, where, RESEEDED)
        if case.script:
            case = case.with_script(plain=outcome.value.trail.plain_sites())
        others = [
            (method, method.answer(task, case, where).value)
            for method in self.accepted
            if task.name in method.method.tasks
        ]
        # A student's own values are measured with the reference alone, so the build's are too.
        widening = [] if is_personal(self.assignment, task) else others
        expected = like and checks.rescaled(check, like, outcome.value)
        expected = expected or self.calibrated(task, case, outcome.value, widening)
        at = f"{self.reference.method.file}: {where}"
        if not (own := check.compare(outcome.value, expected, case.arguments)).passed:
            raise AssignmentError(
                f"{at}: the reference fails the task's own check: {own.message or own.verdict}"
            )
        if expected.doubt:
            again = self.reference.ask(task, case, RESEEDED).value
            repeats = hashed(again) == hashed(outcome.value)
            cause = _ungradable(expected.doubt) if repeats else NOT_REPEATABLE
            raise AssignmentError(f"{at}: {cause}")
        for method, answer in others:
            if not (found := check.compare(answer, expected, case.arguments)).passed:
                allowing = check_allowing(answer, outcome.value)
                raise AssignmentError(
                    f"{method.method.file}: {where}: it disagrees with the reference by more than "
                    f"round-off explains: {found.message or found.verdict}\n"
                    "Correct one of the two. If both are right, give the task a check that allows "
                    f"it, such as {allowing or 'close(atol=...)'}."
                )
        return Trial(case, expected, outcome.cpu)

    def calibrated(
        self, task: Task, case: Case, want: Any, others: list[tuple[Running, Any]] | None = None
    ) -> Expected:
        """`want` with its tolerance, from the reference's round-off and that of the `others`."""
        return checks.calibrate(
            check_for(task, case),
            want,
            case.arguments or (lambda: self._data_behind(task, want)),
            rounded=self.reference.answers(task, case, ROUNDED),
            coarse=self.reference.answers(task, case, COARSELY_ROUNDED),
            accepted=[(got, method.answers(task, case, ROUNDED)) for method, got in others or ()],
        )

    def _data_behind(self, task: Task, want: Any) -> list[Any]:
        """What an answer with no arguments was computed from: a scenario's inputs, or variables."""
        if isinstance(want, Observations) and kind_of(task).takes_input:
            return want.trail.inputs()
        names = syntax.behind(syntax.parse(self.sources.solution), task.name)
        return [self.reference.session.read(name).value for name in sorted(names)]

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
        if case.script:
            return self._played_with(mistake, task, case)
        culprit = f"{file}: task {task.name}: the mistake {mistake.name}"
        limits, draws = self.assignment.limits, checks.draws_for(task.check)
        function = repeated(mistake.function, draws if kind_of(task).takes_input else 0)
        with TimeLimit(culprit, file, limits.statement_cpu if draws else limits.call_cpu):
            try:
                inputs = kind_of(task).mistake_inputs(mistake.function, case, self.variable)
                answer = wire.as_answer(function(*inputs))
            except (Exception, SystemExit) as error:
                return error
        return FloatingPointError("it returns NaN") if has_nan(answer) else answer

    def _played_with(self, mistake: Mistake, task: Task, case: Case) -> Any:
        """Play a scenario on the reference, with the mistake in the answer's place."""
        wrong = mistake.function
        if not kind_of(task).takes_input:
            inputs = kind_of(task).mistake_inputs(wrong, case, self.variable)
            with TimeLimit(f"the mistake {mistake.name}", self.sources.hidden.name):
                try:
                    wrong = wrong(*inputs)
                except Exception as error:
                    return error
        outcome = self.reference.ask(task, case.with_script(mistake=cloudpickle.dumps(wrong)))
        return RuntimeError(outcome.message) if outcome.verdict else outcome.value

    def variable(self, name: str) -> Any:
        outcome = self.reference.session.read(name)
        if outcome.verdict is not None:
            raise NameError(f"{self.reference.method.file} has no variable `{name}`")
        return wire.decode(outcome.encoded, self.assignment.limits.value)


@contextmanager
def open_measurer(
    sources: Sources, assignment: Assignment, runner: Runner, student_id: str | None = None
) -> Iterator[Measurer]:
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
        yield Measurer(
            sources, assignment, reference, tuple(accepted), *load_hidden(sources, assignment)
        )


def load_hidden(sources: Sources, assignment: Assignment) -> tuple[list[Generator], list[Mistake]]:
    """Call it in the `workplace`, which holds the data."""
    file = sources.hidden
    with seeded(hashed(sources.seed)), TimeLimit(file.name, file.name):
        return spec.load_hidden(assignment, file.text, file.name, given=Path.cwd())


def is_personal(assignment: Assignment, task: Task) -> bool:
    return assignment.personal and kind_of(task).personal


def _ungradable(doubt: float) -> str:
    moves = f"by {doubt:.2g} times its size" if doubt < np.inf else "away from zero"
    return (
        f"right methods would disagree here: round-off alone moves the answer {moves}. The problem "
        "is ill-conditioned (a fit of high degree, a tiny step), or its answer is not unique (a "
        "repeated eigenvalue, a tie), or the reference's method is unstable.\n"
        "Use another case, or check a property of the answer with check=your_function, or give an "
        "explicit tolerance: close(rtol=...) or close(atol=...), or same_points(tolerance=...)."
    )
