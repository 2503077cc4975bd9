"""Audit one assignment: right answers must keep their points, and wrong ones must lose some."""

import time
from functools import cache

from msgspec.structs import replace

from grader.audit import probes, shortcuts
from grader.audit.findings import Audit, Finding, TaskAudit
from grader.audit.survivors import MutantRun
from grader.grading import grade, judge
from grader.kinds import kind_of
from grader.model import AssignmentError, Group, Key, Suite, Task, Verdict
from grader.session.runner import Runner
from grader.suite import Build, personalise, refusals
from grader.suite.bench import Bench, is_personal, open_bench
from grader.suite.methods import Method, automatic

SEEDS = 8


def audit(built: Build, runner: Runner, *, seeds: int = SEEDS) -> Audit:
    """The further seeds derive from the secret one, so an audit repeats."""
    suite = built.suite
    assignment = suite.assignment
    tasks = [task for task in assignment.tasks if task.name in automatic(assignment)]
    rows = {t.name: TaskAudit(t.name, len(shortcuts.graded(suite.keys[t.name]))) for t in tasks}
    found = Audit(assignment.outline.id, seeds, rows, notes=list(built.warnings))
    refusals.require_blank_zero(built.sources.spec.name, suite, runner)
    started = time.monotonic()
    with open_bench(built.sources, assignment, runner) as bench:
        limits = replace(assignment.limits, statement_cpu=1 + 5 * (time.monotonic() - started))
        methods = [running.method for running in (bench.reference, *bench.accepted)]
        for method in methods:
            _grade_right(method, suite, runner, found)
            for name in method.tasks:
                rows[name].right += 1
        drawn = {task.name: _try_task(bench, task, suite.keys[task.name], found) for task in tasks}

        @cache
        def all_probes(task: Task) -> list[probes.Probe]:
            return [*drawn[task.name], *probes.invented(bench, task, suite.keys[task.name])]

        for task in tasks:
            shortcuts.try_mistakes(bench, task, suite.keys[task.name], found)
        MutantRun(built, runner, limits, all_probes, found).run()
    if any(is_personal(assignment, task) for task in tasks):
        _try_students(built, methods, runner, found)
    return found


def _try_task(bench: Bench, task: Task, key: Key, found: Audit) -> list[probes.Probe]:
    found.tasks[task.name].caught()  # The starter.
    shortcuts.try_constants(task, key, found)
    shortcuts.try_memorised(task, key, found)
    if not (kind_of(task).takes_input or key.by_scenarios):
        [trial] = shortcuts.graded(key)
        for method in probes.right_methods(bench, task):
            answer = method.ask(task, trial.case).value
            found.tasks[task.name].saw_right(judge(task, trial, answer).margin)
        return []
    if bare := [group.name for group in key.groups if not group.practice and _has_inputs(group)]:
        found.notes.append(
            f"task {task.name}: no practice case can be shown for {', '.join(bare)}, "
            "as each repeats a graded input. Draw it from `rng`, or show it in an example."
        )
    return probes.shipped(key) + probes.reseeded(bench, task, key, found)


def _has_inputs(group: Group) -> bool:
    """A scenario that draws nothing is common, and says enough by its own messages."""
    return not group.trials[0].case.script


def _grade_right(
    method: Method, suite: Suite, runner: Runner, found: Audit, student_id: str | None = None
) -> None:
    result, _ = grade(suite, method.program, runner, only=method.tasks, student_id=student_id)
    whose = f" as student {student_id}" if student_id else ""
    found.holes += [
        Finding(task.name, f"{method.file} is right, yet loses points{whose}: {refusals.why(task)}")
        for task in result.tasks
        if task.verdict is not Verdict.PASSED
    ]


def _try_students(built: Build, methods: list[Method], runner: Runner, found: Audit) -> None:
    """In a personal assignment, other students' ids are the further seeds."""
    assignment = built.suite.assignment
    personal = [task for task in assignment.tasks if is_personal(assignment, task)]
    shared = {task.name for task in personal}
    for student_id in map(str, range(1001, 1001 + found.seeds)):
        try:
            suite = personalise(built, student_id, runner)
        except AssignmentError as error:
            found.holes.append(Finding(found.id, f"for student {student_id}: {error}"))
            return
        for method in methods:
            _grade_right(method, suite, runner, found, student_id)
        for task in personal:
            own, other = (shortcuts.graded(s.keys[task.name]) for s in (suite, built.suite))
            pairs = zip(own, other, strict=True)
            if not all(judge(task, mine, theirs.expected.value).passed for mine, theirs in pairs):
                shared.discard(task.name)
    if found.seeds and len(shared) == len(personal):
        text = "one student's answers earn another's full marks: none depends on the id."
        found.holes.append(Finding(found.id, text))
    elif found.seeds:
        found.notes += [f"task {name}: its answer is the same for all." for name in sorted(shared)]
