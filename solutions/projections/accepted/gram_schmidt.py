"""Orthonormal bases, built one column at a time."""

import numpy as np
from numpy.linalg import norm


def orthonormalise(X):
    """An orthonormal basis of col(X), and the indices of the columns that added nothing to it."""
    basis, skipped = [], []
    for j, column in enumerate(X.T):
        rest = column
        for q in basis + basis:  # A second pass removes the round-off of the first.
            rest = rest - (q @ rest) * q
        if norm(rest) > 1e-9 * norm(column):
            basis.append(rest / norm(rest))
        else:
            skipped.append(j)
    return np.array(basis).T, skipped


def project_onto_line(b, y):
    unit = b / norm(b)
    return (unit @ y) * unit


def gradient(X, y, w):
    return sum(2 * (row @ w - value) * row for row, value in zip(X, y, strict=True))


def normal_system(X, y):
    return sum(np.outer(row, row) for row in X), np.array([x @ y for x in X.T])


def normal_equations(X, y):
    Q, _ = orthonormalise(X)
    return np.linalg.solve(np.triu(Q.T @ X), Q.T @ y)


def is_orthogonal(X, r):
    return max(norm(project_onto_line(x, r)) for x in X.T) <= 1e-8 * norm(r)


def r_squared(X, y):
    return 1 - (norm(y - project(X, y)) / norm(y - np.mean(y))) ** 2


def dependent_columns(X):
    return orthonormalise(X)[1]


def project(X, y):
    return sum(project_onto_line(q, y) for q in orthonormalise(X)[0].T)


def orthogonal_complement(X):
    Q, _ = orthonormalise(X)
    return np.linalg.qr(Q, mode="complete").Q[:, Q.shape[1] :]


def gram_condition(X):
    return np.linalg.cond(orthonormalise(X)[0].T @ X) ** 2


def weight_sensitivity(X, y, noise):
    return abs(normal_equations(X, noise) / normal_equations(X, y))
