"""The other right answers of routines that have several: other signs, another order."""

from collections.abc import Callable
from typing import Any

from grader.worker.rounding.routines import module_of

# From a routine's results to others that are as right.
_OTHERWISE: dict[str, Callable[..., Any]] = {
    "eig": lambda values, *vectors: (values[::-1], *(-each[:, ::-1] for each in vectors)),
    "eigh": lambda values, vectors: (values, -vectors),
    "eigsh": lambda values, vectors: (values, -vectors),
    "svd": lambda left, values, right: (-left, values, -right),
    "svds": lambda left, values, right: (-left, values, -right),
    "qr": lambda q, r, *pivots: (-q, -r, *pivots),
}
# The same, where the result is one array.
_OTHERWISE_ALONE: dict[str, Callable[[Any], Any]] = {
    "eigvals": lambda values: values[::-1],
    "roots": lambda roots: roots[::-1],
    "null_space": lambda basis: -basis,
    "orth": lambda basis: -basis,
}
ROUTINES = frozenset({*_OTHERWISE, *_OTHERWISE_ALONE})


def choosing_otherwise(routine: Any) -> Any:
    """`routine`, making the other choice wherever it is free to.

    choosing_otherwise(np.roots)([1, -3, 2])  # array([1., 2.]), not array([2., 1.])
    """
    name = getattr(routine, "__name__", "")
    if name not in ROUTINES or not module_of(routine).startswith(("numpy", "scipy")):
        return routine

    def otherwise(*args: Any, **options: Any) -> Any:
        result = routine(*args, **options)
        if not isinstance(result, tuple):
            return _OTHERWISE_ALONE[name](result) if name in _OTHERWISE_ALONE else result
        return getattr(result, "_make", tuple)(_OTHERWISE[name](*result))

    return otherwise
