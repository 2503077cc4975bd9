"""Graded cases and known mistakes. Of a group, students see only the docstring."""

import numpy as np

from grader import case, hidden, mistake


@hidden("distance")
def any_dimension(rng):
    """Vectors with 1 to 50 entries, of either sign."""
    for n in (1, 2, 3, 50):
        yield case(x=rng.normal(size=n).round(3), y=rng.normal(size=n).round(3))


@mistake("distance", hint="That is the squared distance. Take its square root.")
def forgets_the_root(x, y):
    return np.sum((x - y) ** 2)


@hidden("nearest")
def scattered_points(rng):
    """From 1 to 40 points, in 2 to 6 dimensions."""
    for n, d in [(1, 2), (3, 2), (4, 3), (10, 2), (20, 4), (40, 6)]:
        yield case(points=rng.normal(size=(n, d)).round(3), x=rng.normal(size=d).round(3))


@mistake("nearest", hint="That is the row's index. Return the row itself.")
def returns_the_index(points, x):
    return np.argmin(np.linalg.norm(points - x, axis=1))
