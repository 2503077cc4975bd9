"""Make `np.empty` give zeros, so that a grade never depends on what memory last held.

Students often leave an entry unset, such as the first of a time series. Zeros are what it may
hold anyway, so no right answer can be harmed.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np


def zero_unset_entries() -> None:
    """Only for a worker's own process, and never for a student's live notebook."""
    for name in ("empty", "empty_like"):
        setattr(np, name, _Zeroing(getattr(np, name)))


class _Zeroing:
    """Equal to the function that it replaces, which numba and astropy look up in their tables."""

    def __init__(self, allocate: Callable[..., Any]) -> None:
        functools.update_wrapper(self, allocate)
        self._allocate = allocate

    def __call__(self, *args: Any, **options: Any) -> Any:
        array = self._allocate(*args, **options)
        if type(array) is np.ndarray and array.dtype.kind in "biufc":
            array.fill(0)
        return array

    def __eq__(self, other: object) -> bool:
        return other is self or other is self._allocate

    def __hash__(self) -> int:
        return hash(self._allocate)

    def __reduce__(self) -> str:
        return self._allocate.__name__
