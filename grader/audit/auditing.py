"""Audit one assignment: right answers must keep their points, and wrong ones must lose some."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from grader.audit import rights
from grader.audit.excerpts import Subject
from grader.audit.findings import Audit, Finding
from grader.audit.mutants import Mutant
from grader.audit.records import Record, Shelf, summed_up
from grader.audit.reference import Reference
from grader.audit.survivors import MutantRun
from grader.classroom.lanes import call_in_lanes, cores
from grader.session.runner import Runner
from grader.suite import Build
from grader.suite.measuring import is_personal
from grader.suite.methods import automatic

SEEDS = 8
# Mutants that a lane takes at once. Each batch first runs the right statement, to compare.
_BATCH = 12

Progress = Callable[[str, int, int], None]
"""Takes what is being done, how much of it is done, and how much there is."""


def audit(
    built: Build,
    runner: Runner,
    *,
    seeds: int = SEEDS,
    jobs: int | None = None,
    cache: Path | None = None,
    progress: Progress = lambda doing, done, total: None,
) -> Audit:
    """The further seeds derive from the secret one, so an audit repeats.

    Args:
        built: The assignment.
        runner: Runs its solutions and their mutants.
        seeds: How many further seeds, or students' ids, the right answers are held to.
        jobs: How many cores to use; all by default.
        cache: A file in which to keep each task's findings until an edit touches that task.
        progress: Called as the work goes on.

    Example:
        print(render(audit(suite.ensure(course, "ridge", runner), runner)))
    """
    assignment = built.suite.assignment
    reference = Reference(built.sources, assignment)
    shelf = Shelf(cache, built, seeds)
    tasks = [task for task in assignment.tasks if task.name in automatic(assignment)]
    kept = shelf.still_true(reference)
    subjects = [Subject(t, built.suite, reference, runner) for t in tasks if t.name not in kept]
    run = _Run(built, runner, seeds, jobs or cores(), progress)
    fresh, general = run.records(subjects) if subjects else ({}, [])
    records = {task.name: (kept | fresh)[task.name] for task in tasks}
    if not general:
        shelf.save(records)
    found = summed_up(built, reference, seeds, records)
    found.holes += general
    found.unchanged = [task.name for task in tasks if task.name in kept]
    if not general:
        _require_own_answers(built, records, found)
    return found


class _Run:
    """Audits some of the tasks, on several cores."""

    def __init__(
        self, built: Build, runner: Runner, seeds: int, jobs: int, progress: Progress
    ) -> None:
        self._built, self._runner, self._seeds = built, runner, seeds
        self._jobs, self._progress = jobs, progress

    def records(self, subjects: list[Subject]) -> tuple[dict[str, Record], list[Finding]]:
        """Each task's, by name, and the holes that belong to no one task."""
        built, runner, assignment = self._built, self._runner, self._built.suite.assignment
        runner.warm(file.text for file in built.sources.code)
        names = [subject.task.name for subject in subjects]
        personal = any(is_personal(assignment, task) for task in assignment.tasks)
        students = map(str, range(1001, 1001 + self._seeds)) if personal else ()
        methods = rights.accepted(built.sources, built.suite)
        begun, lost, tried = self._call(
            "Right answers",
            [partial(self._begin, subject) for subject in subjects],
            [partial(rights.lost_points, each, built.suite, runner, names) for each in methods],
            [partial(rights.try_student, built, runner, names, student) for student in students],
        )
        records = {name: record for name, (record, _) in zip(names, begun, strict=True)}
        general: list[Finding] = []
        for hole in (hole for holes in (*lost, *(holes for holes, _ in tried)) for hole in holes):
            (records[hole.task].found.holes if hole.task in records else general).append(hole)
        for name, record in records.items():
            record.differs = any(name in changed for _, changed in tried)
        runs = [
            MutantRun(subject, groundwork, record.found.tasks[subject.task.name].worst_right or 0)
            for subject, (record, groundwork) in zip(subjects, begun, strict=True)
        ]
        self._add_fates(runs, records)
        return records, general[:1]  # The other students' would say the same.

    def _begin(self, subject: Subject) -> tuple[Record, rights.Groundwork]:
        record = Record.blank(subject, self._seeds)
        return record, rights.try_task(subject, record.found)

    def _add_fates(self, runs: list[MutantRun], records: dict[str, Record]) -> None:
        batches = [(run, *batch) for run in runs for batch in _batches(run)]
        calls = [partial(run.fates, at, mutants) for run, at, mutants in batches]
        [results] = self._call("Mutants", calls)
        for run in runs:
            statements = run.subject.reference.statements
            answering = run.groundwork.excerpt.answering
            records[run.subject.task.name].fates = {statements[at].id: {} for at in answering}
        for (run, at, mutants), fates in zip(batches, results, strict=True):
            known = records[run.subject.task.name].fates[run.subject.reference.statements[at].id]
            known.update(zip((mutant.code for mutant in mutants), fates, strict=True))

    def _call(self, doing: str, *lists: Sequence[Callable[[], Any]]) -> list[list[Any]]:
        """The results of each list of calls, in their order."""
        calls = [call for each in lists for call in each]
        results = iter(call_in_lanes(calls, self._jobs, partial(self._progress, doing)))
        return [[next(results) for _ in each] for each in lists]


def _batches(run: MutantRun) -> Iterator[tuple[int, list[Mutant]]]:
    for at in sorted(run.groundwork.excerpt.answering):
        mutants = run.subject.reference.statements[at].mutants
        for start in range(0, len(mutants), _BATCH):
            yield at, mutants[start : start + _BATCH]


def _require_own_answers(built: Build, records: dict[str, Record], found: Audit) -> None:
    assignment = built.suite.assignment
    personal = [task.name for task in assignment.tasks if is_personal(assignment, task)]
    shared = sorted(name for name in personal if not records[name].differs)
    if found.seeds and personal and len(shared) == len(personal):
        text = "one student's answers earn another's full marks: none depends on the id."
        found.holes.append(Finding(found.id, text))
    elif found.seeds:
        found.notes += [f"task {name}: its answer is the same for all." for name in shared]
