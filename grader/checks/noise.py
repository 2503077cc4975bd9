"""Measure the tolerance of a whole answer, from runs whose steps were rounded at random."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from grader.checks import tolerance
from grader.checks.tolerance import EPS, RTOL, SAFETY, Data
from grader.model import Check, Expected
from grader.values.base import Arguments, Array
from grader.values.walk import is_inexact, largest, leaves, mapped

RUNS = 6  # See `tolerance.SAFETY`.
COARSE_RUNS = 2  # One may happen to move little.
# Most answers are so steady that the first runs tell all. One alone may happen not to move.
_FIRST_RUNS = 2
# An accepted solution's own error is seen directly, so fewer of its runs will do.
_ACCEPTED_RUNS = 3


@dataclass(frozen=True, eq=False)
class Samples:
    """What `Check.noise` gives for one array: the answer, and the runs lined up with it.

    `calibrate` puts the array's tolerance in its place.
    """

    want: Array
    runs: Sequence[Array]
    zeros_only: bool = False  # The author gave `rtol`, which settles every other entry.
    is_share: bool = False  # `want` is 1, and each run is 1 plus a share, such as an angle.
    eps: float = EPS  # Of the precision in which the reference answered.

    @classmethod
    def of_shares(cls, shares: Iterable[float]) -> "Samples":
        """For a check that tells by one number, from 0 to about 1, how far each run is off."""
        return cls(np.ones(()), [np.asarray(1 + share) for share in shares], is_share=True)


def calibrate(
    check: Check,
    want: Any,
    data: Any = (),
    *,
    rounded: Iterable[Any] = (),
    coarse: Iterable[Any] = (),
    accepted: Iterable[tuple[Any, Iterable[Any]]] = (),
) -> Expected:
    """The answer `want`, with the tolerance that `check` will allow each of its entries.

    `data` holds the numbers that it was computed from, or is a function that returns them.
    `rounded` and `coarse` yield the same method's answers with its steps rounded at random, by
    the usual errors and by `COARSE` times those. `accepted` pairs other methods' answers with
    their rounded ones. Each is read only as far as is needed.

        calibrate(close(), 0.3, {"x": 0.1}, rounded=[0.3 + 1e-16, 0.3 - 1e-16])
    """
    given, doubts = Data(data), [0.0]
    with np.errstate(all="ignore"):
        own = _Measured(check, want, given, rounded)
        others = [own.beside(answer, runs) for answer, runs in accepted]
        coarse_runs = own.lined_up(islice(coarse, COARSE_RUNS)) if own.is_unsteady() else {}

        def settle(path: Path, samples: Samples) -> Array:
            allowed, doubt = _settled(
                samples,
                own.spreads[path],
                coarse_runs[path].runs if path in coarse_runs else (),
                [spreads[path] for spreads in others if path in spreads],
                own.data_for(samples),
            )
            doubts.append(doubt)
            return allowed

        noise = _replaced(own.tree, settle)
    return Expected(want, noise, max(doubts))


def _settled(
    samples: Samples, spread: Array, coarse: Sequence[Array], others: list[Array], data: Data
) -> tuple[Array, float]:
    """One array's tolerance, and its doubt. `others` are the accepted solutions' spreads."""
    want = samples.want
    if coarse and tolerance.is_never_rounded(want, [*samples.runs, *coarse]):
        spread = np.zeros(want.shape)
    cancelled = not samples.is_share and tolerance.has_cancelled(want, spread, coarse, data)
    found = tolerance.allowance(want, spread, data, cancelled)
    allowed = found.allowed if samples.runs else tolerance.unmeasured(want)
    if samples.eps > EPS:  # PyTorch and JAX work in single precision, and their steps are not seen.
        allowed = np.maximum(allowed, (spread == 0) * SAFETY * samples.eps * largest(want))
    # Another method's round-off counts too, but chaos in it would excuse any error.
    most = tolerance.DOUBTFUL * (data.ceiling if cancelled else largest(data.scales(want)))
    for other in others:
        allowed = np.maximum(allowed, np.minimum(SAFETY * other, most))
    if samples.zeros_only:
        return np.where(found.zeros, allowed, 0), 0
    return np.asarray(allowed), found.doubt


def rescaled(check: Check, expected: Expected, want: Any) -> Expected | None:
    """The tolerance of `expected` scaled to `want`, the same answer on other data.

    None if `want` needs runs of its own: round-off mattered in `expected`, or an entry of `want`
    is so much smaller than it was that it may have cancelled.
    """
    tree = check.noise(want, [], {})
    before, after = dict(_samples(check.noise(expected.value, [], {}))), dict(_samples(tree))
    if before.keys() != after.keys():
        return None
    scaled = {}
    for path, samples in after.items():
        old, new, allowed = np.abs(before[path].want), np.abs(samples.want), expected.noise
        for key in path:
            allowed = allowed[key]
        if old.shape != new.shape or not (largest(old) and largest(new)):
            return None
        share = 0 if samples.zeros_only else RTOL
        growth, extra = largest(new) / largest(old), allowed - share * old
        usual = (extra >= 0) & (extra <= 2 * RTOL * largest(old))
        if not (usual & (new >= tolerance.DOUBTFUL * old) & (new >= old * growth / 1e3)).all():
            return None
        scaled[path] = np.asarray(share * new + extra * growth)
    return Expected(want, _replaced(tree, lambda path, _: scaled[path]))


Path = tuple[Any, ...]  # The keys that lead to one array inside an answer.


class _Measured:
    """One method's rounded runs, and the spread of each array in its answer."""

    def __init__(self, check: Check, want: Any, data: Data, rounded: Iterable[Any]) -> None:
        self._check, self._want, self._data = check, want, data
        self.tree = check.noise(want, [], {})
        self.samples = dict(_samples(self.tree))
        if self.samples:
            rounded = iter(rounded)
            self._read(runs := list(islice(rounded, _FIRST_RUNS)))
            if not all(map(self._is_settled, self.samples.values())):
                self._read([*runs, *islice(rounded, RUNS - _FIRST_RUNS)])
        self.spreads = {
            path: tolerance.spread_of(samples.want, samples.runs, self.data_for(samples))
            for path, samples in self.samples.items()
        }

    def _read(self, runs: list[Any]) -> None:
        self.tree = self._check.noise(self._want, runs, {})
        self.samples = dict(_samples(self.tree))

    def _is_settled(self, samples: Samples) -> bool:
        enough = len(samples.runs) == _FIRST_RUNS
        return enough and tolerance.is_settled(samples.want, samples.runs, self.data_for(samples))

    def data_for(self, samples: Samples) -> Data:
        return Data() if samples.is_share else self._data

    def is_unsteady(self) -> bool:
        return any(
            tolerance.is_unsteady(samples.want, self.spreads[path], self.data_for(samples))
            for path, samples in self.samples.items()
        )

    def lined_up(self, answers: Iterable[Any]) -> dict[Path, Samples]:
        return dict(_samples(self._check.noise(self._want, list(answers), {})))

    def beside(self, answer: Any, rounded: Iterable[Any]) -> dict[Path, Array]:
        """Another method's spreads, around its own answer: its error must not excuse itself."""
        centres = self.lined_up([answer])
        if all(
            tolerance.is_as_steady(centre.want, run, self.spreads[path], self.data_for(centre))
            for path, centre in centres.items()
            for run in centre.runs
        ):
            return {}
        runs = self.lined_up(islice(rounded, _ACCEPTED_RUNS))
        return {
            path: tolerance.spread_of(centre.runs[0], runs[path].runs, self.data_for(centre))
            for path, centre in centres.items()
            if centre.runs
        }


def _samples(tree: Any, path: Path = ()) -> Iterator[tuple[Path, Samples]]:
    if isinstance(tree, Samples):
        yield path, tree
    elif isinstance(tree, dict):
        for key, part in tree.items():
            yield from _samples(part, (*path, key))


def _replaced(tree: Any, change: Callable[[Path, Samples], Any], path: Path = ()) -> Any:
    if isinstance(tree, dict):
        return {key: _replaced(part, change, (*path, key)) for key, part in tree.items()}
    return change(path, tree) if isinstance(tree, Samples) else tree


def jitter(arguments: Arguments, seed: int, scale: float = 1) -> dict[str, Any] | None:
    """`arguments` with every float off by `scale` rounding errors; None if they hold no float.

    This tries the round-off of code whose steps cannot be rounded: a student's, or a mistake.
    """
    from grader.worker.rounding.errors import Errors

    if not any(map(is_inexact, leaves(dict(arguments)))):
        return None
    errors = Errors(seed, scale)
    return dict(mapped(lambda leaf: errors.given(leaf) if is_inexact(leaf) else leaf, arguments))
