"""Count false verdicts over conditioning and scale, for `close` and for `np.allclose`.

    python benchmarks/verdicts.py [--seed N] [--systems N] [--detail]

Each case is calibrated as a build does it, and judged on right methods that took no part in that.
The truth is computed at 60 digits. A right method counts as right whatever its round-off. On some
inputs a misconception gives the right answer, so it counts as wrong only where it is off by over
0.001% of the answer's size, and by more than the least accurate right method. Exits 1 if any right
answer is rejected, or 0.1% of the wrong ones are accepted.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal, getcontext

import numpy as np
import scipy.linalg as sl
from numpy.linalg import inv, lstsq, norm, pinv, qr, solve, svd

from grader.checks import JITTERS, calibrate, close, jitter

getcontext().prec = 60
WRONG_BY = 1e-5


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
    """Gaussian elimination on the normal equations. It works on Decimals too."""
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

# What is asked, given a method's weights. Each has its own way of coming out near zero.
QUESTIONS = {
    "weights": lambda X, y, w: w,
    "projection": lambda X, y, w: X @ w,
    "residual": lambda X, y, w: y - X @ w,
    "r squared": lambda X, y, w: 1 - ((y - X @ w) ** 2).sum() / ((y - y.mean()) ** 2).sum(),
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


@dataclass(frozen=True)
class Setting:
    name: str
    make: Callable
    calibrating: tuple[Callable, ...]  # The reference, then the accepted solutions.
    judged: tuple[Callable, ...]
    exact: Callable = by_loops


SETTINGS = (
    Setting(
        "three methods, cond to 1e6",
        conditioned(6),
        (by_lstsq, by_inverse, by_qr),
        (by_solve, by_inverse_last, by_cholesky, by_svd, by_pinv, by_loops),
    ),
    Setting(
        "reference alone, cond to 1e4",
        conditioned(4),
        (by_lstsq,),
        (by_inverse, by_inverse_last, by_solve, by_cholesky, by_qr, by_loops),
    ),
    Setting(
        "reference alone, mixed units",
        mixed_units,
        (by_solve,),
        (by_inverse, by_lstsq, by_pinv, by_svd, by_qr, by_loops),
    ),
    Setting(
        "reference alone, deficient rank",
        deficient,
        (by_lstsq,),  # Its own cut-off is near round-off, so jitter does change the rank.
        (truncated_svd, shortest_by_pinv, shortest_by_pivoting, shortest_by_gram),
        shortest_by_hand,
    ),
)


def judged(setting, ask, X, y, rng):
    """(method, whether it is right, our verdict, np.allclose's) for one case."""
    check, arguments = close(), {"X": X, "y": y}

    def answer(method, X=X, y=y):
        return ask(X, y, method(X, y))

    want, *same = map(answer, setting.calibrating)
    copies = [jitter(arguments, rng) for _ in range(JITTERS)]
    jittered = [answer(method, **copy) for method in setting.calibrating for copy in copies]
    expected = calibrate(check, want, arguments, same=same, jittered=jittered)

    truth = np.asarray(answer(setting.exact, *map(np.vectorize(Decimal), (X, y))), float)
    size = np.abs(truth).max()
    if ask is QUESTIONS["residual"] and size < 1e-10 * np.abs(y).max():
        size = np.abs(y).max()  # A residual of zero has no size of its own.
    answers = [(method.__name__, answer(method), True) for method in setting.judged]
    right = [want, *same, *(got for _, got, _ in answers)]
    least = max(WRONG_BY * size, np.abs(np.array(right) - truth).max())
    for name, method in MISCONCEPTIONS.items():
        with suppress(np.linalg.LinAlgError):
            if np.abs((got := answer(method)) - truth).max() > least:
                answers.append((name, got, False))
    for name, got, is_right in answers:
        yield name, is_right, check.compare(got, expected, arguments).passed, np.allclose(got, want)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--systems", type=int, default=150, help="for each setting")
    parser.add_argument("--detail", action="store_true", help="list our false verdicts")
    options = parser.parse_args()
    rng, total, detail = np.random.default_rng(options.seed), Counter(), Counter()
    print(f"{'':47}{'right rejected':>18}{'wrong accepted':>20}")
    for setting in SETTINGS:
        count = Counter()
        for _ in range(options.systems):
            X, y = setting.make(rng)
            for question, ask in QUESTIONS.items():
                for name, right, ours, theirs in judged(setting, ask, X, y, rng):
                    count[right] += 1
                    count["close()", right] += ours != right
                    count["np.allclose", right] += theirs != right
                    detail[setting.name, question, name] += ours != right
        show(setting.name, count)
        total += count
    show("all", total)
    if options.detail:
        for case, times in sorted((+detail).items()):
            print(times, *case, sep="  ")
    return int(total["close()", True] > 0 or total["close()", False] >= total[False] / 1000)


def show(name, count):
    for judge in ("close()", "np.allclose"):
        right, wrong = (f"{count[judge, kind]:,} of {count[kind]:,}" for kind in (True, False))
        print(f"{name:34}{judge:13}{right:>18}{wrong:>20}")


if __name__ == "__main__":
    sys.exit(main())
