"""Load and validate `spec.py`."""

import ast
import inspect
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from grader.checks import Choice, TrueFalse, as_check, close, needs, same_points
from grader.model import (
    Assignment,
    AssignmentError,
    Check,
    Kind,
    Limits,
    Outline,
    Task,
    TaskOutline,
)
from grader.spec.cases import ordered
from grader.spec.marks import TaskMark
from grader.spec.source import Marked, amount, blaming, prose, run
from grader.spec.stubs import starter

_CSV_COLUMNS = ("student", "name", "status", "total", "max")
_NEEDS_A_NAME = ("variable", "true_false", "choice", "written", "plot")


def load_spec(id: str, source: str, filename: str) -> Assignment:
    spec = run(source, filename)
    _refuse_unnamed(spec.tree, filename)
    with blaming(filename):
        setup, limits = _settings(spec.names)
        heading = prose(spec.names.get("__doc__") or id, "the docstring")
        if not spec.marked:
            raise AssignmentError("there is no task. Mark a stub with `@task(points=...)`.")
    tasks: dict[str, Task] = {}
    for marked in spec.marked:
        with blaming(f"{filename}, line {marked.line}, task `{marked.name}`"):
            tasks[marked.name] = _task(marked, tasks, spec.tree, setup)
    title, _, intro = heading.partition("\n")
    outlines = tuple(task.outline for task in tasks.values())
    return Assignment(
        outline=Outline(id=id, title=title.strip(), intro=intro.strip(), tasks=outlines),
        tasks=tuple(tasks.values()),
        setup=setup,
        limits=limits,
        personal=bool(re.search(r"^[^#\n]*\bstudent_seed\s*\(", setup, re.MULTILINE)),
        literals=frozenset(
            node.value
            for node in ast.walk(spec.tree)
            if isinstance(node, ast.Constant) and isinstance(node.value, str)
        ),
    )


def _refuse_unnamed(tree: ast.Module, filename: str) -> None:
    for node in tree.body:
        match node:
            case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(attr=name))) if (
                name in _NEEDS_A_NAME
            ):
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


def _task(marked: Marked, earlier: Mapping[str, Task], tree: ast.Module, setup: str) -> Task:
    name, mark = marked.name, marked.mark
    if not isinstance(mark, TaskMark):
        raise AssignmentError("`@hidden` and `@mistake` are secret. Move this to hidden.py.")
    if name in earlier:
        raise AssignmentError("an earlier task has this name. Rename one of them.")
    if name.lower() in _CSV_COLUMNS:
        raise AssignmentError("grades.csv has a column of its own by this name. Rename the task.")
    if name == "check":
        raise AssignmentError("`from grader import check` would replace it. Rename the task.")
    items = _items(mark)
    parameters: tuple[str, ...] = ()
    if mark.kind is Kind.FUNCTION:
        code, parameters = starter(marked.value, tree, setup)
        statement = prose(marked.value.__doc__, "the statement (the stub's docstring)")
    else:
        code, statement = _placeholder(name, mark.kind, items), prose(mark.statement, "`statement`")
    outline = TaskOutline(
        name=name,
        kind=mark.kind,
        points=amount(mark.points, "`points`", zero=True),
        statement=statement,
        parameters=parameters,
        items=items,
        forbid=tuple(map(_forbidden, _several(mark.forbid))),
        uses=tuple(_used(entry, earlier) for entry in _several(mark.uses)),
    )
    task = Task(outline, code, _check(mark, outline))
    return replace(task, examples=tuple(ordered(task, case) for case in _several(mark.examples)))


def _several(value: Any) -> list[Any]:
    """A list, given either a list or its only entry."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _placeholder(name: str, kind: Kind, items: Mapping[str, str]) -> str:
    if kind is Kind.TRUE_FALSE:
        blanks = ", ".join(f"{json.dumps(key, ensure_ascii=False)}: None" for key in items)
        return f"{name} = {{{blanks}}}"
    return "" if kind in (Kind.PLOT, Kind.WRITTEN) else f"{name} = ..."


def _items(mark: TaskMark) -> dict[str, str]:
    if mark.kind not in (Kind.TRUE_FALSE, Kind.CHOICE):
        return {}
    what, least = ("options", 2) if mark.kind is Kind.CHOICE else ("items", 1)
    items = mark.items
    if not isinstance(items, Mapping) or not all(isinstance(key, str) and key for key in items):
        raise AssignmentError(f'`{what}` must be a dict by letter: {{"a": "...", "b": "..."}}.')
    if len(items) < least:
        raise AssignmentError(f"`{what}` needs at least {least}.")
    return {key: prose(text, f"the text of {key!r}") for key, text in items.items()}


def _check(mark: TaskMark, outline: TaskOutline) -> Check:
    keys = tuple(outline.items)
    if mark.kind is Kind.CHOICE:
        return Choice(keys)
    if mark.kind is Kind.TRUE_FALSE:
        penalty = amount(mark.blank_penalty, "`blank_penalty`", zero=True)
        if penalty and not mark.by_item:
            raise AssignmentError(
                "`blank_penalty` needs `by_item=True`: otherwise one blank loses the whole block."
            )
        return TrueFalse(keys, bool(mark.by_item), penalty)
    if mark.check is None:
        return same_points() if mark.kind is Kind.PLOT else close()
    check = as_check(mark.check)
    if unknown := sorted(needs(check) - {*outline.parameters}):
        offered = ", ".join(f"`{name}`" for name in ("want", *outline.parameters))
        raise AssignmentError(
            f"its check asks for `{unknown[0]}`. After the answer, a check may take {offered}."
        )
    return check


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


def _used(entry: Any, earlier: Mapping[str, Task]) -> str:
    name = str(getattr(entry, "__name__", entry))
    if name not in earlier or earlier[name].outline.kind is not Kind.FUNCTION:
        raise AssignmentError(f"`uses` names `{name}`, which is not an earlier function task.")
    return name
