"""The reference for `pseudoinverse`."""

import numpy as np

days = np.array([1.0, 2.0, 3.0])
heights = np.array([1.72, 2.73, 2.98])


def fit_line(t, y):
    a, b = solve_qr(np.column_stack([t, np.ones_like(t)]), y)
    return a, b


def rank(A):
    return np.linalg.matrix_rank(A, rtol=1e-10)


def classify_system(A, b):
    if rank(np.column_stack([A, b])) > rank(A):
        return "none"
    return "one" if rank(A) == A.shape[1] else "infinite"


def left_inverse(A):
    return np.linalg.solve(A.T @ A, A.T)


def right_inverse(A):
    return np.linalg.solve(A @ A.T, A).T


def sigma_plus(S):
    inverted, nonzero = np.zeros(S.shape), S != 0
    inverted[nonzero] = 1 / S[nonzero]
    return inverted.T


def pinv(A):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    kept = s > 1e-10 * s[0]
    return Vt[kept].T / s[kept] @ U[:, kept].T


def min_norm_solution(A, b):
    return pinv(A) @ b


def null_space(A):
    return np.linalg.svd(A).Vh[rank(A) :].T


def solve_cholesky(A, b):
    L = np.linalg.cholesky(A.T @ A)
    return np.linalg.solve(L.T, np.linalg.solve(L, A.T @ b))


def solve_qr(A, b):
    Q, R = np.linalg.qr(A)
    return np.linalg.solve(R, Q.T @ b)


slope, intercept = fit_line(days, heights)
height_on_day_5 = slope * 5 + intercept

concepts = {"a": True, "b": True, "c": False, "d": False}
