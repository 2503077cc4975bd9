"""A sample submission: a wrong formula in each task, and an error carried into `best_rate`."""

import numpy as np

X = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0], [1.0, 4.0]])
y = np.array([1.0, 2.5, 2.9, 5.2])


def central_gradient(f, w, h):
    return [(f(w + h * e) - f(w)) / h for e in np.eye(len(w))]


def standardize(X):
    if (X.min(axis=0) == X.max(axis=0)).any():
        raise ValueError("constant column")
    X = X - X.mean(axis=0)
    return X / X.std(axis=0)


def minibatch(n, size):
    return sorted(np.random.choice(n, size))


class RunningFit:
    def __init__(self, d):
        self.gram = np.zeros((d, d))
        self.moments = np.zeros(d)
        self.rows = 0

    def add(self, x, y):
        self.gram += np.outer(x, x)
        self.moments = x * y
        self.rows += 1

    def weights(self):
        if self.rows < len(self.moments):
            raise ValueError("too few rows")
        return np.linalg.inv(self.gram) @ self.moments


curvatures = np.linalg.eigvalsh(X.T @ X)
best_rate = 2 / curvatures.sum()

w_found = np.zeros(2)
for _ in range(100):
    w_found -= 0.01 * 2 * X.T @ (X @ w_found - y)

convergence = ["a"]
