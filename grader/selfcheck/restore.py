"""Undo what a student's functions do to their notebook's variables while being checked."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from grader.worker.faults import Code
from grader.worker.reach import Reach

_LARGEST_COPY = 64 << 20
_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_PLAIN = (*_GENERATORS, np.ndarray, list, set, dict, defaultdict, Counter)


@contextmanager
def undisturbed(namespace: dict[str, Any], functions: Iterable[str]) -> Iterator[None]:
    """Put back the names, and the arrays, containers and generators that the functions reach."""
    student, reached = Code(namespace), {id(namespace): namespace}
    for name in functions:
        reached |= Reach(namespace.get(name), student).objects
    with ExitStack() as stack:
        for value in reached.values():
            # A library's subclass, such as matplotlib's settings, acts on being read or written.
            if type(value) in _PLAIN:
                _arrange_undo(value, stack.callback)
        yield


def _arrange_undo(value: Any, later: Callable[..., object]) -> None:
    """What is arranged last is done first."""
    match value:
        case np.random.Generator(bit_generator=bits):
            later(setattr, bits, "state", bits.state)
        case np.random.RandomState():
            later(value.set_state, value.get_state())
        case random.Random():
            later(value.setstate, value.getstate())
        case np.ndarray() if value.flags.writeable and value.nbytes <= _LARGEST_COPY:
            later(np.copyto, value.view(), value.copy())  # A view keeps today's shape.
        case list():
            later(value.__setitem__, slice(None), list(value))
        case set():
            later(value.update, set(value))
            later(value.clear)
        case dict():
            later(_refill, value, dict(value))


def _refill(mapping: dict[Any, Any], pairs: dict[Any, Any]) -> None:
    """Never emptied on the way: the student's threads may be reading it."""
    for key in mapping.keys() - pairs.keys():
        del mapping[key]
    for key, value in pairs.items():
        mapping[key] = value
