"""The reference for `projections`."""

import numpy as np
import sympy as sp

n, d = sp.symbols("n d", integer=True, positive=True)
Xs, ys, ws = sp.MatrixSymbol("X", n, d), sp.MatrixSymbol("y", n, 1), sp.MatrixSymbol("w", d, 1)


def project_onto_line(b, y):
    return (b @ y) / (b @ b) * b


gradient_formula = -2 * Xs.T @ (ys - Xs @ ws)
weights_formula = (Xs.T @ Xs).I @ Xs.T @ ys


def gradient(X, y, w):
    return -2 * X.T @ (y - X @ w)


def normal_system(X, y):
    return X.T @ X, X.T @ y


def normal_equations(X, y):
    return np.linalg.solve(X.T @ X, X.T @ y)


def is_orthogonal(X, r):
    cosines = X.T @ r / (np.linalg.norm(X, axis=0) * np.linalg.norm(r))
    return bool(np.all(np.abs(cosines) <= 1e-8))


def r_squared(X, y):
    residual = y - X @ normal_equations(X, y)
    return 1 - np.sum(residual**2) / np.sum((y - y.mean()) ** 2)


def rank(X):
    return np.linalg.matrix_rank(X, rtol=1e-10) if X.size else 0


def dependent_columns(X):
    return [j for j in range(X.shape[1]) if rank(X[:, : j + 1]) == rank(X[:, :j])]


def project(X, y):
    basis = np.linalg.svd(X, full_matrices=False).U[:, : rank(X)]
    return basis @ (basis.T @ y)


def orthogonal_complement(X):
    return np.linalg.svd(X).U[:, rank(X) :]


def gram_condition(X):
    return np.linalg.cond(X) ** 2


def weight_sensitivity(X, y, noise):
    w = normal_equations(X, y)
    return np.abs(normal_equations(X, y + noise) - w) / np.abs(w)


best_approximation = {"a": True, "b": False, "c": True, "d": False}
perpendicular = {"a": False, "b": True, "c": False, "d": False}
complements = {"a": False, "b": True, "c": True, "d": True}
residuals = {"a": False, "b": False, "c": True, "d": True}
algorithms = {"a": True, "b": False, "c": False, "d": True}
conditioning = {"a": True, "b": False, "c": True, "d": False}
