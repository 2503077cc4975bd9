"""A sample submission: `solve_qr` forms AᵀA, `solve_cholesky` solves in the wrong order."""

import numpy as np
import scipy.linalg


def solve_cholesky(A, b):
    L = scipy.linalg.cholesky(A.T @ A)
    z = np.linalg.solve(L, A.T @ b)
    return np.linalg.solve(L.T, z)


def solve_qr(A, b):
    Q, R = np.linalg.qr(A.T @ A)
    return np.linalg.solve(R, Q.T @ A.T @ b)
