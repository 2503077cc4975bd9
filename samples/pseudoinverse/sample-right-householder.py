"""A sample submission: right, with its own Householder QR behind nearly every task."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular, svd


def solve_qr(A, b):
    n = A.shape[1]
    work = np.column_stack([A, b])
    for j in range(n):
        v = work[j:, j].copy()
        v[0] += np.copysign(np.linalg.norm(v), v[0])
        work[j:] -= 2 * np.outer(v, v @ work[j:]) / (v @ v)
    return solve_triangular(work[:n, :n], work[:n, n])


def fit_line(t, y):
    intercept, slope = solve_qr(np.c_[np.ones(len(t)), t], y)
    return [slope, intercept]


def classify_system(A, b):
    if np.abs(b @ null_space(A.T)).sum() > 1e-9:
        return "none"
    return "one" if null_space(A).shape[1] == 0 else "infinite"


def left_inverse(A):
    return np.transpose([solve_qr(A, e) for e in np.eye(len(A))])


def right_inverse(A):
    return np.array([solve_qr(A.T, e) for e in np.eye(A.shape[1])])


def sigma_plus(S):
    return ((S != 0) / (S + (S == 0))).T


def pinv(A):
    U, s, Vt = svd(A)
    k = np.count_nonzero(s > s[0] / 1e10)
    return np.einsum("kj,k,ik->ji", Vt[:k], 1 / s[:k], U[:, :k])


def min_norm_solution(A, b):
    return pinv(A.T @ A) @ A.T @ b


def null_space(A):
    U, s, _ = svd(np.eye(A.shape[1]) - pinv(A) @ A)
    return 3 * U[:, s > 0.5]


def solve_cholesky(A, b):
    R = cholesky(A.T @ A)
    return solve_triangular(R, solve_triangular(R, A.T @ b, trans="T"))


height_on_day_5 = 4.3667
concepts = {"a": True, "b": True, "c": False, "d": False}
