"""Decide which declared mistake, if any, a wrong answer comes from."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from grader.grading.trials import Attempt
from grader.values.base import type_for
from grader.values.walk import is_inexact, leaves


def best_fit(failure: Attempt, attempts: Sequence[Attempt]) -> str:
    """Of the mistakes that give this answer, the one that best explains all the task's cases."""
    if not failure.mistakes:
        return ""
    misfits = {name: sum(not _fits(name, made) for made in attempts) for name in failure.mistakes}
    best = min(misfits, key=misfits.__getitem__)
    # A wrong True, label or exception matches by chance, so nothing may speak against it.
    # Numbers seldom do, but a tiny case can agree where most others do not.
    allowed = sum(not made.passed for made in attempts) // 2
    return best if misfits[best] <= allowed * is_telling(failure.outcome.value) else ""


def _fits(name: str, made: Attempt) -> bool:
    trial = made.trial
    if name in trial.raises:  # On singular input, round-off decides between raising and luck.
        return True
    if made.passed:
        return name not in trial.mistakes or is_telling(made.outcome.value)
    if made.outcome.exception in made.task.round_off_errors:
        return name in trial.mistakes
    return name in made.mistakes


def is_telling(value: object) -> bool:
    """Whether the value holds computed numbers, which do not agree by chance."""
    return any(
        type_for(type(leaf)).exact or (is_inexact(leaf) and np.any(leaf))
        for leaf in islice(leaves(value), 100)
    )
