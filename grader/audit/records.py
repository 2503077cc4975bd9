"""Each task's findings: kept on disk until an edit touches the task, and summed into an audit."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.audit.excerpts import Subject
from grader.audit.findings import Audit, Finding, TaskAudit
from grader.audit.mutants import Mutant
from grader.audit.reference import Reference
from grader.audit.shortcuts import graded
from grader.audit.survivors import Fate
from grader.kinds import kind_of
from grader.model.engine import engine_version
from grader.suite import Build, cache
from grader.suite.task_digests import digest_of

_NOTABLE = 0.01  # A relative change that nobody would take for round-off.


@dataclass
class Record:
    """It holds no line number, since an edit to another task moves the lines."""

    digest: str  # Of the task's key.
    found: Audit  # Of this task alone, before any mutant.
    fates: dict[str, dict[str, Fate]] = field(default_factory=dict)  # By statement, then by code.
    differs: bool = False  # Some student's answer is not another's.

    @classmethod
    def blank(cls, subject: Subject, seeds: int) -> "Record":
        name = subject.task.name
        key = subject.suite.keys[name]
        return cls(key.digest, Audit(name, seeds, {name: TaskAudit(name, len(graded(key)))}))


class Shelf:
    """The records of earlier audits, in the file at `path`. With no path, nothing is kept."""

    def __init__(self, path: Path | None, built: Build, seeds: int) -> None:
        self._path, self._keys = path, built.suite.keys
        self._files = [file.name for file in built.sources.code]
        self._stamp = digest_of([built.sources.seed, engine_version(), built.software, seeds])

    def still_true(self, reference: Reference) -> dict[str, Record]:
        """By task's name."""
        records: dict[str, Record] = (self._path and cache.load(self._path, self._stamp)) or {}
        # A digest leaves comments out, and `# no mutants` is one.
        wanted = {each.id: {m.code for m in each.mutants} for each in reference.statements}
        return {
            name: record
            for name, record in records.items()
            if name in self._keys
            and record.digest == self._keys[name].digest
            and all(id in wanted and wanted[id] <= set(ran) for id, ran in record.fates.items())
        }

    def save(self, records: dict[str, Record]) -> None:
        """Leaves out a task with a hole that names a file, and so perhaps a line."""
        lasting = {
            name: record
            for name, record in records.items()
            if not any(file in hole.text for hole in record.found.holes for file in self._files)
        }
        if self._path:
            cache.save(self._path, self._stamp, lasting)


def summed_up(built: Build, reference: Reference, seeds: int, records: dict[str, Record]) -> Audit:
    """The whole audit, with each mutant at its present line."""
    audit = Audit(built.suite.assignment.outline.id, seeds, {}, notes=list(built.warnings))
    for name, record in records.items():
        audit.tasks[name] = replace(record.found.tasks[name])
        audit.holes += record.found.holes
        audit.notes += record.found.notes
    joint = {task.name for task in built.suite.assignment.tasks if kind_of(task).in_place}
    for statement in reference.statements:
        tried = {n: r.fates[statement.id] for n, r in records.items() if statement.id in r.fates}
        for mutant in statement.mutants if tried else ():
            _add(audit, mutant, {name: fates[mutant.code] for name, fates in tried.items()}, joint)
    return audit


def _add(audit: Audit, mutant: Mutant, fates: dict[str, Fate], joint: set[str]) -> None:
    """Each task that the fault reaches must catch it, as students write each by itself.

    The `joint` tasks are test cells, several of which may test one answer. One has to catch it.
    """
    settled = any(fate.caught for fate in fates.values())
    for name, fate in fates.items():
        if fate.caught:
            audit.tasks[name].caught(fate.margin)
        elif fate.hole and not (settled and name in joint):
            text = f"this mutant earns full marks, yet {fate.hole}"
            audit.holes.append(Finding(name, text, mutant.diff))
            settled = True
    if any(fate.caught or fate.hole for fate in fates.values()):
        return
    name = max(fates, key=lambda name: fates[name].change)
    if (change := fates[name].change) > _NOTABLE:
        text = f"the tolerance lets this mutant pass, {change:.0%} off."
        audit.notes.append(f"task {Finding(name, text, mutant.diff)}")
    else:
        audit.harmless.append(Finding(name, "passes every probe.", mutant.diff))
