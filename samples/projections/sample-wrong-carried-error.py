"""A sample submission: one slip in `normal_equations`, and two right tasks that call it."""

import numpy as np


def normal_equations(X, y):
    return np.array([column @ y / (column @ column) for column in X.T])


def r_squared(X, y):
    predictions = X @ normal_equations(X, y)
    return 1 - ((y - predictions) ** 2).mean() / y.var()


def weight_sensitivity(X, y, noise):
    before = normal_equations(X, y)
    after = normal_equations(X, y + noise)
    return abs(after - before) / abs(before)
