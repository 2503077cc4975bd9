"""Load and validate `spec.py`."""

import ast
import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import grader
from grader.kinds import Declaration, Kind, kind_of
from grader.kinds.base import Site
from grader.kinds.class_ import CLASS
from grader.kinds.settings import amount, checked_by, prose
from grader.model import (
    Assignment,
    AssignmentError,
    Landmark,
    Lesson,
    Limits,
    Outline,
    Task,
    TaskOutline,
    Taught,
)
from grader.spec.cases import ordered
from grader.spec.hidden_file import description, named_task
from grader.spec.lessons import with_setup, with_starters
from grader.spec.marks import ScenarioMark, lacks_stub
from grader.spec.scripts import scenario_case
from grader.spec.source import Marked, Source, blaming, run

_CSV_COLUMNS = ("student", "name", "status", "total", "max")
_USUAL_ROUND_OFF_ERRORS = (np.linalg.LinAlgError,)


def load_spec(
    id: str,
    source: str,
    filename: str,
    lesson_for: Callable[[Mapping[str, Kind]], Lesson | None] = lambda kinds: None,
    given: Path | None = None,
) -> Assignment:
    """`lesson_for` is given each task's kind, and gives the starter if a notebook makes it.

    The spec may import the modules in the folder `given`.
    """
    spec = run(source, filename, given)
    _refuse_unnamed(spec.tree, filename)
    with blaming(filename):
        setup, limits = _settings(spec.names)
        heading = prose(spec.names.get("__doc__") or id, "the docstring")
        if not spec.marked:
            raise AssignmentError("there is no task. Mark a stub with `@task(points=...)`.")
    kinds = {m.name: m.mark.kind for m in spec.marked if isinstance(m.mark, Declaration)}
    if lesson := lesson_for(kinds):
        lesson = with_setup(lesson, setup)
        setup = lesson.setup
    taught = lesson.taught if lesson else {}
    tasks: dict[str, Task] = {}
    scenarios = [marked for marked in spec.marked if isinstance(marked.mark, ScenarioMark)]
    for marked in (marked for marked in spec.marked if marked not in scenarios):
        with blaming(f"{filename}, line {marked.line}, task `{marked.name}`"):
            tasks[marked.name] = _task(
                marked, tasks, spec, setup, taught.get(marked.name, Taught())
            )
    for marked in scenarios:
        with blaming(f"{filename}, line {marked.line}, scenario `{marked.name}`"):
            _add_example(marked, tasks, spec)
    title, _, intro = heading.partition("\n")
    outlines = tuple(task.outline for task in tasks.values())
    given_code = "\n".join([setup, *(lesson.code if lesson else ())])
    return Assignment(
        outline=Outline(id=id, title=title.strip(), intro=intro.strip(), tasks=outlines),
        tasks=tuple(tasks.values()),
        setup=setup,
        limits=limits,
        personal=bool(re.search(r"^[^#\n]*\bstudent_seed\s*\(", given_code, re.MULTILINE)),
        literals=frozenset(
            node.value
            for node in ast.walk(spec.tree)
            if isinstance(node, ast.Constant) and isinstance(node.value, str)
        ),
        lesson=lesson and with_starters(lesson, tasks),
    )


def _refuse_unnamed(tree: ast.Module, filename: str) -> None:
    for node in tree.body:
        match node:
            case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(attr=name), keywords=keywords)):
                if "points" in {keyword.arg for keyword in keywords} and name in grader.__all__:
                    raise AssignmentError(
                        f"{filename}, line {node.lineno}: this task has no name."
                        f" Write `answer = {name}(...)`."
                    )


def _settings(names: Mapping[str, Any]) -> tuple[str, Limits]:
    setup, limits = names.get("SETUP", ""), names.get("LIMITS", Limits())
    if not isinstance(setup, str):
        raise AssignmentError("SETUP must be a string of code.")
    if not isinstance(limits, Limits):
        raise AssignmentError("write `LIMITS = Limits(...)`, with `from grader import Limits`.")
    for field in limits.__struct_fields__:
        amount(getattr(limits, field), f"`{field}` in LIMITS", zero=field == "reference_factor")
    return inspect.cleandoc("\n" + setup.strip("\n")).strip(), limits


def _round_off_errors(names: Mapping[str, Any]) -> frozenset[str]:
    errors = _several(names.get("ROUND_OFF_ERRORS", _USUAL_ROUND_OFF_ERRORS))
    if not all(isinstance(error, type) and issubclass(error, Exception) for error in errors):
        raise AssignmentError("ROUND_OFF_ERRORS must be a list of exception classes.")
    return frozenset(error.__name__ for error in errors)


def _task(
    marked: Marked, earlier: Mapping[str, Task], spec: Source, setup: str, taught: Taught
) -> Task:
    name, mark = marked.name, marked.mark
    if not isinstance(mark, Declaration):
        raise AssignmentError("`@hidden` and `@mistake` are secret. Move this to hidden.py.")
    if name in earlier:
        raise AssignmentError("an earlier task has this name. Rename one of them.")
    if name.lower() in _CSV_COLUMNS:
        raise AssignmentError("grades.csv has a column of its own by this name. Rename the task.")
    if name == "check":
        raise AssignmentError("`from grader import check` would replace it. Rename the task.")
    stub = None if lacks_stub(marked.value) else marked.value
    if stub is None and re.search(rf"(?m)^class {name}\b", taught.stub):
        mark = replace(mark, kind=CLASS)
    defined = mark.kind.define(mark, Site(name, stub, spec.text, spec.tree, setup, taught))
    if not isinstance(mark.landmark, Landmark | None):
        raise AssignmentError('write `landmark=Landmark(id="...")`.')
    outline = TaskOutline(
        name=name,
        kind=mark.kind.name,
        points=amount(mark.points, "`points`", zero=True),
        statement=defined.statement,
        parameters=defined.parameters,
        items=defined.items,
        forbid=tuple(map(_forbidden, _several(mark.forbid))),
        uses=tuple(_used(entry, earlier, mark.kind) for entry in _several(mark.uses)),
        pictures=taught.pictures if defined.statement == taught.statement else (),
        landmark=mark.landmark,
        starter=defined.starter,
    )
    if mark.picture is not None:
        checked_by(mark.picture, defined.parameters)  # It is called as a check function is.
    task = Task(
        outline,
        defined.check,
        picture=mark.picture,
        round_off_errors=_round_off_errors(spec.names),
    )
    return replace(task, examples=tuple(ordered(task, case) for case in _several(mark.examples)))


def _add_example(marked: Marked, tasks: dict[str, Task], spec: Source) -> None:
    assert isinstance(marked.mark, ScenarioMark)
    outline = named_task((task.outline for task in tasks.values()), marked.mark.task)
    case = replace(scenario_case(marked, outline, spec, public=True), label=description(marked))
    if kind_of(outline).in_place:
        case = case.with_script(weight=amount(marked.mark.weight, "`weight`", zero=True))
    task = tasks[outline.name]
    tasks[outline.name] = replace(task, examples=(*task.examples, case))


def _several(value: Any) -> list[Any]:
    """A list, given either a list or its only entry."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _forbidden(entry: Any) -> str:
    name = entry if isinstance(entry, str) else getattr(entry, "__name__", "")
    if callable(entry) and name:
        # scipy.linalg._basic.pinv is known to everyone as scipy.linalg.pinv.
        home = (getattr(entry, "__module__", None) or "").split("._")[0]
        name = f"{home}.{name}".lstrip(".")
    if not all(part.isidentifier() for part in name.split(".")):
        raise AssignmentError(
            f'`forbid` takes library functions or their names, such as "pinv", not {entry!r}.'
        )
    return name


def _used(entry: Any, earlier: Mapping[str, Task], user: Kind) -> str:
    name = str(getattr(entry, "__name__", entry))
    kind = kind_of(earlier[name]) if name in earlier else None
    if not kind or kind.name not in user.may_use:
        kinds = " or ".join(user.may_use)
        raise AssignmentError(f"`uses` names `{name}`, which is not an earlier {kinds} task.")
    return name
