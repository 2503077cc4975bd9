"""Sums, substitutions and rotations, written out."""

import numpy as np


def substitute(T, c, order):
    """Solve a triangular system, finding the unknowns in the given order."""
    x = np.zeros(c.shape)
    for i in order:
        x[i] = (c[i] - T[i] @ x) / T[i, i]
    return x


def fit_line(t, y):
    a = np.sum((t - t.mean()) * (y - y.mean())) / np.sum((t - t.mean()) ** 2)
    return a, y.mean() - a * t.mean()


def classify_system(A, b):
    if np.linalg.norm(A @ min_norm_solution(A, b) - b) > 1e-8 * np.linalg.norm(b):
        return "none"
    return "infinite" if null_space(A).size else "one"


def left_inverse(A):
    return solve_qr(A, np.eye(len(A)))


def right_inverse(A):
    return left_inverse(A.T).T


def sigma_plus(S):
    return [[1 / entry if entry else 0.0 for entry in column] for column in S.T]


def triplets(A):
    U, s, Vt = np.linalg.svd(A)
    return [(U[:, i], s[i], Vt[i]) for i in range(len(s)) if s[i] > 1e-10 * s[0]]


def pinv(A):
    return sum((np.outer(v, u) / s for u, s, v in triplets(A)), np.zeros(A.T.shape))


def min_norm_solution(A, b):
    return sum((u @ b) / s * v for u, s, v in triplets(A))


def null_space(A):
    rows = np.array([v for _, _, v in triplets(A)])
    return np.linalg.qr(rows.T, mode="complete").Q[:, len(rows) :]


def solve_cholesky(A, b):
    G, n = A.T @ A, A.shape[1]
    L = np.zeros((n, n))
    for j in range(n):
        column = G[j:, j] - L[j:] @ L[j]
        L[j:, j] = column / np.sqrt(column[0])
    return substitute(L.T, substitute(L, A.T @ b, range(n)), reversed(range(n)))


def solve_qr(A, b):
    R, c, n = A.copy(), b.copy(), A.shape[1]
    for j in range(n):
        for i in np.flatnonzero(R[j + 1 :, j]) + j + 1:
            givens = np.array([[R[j, j], R[i, j]], [-R[i, j], R[j, j]]]) / np.hypot(*R[[j, i], j])
            R[[j, i]], c[[j, i]] = givens @ R[[j, i]], givens @ c[[j, i]]
    return substitute(R, c[:n], reversed(range(n)))
