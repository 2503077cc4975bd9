"""Cut the reference down to what one task needs, so that a mutant runs nothing else."""

import ast
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby

from msgspec.structs import replace

from grader.audit.reference import Reference
from grader.audit.shortcuts import graded
from grader.grading.trials import Attempt, attempt
from grader.kinds import kind_of
from grader.model import Limits, Program, Suite, Task
from grader.scenarios.observations import Observations
from grader.session.remote import RemoteSession
from grader.session.runner import Runner
from grader.suite import syntax

# A session answers the probes too, which one submission's budget would not cover.
_BUDGETS = 100


@dataclass(frozen=True)
class Excerpt:
    """Of the reference's statements, by index."""

    kept: frozenset[int]  # Seen to earn the task's points with no other.
    answering: frozenset[int]  # A fault in one of these should cost this task's points.
    names: frozenset[str]  # What the task's cases ask for.
    slowest: float  # Seconds of CPU of the slowest statement among the kept.


@dataclass(frozen=True)
class Subject:
    """The task that is being audited, with all that it takes to run a program against it."""

    task: Task
    suite: Suite
    reference: Reference
    runner: Runner

    @property
    def has_scenarios(self) -> bool:
        return any(trial.case.script for trial in graded(self.suite.keys[self.task.name]))

    @property
    def place(self) -> int | None:
        """The cell after which it is tested, if it has a place of its own."""
        return self.suite.reference.tested_at.get(self.task.name) if self.suite.reference else None

    @property
    def end(self) -> int:
        """How many of the reference's statements run before it is tested."""
        statements, place = self.reference.statements, self.place
        return sum(place is None or bool(each.path) or each.cell <= place for each in statements)

    @property
    def limits(self) -> Limits:
        limits = self.suite.assignment.limits
        limits = replace(limits, submission_cpu=_BUDGETS * limits.submission_cpu)
        # Only a scenario reads what is printed. With no output, no figure is rendered either.
        return limits if self.has_scenarios else replace(limits, cell_output=0)

    def start(self, program: Program, limits: Limits | None = None) -> RemoteSession:
        program = replace(program, places=() if self.place is None else (self.place,))
        return self.runner.start(program, self.suite.data, limits or self.limits)

    def attempts(self, session: RemoteSession) -> Iterator[Attempt]:
        """One for each graded case."""
        trials = graded(self.suite.keys[self.task.name])
        return (attempt(session, self.task, trial) for trial in trials)

    def passes(self, program: Program, limits: Limits | None = None) -> bool:
        with self.start(program, limits) as session:
            return all(earns_all(each) for each in self.attempts(session))


def earns_all(made: Attempt) -> bool:
    """A test that passes may still give only part of its points."""
    return made.passed and made.outcome.credit >= 1


def excerpt_for(subject: Subject) -> Excerpt:
    """Where the guess falls short, as after `exec` or `%run`, all is kept."""
    task, reference = subject.task, subject.reference
    figures = _figures_needed(subject) if kind_of(task).drawn else []
    names = {task.name}
    while True:
        kept = statements_for(subject, names, figures)
        with subject.start(reference.cut(kept).reference) as session:
            attempts = list(subject.attempts(session))
            passed = all(earns_all(each) for each in attempts)
        asked = {name for each in attempts for name in _looked_up(each.outcome.value)}
        if asked <= names:
            break
        names |= asked
    others = {other.name for other in subject.suite.assignment.tasks} - {task.name}
    # Errors are carried forward, so a fault in another task's answer is that task's to catch.
    answering = reference.dependence.needed(
        names, figures, taken_as_right=others, until=subject.end
    )
    if not passed:
        kept = reference.whole
        with subject.start(reference.sources.reference) as session:
            pass  # To time it.
        answering |= _loosely_behind(subject, names, others)
    return Excerpt(kept, frozenset(answering), frozenset(names), session.slowest)


def statements_for(
    subject: Subject, names: Collection[str], statements: Collection[int] = ()
) -> frozenset[int]:
    """What has to run for these names and statements."""
    dependence = subject.reference.dependence
    needed = dependence.needed(names, statements, until=subject.end)
    return frozenset(needed | dependence.settings)


def _figures_needed(subject: Subject) -> list[int]:
    """The statements that draw, less each unbroken run of them that the task can do without."""
    drawing = subject.reference.dependence.drawing
    runs = [[at for _, at in run] for _, run in groupby(enumerate(drawing), lambda e: e[1] - e[0])]
    for run in reversed(runs):
        rest = [at for at in drawing if at not in run]
        kept = statements_for(subject, (), rest)
        if rest and subject.passes(subject.reference.cut(kept).reference):
            drawing = rest
    return drawing


def _loosely_behind(subject: Subject, names: set[str], others: set[str]) -> set[int]:
    """Each statement that as much as mentions what the answer comes from."""
    nodes = [each.node for each in subject.reference.statements[: subject.end]]
    behind = {node for name in names for node in syntax.needed(ast.Module(nodes, []), name)}
    behind.update(nodes if kind_of(subject.task).drawn else ())
    return {
        at
        for at, node in enumerate(nodes)
        if node in behind and getattr(node, "name", None) not in others
    }


def _looked_up(answer: object) -> list[str]:
    steps = answer.trail.steps if isinstance(answer, Observations) else []
    return [step.about for step in steps if step.operation == "lookup"]
