"""A sample submission: right numbers, but wasted calls, a late exception and a missing one."""

import numpy as np


def central_gradient(f, w, h):
    def slopes():
        return [(f(w + h * e) - f(w - h * e)) / (2 * h) for e in np.eye(len(w))]

    return [slopes()[j] for j in range(len(w))]


def standardize(X):
    X -= X.mean(axis=0)
    if np.any(X.std(axis=0) < 1e-12):
        raise ValueError("constant column")
    X /= X.std(axis=0)


def minibatch(n, size):
    start = np.random.randint(n - size + 1)
    return list(range(start, start + size))


class RunningFit:
    def __init__(self, d):
        self.gram = np.zeros((d, d))
        self.moments = np.zeros(d)

    def add(self, x, y):
        self.gram += np.outer(x, x)
        self.moments += x * y

    def weights(self):
        return np.linalg.pinv(self.gram) @ self.moments
