"""Say why a value cannot be the answer: it is missing, of another type, or not finite."""

from typing import Any

import numpy as np

from grader.model import Comparison, Verdict, msg
from grader.values.base import type_for
from grader.values.printer import type_name
from grader.values.walk import has_nan, is_table, leaves, numbers
from grader.values.wire import Foreign

PASSED = Comparison(Verdict.PASSED)
WRONG_VALUE = Comparison(Verdict.WRONG, msg("The value is not the right one."))


def absent(got: Any) -> Comparison | None:
    """The verdict on something that is no answer to any task."""
    if got is None:
        return Comparison(
            Verdict.NOTHING,
            msg("The answer is `None`. Is a `return` missing? Printing does not return a value."),
        )
    if got is Ellipsis:
        return Comparison(Verdict.BLANK, msg("The answer is still `...`."))
    if not isinstance(got, Foreign):
        return type_for(type(got)).defect(got)
    name = type_name(got)
    if name in ("generator", "map", "filter", "zip"):
        text = msg("The answer is a lazy `{type}`, not its values. Use `list(...)`.", type=name)
    elif name in ("function", "method", "builtin_function_or_method"):
        text = msg("The answer is a function, not its result. Are the `()` of a call missing?")
    else:
        text = msg("The answer is a `{type}` object, not a plain value.", type=name)
    return Comparison(Verdict.TYPE, text)


def wrong_type(got: Any, want: Any) -> Comparison:
    """The verdict on `got`, which is not of a type that can stand for `want`."""
    if verdict := absent(got):
        return verdict
    if isinstance(want, str | bool) or numbers(want) is None or is_table(want):
        text = msg(
            "The answer is of type `{got}`, but `{want}` was expected.",
            got=type_name(got),
            want=type_name(want),
        )
    elif isinstance(got, str):
        text = msg("The answer is text. Give the numbers themselves, without quotes or formatting.")
    elif isinstance(got, tuple) and not isinstance(want, tuple):
        text = msg(
            "The answer is a tuple of {count} things. Give only the one asked for.", count=len(got)
        )
    elif isinstance(got, list | tuple | np.ndarray) or is_table(got):
        text = msg("The answer holds something other than numbers, or rows of unequal length.")
    else:
        text = msg("The answer is of type `{got}`, but numbers were expected.", got=type_name(got))
    return Comparison(Verdict.TYPE, text)


def not_finite() -> Comparison:
    """The verdict on NaN or infinity where a number belongs."""
    text = msg(
        "The answer holds NaN or infinity. Look for a division by zero, an overflow, or the root"
        " or logarithm of a negative number."
    )
    return Comparison(Verdict.NAN, text)


def defect_in(got: Any) -> Comparison | None:
    """The verdict on the first thing inside `got` that no answer may hold."""
    inside = (leaf for leaf in leaves(got) if leaf is not None and leaf is not Ellipsis)
    return next(filter(None, map(absent, inside)), None)


def well_formed(got: Any) -> Comparison:
    """All that can be said with no expected value."""
    if verdict := absent(got) or defect_in(got):
        return verdict
    return not_finite() if has_nan(got) else PASSED
