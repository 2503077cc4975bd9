"""The authoring guide is enough for short assignments on other subjects, built and graded."""

import csv
import re
from pathlib import Path

import pytest
from support import make_course, run_grader

EIGENVECTORS = {
    "spec": '''"""Eigenvectors"""
import numpy as np
from grader import any_order, case, close, each, same_span, task, up_to_sign

SETUP = "import numpy as np"
A = np.array([[2.0, 1.0], [1.0, 2.0]])

@task(points=1, examples=[case(A=A)], check=any_order())
def eigenvalues(A):
    """Return every eigenvalue of `A`, in any order."""

@task(points=2, examples=[case(A=A)], check=each(close(), up_to_sign()), forbid=["eig", "eigh"])
def dominant(A):
    """Return the largest eigenvalue of a positive definite `A`, and a unit eigenvector."""

@task(points=1, examples=[case(A=A, value=3.0)], check=same_span())
def eigenspace(A, value):
    """Return a basis of the eigenspace of `value`, as columns."""
''',
    "solution": """import numpy as np

def eigenvalues(A):
    return np.linalg.eigvals(A)

def dominant(A):
    U, s, _ = np.linalg.svd(A)
    return s[0], U[:, 0]

def eigenspace(A, value):
    values, vectors = np.linalg.eigh(A)
    return vectors[:, np.isclose(values, value)]
""",
    "hidden": '''import numpy as np
from grader import case, hidden

def symmetric(rng, values):
    Q = np.linalg.qr(rng.normal(size=(len(values),) * 2))[0]
    return Q * values @ Q.T

@hidden("eigenvalues")
def general(rng):
    """Matrices that are not symmetric."""
    for n in (2, 3, 8):
        yield case(A=rng.normal(size=(n, n)))

@hidden("dominant")
def separated(rng):
    """A clear gap after the largest eigenvalue."""
    for n in (2, 6):
        yield case(A=symmetric(rng, [rng.uniform(3, 4), *rng.uniform(1, 2, n - 1)]))

@hidden("eigenspace")
def repeated(rng):
    """Simple and repeated eigenvalues."""
    for times in (1, 2, 3):
        value = rng.uniform(2, 3)
        yield case(A=symmetric(rng, [value] * times + [1, 5]), value=value)
''',
    "right": """import numpy as np, scipy.linalg

def eigenvalues(A):
    return list(np.roots(np.poly(A)))[::-1]

def dominant(A):
    v = np.ones(len(A))
    for _ in range(200):
        v = A @ v / np.linalg.norm(A @ v)
    return [v @ A @ v, v]

def eigenspace(A, value):
    return 2 * scipy.linalg.null_space(A - value * np.eye(len(A)), 1e-9)
""",
    "slip": ("v @ A @ v, v]", "v @ A @ v, A @ v]", 2, "normalised"),
}

DESCENT = {
    "spec": '''"""Gradient descent"""
import numpy as np
from grader import case, plot, same_points, task

SETUP = """
import numpy as np

def loss(w, c):
    return np.cosh(w - c).sum()

def gradient(w, c):
    return np.sinh(w - c)
"""

@task(points=3, examples=[case(w=np.zeros(2), c=np.array([1.0, 2.0]), step=0.1, steps=1)])
def descend(w, c, step, steps):
    """Return `w` after `steps` steps of gradient descent on `loss`."""

curve = plot(
    points=1,
    statement="Plot the loss after 0 to 9 steps of 0.1, from w = 0 with c = 2, on a log axis.",
    check=same_points(scales=True),
)
''',
    "solution": """import matplotlib.pyplot as plt
import numpy as np

def descend(w, c, step, steps):
    for _ in range(steps):
        w = w - step * np.sinh(w - c)
    return w

plt.semilogy([np.cosh(descend(0, 2, 0.1, steps) - 2) for steps in range(10)])
""",
    "hidden": '''from grader import case, hidden, mistake
import numpy as np

@hidden("descend")
def few_steps(rng):
    """Too few steps to converge."""
    for d, steps in [(1, 2), (3, 0), (5, 20)]:
        yield case(w=rng.normal(size=d), c=rng.normal(size=d), step=0.05, steps=steps)

@mistake("descend", hint="Compute the gradient again at every step.")
def stale_gradient(w, c, step, steps):
    return w - steps * step * np.sinh(w - c)
''',
    "right": """import matplotlib.pyplot as plt
import numpy as np

def gradient(w, c):
    return np.sinh(w - c)

def descend(start, c, rate, count):
    w = np.array(start, float)
    for _ in range(count):
        w -= rate * gradient(w, c)
    return w

for count in range(10):
    plt.scatter(count, np.cosh(descend([0], 2, 0.1, count) - 2).sum())
plt.yscale("log")
""",
    "slip": ("rate * gradient(w, c)", "rate * gradient(np.array(start), c)", 0, "every step"),
}

SUMMARY = {
    "spec": '''"""Summarising sales"""
import pandas as pd
from grader import case, close, task

SETUP = "import pandas as pd"
SALES = pd.DataFrame({"shop": ["b", "a", "b", "a"], "price": [1.0, 2.0, 4.0, 6.0]})

@task(points=2, examples=[case(sales=SALES)])
def summary(sales):
    """Return, by shop, the `count`, `mean` and sample `std` of the known prices."""

@task(points=1, examples=[case(sales=SALES)], check=close(keep_order=True))
def ranking(sales):
    """Return each shop's total as a Series, the largest first."""
''',
    "solution": """def summary(sales):
    return sales.groupby("shop").price.agg(["count", "mean", "std"])

def ranking(sales):
    return sales.groupby("shop").price.sum().sort_values(ascending=False)
""",
    "hidden": '''import pandas as pd
from grader import case, hidden

@hidden("summary")
@hidden("ranking")
def with_gaps(rng):
    """Some prices are missing."""
    for n in (3, 70):
        sales = pd.DataFrame({"shop": list("cab") * n, "price": rng.random(3 * n)})
        sales.loc[0, "price"] = None
        yield case(sales=sales)
''',
    "right": """import pandas as pd

def summary(sales):
    rows = [(shop, part.price.std(), part.price.mean(), len(part.dropna()))
            for shop, part in sales.groupby("shop", sort=False)]
    return pd.DataFrame(rows, columns=["shop", "std", "mean", "count"])

def ranking(sales):
    totals = sales.pivot_table("price", "shop", aggfunc="sum")
    return totals.sort_values("price")[::-1]
""",
    "slip": ("len(part.dropna())", "len(part)", 1, "In <code>count</code>: "),
}

GUIDE = (Path(__file__).parents[2] / "docs" / "authoring.md").read_text(encoding="utf-8")
RIDGE = {
    **dict(re.findall(r"```python\n# \w+/ridge/(\w+)\.py\n(.*?)```", GUIDE, re.DOTALL)),
    "right": """import numpy as np

def ridge(X, y, lam):
    return np.linalg.inv(X.T @ X + lam * np.eye(X.shape[1])) @ X.T @ y
""",
    "slip": (" * np.eye(X.shape[1])", "", 0, "on the diagonal only"),
}


@pytest.mark.parametrize(
    "subject",
    [EIGENVECTORS, DESCENT, SUMMARY, RIDGE],
    ids=["eigenvectors", "descent", "summary", "the guide's own"],
)
def test_a_short_assignment_pays_another_method_and_names_a_slip(tmp_path, subject):
    files = {name: subject[name] for name in ("spec", "solution", "hidden")}
    assert sum(len(source.splitlines()) for source in files.values()) < 80
    course = make_course(tmp_path, "hw", **files)
    old, new, points, words = subject["slip"]
    (handed_in := tmp_path / "class").mkdir()
    (handed_in / "right.py").write_text(subject["right"])
    (handed_in / "slip.py").write_text(subject["right"].replace(old, new))

    done = run_grader("grade", "hw", str(handed_in), cwd=course.root)

    assert done.returncode == 0, done.stderr
    grades = (course.results("hw") / "grades.csv").read_text(encoding="utf-8-sig")
    right, slip = csv.DictReader(grades.splitlines())
    assert (right["total"], float(slip["total"])) == (right["max"], points)
    assert words in (course.results("hw") / "feedback" / "slip.html").read_text(encoding="utf-8")
