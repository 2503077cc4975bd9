"""Variations on a case that break what a lazy generator leaves alike: shape, rank, length, sign."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from grader.model import Case
from grader.values import walk
from grader.values.digest import hashed


def perturbed(case: Case) -> Iterator[Case]:
    """Each is labelled with what was done to it. Not all will be within the task's domain."""
    rng = np.random.default_rng(hashed(case.arguments))
    arrays = {
        name: value
        for name, value in case.arguments.items()
        if isinstance(value, np.ndarray) and value.size and value.ndim and value.dtype.kind in "ifc"
    }
    for name, value in case.arguments.items():
        changes: list[tuple[str, dict[str, Any]]] = []
        if isinstance(value, float) or name in arrays and value.dtype.kind != "i":
            changes.append((f"{name} scaled", {name: 0.37 * value}))
        if name in arrays and value.dtype.kind != "i":
            changes += _values(name, value, rng)
        if name in arrays and value.ndim == 2:
            changes += _structure(name, value, arrays)
        yield from (Case(label, case.arguments | change) for label, change in changes)


def perturbed_by_hand(case: Case) -> Iterator[Case]:
    """As `perturbed`, for arguments that somebody typed: whole numbers and lists count too."""
    for name, value in case.arguments.items():
        if type(value) is int:
            yield Case(f"{name} larger", case.arguments | {name: value + 3})
        elif type(value) in (list, tuple) and value and {*map(type, value)} <= {int, float}:
            shifted = type(value)(entry + 3 for entry in value)
            yield Case(f"{name} shifted", case.arguments | {name: shifted})
            yield Case(f"{name} shorter", case.arguments | {name: value[:-1] or value})
    yield from perturbed(case)


def _values(name: str, array: Any, rng: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    yield f"{name} 10,000 times larger", {name: array * 1e4}
    # Factors keep zeros where they are, so a diagonal or triangular matrix stays one.
    factors = rng.uniform(0.5, 1.5, array.shape)
    if _symmetric(array):
        factors = np.outer(factors[0], factors[0])
    yield f"{name}'s entries scaled unevenly", {name: array * factors}
    if not _symmetric(array):
        yield f"{name} negated", {name: -array}


def _structure(
    name: str, matrix: Any, arrays: dict[str, Any]
) -> Iterator[tuple[str, dict[str, Any]]]:
    diagonal = np.count_nonzero(matrix) == np.count_nonzero(np.diag(matrix))
    if _symmetric(matrix) and not diagonal:
        return
    for axis, line in enumerate(("row", "column")):
        length = matrix.shape[axis]
        if length < 2:
            continue
        if not diagonal:
            repeated = matrix.take([*range(length - 1), 0], axis)
            yield f"a {line} of {name} repeated", {name: repeated}
        # Nothing says which other arguments run along this axis: the reference refuses bad guesses.
        others = [other for other in arrays if other != name and len(arrays[other]) == length][:3]
        for count in range(len(others) + 1):
            for along in combinations(others, count):
                shortened = {other: arrays[other][:-1] for other in along}
                yield (
                    f"a {line} of {name} left out",
                    {name: np.delete(matrix, -1, axis), **shortened},
                )


def _symmetric(array: Any) -> bool:
    """No generator makes such a matrix by chance, so the task must call for it."""
    return (
        array.ndim == 2 and 1 < len(array) == len(array.T) and walk.distance(array.T, array) < 1e-12
    )
