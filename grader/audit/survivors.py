"""The second half of a task's audit: run mutants, and tell holes from changes to no answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from grader.audit.excerpts import Subject
from grader.audit.mutants import Mutant
from grader.audit.probes import CLEAR
from grader.audit.rights import Groundwork
from grader.audit.shortcuts import graded, worst
from grader.grading import judge
from grader.grading.trials import ask
from grader.model import Comparison, Limits, Program, Trial, Verdict
from grader.session.base import Outcome, Session
from grader.spec.surroundings import seeded, workplace
from grader.values import walk

# Seconds for a mutant's call, at the least: many mutants never end.
CALL_CPU = 0.25
# Past this many tolerances, a wrong answer is of no interest as the nearest.
FAR = 1e9
# A mutant's statement may take this many times as long as the right one, and a second more.
_SLOWER = 5


@dataclass(frozen=True)
class Fate:
    """What became of one mutant in one task."""

    caught: bool = False
    margin: float | None = None  # If it was caught: by how many tolerances.
    hole: str = ""  # If it was not: what shows it to be wrong.
    change: float = 0  # The largest relative change that the check allowed it.


@dataclass(frozen=True)
class MutantRun:
    """Tries mutants on one task. `usual` is the worst margin that a right answer had."""

    subject: Subject
    groundwork: Groundwork
    usual: float

    def fates(self, at: int, mutants: Sequence[Mutant]) -> list[Fate]:
        """For mutants of the reference's statement `at`."""
        found = []
        with workplace(self.subject.suite.data):
            program_for, limits = self._way_to_run(at)
            for mutant in mutants:
                with self.subject.start(program_for(mutant.code), limits) as session, seeded(0):
                    found.append(self._fate(session))
        return found

    def _way_to_run(self, at: int) -> tuple[Callable[[str], Program], Limits]:
        """The quick way only if the unchanged statement passes by it, and limits to suit."""
        subject, reference = self.subject, self.subject.reference
        kept, right = self.groundwork.excerpt.kept | {at}, reference.statements[at].code
        may_move = subject.place is None  # Its tests would not see a definition below them.
        limits = subject.limits
        quick = replace(limits, statement_cpu=1 + _SLOWER * self.groundwork.excerpt.slowest)
        sharing = partial(reference.sharing, kept, at, may_move=may_move)
        if subject.passes(sharing(right), quick):
            return sharing, quick
        return partial(reference.with_code, reference.whole, at), limits

    def _fate(self, session: Session) -> Fate:
        failures: list[float | None] = []
        tolerated, played = 0.0, []
        for number, trial in enumerate(graded(self.subject.suite.keys[self.subject.task.name])):
            outcome, comparison = self._attempt(session, trial)
            if number in self.groundwork.routes:
                played.append((self.groundwork.routes[number], outcome.value))
            if not comparison.passed:
                failures.append(comparison.margin)
                if (comparison.margin or FAR) >= FAR:
                    break
            elif (comparison.margin or 0) > max(1 / CLEAR, CLEAR * self.usual):
                tolerated = max(tolerated, walk.distance(outcome.value, trial.expected.value))
        if failures:
            return Fate(caught=True, margin=worst(failures))
        departures = (route.departure(observations) for route, observations in played)
        hole = next(filter(None, departures), "") or self._failed_probe(session)
        return Fate(hole=hole, change=tolerated)

    def _failed_probe(self, session: Session) -> str:
        for probe in self.groundwork.probes:
            _, comparison = self._attempt(session, probe.trial)
            near = comparison.margin is not None and comparison.margin < CLEAR
            if not comparison.passed and not (near and probe.invented):
                return f"fails {probe.where}.{probe.advice}"
        return ""

    def _attempt(self, session: Session, trial: Trial) -> tuple[Outcome, Comparison]:
        task = self.subject.task
        cpu = max(CALL_CPU, session.limits.reference_factor * trial.cpu)
        outcome = ask(session, task, trial.case, cpu)
        if outcome.verdict is not None:
            return outcome, Comparison(outcome.verdict)
        if outcome.credit < 1:
            return outcome, Comparison(Verdict.WRONG)
        return outcome, judge(task, trial, outcome.value)
