"""A sample submission: the loop in `fit_line` never ends. Two other tasks are right."""

import numpy as np


def fit_line(t, y):
    a = b = 0.0
    errors = -y
    while errors @ errors >= 0:
        errors = a * t + b - y
        a, b = a - 0.1 * (errors @ t) / (t @ t), b - 0.1 * errors.mean()
    return a, b


def left_inverse(A):
    return np.linalg.matrix_power(A.T @ A, -1) @ A.T


def right_inverse(A):
    return np.transpose(left_inverse(np.transpose(A)))
