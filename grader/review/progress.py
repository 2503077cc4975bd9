"""Count what each marker has marked, and their mean, so that a stricter one shows."""

import statistics
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from grader.review.state import ClassState


class Tally(NamedTuple):
    """One marker's marks on one task."""

    answers: int
    mean: float


def tallies(state: ClassState, markers: Iterable[str]) -> dict[str, dict[str, Tally]]:
    """By marker and task, with all `markers`. A team's answer counts once; a stale mark never."""
    given: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    given.update({marker: defaultdict(list) for marker in markers})
    for key in state.order(hide_names=True):
        for task, mark in state.grade(key).marks.items() if state.team(key)[0] == key else ():
            if mark.points is not None and not mark.stale:
                given[state.marking.judgements[key, task].marker][task].append(mark.points)
    return {
        marker: {
            task: Tally(len(points), statistics.fmean(points)) for task, points in tasks.items()
        }
        for marker, tasks in given.items()
    }
