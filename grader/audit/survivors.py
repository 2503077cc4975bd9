"""Run the reference's mutants, and tell the holes from the changes that change nothing."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from grader.audit.findings import Audit, Finding
from grader.audit.mutants import Mutant, mutants
from grader.audit.probes import CLEAR, Probe
from grader.audit.shortcuts import graded, worst
from grader.build import Build, syntax, values
from grader.build.methods import ask
from grader.grading import judge
from grader.model import Comparison, Kind, Limits, Program, Task, Trial
from grader.sandbox import Runner, Session

# Seconds for a mutant's call, at the least: many mutants never end.
CALL_CPU = 0.25
# Past this many tolerances, a wrong answer is of no interest as the nearest.
FAR = 1e9


@dataclass(frozen=True)
class Hunt:
    built: Build
    runner: Runner
    limits: Limits
    probes: Callable[[Task], Sequence[Probe]]
    audit: Audit

    def run(self) -> None:
        module = syntax.parse(self.built.sources.solution)
        statements = [ast.unparse(statement) for statement in module.body]
        affected = _affected(module, self.built.suite.assignment.tasks)
        for mutant in mutants(self.built.sources.solution):
            if tasks := affected[mutant.statement]:
                code = [*statements]
                code[mutant.statement] = mutant.code
                program = Program.module("\n".join(code))
                with self.runner.start(program, self.built.suite.data, self.limits) as session:
                    self.follow(mutant, tasks, session)

    def follow(self, mutant: Mutant, tasks: Sequence[Task], session: Session) -> None:
        tolerated = 0.0
        for task in tasks:
            failures: list[float | None] = []
            for trial in graded(self.built.suite.keys[task.name]):
                comparison, change = self.attempt(session, task, trial)
                if comparison.passed:
                    tolerated = max(tolerated, change)
                    continue
                failures.append(comparison.margin)
                if (comparison.margin or FAR) >= FAR:
                    break
            if failures:
                self.audit.tasks[task.name].caught(worst(failures))
                return
        for task in tasks:
            for probe in self.probes(task):
                comparison, _ = self.attempt(session, task, probe.trial)
                near = comparison.margin is not None and comparison.margin < CLEAR
                if not comparison.passed and not (near and probe.invented):
                    text = (
                        f"this mutant earns full marks, yet fails {probe.where}. Add such a case."
                    )
                    self.audit.holes.append(Finding(task.name, text, mutant.diff))
                    return
        if tolerated > 0.01:
            text = f"the tolerance lets this mutant pass, {tolerated:.0%} off."
            self.audit.notes.append(f"task {Finding(tasks[0].name, text, mutant.diff)}")
        else:
            self.audit.harmless.append(Finding(tasks[0].name, "passes every probe.", mutant.diff))

    def attempt(self, session: Session, task: Task, trial: Trial) -> tuple[Comparison, float]:
        """The verdict, and the relative size of a difference that the check saw and allowed."""
        cpu = max(CALL_CPU, self.limits.reference_factor * trial.cpu)
        outcome = ask(session, task, trial.case.arguments, cpu)
        if outcome.verdict is not None:
            return Comparison(outcome.verdict), 0
        comparison = judge(task, trial, outcome.value)
        usual = self.audit.tasks[task.name].worst_right or 0
        if comparison.passed and (comparison.margin or 0) > max(1 / CLEAR, CLEAR * usual):
            return comparison, values.distance(outcome.value, trial.expected.value)
        return comparison, 0


def _affected(module: ast.Module, tasks: Sequence[Task]) -> list[list[Task]]:
    """For each top-level statement, the tasks whose cases should catch a fault in it."""
    needs = {
        task.name: module.body
        if task.outline.kind is Kind.PLOT
        else syntax.needed(module, task.name)
        for task in tasks
        if task.outline.kind is not Kind.WRITTEN
    }
    found = []
    for statement in module.body:
        reached = [task for task in tasks if statement in needs.get(task.name, ())]
        # A fault in a task's own function must cost that task: errors are carried forward.
        own = [task for task in reached if task.name == getattr(statement, "name", None)]
        found.append(own or sorted(reached, key=lambda task: task.outline.kind is Kind.PLOT))
    return found
