"""Library routines, wherever they are allowed."""

import numpy as np


def gradient(X, y, w):
    return 2 * np.einsum("ij,i->j", X, X @ w - y)


def normal_equations(X, y):
    return np.linalg.inv(X.T @ X) @ (X.T @ y)


def r_squared(X, y):
    return 1 - np.linalg.lstsq(X, y)[1][0] / (len(y) * np.var(y))


def project(X, y):
    return X @ np.linalg.pinv(X) @ y


def orthogonal_complement(X):
    return np.linalg.svd(X.T).Vh[np.linalg.matrix_rank(X) :].T


def gram_condition(X):
    eigenvalues = np.linalg.eigvalsh(X.T @ X)
    return eigenvalues[-1] / eigenvalues[0]


def weight_sensitivity(X, y, noise):
    before, after = np.linalg.lstsq(X, np.column_stack([y, y + noise]))[0].T
    return np.abs((after - before) / before)
