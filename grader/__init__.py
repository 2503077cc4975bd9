"""Gabarito's public names, imported on first use so that the command line starts at once."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

_HOMES = {
    "grader.spec": "task case hidden scenario mistake",
    "grader.kinds.variable": "variable",
    "grader.kinds.true_false": "true_false",
    "grader.kinds.choice": "choice",
    "grader.kinds.written": "written",
    "grader.kinds.tested": "tested",
    "grader.kinds.plot": "plot",
    "grader.checks": (
        "close same_span up_to_sign up_to_scale any_order satisfies each same_points"
        " same_distribution"
    ),
    "grader.model": "Landmark Limits msg",
    "grader.model.drawing": "Drawing Shape",
    "grader.scenarios": "observe",
    "grader.scenarios.cells": "run_test",
    "grader.selfcheck": "check",
    "grader.worker.variant": "student_seed",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    return getattr(import_module(_HOME_OF[name]), name)
