"""Import and exercise libraries before the fork, so that no submission pays for first use."""

import gc
import io
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module

import numpy as np

from grader.worker.loader import shell

_warmed: set[str] = set()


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
    matrix = np.random.default_rng(0).normal(size=(4, 3))
    np.linalg.lstsq(matrix, matrix[:, 0])
    repr(np.linalg.pinv(matrix))
    import_module("numpy.testing")


def _pandas() -> None:
    frame = sys.modules["pandas"].read_csv(io.StringIO("a,b,c\n1,2.5,x\n2,3.5,y\n"))
    frame.iloc[:, :2].to_numpy()
    repr(frame)
    repr(frame.describe())


def _pyplot() -> None:
    from grader.worker import backend

    plt = sys.modules["matplotlib.pyplot"]
    for _ in range(2):
        plt.scatter([1, 2], [1, 2])
        plt.plot([1, 2], [1, 2])
        backend.png(plt.gcf())
        plt.close("all")
    backend.records.clear()


def _ipython() -> None:
    shell().transform_cell("%time x = 1")
    shell().display_formatter.format([1])


_EXERCISES = {"numpy": _numpy, "pandas": _pandas, "matplotlib.pyplot": _pyplot, "IPython": _ipython}
