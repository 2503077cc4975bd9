"""`same_points`: judge a plot by the points that it shows, however they were drawn."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.checks.noise import Samples
from grader.model import AssignmentError, Comparison, Expected, Message, Verdict, msg
from grader.values.base import Arguments, Array
from grader.values.mismatch import PASSED

_NO_PLOT = Comparison(Verdict.BLANK, msg("No plot was drawn."))
_UNSEEN = 1e-4  # Of an axis's range: a tenth of a pixel, in a figure 1,000 pixels wide.
_FAR = 1 << 30  # In grid cells; two coordinates then fit in one integer.


def same_points(
    *,
    labels: bool = False,
    title: bool = False,
    legend: bool = False,
    scales: bool = False,
    lines: bool = False,
    figure: int | None = None,
    tolerance: float | None = None,
) -> "SamePoints":
    """Some axes show the reference's points, however they were drawn.

    Args:
        labels: Both axes need a label, in any words.
        title: It needs a title.
        legend: It needs a legend.
        scales: Each axis is linear or logarithmic as in the reference.
        lines: The reference's bare lines count beside its markers.
        figure: Only this one of the reference's figures counts, from 0.
        tolerance: A share of each axis's range. By default it is measured.

    Example:
        fit = plot(points=1, statement="Plot y against x.", check=same_points(labels=True))
    """
    if tolerance is not None and not (isinstance(tolerance, float) and 1e-8 <= tolerance < 1):
        raise AssignmentError("`tolerance` is a share of the range, from 1e-8 to below 1.")
    if not isinstance(figure, int | None):
        raise AssignmentError("`figure` is the number of one of the reference's figures, from 0.")
    return SamePoints(labels, title, legend, scales, lines, figure, tolerance)


@dataclass(frozen=True)
class _Axes:
    """One axes of `worker.figures.drawn`, validated, without the points that cannot be seen."""

    points: Array
    artist: Array
    marked: Array
    details: dict[str, Any]

    def has(self, name: str) -> bool:
        value = self.details.get(name)
        return value is True or (isinstance(value, str) and bool(value.strip()))

    def scale(self, axis: str) -> str:
        value = self.details.get(f"{axis}scale")
        return value if isinstance(value, str) else ""


def _read(figures: Any) -> list[_Axes]:
    found = []
    for figure in figures if isinstance(figures, list) else ():
        listed = figure.get("axes") if isinstance(figure, dict) else None
        for axes in listed if isinstance(listed, list) else ():
            if not isinstance(axes, dict):
                continue
            arrays = [axes.get(name) for name in ("points", "artist", "marked")]
            points, artist, marked = (
                a if isinstance(a, np.ndarray) else np.empty(()) for a in arrays
            )
            kinds = points.dtype.kind + artist.dtype.kind + marked.dtype.kind
            if kinds == "fib" and points.shape == (*artist.shape, 2) == (marked.size, 2):
                seen = np.isfinite(points[:, 0]) & np.isfinite(points[:, 1])
                if seen.any():
                    kept = slice(None) if seen.all() else seen
                    found.append(_Axes(points[kept], artist[kept], marked.ravel()[kept], axes))
    return found


@dataclass(frozen=True)
class SamePoints:
    labels: bool
    title: bool
    legend: bool
    scales: bool
    lines: bool  # The reference's bare lines count even beside markers.
    figure: int | None  # Which of the reference's figures; None for all.
    tolerance: float | None  # None: it is measured.

    def compare(self, got: Any, expected: Expected, arguments: Arguments) -> Comparison:
        wanted, drawn = self._wanted(expected.value), _read(got)
        if not drawn:
            return _NO_PLOT
        tolerance = self.tolerance or max(_UNSEEN, float(expected.noise or 0))
        with np.errstate(all="ignore"):
            for want in wanted:
                if not (found := self._find(want, drawn, tolerance)).passed:
                    return found
        return PASSED

    def noise(self, want: Any, others: list[Any], arguments: Arguments) -> Samples | None:
        wanted = self._wanted(want)
        if self.tolerance is not None:
            return None
        shares = (self._moved(wanted, _read(self._chosen(other))) for other in others)
        return Samples.of_shares(share for share in shares if share is not None)

    def _moved(self, wanted: list[_Axes], again: list[_Axes]) -> float | None:
        """How far any point moved in another run, as a share of its axis's range."""
        before, after = ([self._counted(axes) for axes in run] for run in (wanted, again))
        if list(map(len, before)) != list(map(len, after)):
            return None
        grids = (_Grid(axes, 0.5) for axes in wanted)  # One cell is the whole range.
        moves = zip(grids, before, after, strict=True)
        return float(max(np.abs(g.place(new) - g.place(old)).max() for g, old, new in moves))

    def _counted(self, axes: _Axes) -> Array:
        everything = self.lines or not axes.marked.any()
        return axes.points if everything else axes.points[axes.marked]

    def _chosen(self, figures: Any) -> Any:
        one = self.figure is not None and isinstance(figures, list)
        return figures[self.figure :][:1] if one else figures

    def form(self, got: Any) -> Comparison:
        verdicts = [self._dressed(axes, None) for axes in _read(got)] or [_NO_PLOT]
        return next((found for found in verdicts if found.passed), verdicts[-1])

    def _wanted(self, figures: Any) -> list[_Axes]:
        if not (wanted := _read(self._chosen(figures))):
            which = "" if self.figure is None else f" in figure {self.figure}, counting from 0"
            raise AssignmentError(f"the reference draws no points, lines or bars{which}.")
        return wanted

    def _find(self, want: _Axes, drawn: list[_Axes], tolerance: float) -> Comparison:
        grid = _Grid(want, tolerance)
        right = grid.place(self._counted(want))
        results = []
        for axes in reversed(drawn):
            shown, extra = _overlap(grid.place(axes.points), axes, right)
            if shown == 1 and not extra:
                results.append((2.0, self._dressed(axes, want)))
                if results[-1][1].passed:
                    return PASSED
            else:
                results.append((shown, _differs(shown, extra, len(right))))
        best, found = max(results, key=lambda result: result[0])
        if best < 1:
            for axes in drawn:
                if _overlap(grid.place(axes.points[:, ::-1]), axes, right)[0] == 1:
                    text = msg("The axes are swapped: what is on x belongs on y.")
                    return Comparison(Verdict.SWAPPED, text)
        if best < 0.5:
            for axes in drawn:
                if hint := _one_coordinate(grid.place(axes.points), right):
                    return Comparison(Verdict.WRONG, hint)
        return found

    def _dressed(self, axes: _Axes, want: _Axes | None) -> Comparison:
        if self.labels and not (axes.has("xlabel") and axes.has("ylabel")):
            return Comparison(Verdict.LABELS, msg("Both axes of the plot need a label."))
        if self.title and not axes.has("title"):
            return Comparison(Verdict.LABELS, msg("The plot needs a title."))
        if self.legend and not axes.has("legend"):
            return Comparison(Verdict.LABELS, msg("The plot needs a legend."))
        for axis in "xy":
            if self.scales and want and axes.scale(axis) != want.scale(axis):
                text = msg(
                    "The {axis} axis needs the scale `{scale}`.", axis=axis, scale=want.scale(axis)
                )
                return Comparison(Verdict.PROPERTY, text)
        return PASSED


class _Grid:
    """Coordinates in which the tolerance is half a unit, as distances look on the reference."""

    def __init__(self, want: _Axes, tolerance: float) -> None:
        self.logs = [
            want.scale(axis) == "log" and bool((values > 0).all())
            for axis, values in zip("xy", want.points.T, strict=True)
        ]
        self.frames = []
        for values in self._scaled(want.points):
            low, high = values.min(), values.max()
            extent = max(high - low, 1e-6 * max(abs(low), abs(high)))
            self.frames.append((low, 2 * tolerance * (extent or 1)))

    def _scaled(self, points: Array) -> list[Array]:
        pairs = zip(self.logs, points.astype(float, copy=False).T, strict=True)
        return [np.log(values) if log else values for log, values in pairs]

    def place(self, points: Array) -> Array:
        pairs = zip(self._scaled(points), self.frames, strict=True)
        placed = np.stack([(values - low) / cell for values, (low, cell) in pairs], axis=1)
        return np.asarray(np.fmax(np.fmin(placed, _FAR), -_FAR))


def _beside(points: Array, others: Array) -> Array:
    """Which points have one of the others beside them.

    Two points within half a cell of each other share a cell in one of four shifted grids.
    """
    found = np.zeros(len(points), bool)
    for shift in ((0.25, 0.25), (0.75, 0.25), (0.25, 0.75), (0.75, 0.75)):
        if found.all() or not len(others):
            break
        cells = np.sort(_cells(others, shift))
        sought = _cells(points[~found], shift)
        found[~found] = cells[np.searchsorted(cells, sought) % len(cells)] == sought
    return found


def _cells(points: Array, shift: tuple[float, float]) -> Array:
    x, y = (np.floor(points[:, at] + shift[at]).astype(np.int64) for at in (0, 1))
    return np.asarray((x << 32) + y)


def _overlap(points: Array, axes: _Axes, right: Array) -> tuple[float, int]:
    """The share of the right points that are shown, and how many others spoil the picture."""
    plain = points[axes.marked] if axes.marked.any() else points
    if plain.shape == right.shape and np.abs(plain - right).max() <= 0.5:
        return 1, 0  # The same points in the same order, as nearly always.
    hit = _beside(points, right)
    _, artist, sizes = np.unique(axes.artist, return_inverse=True, return_counts=True)
    series = (2 * np.bincount(artist, hit) > sizes)[artist]
    # What mostly runs elsewhere, as a bare line or a straight row of markers, is a guide: it
    # neither earns nor costs anything.
    data = series | (axes.marked & ~_straight(points, artist, sizes)[artist])
    if (data & ~axes.marked).any() and _beside(right, points[data & axes.marked]).all():
        data &= axes.marked  # A good fit runs through the points, and is still a guide.
    # A few markers may highlight something, but a series must not go on past the right points.
    apart = int((data & ~series & ~hit).sum())
    extra = int((data & series & ~hit).sum()) + apart * (apart > 2 + len(right) // 100)
    return float(_beside(right, points[data & hit]).mean()), extra


def _straight(points: Array, artist: Array, sizes: Array) -> Array:
    """Which artists have three or more points, all on one line."""
    x, y = (values - (np.bincount(artist, values) / sizes)[artist] for values in points.T)
    xx, yy, xy = (np.bincount(artist, product) for product in (x * x, y * y, x * y))
    return np.asarray((sizes > 2) & (xx * yy - xy**2 <= 1e-9 * (xx + yy) ** 2))


def _differs(shown: float, extra: int, count: int) -> Comparison:
    if shown == 1:
        text = msg("The right points are there, among {count} that do not belong.", count=extra)
    elif shown and not extra:
        text = msg(
            "The plot lacks {missing} of the {count} points.",
            missing=round((1 - shown) * count),
            count=count,
        )
    else:
        return Comparison(Verdict.WRONG, msg("No plot shows the points that were asked for."))
    return Comparison(Verdict.SOME_ENTRIES, text)


def _one_coordinate(points: Array, right: Array) -> Message | None:
    if not len(right) <= len(points) <= 2 * len(right) + 200:
        return None
    x, y = (_beside(right * axis, points * axis).all() for axis in ((1, 0), (0, 1)))
    if x and y:
        return msg("The x and y values are right, but paired wrongly. Was only one of them sorted?")
    if x or y:
        good, bad = "xy" if x else "yx"
        return msg("The {good} values are right, but the {bad} values are not.", good=good, bad=bad)
    return None
