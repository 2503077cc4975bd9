"""Formulas in which cancellation, underflow or a wide range decides what is right."""

import math

import mpmath
import numpy as np
from scipy import special, stats

from families.family import Family, copied, each_entry
from grader import any_order


def quadratic(rng):
    b = rng.choice([-1, 1]) * 10 ** rng.uniform(0.7, 11)
    return {"b": float(rng.choice([b, round(b)])), "c": float(rng.choice([1, rng.uniform(-4, 4)]))}


def roots(b, c):
    far = -(b + math.copysign(math.sqrt(b * b - 4 * c), b)) / 2
    return np.array([far, c / far])


def rationalised(b, c):
    near = -2 * c / (b + np.sign(b) * np.sqrt(b**2 - 4 * c))
    return [near, -b - near]


def school(b, c):
    return [(-b + sign * (b * b - 4 * c) ** 0.5) / 2 for sign in (1, -1)]


def small_and_large(rng):
    return {"x": rng.choice([-1, 1], 5) * 10 ** rng.uniform([-18, -14, -10, -5, -1], 0.5)}


def expm1(x):
    return np.expm1(x)


def tails(x):
    return special.erfc(x / np.sqrt(2)) / 2


def dice(rng):
    return {"P": rng.dirichlet(np.ones(6) * 3), "rolls": rng.integers(6, size=rng.integers(5, 200))}


def likelihood(P, rolls):
    return np.prod(P[rolls])


def softmax(z):
    weights = np.exp(z - z.max())
    return weights / weights.sum()


FAMILIES = [
    Family(
        "roots of a quadratic",
        quadratic,
        roots,
        school,
        {
            "rationalised": rationalised,
            "companion matrix": lambda b, c: np.roots([1, b, c]),
        },
        {
            "school formula": school,
            "small root guessed": lambda b, c: [-b, 1e-7],
            "small root dropped": lambda b, c: [-b, 0.0],
            "first order": lambda b, c: [-b, -c / b],
            "sign of c": lambda b, c: roots(b, -c),
            "four digits": copied(roots),
        },
        each_entry,
        any_order(),
        lambda answer: np.sort(np.asarray(answer)),
    ),
    Family(
        "special functions: expm1",
        small_and_large,
        expm1,
        lambda x: [mpmath.expm1(each) for each in x],
        {
            "math": lambda x: [math.expm1(each) for each in x],
            "series": lambda x: sum(x**n / math.factorial(n) for n in range(1, 40)),
            "sinh": lambda x: 2 * np.exp(x / 2) * np.sinh(x / 2),
        },
        {
            "exp - 1": lambda x: np.exp(x) - 1,
            "series too soon": lambda x: np.where(abs(x) < 0.1, x, np.exp(x) - 1),
            "small ones dropped": lambda x: np.where(abs(x) < 1e-9, 0, np.expm1(x)),
            "four digits": copied(expm1),
        },
        each_entry,
    ),
    Family(
        "special functions: tails",
        lambda rng: {"x": rng.uniform([-2, 0, 3, 6, 8], [0, 3, 6, 9, 30])},
        tails,
        lambda x: [mpmath.ncdf(-each) for each in x],
        {
            "scipy.stats": lambda x: stats.norm.sf(x),
            "logarithm": lambda x: np.exp(special.log_ndtr(-x)),
            "scaled": lambda x: special.erfcx(x / 2**0.5) * np.exp(-x * x / 2) / 2,
        },
        {
            "1 - erf": lambda x: (1 - special.erf(x / np.sqrt(2))) / 2,
            "clipped": lambda x: np.maximum(tails(x), 1e-16),
            "asymptotic": lambda x: np.where(x > 8, stats.norm.pdf(x) / x, tails(x)),
            "root of 2 as 1.41421": lambda x: special.erfc(x / 1.41421) / 2,
        },
        each_entry,
    ),
    Family(
        "probabilities: products",
        dice,
        likelihood,
        likelihood,
        {
            "logarithms": lambda P, rolls: np.exp(np.log(P)[rolls].sum()),
            "counts": lambda P, rolls: np.prod(P ** np.bincount(rolls, minlength=6)),
            "loop": lambda P, rolls: math.prod(P[roll] for roll in rolls[::-1]),
        },
        {
            "zero": lambda P, rolls: 0.0,
            "last roll dropped": lambda P, rolls: np.prod(P[rolls[:-1]]),
            "fair die": lambda P, rolls: 6.0 ** -len(rolls),
            "padded": lambda P, rolls: np.prod(P[rolls] + 1e-6),
            "four digits": copied(likelihood),
        },
    ),
    Family(
        "probabilities: softmax",
        lambda rng: {"z": rng.normal(rng.choice([0, 500]), 10 ** rng.uniform(0, 1.7), 6)},
        softmax,
        lambda z: [1 / sum(mpmath.exp(other - each) for other in z) for each in z],
        {
            "scipy": lambda z: special.softmax(z),
            "logarithms": lambda z: np.exp(z - special.logsumexp(z)),
            "pairs": lambda z: 1 / np.exp(z - z[:, None]).sum(axis=1),
        },
        {
            "not normalised": lambda z: np.exp(z - z.max()),
            "clipped": lambda z: softmax(np.maximum(z, z.max() - 20)),
            "padded": lambda z: softmax(z) + 1e-12,
            "base 2": lambda z: softmax(z * np.log(2)),
        },
        each_entry,
    ),
]
