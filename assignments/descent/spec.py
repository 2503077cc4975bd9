r"""Least squares, one step at a time

The normal equations need the whole table at once. Here you will build the parts of two methods
that do not: gradient descent, and a fit that takes its rows one by one.

The loss is $f(w) = \|y - Xw\|^2$, and a step of gradient descent with rate $\eta$ replaces $w$ by
$w - \eta \nabla f(w)$. All arrays hold floats. Return your answers without rounding them.
"""

import numpy as np
import pytest

from grader import case, choice, observe, same_distribution, scenario, task, variable

SETUP = """\
import numpy as np

X = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0], [1.0, 4.0]])
y = np.array([1.0, 2.5, 2.9, 5.2])
"""


@task(points=3, examples=[case("a bowl", f=lambda w: w @ w, w=np.array([1.0, -2.0]), h=0.5)])
def central_gradient(f, w, h):
    r"""Estimate the gradient of the function `f` at the vector `w`.

    Entry $j$ is $(f(w + h e_j) - f(w - h e_j)) / 2h$, where $e_j$ is column $j$ of the identity.
    Calls to `f` are costly: make at most two for each entry. Leave `w` as you found it.
    """


@task(points=3)
def standardize(X):
    """Change the matrix `X` in place, so that each column has mean 0 and standard deviation 1.

    The variance divides by the number of rows. If all the entries of some column are equal, raise
    `ValueError` and leave `X` as it was.
    """


@scenario("standardize")
def two_columns(student, rng):
    """Two columns of very different sizes."""
    X = np.array([[1.0, 100.0], [3.0, 500.0]])
    student.standardize(X)
    observe("X after the call", X)


@task(points=2, examples=[case("two rows of four", n=4, size=2)], check=same_distribution())
def minibatch(n, size):
    """Draw `size` different row numbers from `range(n)`, and return them in increasing order.

    Every such set must be equally likely. Use any generator, but do not seed it in the function.
    """


@task(points=4)
class RunningFit:
    r"""Least squares on rows that arrive one at a time, each with `d` features.

    `add(x, y)` takes one row and its target. `weights()` returns the $\hat w$ of all the rows so
    far, or raises `ValueError` if it counts fewer than `d`. The first `d` rows are independent.
    You need keep only $X^\top X$, $X^\top y$ and the number of rows.
    """

    def __init__(self, d):
        self.gram = np.zeros((d, d))
        self.moments = np.zeros(d)
        self.rows = 0

    def add(self, x, y): ...

    def weights(self): ...


@scenario("RunningFit")
def a_line(student, rng):
    """One point is too few for a line, and two are enough."""
    fit = student.RunningFit(2)
    fit.add(np.array([1.0, 0.0]), 1.0)
    with pytest.raises(ValueError):
        fit.weights()
    fit.add(np.array([1.0, 2.0]), 5.0)
    observe("weights", fit.weights())


curvatures = variable(
    points=1,
    statement=r"The pair $(\mu, L)$: the least and the greatest eigenvalue of the Hessian of $f$, "
    "for the given `X`.",
)

best_rate = variable(
    points=1,
    statement=r"The rate that minimises $\max(|1 - \eta\mu|, |1 - \eta L|)$, the factor by which "
    "one step is sure to shrink the error. Compute it from `curvatures`.",
    uses=["curvatures"],
)

w_found = variable(
    points=2,
    statement="Run gradient descent on the given `X` and `y`, and give the weights where you stop. "
    "A loss within 10% of the least earns one point, and within 0.001% both.",
)

convergence = choice(
    points=1,
    statement="The columns of $X$ are independent. Which of these are true of gradient descent?",
    options={
        "a": r"It converges from every start if $0 < \eta < 2/L$.",
        "b": "A smaller rate always needs fewer steps.",
        "c": r"At the best rate, it is sure to shrink the error faster if $L/\mu$ is smaller.",
        "d": r"It may converge to a local minimum that is not $\hat w$.",
    },
    several=True,
)
