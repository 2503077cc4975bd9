"""Run the reference's mutants, and tell the holes from the changes that change nothing."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from grader.audit.findings import Audit, Finding
from grader.audit.mutants import Mutant, mutants
from grader.audit.probes import CLEAR, Probe
from grader.audit.shortcuts import graded, worst
from grader.grading import judge
from grader.grading.trials import ask
from grader.kinds import kind_of
from grader.model import Comparison, Limits, Program, Task, Trial
from grader.session.base import Session
from grader.session.runner import Runner
from grader.suite import Build, syntax
from grader.suite.files import File
from grader.values import walk

# Seconds for a mutant's call, at the least: many mutants never end.
CALL_CPU = 0.25
# Past this many tolerances, a wrong answer is of no interest as the nearest.
FAR = 1e9
_HOLE = "this mutant earns full marks, yet fails {}. Add such a case."


@dataclass(frozen=True)
class MutantRun:
    built: Build
    runner: Runner
    limits: Limits
    probes: Callable[[Task], Sequence[Probe]]
    audit: Audit

    def run(self) -> None:
        sources = self.built.sources
        files = {**sources.modules, "": sources.solution}  # By their path among the siblings.
        bodies = {path: syntax.parse(file).body for path, file in files.items()}
        whole = ast.Module([node for body in bodies.values() for node in body], [])
        reached = _affected(whole, self.built.suite.assignment.tasks)
        affected = dict(zip(whole.body, reached, strict=True))
        for path, file in files.items():
            body = bodies[path]
            for mutant in mutants(file):
                if tasks := affected[body[mutant.statement]]:
                    program = _mutated(sources.reference, path, file, body, mutant)
                    with self.runner.start(program, self.built.suite.data, self.limits) as session:
                        self.follow(mutant, tasks, session)

    def follow(self, mutant: Mutant, tasks: Sequence[Task], session: Session) -> None:
        """Each function that the fault reaches must catch it, as students write each by itself."""
        passed: dict[Task, float] = {}
        for task in tasks:
            if (change := self.survives(session, task)) is not None:
                passed[task] = change
        holes = [
            Finding(task.name, _HOLE.format(probe.where), mutant.diff)
            for task in passed
            if (probe := self.witness(session, task))
        ]
        self.audit.holes += holes
        if holes or len(passed) < len(tasks):
            return
        if (change := max(passed.values())) > 0.01:
            text = f"the tolerance lets this mutant pass, {change:.0%} off."
            self.audit.notes.append(f"task {Finding(tasks[0].name, text, mutant.diff)}")
        else:
            self.audit.harmless.append(Finding(tasks[0].name, "passes every probe.", mutant.diff))

    def survives(self, session: Session, task: Task) -> float | None:
        """None if it loses points; otherwise the largest change that the check allowed it."""
        failures: list[float | None] = []
        tolerated = 0.0
        for trial in graded(self.built.suite.keys[task.name]):
            comparison, change = self.attempt(session, task, trial)
            tolerated = max(tolerated, change)
            if not comparison.passed:
                failures.append(comparison.margin)
                if (comparison.margin or FAR) >= FAR:
                    break
        if not failures:
            return tolerated
        self.audit.tasks[task.name].caught(worst(failures))
        return None

    def witness(self, session: Session, task: Task) -> Probe | None:
        """A probe on which it is wrong."""
        for probe in self.probes(task):
            comparison, _ = self.attempt(session, task, probe.trial)
            near = comparison.margin is not None and comparison.margin < CLEAR
            if not comparison.passed and not (near and probe.invented):
                return probe
        return None

    def attempt(self, session: Session, task: Task, trial: Trial) -> tuple[Comparison, float]:
        """The verdict, and the relative size of a difference that the check saw and allowed."""
        cpu = max(CALL_CPU, self.limits.reference_factor * trial.cpu)
        outcome = ask(session, task, trial.case, cpu)
        if outcome.verdict is not None:
            return Comparison(outcome.verdict), 0
        comparison = judge(task, trial, outcome.value)
        usual = self.audit.tasks[task.name].worst_right or 0
        if comparison.passed and (comparison.margin or 0) > max(1 / CLEAR, CLEAR * usual):
            return comparison, walk.distance(outcome.value, trial.expected.value)
        return comparison, 0


def _mutated(
    reference: Program, path: str, file: File, body: list[ast.stmt], mutant: Mutant
) -> Program:
    """The reference with the mutant in its cell or, given its `path`, in a module beside it."""
    changed = body[mutant.statement]
    number, _ = file.cell_at(changed.lineno)
    neighbours = (node for node in body if file.cell_at(node.lineno)[0] == number)
    code = "\n".join(mutant.code if node is changed else ast.unparse(node) for node in neighbours)
    if path:
        return replace(reference, files=reference.files | {path: code.encode()})
    cells = [*reference.cells]
    cells[number - 1] = replace(cells[number - 1], source=code)
    return replace(reference, cells=tuple(cells))


def _affected(module: ast.Module, tasks: Sequence[Task]) -> list[list[Task]]:
    """For each top-level statement, the tasks whose cases should catch a fault in it."""
    needs = {
        task.name: module.body if kind_of(task).drawn else syntax.needed(module, task.name)
        for task in tasks
        if not kind_of(task).by_hand
    }
    found = []
    for statement in module.body:
        reached = [task for task in tasks if statement in needs.get(task.name, ())]
        # A fault in a task's own function must cost that task: errors are carried forward.
        own = [task for task in reached if task.name == getattr(statement, "name", None)]
        found.append(own or sorted(reached, key=lambda task: kind_of(task).drawn))
    return found
