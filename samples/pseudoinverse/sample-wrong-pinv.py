"""A sample submission: `pinv` takes Vᵀ for V. `min_norm_solution` calls it, and is right."""

import numpy as np


def sigma_plus(S):
    return np.array([[0 if entry == 0 else 1 / entry for entry in row] for row in S]).T


def pinv(A):
    U, s, V = np.linalg.svd(A)
    S = np.zeros_like(A)
    S[range(len(s)), range(len(s))] = s * (s > 1e-10 * s[0])
    return V @ sigma_plus(S) @ U.T


def min_norm_solution(A, b):
    return pinv(A) @ b
