"""Check a running notebook or script, and find what would go otherwise from a clean start."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader import grading
from grader.grading.values import grade_written
from grader.kinds import kind_of
from grader.model import Note, Program, Result, Task, TaskResult, msg
from grader.selfcheck import figures, rehearsal, saved
from grader.selfcheck.checkup import Checkup, SavedFile
from grader.selfcheck.drift import History
from grader.selfcheck.handout import Handout
from grader.selfcheck.kernel import Kernel
from grader.selfcheck.restore import undisturbed
from grader.values import wire
from grader.values.digest import fingerprint


def inspect(
    handout: Handout, namespace: dict[str, Any], kernel: Kernel | None, names: Collection[str]
) -> Checkup:
    """Check the named tasks as they are in `namespace`; with no names, check the saved file.

    The saved file is what will be graded, so where it is run, its result is the one given.
    """
    tasks = [task for task in handout.suite.assignment.tasks if not names or task.name in names]
    kinds = [kind_of(task) for task in tasks]
    path = saved.notebook_path(handout, kernel) if kernel else saved.script_path(namespace)
    program = saved.program_in(handout, path) if path else None
    live = Checkup(handout.outline, _live(handout, namespace, kernel, tasks, program))
    warnings, unsaved = _drift(handout, kernel, tasks, path, program) if kernel else ([], [])
    # A script's figures are gone once their windows are closed.
    needs_file = not names or (not kernel and any(kind.drawn for kind in kinds))
    found = live
    if needs_file and path and program:
        file = SavedFile.at(path)
        clean = rehearsal.from_a_clean_start(handout, program, [task.name for task in tasks])
        found = Checkup(handout.outline, clean, saved=file)
        warnings += _differences(live, found, unsaved) if kernel else ()
    elif not program and (needs_file or any(kind.by_hand for kind in kinds)):
        message = msg(
            "Your saved file was not found, so neither a clean start nor written answers were "
            "checked. Before you hand in, restart and run all the cells."
        )
        warnings.append(Note(message=message))
    distinct = [note for index, note in enumerate(warnings) if note not in warnings[:index]]
    warnings = rehearsal.id_warnings(handout, found.result) + distinct
    return Checkup(found.outline, found.result, warnings, found.saved)


def _live(
    handout: Handout,
    namespace: dict[str, Any],
    kernel: Kernel | None,
    tasks: list[Task],
    program: Program | None,
) -> Result:
    drawn = []
    if any(kind_of(task).drawn for task in tasks):
        drawn = figures.described((kernel.figures() if kernel else []) + figures.still_open())
    called = [task.name for task in tasks if kind_of(task).takes_input]
    only = [task.name for task in tasks]
    with undisturbed(namespace, called), figures.set_aside():
        result = grading.grade_live(handout.suite, namespace, only=only, figures=drawn)
    results = []
    for task, found in zip(tasks, result.tasks, strict=True):
        if not kind_of(task).by_hand:
            results.append(found)
        elif program:  # Prose never reaches the kernel.
            answer = program.written.get(task.name)
            found = grade_written(task, handout.suite.keys[task.name], answer)
            advice = msg("This is read from {file}: save before you check.", file=program.filename)
            results.append(found if answer else replace(found, notes=(Note(message=advice),)))
    return replace(result, tasks=tuple(results))


def _drift(
    handout: Handout, kernel: Kernel, tasks: list[Task], path: Path | None, program: Program | None
) -> tuple[list[Note], list[str]]:
    """The warnings, and the tasks whose latest answer is not in the saved file."""
    cells = saved.code_cells(program) if program else None
    runs = kernel.runs(path.stat().st_mtime if path else 0)
    history = History(runs, cells, handout.suite.assignment.starter_code)
    drifts = {task.name: history.drift(task.name) for task in tasks if kind_of(task).named}
    drifts |= {task.name: history.plot_drift(task.name) for task in tasks if kind_of(task).drawn}
    warnings = [note for drift in drifts.values() for note in drift.warnings]
    return warnings, [name for name, drift in drifts.items() if drift.unsaved]


def _differences(live: Checkup, clean: Checkup, unsaved: list[str]) -> Iterator[Note]:
    file = clean.result.filename
    if unsaved:
        message = msg(
            "{file} does not hold your latest `{tasks}`. Save it, and run `check()` again to try "
            "it from a clean start.",
            file=file,
            tasks=", ".join(unsaved),
        )
        yield Note(message=message)
    for here, there in zip(live.tasks, clean.tasks, strict=True):
        name = here.outline.name
        if name in unsaved or not here.works:
            continue
        if not there.works:
            message = msg(
                "`{task}` works here, but not when {file}, as last saved, runs from a clean start.",
                task=name,
                file=file,
            )
            yield Note(message=message)
        elif _answer(here.result) != _answer(there.result):
            message = msg(
                "`{task}` gets another value when {file} is run from a clean start, and that one "
                "is graded. Restart and run all the cells; give any random numbers a seed.",
                task=name,
                file=file,
            )
            yield Note(message=message)


def _answer(result: TaskResult) -> str:
    got = result.answer.got if result.answer else b""
    return fingerprint(wire.decode(got)) if got else ""
