"""Describe what a matplotlib figure shows as plain data, without rendering it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

_NONE = ("", " ", "None", "none", None)


def drawn(figure: Any) -> dict[str, Any]:
    return {"axes": [_axes(axes, figure) for axes in figure.axes if axes.get_visible()]}


def _axes(axes: Any, figure: Any) -> dict[str, Any]:
    # One array for all artists: a loop may have drawn thousands of them, one point each.
    artists = [] if axes.name == "3d" else list(_artists(axes))
    arrays = [np.ma.filled(np.asanyarray(points, float), np.nan) for points, _ in artists]
    sizes = [len(points) for points in arrays]
    titles = [axes.get_title(side) for side in ("center", "left", "right")]
    return {
        "points": np.concatenate([np.empty((0, 2)), *arrays]),
        "artist": np.repeat(np.arange(len(sizes), dtype=np.int32), sizes),
        "marked": np.repeat(np.array([marked for _, marked in artists], bool), sizes),
        "xlabel": axes.get_xlabel() or figure.get_supxlabel(),
        "ylabel": axes.get_ylabel() or figure.get_supylabel(),
        "title": "".join(titles) or figure.get_suptitle(),
        "legend": axes.get_legend() is not None or bool(figure.legends),
        "xscale": axes.get_xscale(),
        "yscale": axes.get_yscale(),
    }


def _artists(axes: Any) -> Iterator[tuple[Any, bool]]:
    """Each artist's points, and whether they are shown one by one rather than as a bare line.

    Whatever is not placed in data coordinates (`axhline`, `axline`, fills) is decoration,
    as are error bars.
    """
    caps = {cap for bars in axes.containers if hasattr(bars, "has_yerr") for cap in bars.lines[1]}
    for line in filter(_visible, axes.lines):
        points, marked = line.get_xydata(), line.get_marker() not in _NONE
        joined = line.get_linestyle() not in _NONE and len(points) > 1
        if (marked or joined) and line.get_transform() is axes.transData and line not in caps:
            yield points, marked
    for collection in filter(_visible, axes.collections):
        if collection.get_offset_transform() is axes.transData:
            yield collection.get_offsets(), True
    for container in axes.containers:
        if bars := list(filter(_visible, getattr(container, "patches", ()))):
            flat = container.orientation == "horizontal"
            yield [_tip(bar, flat) for bar in bars], True


def _tip(bar: Any, flat: bool) -> tuple[float, float]:
    (x, y), width, height = bar.get_xy(), bar.get_width(), bar.get_height()
    return (x + width, y + height / 2) if flat else (x + width / 2, y + height)


def _visible(artist: Any) -> bool:
    alpha = artist.get_alpha()
    return bool(artist.get_visible() and (alpha is None or np.any(alpha)))
