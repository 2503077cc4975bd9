"""Tell whether two samples come from one distribution, with a proven rate of false alarms.

If they do, then given the pooled draws, every way to split them into the two samples is equally
likely. So the number of the first sample's draws below any threshold is hypergeometric, whatever
the distribution, and however the threshold was chosen from the pooled draws. Each threshold of
each feature is one such test, and they share the allowed rate between them.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from grader.values.base import Array

# For one case; so a task of up to 100 cases fails a right method less than once in a million.
FALSE_ALARM = 1e-8
# The shares of the pooled draws that lie below the thresholds: finer in the tails.
_TAIL = np.geomspace(0.002, 0.08, 12)
_SHARES = np.concatenate([_TAIL, np.linspace(0.1, 0.9, 33), 1 - _TAIL])
# Closer standardised values count as one, so that round-off cannot split a discrete value in two.
_SAME = 1e-5


def standardised(pooled: Array, overall: float) -> Array:
    """Each column of `pooled`, from its median and in units of its range.

    A column that varies only by round-off, beside itself or the size `overall`, stays that small.
    """
    low, middle, high = np.quantile(pooled, [0.01, 0.5, 0.99], axis=0)
    unit = np.where(high > low, high - low, np.ptp(pooled, axis=0))
    unit = np.maximum(unit, np.maximum(1e-4 * np.abs(middle), 1e-7 * overall))
    return np.asarray((pooled - middle) / np.where(unit > 0, unit, 1))


def differing(features: Array, first: int) -> Array:
    """For each column of `features`, whether its `first` rows are distributed unlike the others."""
    allowed = math.log(FALSE_ALARM / (2 * len(_SHARES) * features.shape[1]))  # 2: either tail.
    return np.array([_least_log_chance(column, first) < allowed for column in features.T])


def _least_log_chance(column: Array, first: int) -> float:
    total, order = len(column), np.argsort(column, kind="stable")
    values = column[order]
    cuts = 1 + np.flatnonzero(np.diff(values) > _SAME * np.maximum(1, np.abs(values[1:])))
    if len(cuts) > len(_SHARES):
        cuts = cuts[np.minimum(cuts.searchsorted(_SHARES * total), len(cuts) - 1)]
    below = np.cumsum(order < first)[cuts - 1]
    # Too few below a threshold is too many above it, so only one tail needs a formula.
    few = below * total < cuts * first
    side, count = np.where(few, total - cuts, cuts), np.where(few, first - below, below)
    return float(_log_tail(count, side, first, total).min(initial=0))


def _log_tail(count: Array, side: Array, first: int, total: int) -> Array:
    """An upper bound on the log chance that `count` or more of `first` draws are among `side`."""
    logs = _log_factorials(total)

    def ways(among: Any, chosen: Any) -> Array:
        return np.asarray(logs[among] - logs[chosen] - logs[among - chosen])

    exactly = ways(side, count) + ways(total - side, first - count) - ways(total, first)
    # Each further term is at most this share of the last, so a geometric series bounds their sum.
    ratio = (side - count) * (first - count) / ((count + 1.0) * (total - side - first + count + 1))
    return np.asarray(exactly - np.log(np.maximum(1 - ratio, 1e-300)))


@lru_cache(maxsize=4)
def _log_factorials(most: int) -> Array:
    return np.concatenate([[0.0], np.cumsum(np.log(np.arange(1, most + 1)))])
