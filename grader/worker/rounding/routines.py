"""What is known of the numerical libraries' routines: how each of them rounds."""

from enum import Enum, auto
from types import ModuleType
from typing import Any

import numpy as np


class Rounds(Enum):
    """How a routine's result is moved."""

    NEVER = auto()  # It only moves numbers about, or is not a numerical library's.
    RESULT = auto()  # Each entry of its result, by a share of itself.
    BOTH = auto()  # Its inputs too, so that `sin(pi)` is seen to be zero.
    SUM = auto()  # By a share of the sum of its terms' sizes.
    SOLVER = auto()  # Its inputs, then its result by a share of the largest entry.
    SPECTRAL = auto()  # As a solver, but its input loses all structure except symmetry.
    WHOLE = auto()  # It gives a whole number, which must not flip.
    RANGE = auto()  # `arange`, whose length must not flip.
    GROUPS = auto()  # It holds a table, to sum up later: the table is moved.


def _named(rounds: Rounds, names: str) -> dict[str, Rounds]:
    return dict.fromkeys(names.split(), rounds)


_BY_NAME = {
    **_named(
        Rounds.NEVER,
        """abs absolute fabs negative positive sign copysign conj conjugate maximum minimum fmax
        fmin nextafter spacing ulp frexp ldexp modf rint heaviside isclose equal not_equal less
        less_equal greater greater_equal matrix_rank fftshift ifftshift toeplitz circulant hankel
        block_diag diagsvd diagonal matrix_transpose train_test_split shuffle rvs mode rankdata""",
    ),
    **_named(Rounds.RESULT, "linspace logspace geomspace fftfreq rfftfreq hilbert vander"),
    **_named(
        Rounds.BOTH,
        """norm vector_norm matrix_norm det slogdet cond matrix_power multi_dot kron outer cross
        prod cumprod nanprod std var nanstd nanvar sem skew kurt cov corr corrcoef corrwith
        autocorr average diff ediff1d gradient pct_change interp interpolate trapezoid trapz
        simpson cumulative_trapezoid roots poly polyval polyder polyint polymul polydiv sinc angle
        median quantile percentile describe agg aggregate pivot_table""",
    ),
    **_named(
        Rounds.SUM,
        """sum fsum nansum cumsum mean fmean nanmean trace dot vdot inner matmul tensordot einsum
        convolve correlate""",
    ),
    **_named(Rounds.SOLVER, "polyfit chebfit legfit"),
    **_named(Rounds.SPECTRAL, "eig eigh eigvals eigvalsh svd schur"),
    **_named(Rounds.WHOLE, "int floor ceil trunc"),
    **_named(Rounds.RANGE, "arange"),
    **_named(Rounds.GROUPS, "groupby rolling expanding ewm resample"),
}
# For the routines that are not named above. The first match counts.
_BY_MODULE = {
    "numpy.linalg": Rounds.SOLVER,
    "numpy.fft": Rounds.SOLVER,
    "numpy.polynomial": Rounds.BOTH,
    "scipy.linalg": Rounds.SOLVER,
    "scipy.sparse.linalg": Rounds.SOLVER,
    "scipy.fft": Rounds.SOLVER,
    "scipy.signal": Rounds.SOLVER,
    "scipy.sparse": Rounds.NEVER,
    "scipy": Rounds.BOTH,
    "sklearn": Rounds.BOTH,
    "statsmodels": Rounds.BOTH,
    "statistics": Rounds.BOTH,
    "math": Rounds.BOTH,
    "cmath": Rounds.BOTH,
}
_LIBRARIES = {"builtins", "numpy", "pandas", *(name.partition(".")[0] for name in _BY_MODULE)}


def how_it_rounds(routine: Any) -> Rounds:
    """Look a function, method or callable object up by its name, and then by its module.

    how_it_rounds(np.linalg.solve)  # Rounds.SOLVER
    """
    if isinstance(routine, np.ufunc):
        return _BY_NAME.get(routine.__name__, Rounds.BOTH)
    module = module_of(routine)
    if module.partition(".")[0] not in _LIBRARIES:
        return Rounds.NEVER
    if rounds := _BY_NAME.get(getattr(routine, "__name__", "")):
        return rounds
    return next((how for name, how in _BY_MODULE.items() if module.startswith(name)), Rounds.NEVER)


def owner_of(routine: Any) -> Any:
    """The object whose method this is, or None."""
    owner = getattr(routine, "__self__", None)
    return None if isinstance(owner, ModuleType) else owner


def module_of(routine: Any) -> str:
    """The name of the module that defines it."""
    return str(getattr(routine, "__module__", None) or type(owner_of(routine)).__module__)
