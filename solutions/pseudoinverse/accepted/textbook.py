"""The lecture's formulas, with explicit inverses and the full SVD."""

import numpy as np
from numpy.linalg import inv, matrix_rank, solve


def fit_line(t, y):
    return left_inverse(np.column_stack([t, np.ones(len(t))])) @ y


def classify_system(A, b):
    free = A.shape[1] - matrix_rank(A)
    solvable = matrix_rank(np.c_[A, b]) == matrix_rank(A)
    return ("infinite" if free else "one") if solvable else "none"


def left_inverse(A):
    return inv(A.T @ A) @ A.T


def right_inverse(A):
    return A.T @ inv(A @ A.T)


def sigma_plus(S):
    plus = S.T.copy()
    plus[plus > 0] **= -1
    return plus


def pinv(A):
    U, s, Vt = np.linalg.svd(A)
    S = np.zeros(A.shape)
    np.fill_diagonal(S, np.where(s > 1e-10 * s.max(), s, 0))
    return Vt.T @ sigma_plus(S) @ U.T


def min_norm_solution(A, b):
    return np.dot(pinv(A), b)


def null_space(A):
    values, vectors = np.linalg.eigh(pinv(A) @ A)
    return vectors[:, values < 0.5]


def solve_cholesky(A, b):
    L = np.linalg.cholesky(A.T @ A)
    return solve(L.T, solve(L, A.T)) @ b


def solve_qr(A, b):
    Q, R = np.linalg.qr(A)
    return inv(R) @ Q.T @ b
