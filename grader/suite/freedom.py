"""Name the check that allows for a freedom in an answer: its sign, its order, its basis."""

from contextlib import suppress
from typing import Any

import numpy as np

from grader import checks
from grader.model import AssignmentError, Check, Expected
from grader.values.walk import numbers


def check_allowing(other: Any, want: Any) -> str | None:
    """The strictest check under which `other` passes for `want`, as an author would write it.

    check_allowing((2.0, [-1.0, 0.5]), (2.0, [1.0, -0.5]))  # "each(close(), up_to_sign())"
    """
    if _passes(checks.close(), other, want):
        return "close()"
    if _passes(checks.any_order(), other, want):
        return "any_order()"
    if isinstance(want, tuple) and isinstance(other, tuple) and len(other) == len(want):
        parts = [check_allowing(*pair) for pair in zip(other, want, strict=True)]
        return None if None in parts else f"each({', '.join(map(str, parts))})"
    if (array := numbers(want)) is None or (theirs := numbers(other)) is None:
        return None
    if _passes(checks.up_to_sign(), theirs, array):
        return "up_to_sign()"
    # Every number is a multiple of every other, and all full square matrices span one space.
    if array.size > 1 and _passes(checks.up_to_scale(), theirs, array):
        return "up_to_scale()"
    tall = array.ndim == 2 and 1 < array.shape[1] < array.shape[0]
    return "same_span()" if tall and _passes(checks.same_span(), theirs, array) else None


def _passes(check: Check, other: Any, want: Any) -> bool:
    with suppress(AssignmentError), np.errstate(all="ignore"):  # It may not suit such an answer.
        return check.compare(other, Expected(want), {}).passed
    return False
