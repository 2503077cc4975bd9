"""Compare tuples, lists and dicts part by part."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from msgspec import structs

from grader.checks.arrays import wrong_shape
from grader.checks.diagnosis import REORDERED
from grader.model import Check, Comparison, Expected, Verdict, msg
from grader.values.base import Arguments
from grader.values.mismatch import absent, wrong_type
from grader.values.printer import listed
from grader.values.walk import entries, is_series, length

CheckFor = Callable[[Any], Check]  # From a position or a key.
_PARTS_MARKED = 10  # After the first wrong one. A page shows no more.


def keyed(want: Any) -> dict[Any, Any]:
    return want if isinstance(want, dict) else dict(enumerate(entries(want) or ()))


def split(got: Any, want: Any) -> dict[Any, Any] | Comparison:
    """The answer's parts, under the keys or positions of the expected ones."""
    if isinstance(want, dict):
        if is_series(got) and len(got) == len(want) and got.index.nlevels == 1:
            labels = got.index.tolist()
            if all(isinstance(label, str | int | float) for label in labels):
                got = dict(zip(labels, entries(got) or (), strict=True))
        if not isinstance(got, dict):
            return wrong_type(got, want)
        if missing := [key for key in want if key not in got]:
            text = msg("The answer lacks these keys: {keys}.", keys=listed(missing))
            return Comparison(Verdict.LABELS, text)
        if len(got) > len(want):
            extra = listed(key for key in got if key not in want)
            text = msg("The answer has keys that were not asked for: {keys}.", keys=extra)
            return Comparison(Verdict.LABELS, text)
        return got
    if isinstance(got, np.ndarray) and got.shape == (1, len(want)) and len(want) > 1:
        got = got[0]
    if (count := length(got)) is not None:
        return keyed(got) if count == len(want) else wrong_shape(got, (count,), (len(want),))
    if isinstance(want, tuple) and not absent(got):
        text = msg("A tuple of {count} values was expected, such as `a, b`.", count=len(want))
        return Comparison(Verdict.TYPE, text)
    return wrong_type(got, want)


def noise_of_parts(
    want: Any, others: list[Any], arguments: Arguments, check_for: CheckFor
) -> dict[Any, Any]:
    splits = [parts for other in others if isinstance(parts := split(other, want), dict)]
    return {
        key: check_for(key).noise(part, [parts[key] for parts in splits], arguments)
        for key, part in keyed(want).items()
    }


def compare_parts(
    got: Any, expected: Expected, arguments: Arguments, check_for: CheckFor
) -> Comparison:
    parts = split(got, expected.value)
    if isinstance(parts, Comparison):
        return parts
    wanted, noises = keyed(expected.value), expected.noise or {}

    def judge(key: Any, part: Any) -> Comparison:
        return check_for(key).compare(part, Expected(wanted[key], noises.get(key)), arguments)

    by_position = not isinstance(expected.value, dict)
    found = together(((key, judge(key, parts[key])) for key in wanted), by_position=by_position)
    if not found.passed and by_position and len(wanted) > 1:
        backwards = zip(wanted, reversed(parts.values()), strict=True)
        if all(judge(key, part).passed for key, part in backwards):
            if len(wanted) > 2:
                return Comparison(Verdict.REORDERED, REORDERED, margin=found.margin)
            text = msg("The two values are right, but swapped. Return them the other way round.")
            return Comparison(Verdict.SWAPPED, text, margin=found.margin)
    return found


def together(
    comparisons: Iterable[tuple[Any, Comparison]], *, by_position: bool = False
) -> Comparison:
    """What the first part to fail says, with the marks of each; or a pass, with all their notes.

    Args:
        comparisons: Each with its part's key, or with None if there is only one part.
        by_position: The keys are places in a sequence, not labels.
    """
    notes, margins = [], []
    remaining = iter(comparisons)
    for key, found in remaining:
        if not found.passed:
            if key is not None:
                name = listed([key if by_position else str(key)])
                text = found.message
                text = text and structs.replace(text, about=f"[{name}]{text.about}")
                parts = [(key, found), *islice(remaining, _PARTS_MARKED)]
                marks = {at: part.wrong for at, part in parts if part.wrong is not None}
                found = replace(found, message=text, wrong=marks or None)
            # A blank is a whole task not yet tried, and this one has been.
            return replace(found, verdict=Verdict.TYPE) if found.verdict is Verdict.BLANK else found
        notes += [note for note in found.notes if note not in notes]
        margins += [] if found.margin is None else [found.margin]
    return Comparison(Verdict.PASSED, notes=tuple(notes), margin=max(margins, default=None))
