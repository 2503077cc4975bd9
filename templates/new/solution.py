"""The reference: an ordinary submission, from which every expected value is taken."""

import numpy as np


def distance(x, y):
    return np.sqrt(np.sum((x - y) ** 2))


def nearest(points, x):
    return points[np.argmin([distance(point, x) for point in points])]
