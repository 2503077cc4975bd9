"""Undo what a student's functions do to their notebook's variables while being checked."""

import random
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from grader.worker.faults import Code
from grader.worker.reach import Reach

_LARGEST_COPY = 64 << 20


@contextmanager
def undisturbed(namespace: dict[str, Any], functions: Iterable[str]) -> Iterator[None]:
    """Put back the names, and the arrays, containers and generators that the functions reach."""
    student, reached = Code(namespace), {id(namespace): namespace}
    for name in functions:
        reached |= Reach(namespace.get(name), student).objects
    with ExitStack() as stack:
        for value in reached.values():
            if undo := _undo(value):
                stack.callback(undo)
        yield


def _undo(value: Any) -> Callable[[], object] | None:
    match value:
        case np.random.Generator(bit_generator=bits):
            state = bits.state
            return lambda: setattr(bits, "state", state)
        case np.random.RandomState():
            legacy = value.get_state()
            return lambda: value.set_state(legacy)
        case random.Random() if type(value) is random.Random:
            python = value.getstate()
            return lambda: value.setstate(python)
        case np.ndarray() if value.flags.writeable and value.nbytes <= _LARGEST_COPY:
            entries = np.array(value)
            return lambda: value.shape == entries.shape and np.copyto(value, entries)
        case list():
            items = list(value)
            return lambda: value.__setitem__(slice(None), items)
        case set():
            members = set(value)
            return lambda: (value.intersection_update(members), value.update(members))
        case dict():
            pairs = dict(value)
            return lambda: _refill(value, pairs)
    return None


def _refill(mapping: dict[Any, Any], pairs: dict[Any, Any]) -> None:
    """Never emptied on the way: the student's threads may be reading it."""
    for key in mapping.keys() - pairs.keys():
        del mapping[key]
    for key, value in pairs.items():
        mapping[key] = value
