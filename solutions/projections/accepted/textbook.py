"""The lecture's formulas, with explicit inverses."""

import numpy as np
from numpy.linalg import inv, matrix_rank, norm


def project_onto_line(b, y):
    return np.outer(b, b) / np.dot(b, b) @ y


def gradient(X, y, w):
    return 2 * X.T @ X @ w - 2 * X.T @ y


def normal_system(X, y):
    both = X.T @ np.column_stack([X, y])
    return both[:, :-1], both[:, -1]


def normal_equations(X, y):
    return inv(X.T @ X) @ X.T @ y


def is_orthogonal(X, r):
    return all(abs(x @ r) <= 1e-8 * norm(x) * norm(r) for x in X.T)


def r_squared(X, y):
    return 1 - np.mean((y - X @ normal_equations(X, y)) ** 2) / np.var(y)


def dependent_columns(X):
    ranks = [matrix_rank(X[:, : j + 1]) for j in range(X.shape[1])]
    return np.flatnonzero(np.diff(ranks, prepend=0) == 0)


def hat_matrix(X):
    B = np.delete(X, dependent_columns(X), axis=1)
    return B @ inv(B.T @ B) @ B.T


def project(X, y):
    return hat_matrix(X) @ y


def orthogonal_complement(X):
    values, vectors = np.linalg.eigh(hat_matrix(X))
    return vectors[:, values < 0.5]


def gram_condition(X):
    return norm(X.T @ X, 2) * norm(inv(X.T @ X), 2)


def weight_sensitivity(X, y, noise):
    return abs(normal_equations(X, y + noise) / normal_equations(X, y) - 1)
