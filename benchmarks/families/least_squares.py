"""Least squares over conditioning, scale, units and rank, asked about in four ways."""

import numpy as np
import scipy.linalg as sl
from numpy.linalg import inv, lstsq, norm, pinv, qr, solve, svd

from families.family import Family


def by_lstsq(X, y):
    return lstsq(X, y)[0]


def by_solve(X, y):
    return solve(X.T @ X, X.T @ y)


def by_inverse(X, y):
    return inv(X.T @ X) @ X.T @ y


def by_inverse_last(X, y):
    return inv(X.T @ X) @ (X.T @ y)


def by_qr(X, y):
    Q, R = qr(X)
    return sl.solve_triangular(R, Q.T @ y)


def by_cholesky(X, y):
    return sl.cho_solve(sl.cho_factor(X.T @ X), X.T @ y)


def by_svd(X, y):
    U, s, Vt = svd(X, full_matrices=False)
    return Vt.T @ (U.T @ y / s)


def by_pinv(X, y):
    return pinv(X) @ y


def by_loops(X, y):
    """Gaussian elimination on the normal equations. It works at any precision."""
    columns = [*X.T.tolist(), y.tolist()]
    rows = [[sum(p * q for p, q in zip(a, b, strict=True)) for b in columns] for a in columns[:-1]]
    for i, pivot in enumerate(rows):
        for row in rows[i + 1 :]:
            factor = row[i] / pivot[i]
            row[:] = [entry - factor * above for entry, above in zip(row, pivot, strict=True)]
    w = []
    for i, row in reversed(list(enumerate(rows))):
        w.insert(
            0, (row[-1] - sum(a * b for a, b in zip(row[i + 1 : -1], w, strict=True))) / row[i]
        )
    return np.array(w)


def _ridge(X, y, lam):
    return solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)


def _descent(X, y):
    w, step = np.zeros(X.shape[1]), 1 / norm(X, 2) ** 2
    for _ in range(30):
        w += step * X.T @ (y - X @ w)
    return w


MISCONCEPTIONS = {
    "columns taken as orthogonal": lambda X, y: X.T @ y / (X * X).sum(axis=0),
    "inverse forgotten": lambda X, y: X.T @ X @ X.T @ y,
    "entrywise inverse": lambda X, y: (X.T @ X) ** -1 @ X.T @ y,
    "intercept added": lambda X, y: by_lstsq(np.c_[X, np.ones(len(y)) * X.std()], y)[:-1],
    "y centred": lambda X, y: by_lstsq(X, y - y.mean()),
    "last row dropped": lambda X, y: by_lstsq(X[:-1], y[:-1]),
    "1e-8 added to the diagonal": lambda X, y: _ridge(X, y, 1e-8),
    "smallest singular value cut": lambda X, y: lstsq(X, y, rcond=1e-3)[0],
    "descent stopped early": _descent,
    "rounded to 4 places": lambda X, y: by_lstsq(X, y).round(4),
    "factor of 2": lambda X, y: 2 * by_lstsq(X, y),
    "sign": lambda X, y: -by_lstsq(X, y),
}


def truncated_svd(X, y):
    U, s, Vt = svd(X, full_matrices=False)
    kept = s > 1e-10 * s[0]
    return Vt[kept].T @ (U[:, kept].T @ y / s[kept])


def shortest_by_pinv(X, y):
    return pinv(X, rcond=1e-10) @ y


def shortest_by_pivoting(X, y):
    return sl.lstsq(X, y, cond=1e-10, lapack_driver="gelsy")[0]


def shortest_by_gram(X, y):
    return pinv(X.T @ X, rcond=1e-12, hermitian=True) @ X.T @ y


def shortest_by_hand(X, y):
    """For a last column that is 3 times the first: share the weight between them."""
    first, *rest = by_loops(X[:, :-1], y)
    return np.array([first / 10, *rest, 3 * first / 10])


def conditioned(digits):
    def make(rng):
        d = int(rng.integers(2, 7))
        n = d + int(rng.choice([1, 3, 20, 100]))
        U, V = qr(rng.normal(size=(n, d)))[0], qr(rng.normal(size=(d, d)))[0]
        X = U * np.logspace(0, -rng.uniform(1, digits), d) @ V.T
        w = rng.normal(size=d)
        w[0] *= rng.choice([1, 1, 0])
        y = X @ w + rng.choice([0, 1e-3, 1]) * rng.normal(size=n)
        return X * 10 ** rng.uniform(-10, 10), y * 10 ** rng.uniform(-10, 10)

    return make


def mixed_units(rng):
    X, y = conditioned(2)(rng)
    return X * 10 ** rng.uniform(-2, 2, X.shape[1]), y


def deficient(rng):
    X, y = conditioned(3)(rng)
    return np.c_[X, 3 * X[:, 0]], y


def asked(X, y, w):
    """Each of these has its own way of coming out near zero."""
    residual = y - X @ w
    return w, X @ w, residual, 1 - (residual**2).sum() / ((y - y.mean()) ** 2).sum()


def _scale(truth, X, y, part):
    size = np.abs(truth).max()
    # A residual of zero has no size of its own.
    return np.abs(y).max() if part == 2 and size < 1e-10 * np.abs(y).max() else size


def family(name, make, reference, right, exact=by_loops):
    def case(rng):
        X, y = make(rng)
        return {"X": X, "y": y, "part": int(rng.integers(4))}

    def asking(method):
        return lambda X, y, part: asked(X, y, method(X, y))[part]

    return Family(
        f"least squares, {name}",
        case,
        reference,
        asking(exact),
        {method.__name__: asking(method) for method in right},
        {name: asking(method) for name, method in MISCONCEPTIONS.items()},
        scale=_scale,
    )


def by_library(X, y, part):
    w = lstsq(X, y)[0]
    residual = y - X @ w
    return [w, X @ w, residual, 1 - (residual**2).sum() / ((y - y.mean()) ** 2).sum()][part]


def by_normal_equations(X, y, part):
    w = solve(X.T @ X, X.T @ y)
    residual = y - X @ w
    return [w, X @ w, residual, 1 - (residual**2).sum() / ((y - y.mean()) ** 2).sum()][part]


FAMILIES = [
    family(
        "cond to 1e4",
        conditioned(4),
        by_library,
        (by_inverse, by_inverse_last, by_solve, by_cholesky, by_qr, by_svd, by_loops),
    ),
    family(
        "mixed units",
        mixed_units,
        by_normal_equations,
        (by_inverse, by_lstsq, by_pinv, by_svd, by_qr, by_loops),
    ),
    family(
        "deficient rank",
        deficient,
        by_library,  # Its own cut-off is near round-off, so rounding does change the rank.
        (truncated_svd, shortest_by_pinv, shortest_by_pivoting, shortest_by_gram),
        exact=shortest_by_hand,
    ),
]
