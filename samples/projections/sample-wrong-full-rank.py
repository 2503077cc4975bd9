"""A sample submission: it takes the columns to be independent. Four tasks are attempted."""

import numpy as np


def normal_equations(X, y):
    return np.linalg.inv(X.T @ X).dot(X.T).dot(y)


def dependent_columns(X):
    return [j for j in range(len(X.T)) if np.linalg.matrix_rank(X[:, : j + 1]) != j + 1]


def project(X, y):
    return X.dot(normal_equations(X, y))


def orthogonal_complement(X):
    Q, _ = np.linalg.qr(X, mode="complete")
    return Q[:, len(X.T) :]
