"""NumPy's least squares, on the data that the reference has drawn."""

import numpy as np
import pandas as pd

w, (squares,), _, s = np.linalg.lstsq(X, y)
weights = pd.Series(w, FEATURES).to_frame("weight")
residual_norm = np.sqrt(squares)
r_squared = 1 - squares / (len(y) * y.var())
gram_condition = (s[0] / s[-1]) ** 2
shortest_weights = np.linalg.lstsq(np.c_[X, 2 * X[:, 2]], y, rcond=1e-10)[0]
rooms_correlation = np.corrcoef(X[:, 2], X[:, 3])[0, 1]
pair_conditions = [np.linalg.cond(A) ** 2 for A in (P, Q)]
fits = [np.linalg.lstsq(A, np.c_[y_few, y_few + noise])[0].T for A in (P, Q)]
pair_changes = [abs(after - before) / abs(before) for before, after in fits]
