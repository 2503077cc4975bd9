"""Validate a case against its task's stub."""

import ast
import pickle
from dataclasses import replace
from functools import cache
from typing import Any

from grader.model import AssignmentError, Case, Task
from grader.values import wire
from grader.values.packing import packed
from grader.values.types.parcels import Parcel, pickles_in
from grader.values.walk import mapped

_NO_LIMIT = 1 << 31  # The assignment's own limit applies when the case is sent.


def ordered(task: Task, case: object) -> Case:
    """The case as a runner will see it: a copy, with its arguments in the stub's order."""
    if not isinstance(case, Case):
        raise AssignmentError(f"expected a `case(...)`, but found a {type(case).__name__}.")
    if case.script:
        return case
    if not isinstance(case.label, str):
        raise AssignmentError("a case's label must be text. Give arguments by name: `case(X=...)`.")
    which = f"the case {case.label!r}" if case.label else "a case"
    parameters = task.outline.parameters
    signature = f"`{task.name}({', '.join(parameters)})`"
    for name in case.arguments:
        if name not in parameters:
            raise AssignmentError(f"{which} gives `{name}`, which {signature} does not take.")
    # Arguments go by position, so only the last ones can be left to their defaults.
    passed = parameters[: max(len(case.arguments), len(parameters) - _defaults(task.starter))]
    for name in passed:
        if name not in case.arguments:
            raise AssignmentError(f"{which} lacks `{name}`, which {signature} needs.")
    return Case(case.label, {name: _sent(case.arguments[name], name, which) for name in passed})


@cache
def _defaults(starter: str) -> int:
    stubs = [node for node in ast.parse(starter).body if isinstance(node, ast.FunctionDef)]
    return len(stubs[0].args.defaults) if stubs else 0


def _sent(value: Any, name: str, which: str) -> Any:
    try:
        value = packed(value)
        pickles = pickles_in(value)
        copy = wire.as_sent(value, _NO_LIMIT)
    except (wire.WireError, TypeError, pickle.PicklingError) as error:
        raise AssignmentError(f"`{name}` in {which} cannot be sent: {error}.") from None

    def filled(leaf: Any) -> Any:
        return replace(leaf, pickled=pickles[leaf.code]) if isinstance(leaf, Parcel) else leaf

    return mapped(filled, copy) if pickles else copy
