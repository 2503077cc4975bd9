"""Graded cases, scenarios and known mistakes for `descent`."""

import numpy as np
import pytest

from grader import case, hidden, mistake, observe, scenario

X = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0], [1.0, 4.0]])
y = np.array([1.0, 2.5, 2.9, 5.2])


def draw(rng, *shape):
    """Numbers that are short enough to read in a counterexample."""
    return rng.uniform(-3, 3, size=shape).round(2)


def independent_rows(rng, n, d):
    """Redrawn until the first d rows are far from dependent."""
    while np.linalg.cond((rows := draw(rng, n, d))[:d]) > 20:
        pass
    return rows


def cubic(c):
    """A function on which each rule for differences gives another answer."""
    return lambda w: (c @ w) ** 3 + w @ w


@hidden("central_gradient", weight=2)
def curved_functions(rng):
    """Cubic functions of one to six variables."""
    for d in (2, 1, 3, 6):
        yield case(f=cubic(draw(rng, d)), w=draw(rng, d), h=round(rng.uniform(0.1, 0.4), 2))


@scenario("central_gradient")
def costly_calls(student, rng):
    """At most two calls for each entry, and `w` is left as it was."""
    calls = []

    def f(w):
        calls.append(1)
        return np.sum(w**3)

    w = draw(rng, 3)
    before = w.copy()
    student.central_gradient(f, w, 0.25)
    assert len(calls) <= 6, "It calls `f` more than twice for each entry."
    assert len(calls) > 3, "It calls `f` too seldom to find three slopes."
    assert np.allclose(w, before), "It changes `w`. Work on a copy."


@mistake("central_gradient", hint="This is a forward difference. Step to both sides of w.")
def steps_forward(f, w, h):
    return np.array([f(w + step) - f(w) for step in h * np.eye(len(w))]) / h


@mistake("central_gradient", hint="The two points are 2h apart, so divide by 2h.")
def divides_by_h(f, w, h):
    return np.array([f(w + step) - f(w - step) for step in h * np.eye(len(w))]) / h


@scenario("standardize", weight=2)
def in_place(student, rng):
    """The caller's own matrix is changed, whatever its shape."""
    for n, d in [(3, 2), (2, 5), (40, 3)]:
        X = draw(rng, n, d) + 7 * rng.permutation(n)[:, None]
        student.standardize(X)
        observe("X after the call", X)


@scenario("standardize")
def constant_column(student, rng):
    """One column is constant, and round-off may keep its computed variance above 0."""
    for constant in (2.0, 0.1):
        X = np.column_stack([draw(rng, 3) + [0, 7, 14], np.full(3, constant)])
        before = X.copy()
        with pytest.raises(ValueError):
            student.standardize(X)
        assert np.array_equal(X, before), "It changes `X` before it raises."
    student.standardize(X[:, :1].copy())  # A function that always raises earns nothing.


@mistake("standardize", hint="`X = ...` names a new array. To change the caller's, use `X -= ...`.")
def makes_a_new_array(X):
    if np.any(np.ptp(X, axis=0) == 0):
        raise ValueError
    return (X - X.mean(axis=0)) / X.std(axis=0)


@mistake("standardize", hint="This variance divides by n − 1. The task divides by n.")
def takes_the_sample_variance(X):
    if np.any(np.ptp(X, axis=0) == 0):
        raise ValueError
    X[:] = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)


@hidden("minibatch")
def batches(rng):
    """From one row to nearly all of them."""
    n = int(rng.integers(5, 9))
    for size in (3, 1, n - 1):
        yield case(n=n, size=size)


@mistake("minibatch", hint="A row can come up twice. Draw without replacement.")
def draws_with_replacement(n, size):
    return np.sort(np.random.randint(n, size=size))


@mistake("minibatch", hint="These rows are always neighbours. Every set must be equally likely.")
def takes_a_slice(n, size):
    return np.random.randint(n - size + 1) + np.arange(size)


@scenario("RunningFit", weight=2)
def row_by_row(student, rng):
    """The weights are asked for after each new row."""
    for d in (2, 4):
        fit = student.RunningFit(d)
        for count, x in enumerate(independent_rows(rng, d + 2, d), 1):
            fit.add(x, float(draw(rng)))
            if count >= d:
                observe("weights", fit.weights())


@scenario("RunningFit")
def too_few_rows(student, rng):
    """It raises until there are `d` rows, and then it answers."""
    fit = student.RunningFit(3)
    for x in independent_rows(rng, 3, 3):
        with pytest.raises(ValueError) as raised:
            fit.weights()
        # That is a ValueError too, but round-off decides whether it is raised.
        assert raised.type is not np.linalg.LinAlgError, "Count the rows before you solve."
        fit.add(x, float(draw(rng)))
    assert np.shape(fit.weights()) == (3,), "With `d` rows, it must return `d` weights."


@scenario("RunningFit")
def two_fits(student, rng):
    """Two fits at once share nothing."""
    first, second = student.RunningFit(1), student.RunningFit(1)
    for fit in (first, second, first):
        fit.add(draw(rng, 1) + 4, float(draw(rng)))
    observe("weights of the first", first.weights())
    observe("weights of the second", second.weights())


@mistake("RunningFit", hint="Each row replaces Xᵀy. Add to it, with `+=`.")
class ForgetsTheTargets:
    def add(self, x, y):
        self.gram += np.outer(x, x)
        self.moments = y * x
        self.rows += 1


@mistake("RunningFit", hint="A row adds an outer product to XᵀX, and not only to its diagonal.")
class FillsTheDiagonal:
    def add(self, x, y):
        self.gram += np.diag(x * x)
        self.moments += y * x
        self.rows += 1


@mistake("curvatures", hint="These are the eigenvalues of XᵀX. The Hessian of f is 2XᵀX.")
def leaves_out_the_two(X):
    return tuple(np.linalg.eigvalsh(X.T @ X))


@mistake("best_rate", hint="1/L is safe, but not the best. Make the two terms equal.")
def plays_safe(curvatures):
    return 1 / curvatures[1]


def excess_loss(w):
    """How far the loss at w is above the least, as a share of the least."""
    assert np.size(w) == 2, "Give the two weights."
    least = np.linalg.lstsq(X, y)[1][0]
    return np.sum((y - X @ np.ravel(w)) ** 2) / least - 1


@scenario("w_found")
def near(student, rng):
    """The loss is within 10% of the least."""
    assert excess_loss(student.w_found) <= 0.1, "The loss is too high. Check the rate and the sign."


@scenario("w_found")
def converged(student, rng):
    """The loss is within 0.001% of the least."""
    assert excess_loss(student.w_found) <= 1e-5, "It has not converged. Take more steps."
