"""Explicit inverses and hand formulas, on the data that the reference has drawn."""

import numpy as np
import pandas as pd
from numpy.linalg import eigvalsh, inv, norm


def fit(A, b):
    return inv(A.T @ A) @ A.T @ b


def spread(A):
    values = eigvalsh(A.T @ A)
    return values[-1] / values[0]


w = fit(X, y)
r = y - X @ w
weights = pd.DataFrame(w, index=FEATURES, columns=["weight"])
residual_norm = (r @ r) ** 0.5
r_squared = 1 - np.mean(r**2) / np.var(y)
gram_condition = spread(X)
# The shortest (u, v) with u + 2v = w[2] is a multiple of (1, 2).
shortest_weights = np.array([w[0], w[1], w[2] / 5, w[3], 2 * w[2] / 5])
rooms, bedrooms = (X - X.mean(axis=0))[:, 2:].T
rooms_correlation = rooms @ bedrooms / (norm(rooms) * norm(bedrooms))
pair_conditions = spread(P), spread(Q)
pair_changes = np.abs([fit(A, y_few + noise) / fit(A, y_few) - 1 for A in (P, Q)])
