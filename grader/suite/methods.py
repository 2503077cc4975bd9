"""The reference and the accepted solutions, each running in a session of its own."""

import dataclasses
import math
import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from msgspec.structs import replace

from grader.checks.noise import COARSE_RUNS, RUNS
from grader.checks.tolerance import COARSE
from grader.grading.trials import ask
from grader.kinds import kind_of
from grader.model import (
    Assignment,
    AssignmentError,
    Case,
    Cell,
    Limits,
    Place,
    Program,
    Task,
    Verdict,
)
from grader.scenarios.observations import FAILED, Observations
from grader.session.base import Outcome
from grader.session.remote import RemoteSession
from grader.session.runner import Runner
from grader.suite import syntax
from grader.suite.files import SourceFile
from grader.suite.sources import Sources
from grader.values.walk import foreign_in, has_nan
from grader.worker.protocol import Variation

_SLOW = 0.1  # Seconds of CPU for one statement. A top level with none so slow starts at once.
RESEEDED = Variation(seed=1)
ROUNDED = [Variation(rounding=run) for run in range(1, RUNS + 1)]
COARSELY_ROUNDED = [Variation(rounding=run, scale=COARSE) for run in range(1, COARSE_RUNS + 1)]


@dataclass(frozen=True)
class Method:
    """One right way to answer some of the tasks."""

    file: str
    program: Program
    tasks: frozenset[str]
    skipped: int = 0  # Lines of a module that come before the file's own.
    may_fail: frozenset[int] = frozenset()  # Cells that show an error on purpose.
    plots: Mapping[str, int] = field(default_factory=dict)  # The cell of each plot task's solution.

    @classmethod
    def reference(cls, sources: Sources, assignment: Assignment) -> "Method":
        cells = enumerate(sources.solution.cells, 1)
        may_fail = frozenset(number for number, cell in cells if cell.may_fail)
        drawn = {task.name for task in assignment.tasks if kind_of(task).drawn}
        starter = assignment.lesson.cells if assignment.lesson else ()
        plots = {name: each.origin for each in starter for name in each.tasks if name in drawn}
        file, tasks = sources.solution.name, automatic(assignment)
        return cls(file, sources.reference, tasks, may_fail=may_fail, plots=plots)

    @classmethod
    def accepted(cls, file: SourceFile, sources: Sources, assignment: Assignment) -> "Method":
        """It runs after the reference, so that it can use the reference's other names."""
        names = syntax.bound(syntax.parse(file)) & {
            task.name for task in assignment.tasks if kind_of(task).named
        }
        if not names:
            raise AssignmentError(f"{file.name} answers no task. Use the names in the spec.")
        reference = cls.reference(sources, assignment)
        program = reference.program
        before = "" if program.notebook else sources.solution.text + "\n"
        cells = (*(program.cells if program.notebook else ()), Cell("code", before + file.text))
        program = replace(program, cells=cells)
        return cls(file.name, program, frozenset(names), before.count("\n"), reference.may_fail)

    def at(self, place: Place | None) -> str:
        """Where in the author's files this is, to end a sentence with."""
        if place is None:
            return ""
        line = f"line {place.line}"
        if place.file:
            line += f" of {place.file}"
        elif place.cell is None:
            own = place.line - self.skipped
            line = f"line {own}" if own > 0 else f"{line} of solution.py"
        elif self.file.endswith(".ipynb"):
            line = f"cell {place.cell}, {line}"
        elif place.cell < len(self.program.cells):
            line = f"cell {place.cell}, {line} of solution.ipynb"
        return f" ({line}: `{place.code.strip()}`)"


def _drawn_from(cell: int, figures: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The figures of the first cell, from this one on, that shows any."""
    later = (number for figure in figures for number in figure["cells"] if number >= cell)
    first = min(later, default=0)  # 0 is for those that no cell showed.
    return [figure for figure in figures if first in figure["cells"]]


def automatic(assignment: Assignment) -> frozenset[str]:
    """The tasks that need no person to mark them."""
    return frozenset(t.name for t in assignment.tasks if not kind_of(t).by_hand)


@dataclass(frozen=True)
class Running:
    method: Method
    session: RemoteSession
    limits: Limits
    # The same method run another way, started on first use.
    varied: Callable[[Variation], RemoteSession]
    eager: bool = False  # Its variations are worth starting side by side.

    def ask(self, task: Task, case: Case, variation: Variation | None = None) -> Outcome:
        session = self.varied(variation) if variation else self.session
        outcome = ask(session, task, case, max(self.limits.call_cpu, self.limits.statement_cpu))
        cell = self.method.plots.get(task.name)
        if cell and not outcome.verdict and getattr(task.check, "figure", None) is None:
            return dataclasses.replace(outcome, value=_drawn_from(cell, outcome.value))
        return outcome

    def answers(self, task: Task, case: Case, variations: list[Variation]) -> Iterator[Any]:
        """The answer under each variation, asked only when it is read.

        Rounding may take a step out of its domain, or trip an `assert`. Such a run tells nothing.
        """
        if self.eager:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                list(pool.map(self.varied, variations))
        for variation in variations:
            outcome = self.ask(task, case, variation)
            if outcome.verdict is Verdict.LIMIT:  # The others would take as long.
                return
            if self.fault(task, outcome) is None:
                yield outcome.value

    def answer(
        self, task: Task, case: Case, where: str, variation: Variation | None = None
    ) -> Outcome:
        """Ask, and refuse anything but a value that can be compared."""
        outcome = self.ask(task, case, variation)
        if fault := self.fault(task, outcome):
            raise AssignmentError(f"{self.method.file}: {where}: {fault}")
        return outcome

    def fault(self, task: Task, outcome: Outcome) -> str | None:
        at = self.method.at(outcome.place)
        match outcome.verdict:
            case None if isinstance(outcome.value, Observations) and outcome.value.failure:
                return f"it fails at {outcome.value[FAILED]}: {outcome.value.failure}"
            case None if foreign := foreign_in(outcome.value):
                return f"the answer holds a {foreign.type_name}, but only data can be compared."
            case None if not kind_of(task).drawn and has_nan(outcome.value):
                return "the answer holds NaN. Correct the solution, or the case."
            case None:
                return None
            case Verdict.MISSING:
                return f"`{task.name}` is not defined."
            case Verdict.BLANK:
                return f"`{task.name}` is still blank."
            case _:
                return f"{outcome.message or outcome.verdict}{at}"

    def limits_for_students(self) -> Limits:
        """The declared limits, raised where this method's own top level is slow."""
        limits = self.limits
        needed = limits.reference_factor * self.session.slowest
        if needed <= limits.statement_cpu:
            return limits
        # A time differs from build to build, and a power of two seldom does.
        statement = 2.0 ** math.ceil(math.log2(needed))
        submission = limits.submission_cpu + statement - limits.statement_cpu
        return replace(limits, statement_cpu=statement, submission_cpu=submission)

    def refuse_failures(self, data: Mapping[str, bytes], id: str) -> None:
        may_fail, failures = self.method.may_fail, self.session.failures
        failure = next((f for f in failures if not (f.place and f.place.cell in may_fail)), None)
        if failure is None:
            return
        advice = ""
        if "FileNotFoundError" in str(failure.message):
            held = f"holds only {', '.join(data)}" if data else "holds no file"
            advice = f"\nData files go in assignments/{id}/data/, which {held}."
        raise AssignmentError(
            f"{self.method.file} fails as it loads{self.method.at(failure.place)}: "
            f"{failure.message}{advice}"
        )


@contextmanager
def start(
    method: Method,
    assignment: Assignment,
    data: Mapping[str, bytes],
    runner: Runner,
    student_id: str | None = None,
) -> Iterator[Running]:
    """Run `method`, and refuse it if its top level fails. Its sessions end with the block."""
    declared = assignment.limits
    limits = replace(
        declared,
        # Students' statements are limited by the reference's, which may take a whole budget.
        statement_cpu=max(declared.statement_cpu, declared.submission_cpu),
        # A method answers each case many times over, so one submission's budget would not do.
        submission_cpu=100 * declared.submission_cpu,
    )
    with ExitStack() as stack:

        @cache
        def varied(variation: Variation) -> RemoteSession:
            variation = replace(variation, given=assignment.setup)
            return stack.enter_context(
                runner.start(
                    method.program, data, limits, student_id=student_id, variation=variation
                )
            )

        session = varied(Variation())
        eager = student_id is None and session.slowest > _SLOW  # A class already fills the cores.
        running = Running(method, session, declared, varied, eager)
        running.refuse_failures(data, assignment.outline.id)
        yield running
