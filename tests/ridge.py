"""A small sound assignment, which the tests of build and audit each spoil in one way."""

from support import make_course

SPEC = '''"""Ridge"""
import numpy as np
from grader import case, task, variable

@task(points=3, examples=[case("two points", X=np.eye(2), y=np.array([1.0, 2.0]), lam=1.0)], forbid=["pinv"])
def ridge(X, y, lam):
    """Return the weights."""

@task(points=2, uses=["ridge"])
def fitted(X, y, lam):
    """Return the fitted values."""

half = variable(points=1, statement="One half.")
'''  # noqa: E501

SOLUTION = """import numpy as np

def ridge(X, y, lam):
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)

def fitted(X, y, lam):
    return X @ ridge(X, y, lam)

half = 1 / 2
"""

HIDDEN = '''import numpy as np
from grader import case, hidden, mistake

@hidden("ridge")
def tall(rng):
    """More rows than columns."""
    for n, d in [(200, 8), (3, 1), (4, 2)]:
        yield case(X=rng.normal(size=(n, d)), y=rng.normal(size=n), lam=0.5)

@hidden("fitted")
def small(rng):
    """A few points."""
    for n in (3, 4):
        yield case(X=rng.normal(size=(n, 2)), y=rng.normal(size=n), lam=0.25)

@mistake("ridge", hint="Only the diagonal.")
def adds_everywhere(X, y, lam):
    return np.linalg.solve(X.T @ X + lam, X.T @ y)
'''


def ridge_course(root, *edits, accepted=None, **added):
    """Each edit is (old, new), in whichever file has it. `added` is appended to the file named."""
    files = {"spec": SPEC, "solution": SOLUTION, "hidden": HIDDEN}
    for old, new in edits:
        [name] = [name for name, text in files.items() if old in text]
        files[name] = files[name].replace(old, new)
    course = make_course(root, "ridge", **{n: f"{t}\n{added.get(n, '')}" for n, t in files.items()})
    (course.secret("ridge") / "seed.txt").write_text("a fixed seed\n")
    if accepted:
        (course.secret("ridge") / "accepted").mkdir(exist_ok=True)
        (course.secret("ridge") / "accepted" / "other.py").write_text(accepted)
    return course
