"""Validate the settings that an author gives a task: texts, amounts and checks."""

import inspect
import math
import numbers
import re
from collections.abc import Callable
from typing import Any

from grader.checks import as_check, close, needs
from grader.model import AssignmentError, Check

CheckLike = Check | Callable[..., Any] | None

# What `\alpha`, `\beta`, `\frac`, `\rho`, `\vec` and `\theta` turn into outside a raw string.
_EATEN_BACKSLASH = re.compile(r"[\a\b\f\v]|\r[a-z]|(?<=[^\n\t])\t[a-z]")


def prose(value: object, what: str) -> str:
    """An author's text, in the form that catalogues know it by."""
    if not isinstance(value, str) or not value.strip():
        raise AssignmentError(f"{what} is missing; it must be text.")
    if _EATEN_BACKSLASH.search(value):
        raise AssignmentError(
            f'{what} has a backslash that Python read as an escape. Use a raw string: r"..."'
        )
    return inspect.cleandoc(value)


def amount(value: Any, what: str, *, zero: bool = False) -> float:
    number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (number and math.isfinite(value) and (value > 0 or zero and value == 0)):
        least = "0 or more" if zero else "above 0"
        raise AssignmentError(f"{what} must be a number, {least}, not {value!r}.")
    return float(value)


def checked_by(given: CheckLike, parameters: tuple[str, ...] = ()) -> Check:
    """The check, from whatever stands after `check=`."""
    check = close() if given is None else as_check(given)
    if unknown := sorted(needs(check) - {*parameters}):
        offered = ", ".join(f"`{name}`" for name in ("want", *parameters))
        raise AssignmentError(
            f"its check asks for `{unknown[0]}`. After the answer, a check may take {offered}."
        )
    return check


def accepts(function: Callable[..., Any], count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    return True
