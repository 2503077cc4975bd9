"""Import each master: write it in a scratch course, try it there, and then move it into place."""

import math
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from grader.importers.data import data_of
from grader.importers.helpers import History
from grader.importers.master import Master, MasterCell, Test
from grader.importers.reading import NotAMaster, read_master
from grader.importers.reference import notebook_of, reference_cells
from grader.importers.tasks import plan
from grader.importers.trying import find_faults
from grader.importers.writing import tests_something, written_for
from grader.model import AssignmentError, Course, GraderError, write_whole
from grader.session.runner import Runner
from grader.spec.cell_text import parse_test
from grader.suite import ensure
from grader.suite.scaffold import require_unused


@dataclass(frozen=True)
class Imported:
    id: str
    source: Path
    tasks: int
    automatic: float  # Points that tests give.
    by_hand: float  # Points that the master gave to a person.
    waiting: float  # Points of tests that could not be carried over.
    data: tuple[str, ...]
    remarks: tuple[str, ...]  # All that was not carried over as it was, by cell.
    refusal: str  # Why `grader build` refuses it, if it does.


def import_assignments(course: Course, id: str, source: Path, runner: Runner) -> list[Imported]:
    """A folder with several graded notebooks gives one assignment for each, as `ID_NAME`.

    Raises GraderError, before anything is written, if `source` is unfit or an id is taken.
    """
    masters = _masters_in(source)
    stems = [re.sub(r"[^\w-]+", "_", master.path.stem) for master in masters]
    ids = [f"{id}_{stem}" for stem in stems] if len(masters) > 1 else [id]
    for each in ids:
        require_unused(course, each)
    return [
        _import(course, each, master, runner, source.is_dir() and master.grader == "nbgrader")
        for each, master in zip(ids, masters, strict=True)
    ]


def _masters_in(source: Path) -> list[Master]:
    if not source.is_dir():
        if not source.is_file():
            raise GraderError(f"There is no file or folder {source}.")
        return [read_master(source)]
    masters, others = [], []
    for path in sorted(source.glob("[!.]*.ipynb")):
        try:
            masters.append(read_master(path))
        except NotAMaster:
            others.append(path.name)
    if not masters:
        inner = sorted({path.parent.name for path in source.glob("[!.]*/*.ipynb")})
        advice = f" Import one of its folders at a time: {', '.join(inner)}." if inner else ""
        raise GraderError(f"{source} holds no nbgrader or otter-grader assignment.{advice}")
    for name in others:
        masters[0].remarks.append((0, f"{name} has no graded cell, so it was not imported."))
    return masters


def _import(course: Course, id: str, master: Master, runner: Runner, whole: bool) -> Imported:
    tests = [test for question in master.questions for test in question.tests]
    for test in tests:
        test.fault = test.fault or _fault_in_text(test)
    data = data_of(master, whole_folder=whole)
    history = History(master.cells, {name.split("/")[0].removesuffix(".py") for name in data})
    with tempfile.TemporaryDirectory(prefix="gabarito-import-") as scratch:
        trial = Course(Path(scratch), Path(scratch, "results"))
        for name, path in data.items():
            write_whole(trial.public(id) / "data" / name, path.read_bytes())
        refusal = ""
        try:
            _write_and_try(trial, id, master, history, runner)
        except AssignmentError as error:
            refusal = str(error)
        require_unused(course, id)
        for folder in (Course.secret, Course.public):  # With the spec last, it is an assignment.
            shutil.copytree(folder(trial, id), folder(course, id), dirs_exist_ok=True)
    tasks = plan(master)
    automatic = math.fsum(task.points for task in tasks if task.tests)
    return Imported(
        id=id,
        source=master.path,
        tasks=len(tasks),
        automatic=automatic,
        by_hand=math.fsum(question.by_hand or 0 for question in master.questions),
        waiting=round(math.fsum(test.points for test in tests) - automatic, 9),
        data=tuple(data),
        remarks=_remarks(master, tests),
        refusal=refusal,
    )


def _write_and_try(
    course: Course, id: str, master: Master, history: History, runner: Runner
) -> None:
    """Raises AssignmentError if the build refuses more than a test."""
    find_faults(course, id, runner, master, *_write(course, id, master, history))
    while True:  # A test that draws random numbers may fail only now.
        _, scenarios = _write(course, id, master, history)
        try:
            ensure(course, id, runner)
            return
        except AssignmentError as error:
            blamed = re.search(r"(?s)(?:scenario|group) (\w+): (.*)", str(error))
            if not blamed or blamed[1] not in scenarios:
                raise
            for test in scenarios[blamed[1]]:
                test.fault = f"the build refuses it: {' '.join(blamed[2].split())}"


def _fault_in_text(test: Test) -> str:
    try:
        parse_test(test.text)
    except (SyntaxError, ValueError) as error:
        return f"it is not plain Python 3: {error}."
    return "" if tests_something(test.text) else "it tests nothing."


def _write(
    course: Course, id: str, master: Master, history: History
) -> tuple[list[MasterCell], dict[str, list[Test]]]:
    for question in master.questions:
        if question.all_or_nothing and any(test.fault for test in question.tests):
            for test in question.tests:
                test.fault = test.fault or "it is all or nothing with a test that is listed here."
    tasks = plan(master)
    cells, written = (
        reference_cells(master, tasks),
        written_for(master, tasks, history, _title(master, id)),
    )
    write_whole(course.secret(id) / "solution.ipynb", notebook_of(cells).encode())
    write_whole(course.secret(id) / "hidden.py", written.hidden.encode())
    write_whole(course.public(id) / "spec.py", written.spec.encode())
    return cells, written.tests


def _title(master: Master, id: str) -> str:
    prose = (cell.source for cell in master.cells if not (cell.is_code or cell.is_answer))
    headings = (re.search(r"(?m)^# +(\w.*)", text) for text in prose)
    return next((heading[1] for heading in headings if heading), id)


def _remarks(master: Master, tests: list[Test]) -> tuple[str, ...]:
    remarks = [*master.remarks]
    for test in (test for test in tests if test.fault):
        fate = (
            f"A person gives its points ({test.points:g})." if test.points else "It has no points."
        )
        remarks.append((test.cell, f"{test.fault.rstrip('.')}. {fate}"))
    return tuple(f"cell {cell}: {text}" if cell else text for cell, text in sorted(remarks))
