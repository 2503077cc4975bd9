"""Plain loops, Python's own generator, and a fit that keeps its rows."""

import random

import numpy as np


def central_gradient(f, w, h):
    slopes = []
    for j in range(len(w)):
        ahead, behind = w.copy(), w.copy()
        ahead[j] += h
        behind[j] -= h
        slopes.append((f(ahead) - f(behind)) / (2 * h))
    return slopes


def standardize(X):
    if any(len(set(column)) == 1 for column in X.T):
        raise ValueError("a column is constant")
    for j, column in enumerate(X.T):
        X[:, j] = (column - column.mean()) / column.std()
    return X


def minibatch(n, size):
    return sorted(random.sample(range(n), size))


class RunningFit:
    def __init__(self, d):
        self.d, self.rows, self.targets = d, [], []

    def add(self, x, y):
        self.rows.append(x)
        self.targets.append(y)

    def weights(self):
        if len(self.rows) < self.d:
            raise ValueError("too few rows")
        return np.linalg.lstsq(self.rows, self.targets)[0]
