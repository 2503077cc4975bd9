"""What a family of problems is made of."""

from collections.abc import Callable
from dataclasses import dataclass, field

import mpmath
import numpy as np

from grader import close

mpmath.mp.dps = 60


def largest(truth, **arguments):
    """Errors are weighed against the answer's largest entry, as linear algebra does."""
    return np.abs(truth).max()


def each_entry(truth, **arguments):
    """Each entry is asked for with digits of its own."""
    return np.abs(truth)


@dataclass(frozen=True)
class Family:
    name: str
    case: Callable  # From a generator to the arguments, by name.
    reference: Callable  # It ends in its only `return`, so that it can run as a script too.
    truth: Callable  # It is given the arguments at 60 digits.
    right: dict[str, Callable]
    wrong: dict[str, Callable]
    scale: Callable = largest  # What an error is weighed against.
    check: object = field(default_factory=close)
    canonical: Callable = np.asarray  # One form of an answer that has several.


def precise(value):
    """Floats at 60 digits; anything else as it is."""
    if isinstance(value, float):
        return mpmath.mpf(value)
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return np.vectorize(mpmath.mpf, otypes=[object])(value)
    return value


def solved(A, b):
    """A linear system's solution, at 60 digits."""
    return np.array(list(mpmath.lu_solve(mpmath.matrix(A.tolist()), mpmath.matrix(list(b)))))


def copied(method):
    """`method`, with its answer kept to four digits, as when it is copied from printed output."""
    return lambda **arguments: np.vectorize(lambda x: float(f"{x:.4g}"))(method(**arguments))
