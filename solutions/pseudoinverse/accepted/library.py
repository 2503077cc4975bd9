"""SciPy's routines, wherever they are allowed."""

import numpy as np
from scipy import linalg


def fit_line(t, y):
    return np.polyfit(t, y, 1)


def left_inverse(A):
    return linalg.cho_solve(linalg.cho_factor(A.T @ A), A.T)


def right_inverse(A):
    U, s, Vt = linalg.svd(A, full_matrices=False)
    return Vt.T / s @ U.T


def pinv(A):
    U, s, Vt = linalg.svd(A, lapack_driver="gesvd")
    inverted = [1 / value if value > 1e-10 * s[0] else 0 for value in s]
    return Vt.T @ linalg.diagsvd(inverted, *A.T.shape) @ U.T


def min_norm_solution(A, b):
    rows = linalg.orth(A.T)
    return rows @ solve_qr(A @ rows, b)


def null_space(A):
    return linalg.qr(A.T, pivoting=True)[0][:, np.linalg.matrix_rank(A) :]


def solve_cholesky(A, b):
    return linalg.cho_solve(linalg.cho_factor(A.T @ A), A.T @ b)


def solve_qr(A, b):
    Q, R, order = linalg.qr(A, mode="economic", pivoting=True)
    return linalg.solve_triangular(R, Q.T @ b)[np.argsort(order)]
