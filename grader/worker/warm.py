"""Import and exercise libraries before the fork, so that no submission pays for first use."""

import gc
import io
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from grader.values import wire
from grader.values.base import is_data_class
from grader.worker import peers
from grader.worker.answers import Answers
from grader.worker.faults import Code
from grader.worker.loader import shell
from grader.worker.protocol import Call, frame
from grader.worker.statements import split

_warmed: set[str] = set()
_USUAL_CLASSES = (
    bool,
    int,
    float,
    str,
    tuple,
    dict,
    np.float64,
    np.bool_,
    FunctionType,
    ModuleType,
)
_REHEARSAL = """
import numpy as np
def solve(A, b):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    np.testing.assert_allclose(np.linalg.lstsq(A, b)[0], np.linalg.solve(A.T @ A, A.T @ b))
    return [np.linalg.matrix_rank(A), np.linalg.norm(np.linalg.inv(A) @ b), np.linalg.pinv(A)]
"""


def warm(libraries: Iterable[str]) -> None:
    for name in libraries:
        if name in _warmed:
            continue
        _warmed.add(name)
        gc.disable()
        with suppress(ImportError):  # The submission's own import will say so.
            import_module(name)
            _EXERCISES.get(name, lambda: None)()
        gc.enable()
        gc.freeze()  # A collection in a fork would copy every page that it visits.


def _numpy() -> None:
    """Our own code too: Python specialises a function over its first few calls."""
    scope: dict[str, Any] = {}
    exec(_REHEARSAL, scope)
    call = Call("solve", wire.encode([np.random.default_rng(0).normal(size=(3, 3)), np.ones(3)]), 9)
    for _ in range(10):
        split(_REHEARSAL, str)
        answers = Answers(Code(scope))
        answers.reach("solve")
        frame(answers.describe("solve"))
        frame(answers.call(call))
    repr(np.eye(2))
    peers.modules()
    for usual in _USUAL_CLASSES:
        is_data_class(usual)  # It remembers, and its first look at a class is slow.


def _pandas() -> None:
    for _ in range(10):
        table = sys.modules["pandas"].read_csv(io.StringIO("a,b,c\n1,2.5,x\n2,3.5,y\n"))
        table.iloc[:, :2].to_numpy()
        table["a"].to_numpy()
    repr(table)
    repr(table.describe())


def _drawing() -> None:
    from grader.worker import backend

    plt = import_module("matplotlib.pyplot")
    plt.scatter([1, 2], [1, 2])
    plt.plot([1, 2], [1, 2])
    backend.png(plt.gcf())
    plt.close("all")
    backend.records.clear()


def _sympy() -> None:
    """Its first sum, product or matrix imports a further part of it."""
    sp = sys.modules["sympy"]
    x, n = sp.Symbol("x"), sp.Symbol("n", integer=True, positive=True)
    matrix = sp.MatrixSymbol("A", n, n)
    values = [sp.diff(sp.sin(x) / (x + 1), x), (matrix.T @ matrix).I - 2 * matrix, x * sp.eye(2)]
    repr(wire.decode(wire.encode(values)))


def _ipython() -> None:
    shell().transform_cell("%time x = 1")
    shell().display_formatter.format([1])


def _numba() -> None:
    """Its first compilation loads its own tables, which takes a second."""
    sys.modules["numba"].njit(lambda values: values.sum())(np.ones(2))


_EXERCISES = {
    "numba": _numba,
    "numpy": _numpy,
    "pandas": _pandas,
    "sympy": _sympy,
    "matplotlib.backends.backend_agg": _drawing,
    "IPython": _ipython,
}
