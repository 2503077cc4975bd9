"""Five families that were written after the rule for tolerances was fixed."""

import mpmath
import numpy as np
import scipy.linalg as sl
from scipy import optimize, special
from scipy.spatial.distance import cdist

from families.family import Family, copied, each_entry, solved


def orbit(rng):
    return {"M": float(10 ** rng.uniform(-3, 0.5)), "e": float(rng.uniform(0, 0.9))}


def kepler(M, e, change=1e-12):
    E, step = np.pi, 1
    while abs(step) > change:
        step = (E - e * np.sin(E) - M) / (1 - e * np.cos(E))
        E -= step
    return E


def bisection(M, e, width):
    low, high = 0, 4
    while high - low > width:
        middle = (low + high) / 2
        low, high = (middle, high) if middle - e * np.sin(middle) < M else (low, middle)
    return (low + high) / 2


def fixed_point(M, e, steps):
    E = M
    for _ in range(steps):
        E = M + e * np.sin(E)
    return E


def chain(rng):
    """In some, no state leads to the first."""
    P = rng.dirichlet(np.ones(n := rng.integers(3, 7)), n) + 0.02
    P[:, 0] *= rng.choice([1, 1e-5, 0])
    return {"P": P / P.sum(axis=1, keepdims=True)}


def stationary(P):
    values, vectors = np.linalg.eig(P.T)
    vector = vectors[:, values.real.argmax()].real
    return vector / vector.sum()


def balanced(P, solve=np.linalg.solve):
    A = P.T - np.eye(len(P))
    A[-1] = 1
    return solve(A, np.eye(len(P))[-1])


def walked(P, steps):
    return np.linalg.matrix_power(P, steps).mean(axis=0)


def rod(rng):
    x = np.linspace(0, 1, rng.choice([7, 9, 11]))[1:-1]
    start = [np.sin(2 * np.pi * x), (x == 0.5) * 100.0, x * (1 - x)][rng.integers(3)]
    return {"u": start, "r": float(rng.uniform(0.05, 2)), "steps": int(rng.integers(1, 15))}


def crank_nicolson(u, r, steps):
    identity = np.eye(len(u))
    D = np.eye(len(u), k=1) - 2 * identity + np.eye(len(u), k=-1)
    for _ in range(steps):
        u = np.linalg.solve(identity - r / 2 * D, (identity + r / 2 * D) @ u)
    return u


def theta_method(theta, solve=np.linalg.solve):
    def method(u, r, steps):
        D = sl.toeplitz([-2, 1] + [0] * (len(u) - 2)) * r
        for _ in range(steps):
            u = solve(np.eye(len(u)) - theta * D, u + (1 - theta) * D @ u)
        return u

    return method


def by_modes(u, r, steps):
    k = np.arange(1, len(u) + 1) * np.pi / (len(u) + 1)
    modes = np.sin(np.outer(np.arange(1, len(u) + 1), k))
    growth = (1 - r * (1 - np.cos(k))) / (1 + r * (1 - np.cos(k)))
    return modes @ (growth**steps * (modes.T @ u)) * 2 / (len(u) + 1)


def scores(rng):
    return {"z": rng.normal(size=6) * rng.choice([1, 10, 40]), "y": rng.integers(2, size=6)}


def losses(z, y):
    return np.logaddexp(0, (1 - 2 * y) * z)


def cross_entropy(z, y, least):
    p = np.clip(special.expit(z), least, 1 - least)
    return -y * np.log(p) - (1 - y) * np.log(1 - p)


def points(rng):
    """Near the origin, or metres apart on a national grid."""
    return {"X": rng.normal(size=(5, 2)) * 10 ** rng.uniform(-1, 2) + rng.choice([0, 4e5])}


def distances(X):
    return ((X[:, None] - X) ** 2).sum(axis=2) ** 0.5


FAMILIES = [
    Family(
        "held out: Kepler's equation",
        orbit,
        kepler,
        lambda M, e: mpmath.findroot(
            lambda E: E - e * mpmath.sin(E) - M, kepler(float(M), float(e))
        ),
        {
            "Brent": lambda M, e: optimize.brentq(lambda E: E - e * np.sin(E) - M, 0, 4),
            "bisection": lambda M, e: bisection(M, e, 1e-10),
            "fixed point": lambda M, e: fixed_point(M, e, 300),
            "Newton to 1e-6": lambda M, e: kepler(M, e, 1e-6),
        },
        {
            "bisection to 1e-3": lambda M, e: bisection(M, e, 1e-3),
            "five steps": lambda M, e: fixed_point(M, e, 5),
            "small angle": lambda M, e: M / (1 - e),
            "four digits": copied(kepler),
        },
    ),
    Family(
        "held out: Markov chains",
        chain,
        stationary,
        lambda P: balanced(P, solved),
        {
            "linear system": balanced,
            "powers": lambda P: walked(P, 500),
            "null space": lambda P: (
                (v := sl.null_space(P.T - np.eye(len(P)), 1e-9)[:, 0]) / v.sum()
            ),
        },
        {
            "not transposed": lambda P: stationary(P.T),
            "three steps": lambda P: walked(P, 3),
            "unit length": lambda P: stationary(P) / np.linalg.norm(stationary(P)),
            "four digits": copied(stationary),
        },
    ),
    Family(
        "held out: heat equation",
        rod,
        crank_nicolson,
        theta_method(0.5, solved),
        {"modes": by_modes, "inverse": theta_method(0.5, lambda A, b: np.linalg.inv(A) @ b)},
        {
            "implicit": theta_method(1),
            "explicit": theta_method(0),
            "one step more": lambda u, r, steps: crank_nicolson(u, r, steps + 1),
            "four digits": copied(crank_nicolson),
        },
        # What has decayed to the round-off of its start is zero, and has no size of its own.
        lambda truth, u, r, steps: max(abs(truth).max(), 1e-10 * abs(u).max()),
    ),
    Family(
        "held out: logistic loss",
        scores,
        losses,
        lambda z, y: [mpmath.log1p(mpmath.exp(each)) for each in z * (1 - 2 * y)],
        {
            "log_expit": lambda z, y: -special.log_expit((2 * y - 1) * z),
            "split": lambda z, y: np.maximum(z, 0) - z * y + np.log1p(np.exp(-abs(z))),
        },
        {
            "clipped": lambda z, y: cross_entropy(z, y, 1e-7),
            "log(1 + exp)": lambda z, y: np.log(1 + np.exp((1 - 2 * y) * z)),
            "hinge": lambda z, y: np.maximum(0, (1 - 2 * y) * z),
            "labels swapped": lambda z, y: losses(z, 1 - y),
        },
        each_entry,
    ),
    Family(
        "held out: distances",
        points,
        distances,
        distances,
        {
            "scipy": lambda X: cdist(X, X),
            "complex": lambda X: abs((z := X @ [1, 1j])[:, None] - z),
            "centred": lambda X: distances(X - X.mean(axis=0)),
        },
        {
            "squared": lambda X: distances(X) ** 2,
            "city blocks": lambda X: cdist(X, X, "cityblock"),
            "single precision": lambda X: distances(X.astype("f")),
            "padded": lambda X: (distances(X) ** 2 + 1e-8) ** 0.5,
            "four digits": copied(distances),
        },
    ),
]
