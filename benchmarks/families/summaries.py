"""Statistics of data with offsets, tables, and a model fitted by descent."""

import math
import statistics

import numpy as np
import pandas as pd

from families.family import Family, copied, precise


def stamps(rng):
    """Unix times, pressures, and plain numbers."""
    offset, width = [(1.7e9, 3600), (1e9, 1), (101325, 50), (0, 1)][rng.integers(4)]
    return {"x": offset + rng.uniform(0, width, rng.choice([5, 50, 500]))}


def mean(x):
    return np.mean(x)


def variance(x):
    return np.var(x, ddof=1)


def welford(x):
    middle = squares = 0.0
    for count, value in enumerate(x, 1):
        step = value - middle
        middle += step / count
        squares += step * (value - middle)
    return middle, squares / (len(x) - 1)


def sales(rng):
    n = 3 * int(rng.integers(2, 15))
    amount = rng.lognormal(size=n).round(2) * 10 ** rng.uniform(-3, 6)
    return {"table": pd.DataFrame({"shop": np.arange(n) % 3, "amount": amount})}


def summary(table):
    centred = table["amount"] - table.groupby("shop")["amount"].transform("mean")
    groups = table.assign(centred=centred).groupby("shop")
    return groups.agg(mean=("amount", "mean"), std=("amount", "std"), rest=("centred", "sum"))


def by_shop(middle, ddof=1, convert=np.asarray):
    def method(table):
        rows = []
        for shop in range(3):
            x = convert(table["amount"].to_numpy()[shop::3])
            rest = x - middle(x)
            rows.append([middle(x), (sum(rest**2) / (len(x) - ddof)) ** 0.5, sum(rest)])
        return pd.DataFrame(rows, pd.Index(range(3), name="shop"), ["mean", "std", "rest"])

    return method


def training(rng):
    X = rng.normal(size=(12, 3))
    y = X @ (rng.normal(size=3) * [1, 1, 0]) + rng.choice([0, 0.1]) * rng.normal(size=12)
    return {"X": X, "y": y, "rate": 0.1, "steps": int(rng.choice([5, 40, 300]))}


def descent(X, y, rate, steps):
    w = 0 * X[0]
    for _ in range(steps):
        w -= rate * 2 / len(y) * X.T @ (X @ w - y)
    return w


def closed_form(X, y, rate, steps):
    shrink = np.linalg.matrix_power(np.eye(3) - 2 * rate * X.T @ X / len(y), steps)
    return (np.eye(3) - shrink) @ np.linalg.lstsq(X, y)[0]


def row_by_row(X, y, rate, steps):
    w = np.zeros(3)
    for _ in range(steps):
        w = w - rate * np.mean(2 * X * (X @ w - y)[:, None], axis=0)
    return w


FAMILIES = [
    Family(
        "offsets: mean",
        stamps,
        mean,
        mean,
        {
            "loop": lambda x: sum(x) / len(x),
            "exact sum": lambda x: math.fsum(x) / len(x),
            "Welford": lambda x: welford(x)[0],
        },
        {
            "median": lambda x: np.median(x),
            "midrange": lambda x: (x.min() + x.max()) / 2,
            "first dropped": lambda x: x[1:].mean(),
            "single precision": lambda x: float(x.astype("f").mean()),
        },
        lambda truth, x: np.ptp(x),
    ),
    Family(
        "offsets: variance",
        stamps,
        variance,
        lambda x: sum((x - x.mean()) ** 2) / (len(x) - 1),
        {
            "statistics": lambda x: statistics.variance(x.tolist()),
            "Welford": lambda x: welford(x)[1],
            "shifted": lambda x: np.var(x - x[0], ddof=1),
        },
        {
            "over n": lambda x: np.var(x),
            "one pass": lambda x: (sum(x**2) - sum(x) ** 2 / len(x)) / (len(x) - 1),
            "about the median": lambda x: sum((x - np.median(x)) ** 2) / (len(x) - 1),
            "single precision": lambda x: float(np.var(x.astype("f"), ddof=1)),
        },
    ),
    Family(
        "pandas summaries",
        sales,
        summary,
        by_shop(np.mean, convert=precise),
        {"numpy": by_shop(np.mean), "statistics": by_shop(statistics.fmean)},
        {
            "median": by_shop(np.median),
            "over n": by_shop(np.mean, ddof=0),
            "two places": lambda table: summary(table).round(2),
            "row dropped": lambda table: summary(table[1:]).fillna(0),
        },
    ),
    Family(
        "gradient descent",
        training,
        descent,
        descent,
        {"closed form": closed_form, "row by row": row_by_row},
        {
            "no factor of 2": lambda X, y, rate, steps: descent(X, y, rate / 2, steps),
            "one step short": lambda X, y, rate, steps: descent(X, y, rate, steps - 1),
            "the minimum": lambda X, y, rate, steps: np.linalg.lstsq(X, y)[0],
            "four digits": copied(descent),
        },
    ),
]
