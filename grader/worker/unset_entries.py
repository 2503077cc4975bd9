"""Make `np.empty` give zeros, so that a grade never depends on what memory last held.

Students often leave an entry unset, such as the first of a time series. Zeros are what it may
hold anyway, so no right answer and no library can be harmed.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np


def zero_unset_entries() -> None:
    """Only for a worker's own process. Call it before importing numba, which notes the function."""
    for name in ("empty", "empty_like"):
        setattr(np, name, _zeroing(getattr(np, name)))


def _zeroing(allocate: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(allocate)
    def allocate_zeros(*args: Any, **options: Any) -> Any:
        array = allocate(*args, **options)
        if type(array) is np.ndarray and array.dtype.kind in "biufc":
            array.fill(0)
        return array

    return allocate_zeros
