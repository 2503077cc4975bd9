import io

import pytest
from matplotlib.figure import Figure
from PIL import Image

from grader.worker import backend


@pytest.mark.parametrize(
    ("anchor", "frameon", "wider"),
    [(None, True, False), ((1.3, 1), True, True), ((1.3, 1), False, True)],
)
def test_a_picture_grows_only_to_take_in_a_legend_outside_it(anchor, frameon, wider):
    figure = Figure(figsize=(4, 3))
    axes = figure.add_subplot()
    axes.plot([1, 2], label="a line with a long name")
    axes.legend(loc="upper left", bbox_to_anchor=anchor, frameon=frameon)
    width = Image.open(io.BytesIO(backend.png(figure))).width
    assert width > 4 * backend.DPI if wider else width == 4 * backend.DPI
