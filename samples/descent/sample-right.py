"""A sample submission: all right, by methods other than the reference's."""

import numpy as np

X = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0], [1.0, 4.0]])
y = np.array([1.0, 2.5, 2.9, 5.2])
generator = np.random.default_rng()


def central_gradient(f, w, h):
    slopes = np.empty_like(w)
    for j in range(len(w)):
        w[j] += h
        ahead = f(w)
        w[j] -= 2 * h
        slopes[j] = (ahead - f(w)) / (2 * h)
        w[j] += h
    return slopes


def standardize(X):
    if (X[0] == X).all(axis=0).any():
        raise ValueError("constant column")
    X[:] = (X - X.mean(axis=0)) / X.std(axis=0)


def minibatch(n, size):
    return sorted(generator.choice(n, size, replace=False))


class RunningFit:
    def __init__(self, d):
        self.table = np.empty((0, d + 1))

    def add(self, x, y):
        self.table = np.vstack([self.table, [*x, y]])

    def weights(self):
        rows, targets = self.table[:, :-1], self.table[:, -1]
        if len(rows) < rows.shape[1]:
            raise ValueError("too few rows")
        return np.linalg.pinv(rows) @ targets


greatest, least = 2 * np.linalg.svd(X, compute_uv=False) ** 2
curvatures = least, greatest
best_rate = 2 / (curvatures[0] + curvatures[1])

w_found = np.ones(2)
while np.linalg.norm(gradient := 2 * X.T @ (X @ w_found - y)) > 1e-4:
    w_found -= 0.01 * gradient

convergence = ["c", "a"]
