"""A sample submission: a swapped pair, a forgotten transpose, and a forbidden shortcut."""

import numpy as np


def fit_line(t, y):
    design = np.column_stack([np.ones_like(t), t])
    return np.linalg.solve(design.T @ design, design.T @ y)


a, b = fit_line(np.array([1.0, 2.0, 3.0]), np.array([1.72, 2.73, 2.98]))
height_on_day_5 = 5 * a + b


def classify_system(A, b):
    return "infinite" if np.linalg.matrix_rank(A) < len(A.T) else "one"


def left_inverse(A):
    return np.linalg.pinv(A)


def sigma_plus(S):
    S[S != 0] = 1 / S[S != 0]
    return S
