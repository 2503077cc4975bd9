"""Distances

Measure how far apart points are. Run `check()` as you go.
"""

import numpy as np

from grader import case, task

SETUP = "import numpy as np"


@task(points=2, examples=[case("3-4-5", x=np.array([1.0, 1.0]), y=np.array([4.0, 5.0]))])
def distance(x, y):
    r"""Return the Euclidean distance $\|x - y\|$ between two vectors."""


@task(
    points=3,
    examples=[case(points=np.array([[0.0, 0.0], [2.0, 1.0], [5.0, 5.0]]), x=np.array([2.0, 2.0]))],
    uses=["distance"],
)
def nearest(points, x):
    """Return the row of `points` that is nearest to `x`. There are no ties."""
