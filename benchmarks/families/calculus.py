"""Discretisations. The truth is the scheme that was asked for, carried out at 60 digits."""

import mpmath
import numpy as np
from scipy import integrate, interpolate

from families.family import Family, copied


def wave(rng):
    """Whole periods integrate to zero."""
    end = rng.choice([rng.uniform(0.5, 3), 2 * np.pi])
    return {"k": int(rng.integers(1, 4)), "end": float(end), "n": 2 * int(rng.integers(4, 60))}


def simpson(k, end, n):
    y = np.sin(k * np.linspace(0, end, n + 1))
    return end / n / 3 * (y[0] + 4 * y[1:-1:2].sum() + 2 * y[2:-1:2].sum() + y[-1])


def simpson_by_panels(k, end, n, sin=np.sin):
    h = end / n
    panels = ([sin(k * h * (i + j)) for j in range(3)] for i in range(0, n, 2))
    return sum(h / 3 * (left + 4 * middle + right) for left, middle, right in panels)


def _samples(k, end, n):
    return np.sin(k * np.linspace(0, end, n + 1))


def oscillator(rng):
    h = float(rng.choice([0.1, 0.05, 0.02]))
    return {"damping": float(rng.choice([0, rng.uniform(0, 3)])), "h": h, "n": round(3 / h)}


def runge_kutta(damping, h, n):
    def slope(y):
        return np.array([y[1], -y[0] - damping * y[1]])

    path = [np.array([1, 0]) + 0 * h]
    for _ in range(n):
        y = path[-1]
        k1 = slope(y)
        k2 = slope(y + h / 2 * k1)
        k3 = slope(y + h / 2 * k2)
        k4 = slope(y + h * k3)
        path.append(y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4))
    return np.array(path)


def by_taylor(order, sixth=1 / 6):
    """On a linear equation, a Runge-Kutta step is the exponential's series, cut off."""

    def method(damping, h, n):
        A = h * np.array([[0, 1], [-1, -damping]])
        weights = [1, 1, 1 / 2, sixth, 1 / 24][: order + 1]
        step = sum(w * np.linalg.matrix_power(A, i) for i, w in enumerate(weights))
        return np.array([np.linalg.matrix_power(step, i)[:, 0] for i in range(n + 1)])

    return method


def stencil(rng):
    x = np.linspace(0, np.pi, 5) if rng.random() < 0.5 else rng.uniform(0, 3, 5)
    return {"x": x, "h": float(10.0 ** -rng.integers(1, 5))}


def second_difference(x, h):
    return (np.sin(x + h) - 2 * np.sin(x) + np.sin(x - h)) / h**2


def nodes(rng):
    x = np.linspace(-1, 1, rng.integers(3, 12)) * rng.choice([1, 5]) + rng.choice([0, 2])
    y = rng.normal(size=len(x)) * (rng.random(len(x)) < 0.8) * 10 ** rng.uniform(-6, 6)
    y[0] = y[0] or 1
    return {"x": x, "y": y, "t": np.linspace(x[0], x[-1], 13)}


def lagrange(x, y, t):
    total = 0
    for i in range(len(x)):
        others = np.delete(x, i)
        total = total + y[i] * np.prod((t[:, None] - others) / (x[i] - others), axis=1)
    return total


def newton(x, y, t):
    c = y.copy()
    for j in range(1, len(x)):
        c[j:] = (c[j:] - c[j - 1 : -1]) / (x[j:] - x[:-j])
    value = np.zeros_like(t)
    for node, coefficient in zip(x[::-1], c[::-1], strict=True):
        value = value * (t - node) + coefficient
    return value


FAMILIES = [
    Family(
        "quadrature",
        wave,
        simpson,
        lambda **arguments: simpson_by_panels(**arguments, sin=mpmath.sin),
        {
            "panels": simpson_by_panels,
            "scipy": lambda k, end, n: integrate.simpson(_samples(k, end, n), dx=end / n),
        },
        {
            "trapezoids": lambda k, end, n: np.trapezoid(_samples(k, end, n), dx=end / n),
            "exact integral": lambda k, end, n: (1 - np.cos(k * end)) / k,
            "one point short": lambda k, end, n: simpson(k, end * (1 - 1 / n), n),
            "wrong step": lambda k, end, n: simpson(k, end, n) * n / (n + 1),
            "four digits": copied(simpson),
        },
        lambda truth, k, end, n: abs(truth) if abs(truth) > 1e-10 else end,
    ),
    Family(
        "ODEs",
        oscillator,
        runge_kutta,
        runge_kutta,
        {"matrix powers": by_taylor(4)},
        {
            "Euler": by_taylor(1),
            "Heun": by_taylor(2),
            "third order": by_taylor(3),
            "equal weights": by_taylor(4, sixth=3 / 16),
            "four digits": copied(runge_kutta),
        },
    ),
    Family(
        "finite differences",
        stencil,
        second_difference,
        lambda x, h: [2 * mpmath.sin(each) * (mpmath.cos(h) - 1) / h**2 for each in x],
        {
            "twice": lambda x, h: np.diff(np.sin([x - h, x, x + h]), 2, axis=0)[0] / h / h,
            "weights": lambda x, h: np.array([1, -2, 1]) / h**2 @ np.sin([x - h, x, x + h]),
            "identity": lambda x, h: -np.sin(x) * (2 * np.sin(h / 2) / h) ** 2,
        },
        {
            "forward": lambda x, h: second_difference(x + h, h),
            "twice the step": lambda x, h: second_difference(x, 2 * h),
            "derivative itself": lambda x, h: -np.sin(x),
            "over h": lambda x, h: second_difference(x, h) * h,
            "single precision": lambda x, h: second_difference(x.astype("f"), h),
        },
    ),
    Family(
        "interpolation",
        nodes,
        lagrange,
        lagrange,
        {
            "Newton": newton,
            "barycentric": lambda x, y, t: interpolate.barycentric_interpolate(x, y, t),
            "Vandermonde": lambda x, y, t: np.polyval(np.linalg.solve(np.vander(x), y), t),
        },
        {
            "piecewise": lambda x, y, t: np.interp(t, x, y),
            "spline": lambda x, y, t: interpolate.CubicSpline(x, y)(t),
            "degree too low": lambda x, y, t: np.polyval(np.polyfit(x, y, len(x) - 2), t),
            "last node dropped": lambda x, y, t: lagrange(x[:-1], y[:-1], t),
            "four digits": copied(lagrange),
        },
    ),
]
