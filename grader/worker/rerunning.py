"""Compute a variable again from the student's own cells, with right values for what it uses."""

import ast
from contextlib import suppress

from grader.values import wire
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
                scope.update({name: right[name] for name in statement.binds if name in right})
                scope.update(stand_ins)

    _, reply = answers.run(request, run_cells, (), {})
    return answers.read(request.name) if reply.kind == "value" else reply
