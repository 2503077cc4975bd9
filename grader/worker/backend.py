"""The matplotlib backend of a run: figures become outputs, as in a notebook."""

import io
from contextlib import suppress
from typing import Any

from matplotlib._pylab_helpers import Gcf
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from grader.worker.capture import capture
from grader.worker.figures import drawn

DPI = 80
MAX_SIDE = 1200
MAX_FIGURES = 100

records: dict[Any, dict[str, Any]] = {}
"""What each figure held when it was last shown, saved or closed, and the cells that did so."""


def record(figure: Any) -> None:
    # Keyed by the first thing drawn, since `clf` and `cla` start a new picture on one figure.
    if figure.axes and len(records) < MAX_FIGURES:
        with suppress(Exception):
            first = figure.axes[0].get_children()[0]
            cells = {*records.get(first, {}).get("cells", ()), capture.cell}
            records[first] = drawn(figure) | {"cells": sorted(cells)}


def recorded(namespace: dict[str, Any]) -> list[dict[str, Any]]:
    """Every picture, with those on a bare `Figure()`, which pyplot never hears of."""
    for value in list(namespace.values()):
        figure = value.figure if issubclass(type(value), Axes) else value
        if type(figure) is Figure and figure.canvas.manager is None:
            record(figure)
    return list(records.values())


def png(figure: Any) -> bytes:
    dpi = min(DPI, MAX_SIDE / max(figure.get_size_inches()))
    buffer = io.BytesIO()
    canvas, former = figure.canvas, figure.dpi
    try:
        figure.dpi = dpi
        agg = FigureCanvasAgg(figure)
        agg.draw()
        image = Image.frombuffer("RGBA", agg.get_width_height(physical=True), agg.buffer_rgba())
        whole = all(_within(legend, figure) for legend in _legends(figure))
    finally:
        figure.set_canvas(canvas)
        figure.dpi = former
    if whole:  # With a palette there is a quarter as much to compress, and the page is smaller.
        image.quantize(method=Image.Quantize.FASTOCTREE).save(buffer, "png", compress_level=2)
    else:  # A tight box takes in a legend that lies outside, but costs two more layouts.
        figure.savefig(buffer, format="png", dpi=dpi, bbox_inches="tight")
    return buffer.getvalue()


def _legends(figure: Any) -> list[Any]:
    return [*figure.legends, *filter(None, (axes.get_legend() for axes in figure.axes))]


def _within(legend: Any, figure: Any) -> bool:
    """By the frame that drawing has placed. The legend's own extent would be sought anew."""
    corners = legend.get_frame().get_bbox().get_points()
    return all(figure.bbox.contains(x, y) for x, y in corners)


def show(*args: Any, **options: Any) -> None:
    """Draw and close every open figure."""
    figures = [manager.canvas.figure for manager in Gcf.get_all_fig_managers()]
    for figure in figures:
        record(figure)
    Gcf.figs.clear()
    for figure in figures:
        if figure.axes and capture.wants_images:
            capture.image(png(figure))


class FigureManager(FigureManagerBase):
    def show(self) -> None:
        """`figure.show()`: the end of the cell will draw it."""

    def destroy(self) -> None:
        record(self.canvas.figure)
        super().destroy()


class FigureCanvas(FigureCanvasAgg):
    manager_class = FigureManager

    def print_figure(self, *args: Any, **options: Any) -> Any:
        record(self.figure)
        return super().print_figure(*args, **options)
