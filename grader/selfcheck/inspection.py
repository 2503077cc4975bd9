"""Check a live namespace, and find what would go otherwise from a clean start."""

import functools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader import grading
from grader.explain import headline
from grader.explain.selfcheck import task_state
from grader.grading.values import grade_written
from grader.model import Kind, Note, Program, Result, Task, TaskResult, Unreadable, msg
from grader.selfcheck import rehearsal
from grader.selfcheck.drift import History
from grader.selfcheck.handout import Handout
from grader.selfcheck.kernel import Kernel
from grader.selfcheck.restore import undisturbed
from grader.session.spawned import SpawnRunner
from grader.values import wire

_MOST_NOTEBOOKS = 20


def inspect(
    handout: Handout, namespace: dict[str, Any], kernel: Kernel | None, name: str | None
) -> tuple[Result, list[Note]]:
    """The result for one task, or for all if `name` is None, and the warnings."""
    tasks = [task for task in handout.suite.assignment.tasks if name in (None, task.name)]
    path = _saved_notebook(handout, kernel) if kernel else _script(namespace)
    saved = _program(handout, path) if path else None
    result = _live(handout, namespace, kernel, tasks, saved)
    warnings, unsaved = _drift(handout, kernel, tasks, path, saved) if kernel else ([], [])
    # A script's figures are gone once their windows are closed.
    needs_file = name is None or (not kernel and tasks[0].outline.kind is Kind.PLOT)
    if needs_file and saved and not unsaved:
        with SpawnRunner() as runner:
            clean = rehearsal.rehearse(handout, saved, runner, [task.name for task in tasks])
        if kernel:
            warnings += [*_differences(tasks, result, clean), *clean.notes]
        else:
            result = clean
    elif needs_file and saved:
        message = msg(
            "{file} does not hold your latest `{tasks}`. Save it, and run `check()` again to try "
            "it from a clean start.",
            file=saved.filename,
            tasks=", ".join(unsaved),
        )
        warnings.append(Note(message=message))
    elif not saved and (needs_file or tasks[0].outline.kind is Kind.WRITTEN):
        message = msg(
            "Your saved file was not found, so neither a clean start nor written answers were "
            "checked. Before you hand in, restart and run all the cells."
        )
        warnings.append(Note(message=message))
    distinct = [note for index, note in enumerate(warnings) if note not in warnings[:index]]
    return result, rehearsal.id_warnings(handout, result) + distinct


def _live(
    handout: Handout,
    namespace: dict[str, Any],
    kernel: Kernel | None,
    tasks: list[Task],
    saved: Program | None,
) -> Result:
    kinds = {task.name: task.outline.kind for task in tasks}
    figures = _figures(kernel) if Kind.PLOT in kinds.values() else []
    with undisturbed(namespace, [name for name in kinds if kinds[name] is Kind.FUNCTION]):
        result = grading.grade_live(handout.suite, namespace, only=kinds, figures=figures)
    results = []
    for task, found in zip(tasks, result.tasks, strict=True):
        if task.outline.kind is not Kind.WRITTEN:
            results.append(found)
        elif saved:  # Prose never reaches the kernel.
            answer = saved.written.get(task.name)
            found = grade_written(task, handout.suite.keys[task.name], answer)
            advice = msg("This is read from {file}: save before you check.", file=saved.filename)
            alone = len(tasks) == 1 and not answer
            results.append(replace(found, notes=(Note(message=advice),)) if alone else found)
    return replace(result, tasks=tuple(results))


def _figures(kernel: Kernel | None) -> list[Any]:
    helpers = sys.modules.get("matplotlib._pylab_helpers")
    if helpers is None:
        return []
    from grader.worker.figures import drawn

    still_open = [manager.canvas.figure for manager in helpers.Gcf.get_all_fig_managers()]
    shown = kernel.figures() if kernel else []
    return [drawn(figure) for figure in dict.fromkeys(shown + still_open) if figure.axes]


def _drift(
    handout: Handout, kernel: Kernel, tasks: list[Task], path: Path | None, saved: Program | None
) -> tuple[list[Note], list[str]]:
    """The warnings, and the tasks whose latest answer is not in the saved file."""
    cells = _code_cells(saved) if saved else None
    runs = kernel.runs(path.stat().st_mtime if path else 0)
    assignment = handout.suite.assignment
    history = History(runs, cells, [assignment.setup, *(task.starter for task in assignment.tasks)])
    named = [task.name for task in tasks if task.outline.kind not in (Kind.PLOT, Kind.WRITTEN)]
    drifts = {name: history.drift(name) for name in named}
    warnings = [note for drift in drifts.values() for note in drift.warnings]
    return warnings, [name for name, drift in drifts.items() if drift.unsaved]


def _differences(tasks: list[Task], live: Result, clean: Result) -> Iterator[Note]:
    for task, here, there in zip(tasks, live.tasks, clean.tasks, strict=True):
        if task_state(task.outline, here) in ("failed", "blank"):
            continue
        if task_state(task.outline, there) in ("failed", "blank"):
            message = msg(
                "`{task}` works here, but not when {file}, as last saved, runs from a clean start:",
                task=task.name,
                file=clean.filename,
            )
            yield Note(message=message)
            places = (example.place for example in there.examples if example.place)
            yield there.cause or Note(message=headline(there), place=next(places, None))
        elif _answer(here) != _answer(there):
            message = msg(
                "`{task}` gets another value when {file} is run from a clean start, and that one "
                "is graded. Restart and run all the cells; give any random numbers a seed.",
                task=task.name,
                file=clean.filename,
            )
            yield Note(message=message)


def _answer(result: TaskResult) -> str:
    got = result.answer.got if result.answer else b""
    return grading.fingerprint(wire.decode(got)) if got else ""


def _script(namespace: dict[str, Any]) -> Path | None:
    path = Path(namespace.get("__file__", ""))
    return path if path.is_file() else None


def _saved_notebook(handout: Handout, kernel: Kernel) -> Path | None:
    """The one that the kernel was told of, or else the one with most of the cells that ran."""
    if named := kernel.named_notebook():
        return named
    ran = {source.strip() for source in kernel.sources}

    def likeness(path: Path) -> int:
        program = _program(handout, path)
        cells = _code_cells(program).values() if program else ()
        return sum(map(len, ran.intersection(cell.strip() for cell in cells)))

    found = [path for path in kernel.folder.glob("*.ipynb") if path.is_file()]
    newest = sorted(found, key=lambda path: -path.stat().st_mtime)[:_MOST_NOTEBOOKS]
    best = max(newest, key=likeness, default=None)
    return best if best and likeness(best) else None


def _code_cells(program: Program) -> dict[int, str]:
    return {n: cell.source for n, cell in enumerate(program.cells, 1) if cell.kind == "code"}


def _program(handout: Handout, path: Path) -> Program | None:
    beside = [path, *sorted(path.parent.glob("*.py"))]
    return _read(handout, path, tuple(file.stat().st_mtime_ns for file in beside if file.exists()))


@functools.lru_cache(maxsize=2 * _MOST_NOTEBOOKS)
def _read(handout: Handout, path: Path, stamps: tuple[int, ...]) -> Program | None:
    try:
        return rehearsal.read(handout, path)
    except (Unreadable, OSError):  # Perhaps caught halfway through a save.
        return None
