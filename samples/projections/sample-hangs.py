"""A sample submission: the loop in `gram_condition` never ends. Two other tasks are right."""

import numpy as np


def project_onto_line(b, y):
    return np.vdot(b, y) * b / np.vdot(b, b)


def project(X, y):
    return X @ np.linalg.pinv(X.T @ X, hermitian=True, rtol=1e-10) @ X.T @ y


def largest_eigenvalue(G):
    v, steps = np.ones(len(G)), 0
    while steps < 100:
        v = G @ v / np.linalg.norm(G @ v)
    return v @ G @ v


def gram_condition(X):
    return largest_eigenvalue(X.T @ X) * largest_eigenvalue(np.linalg.inv(X.T @ X))
