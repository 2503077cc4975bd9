"""The reference for `descent`. It opens with the spec's SETUP."""

import numpy as np

X = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0], [1.0, 4.0]])
y = np.array([1.0, 2.5, 2.9, 5.2])


def central_gradient(f, w, h):
    return np.array([f(w + step) - f(w - step) for step in h * np.eye(len(w))]) / (2 * h)


def standardize(X):
    if np.any(np.ptp(X, axis=0) == 0):
        raise ValueError("a column is constant")
    X -= X.mean(axis=0)
    X /= X.std(axis=0)


def minibatch(n, size):
    return np.sort(np.random.permutation(n)[:size])


class RunningFit:
    def __init__(self, d):
        self.gram = np.zeros((d, d))
        self.moments = np.zeros(d)
        self.rows = 0

    def add(self, x, y):
        self.gram += np.outer(x, x)
        self.moments += y * x
        self.rows += 1

    def weights(self):
        if self.rows < len(self.gram):
            raise ValueError("too few rows")
        return np.linalg.solve(self.gram, self.moments)


curvatures = tuple(np.linalg.eigvalsh(2 * X.T @ X))
best_rate = 2 / sum(curvatures)

w_found = np.zeros(2)
for _ in range(200):
    w_found = w_found - best_rate * 2 * X.T @ (X @ w_found - y)

convergence = ["a", "c"]
