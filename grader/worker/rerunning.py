"""Compute a variable again from the student's own cells, with right values for what it uses."""

import ast
from contextlib import suppress
from typing import Any

import numpy as np

from grader.values import wire
from grader.values.walk import is_table, numbers
from grader.worker.answers import Answers
from grader.worker.protocol import Packet, Reply
from grader.worker.statements import split


class Rerun(Packet, frozen=True):
    """Run these cells, and then read `name`."""

    name: str
    cells: list[str]
    values: bytes  # A dict of right values, by name.
    cpu: float
    relayed: dict[str, tuple[str, ...]]
    as_own: bool = False  # Each right value goes in the container that the student chose.
    forbid: tuple[str, ...] = ()


def rerun(answers: Answers, request: Rerun) -> Reply:
    scope = answers.namespace

    def python(source: str) -> str:
        return str(scope["get_ipython"]().transform_cell(source))

    def run_cells() -> None:
        stand_ins = {name: scope[name] for name in request.relayed}
        scope.update(wire.decode(request.values))
        for cell in request.cells:
            for statement in split(cell, python):
                if statement.node:
                    with suppress(Exception, SystemExit):  # It failed on the first run too.
                        exec(compile(ast.Module([statement.node], []), "<again>", "exec"), scope)
                right = wire.decode(request.values) if statement.binds else {}
                for name in right.keys() & statement.binds:
                    scope[name] = _like(scope.get(name) if request.as_own else None, right[name])
                scope.update(stand_ins)

    _, reply = answers.run(request, run_cells, (), {})
    return answers.read(request.name) if reply.kind == "value" else reply


def _like(own: Any, right: Any) -> Any:
    """The numbers of `right` in the container of `own`, if the two differ by nothing else."""
    ours, theirs = numbers(right), numbers(own)
    if ours is None or theirs is None or ours.squeeze().shape != theirs.squeeze().shape:
        return right
    array = ours.reshape(theirs.shape)
    if isinstance(own, np.ndarray):
        return array.view(type(own))
    if type(own) in (list, tuple):
        return type(own)(array.tolist())
    # A table's labels say which number goes where, so two tables are not matched by position.
    return type(own)(array, *own.axes) if is_table(own) and not is_table(right) else right
