"""The first half of a task's audit: hold right answers to more seeds, and gather the probes."""

import inspect
from collections.abc import Collection
from dataclasses import dataclass

from grader.audit import probes, shortcuts, steps
from grader.audit.excerpts import Excerpt, Subject, excerpt_for, statements_for
from grader.audit.findings import Audit, Finding
from grader.grading import grade, judge
from grader.kinds import kind_of
from grader.model import AssignmentError, Group, Key, Suite, Task, Verdict
from grader.session.runner import Runner
from grader.spec.surroundings import workplace
from grader.suite import Build, personalise, refusals, syntax
from grader.suite.measuring import Measurer, is_personal, load_hidden, open_measurer
from grader.suite.methods import Method
from grader.suite.sources import Sources


@dataclass(frozen=True)
class Groundwork:
    """What a task's mutants are tried with."""

    excerpt: Excerpt
    probes: list[probes.Probe]
    routes: dict[int, steps.Route]  # Of the scenarios, by their index among the graded trials.


def try_task(subject: Subject, found: Audit) -> Groundwork:
    """Add to `found` all that needs no mutant."""
    task, assignment = subject.task, subject.suite.assignment
    key = subject.suite.keys[task.name]
    with workplace(subject.suite.data):
        excerpt = excerpt_for(subject)
        sources = _sources_for_bench(subject, excerpt)
    with open_measurer(sources, assignment, subject.runner) as measurer:
        found.tasks[task.name].right = len(probes.right_methods(measurer, task))
        found.tasks[task.name].caught()  # The starter, which the build has tried.
        shortcuts.try_constants(task, key, found)
        shortcuts.try_memorised(task, key, found)
        shortcuts.try_mistakes(measurer, task, key, found)
        drawn = _probes(measurer, task, key, found)
        drawn += [*probes.invented(measurer, task, key), *probes.further_calls(measurer, task, key)]
        routes = {
            number: steps.route_of(trial, task, probes.right_methods(measurer, task))
            for number, trial in enumerate(shortcuts.graded(key))
            if trial.case.script
        }
        return Groundwork(excerpt, drawn, routes)


def _sources_for_bench(subject: Subject, excerpt: Excerpt) -> Sources:
    """A measurer runs the reference a dozen times over, so it too gets only what it needs."""
    reference, task = subject.reference, subject.task
    sources = reference.sources
    names = set(excerpt.names).union(*(syntax.mentioned(syntax.parse(f)) for f in sources.accepted))
    if not kind_of(task).takes_input:  # Its mistakes' parameters name the reference's variables.
        for mistake in load_hidden(sources, subject.suite.assignment)[1]:
            if mistake.task == task.name:
                names.update(inspect.signature(mistake.function).parameters)
    cut = reference.cut(statements_for(subject, names, excerpt.kept))
    methods = [Method.reference(cut, subject.suite.assignment), *accepted(cut, subject.suite)]
    for method in methods:
        with subject.start(method.program) as session:
            if session.failures:
                return sources
    return cut


def accepted(sources: Sources, suite: Suite) -> list[Method]:
    """The right methods beside the reference."""
    return [Method.accepted(file, sources, suite.assignment) for file in sources.accepted]


def _probes(measurer: Measurer, task: Task, key: Key, found: Audit) -> list[probes.Probe]:
    if not (kind_of(task).takes_input or key.by_scenarios):
        [trial] = shortcuts.graded(key)
        for method in probes.right_methods(measurer, task):
            answer = method.ask(task, trial.case).value
            found.tasks[task.name].saw_right(judge(task, trial, answer).margin)
        return []
    if bare := [group.name for group in key.groups if not group.practice and _has_inputs(group)]:
        found.notes.append(
            f"task {task.name}: no practice case can be shown for {', '.join(bare)}, "
            "as each repeats a graded input. Draw it from `rng`, or show it in an example."
        )
    return probes.shipped(key) + probes.reseeded(measurer, task, key, found)


def _has_inputs(group: Group) -> bool:
    """A scenario that draws nothing is common, and says enough by its own messages."""
    return not group.trials[0].case.script


def lost_points(
    method: Method, suite: Suite, runner: Runner, tasks: Collection[str], student: str | None = None
) -> list[Finding]:
    """Grade a right method as a submission, on those of `tasks` that it answers."""
    if not (only := method.tasks.intersection(tasks)):
        return []
    result, _ = grade(suite, method.program, runner, only=only, student_id=student)
    whose = f" as student {student}" if student else ""
    return [
        Finding(task.name, f"{method.file} is right, yet loses points{whose}: {refusals.why(task)}")
        for task in result.tasks
        if task.verdict is not Verdict.PASSED
    ]


def try_student(
    built: Build, runner: Runner, tasks: Collection[str], student: str
) -> tuple[list[Finding], set[str]]:
    """Another student's id is a further seed. Gives the holes, and the answers that it changes."""
    assignment = built.suite.assignment
    try:
        suite = personalise(built, student, runner)
    except AssignmentError as error:
        return [Finding(assignment.outline.id, f"for student {student}: {error}")], set()
    methods = [Method.reference(built.sources, assignment), *accepted(built.sources, suite)]
    holes = [hole for each in methods for hole in lost_points(each, suite, runner, tasks, student)]
    changed = set()
    for task in (task for task in assignment.tasks if is_personal(assignment, task)):
        own, other = (shortcuts.graded(s.keys[task.name]) for s in (suite, built.suite))
        pairs = zip(own, other, strict=True)
        if not all(judge(task, mine, theirs.expected.value).passed for mine, theirs in pairs):
            changed.add(task.name)
    return holes, changed
