"""Graded cases and known mistakes for `projections`."""

import numpy as np
import scipy.linalg
from numpy.linalg import cond, inv, lstsq, matrix_rank, norm, qr, solve, svd

from grader import case, hidden, mistake


def vector(rng, n):
    """Entries with one decimal, clear of zero."""
    return rng.choice([-1, 1], n) * rng.integers(11, 40, n) / 10


def matrix(rng, n, d):
    """Small whole numbers, with full rank and a condition number under 20."""
    while True:
        X = rng.integers(-5, 6, (n, d)).astype(float)
        if X.any(axis=0).all() and cond(X) < 20:
            return X


def conditioned(rng, n, d, condition):
    U, V = qr(rng.normal(size=(n, d))).Q, qr(rng.normal(size=(d, d))).Q
    return U * np.geomspace(condition, 1, d) @ V.T


def mixed(rng, n, recipe):
    """Column j mixes independent columns by `recipe[j]`, so that dependence is exact.

    Round-off in the singular values that should be zero is kept below every library's default
    cut-off, and so is that of pivoted QR: with such a matrix, all right methods find the same rank.
    """
    mix = np.array(recipe, float).T
    while True:
        X = matrix(rng, n, len(mix)) @ mix
        s = svd(X, compute_uv=False)
        pivoted = scipy.linalg.lstsq(X, X[:, 0], lapack_driver="gelsy")[2]
        if np.all(s[len(mix) :] < 5e-17 * s[0]) and pivoted == len(mix):
            return X


def target(rng, X, misfit=1.0):
    """A y whose weights are clear of zero, with a residual that is not small."""
    fitted, stray = X @ vector(rng, X.shape[1]), rng.normal(size=len(X))
    stray *= misfit * norm(fitted) / norm(stray)
    return np.round(fitted + stray - X @ lstsq(X, stray)[0], 2)


def systems(rng, *shapes):
    for n, d in shapes:
        X = matrix(rng, n, d)
        yield case(X=X, y=target(rng, X))


def fit(X, y):
    return solve(X.T @ X, X.T @ y)


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


@hidden("project_onto_line")
def any_length(rng):
    """Vectors b that are not of unit length, in 2 to 30 dimensions."""
    for n, scale in [(2, 1), (3, 1), (3, 100), (2, 1e-3), (30, 0.125)]:
        b = vector(rng, n)
        yield case(b=b * scale, y=target(rng, b[:, None]))


@mistake("project_onto_line", hint="(b·y) b is the projection only if ‖b‖ = 1. Divide by b·b.")
def assumes_unit_length(b, y):
    return (b @ y) * b


@mistake("project_onto_line", hint="b appears twice in (b·y) b, so divide by ‖b‖², not by ‖b‖.")
def divides_by_the_norm_once(b, y):
    return (b @ y) / norm(b) * b


@mistake(
    "gradient_formula", hint="By the chain rule, the inner y − Xw contributes −X: mind the sign."
)
def formula_points_downhill(gradient_formula):
    return -gradient_formula


@mistake(
    "gradient_formula",
    hint="Differentiating a square gives a factor 2. This L has no ½ to cancel it.",
)
def formula_drops_the_two(gradient_formula):
    return gradient_formula / 2


@mistake("gradient_formula", hint="The chain rule also brings the derivative of y − Xw, a matrix.")
def forgets_the_inner_derivative(Xs, ys, ws):
    return -2 * (ys - Xs @ ws)


@mistake("weights_formula", hint="XᵀXŵ = Xᵀy is still a system: multiply by the inverse of XᵀX.")
def forgets_to_invert(Xs, ys):
    return Xs.T @ Xs @ Xs.T @ ys


@hidden("gradient")
def away_from_the_minimum(rng):
    """Tall and square X, at points w where the gradient is not zero."""
    for n, d in [(3, 2), (2, 2), (4, 1), (20, 5)]:
        X, w = matrix(rng, n, d), vector(rng, d)
        yield case(X=X, y=np.round(X @ w + target(rng, X), 2), w=w)


@mistake("gradient", hint="By the chain rule, the inner y − Xw contributes −X: mind the sign.")
def points_downhill(X, y, w):
    return 2 * X.T @ (y - X @ w)


@mistake(
    "gradient", hint="Differentiating a square gives a factor 2. This L has no ½ to cancel it."
)
def drops_the_two(X, y, w):
    return -X.T @ (y - X @ w)


@mistake("gradient", hint="L is the sum of the squared errors, not their mean: do not divide by n.")
def averages_the_errors(X, y, w):
    return -2 * X.T @ (y - X @ w) / len(y)


@hidden("normal_system")
def tall_and_square(rng):
    """Tall and square X. G has one row and one column for each weight."""
    yield from systems(rng, (3, 2), (3, 3), (4, 1), (20, 5))


@mistake("normal_system", hint="XXᵀ pairs rows. G must pair columns, so that it is d × d.")
def pairs_the_rows(X, y):
    return X @ X.T, X.T @ y


@hidden("normal_equations")
def tall_and_square_systems(rng):
    """Tall systems, which have no exact solution, and square ones, which have."""
    yield from systems(rng, (3, 2), (4, 1), (30, 5), (2, 2), (5, 5))


@hidden("normal_equations")
def like_real_data(rng):
    """Columns on very different scales, and up to 16,640 rows: too many for an n × n matrix."""
    for n, scales in [(4, [1, 100]), (12, [0.125, 1, 50]), (16_640, [4, 30, 5, 0.25])]:
        X = matrix(rng, n, len(scales))
        yield case(X=X * scales, y=target(rng, X))


@hidden("normal_equations")
def nearly_dependent(rng):
    """Nearly dependent columns, with cond(X) up to 10,000. Do not regularise or round."""
    for n, d, condition, scale in [(3, 2, 1e2, 1), (4, 2, 1e3, 1e-3), (25, 4, 1e4, 1)]:
        X = conditioned(rng, n, d, condition)
        yield case(X=X * scale, y=target(rng, X, misfit=0.1))


RIDGE = "Do not add a small number to the diagonal of XᵀX: it can change the answer a great deal."


@mistake("normal_equations", hint=RIDGE)
def regularises(X, y):
    return solve(X.T @ X + 1e-8 * np.eye(X.shape[1]), X.T @ y)


@mistake("normal_equations", hint="This model has no intercept: do not add a column of ones.")
def adds_an_intercept(X, y):
    return fit(with_ones(X), y)


@mistake("normal_equations", hint="These are the fitted values Xŵ. Return the weights ŵ.")
def returns_fitted_values(X, y):
    return X @ fit(X, y)


@mistake("normal_equations", hint="`G ** -1` and `1 / G` invert each entry, not the matrix.")
def inverts_entry_by_entry(X, y):
    return (X.T @ X) ** -1 @ X.T @ y


@mistake(
    "normal_equations",
    hint="Fitting each column alone works only if the columns are orthogonal. "
    "Solve for all the weights together.",
)
def fits_each_column_alone(X, y):
    return X.T @ y / np.sum(X**2, axis=0)


def tilted(rng, n, cosines, lengths=1.0, scale=1.0):
    """A case in which column j makes an angle with r whose cosine is `cosines[j]`."""
    r = vector(rng, n)
    unit, X = r / norm(r), rng.normal(size=(n, len(cosines)))
    for _ in range(2):  # The second pass removes what round-off left of the first.
        X -= np.outer(unit, unit @ X)
    X = X / norm(X, axis=0) * np.sqrt(1 - np.square(cosines)) + np.outer(unit, cosines)
    return case(X=X * lengths, r=r * scale)


@hidden("is_orthogonal")
def round_off(rng):
    """Vectors that are orthogonal but for round-off, so that `== 0` fails, and some far from it."""
    for n, cosines in [(2, [1e-13]), (3, [1e-13, -1e-13]), (20, [0, 9e-12, -9e-12])]:
        yield tilted(rng, n, cosines)
    for n, cosines in [(2, [0.6]), (3, [0.5, -0.2]), (20, [-0.1, 0.3, 0.2])]:
        yield tilted(rng, n, cosines)


@hidden("is_orthogonal")
def huge_and_tiny(rng):
    """Huge and tiny X and r. Only the angle matters, so the threshold must grow with the norms."""
    for lengths, scale in [(1e-9, 1), (1e9, 1), (1, 1e-9), (1, 1e9), ([1e-6, 1e6], 1)]:
        yield tilted(rng, 3, [1e-12, -1e-12], lengths, scale)
        yield tilted(rng, 3, [1e-3, 1e-12], lengths, scale)


@hidden("is_orthogonal")
def one_column_off(rng):
    """Every column counts: one or two are slightly off, to either side, or none is."""
    off = 1.1e-5
    for cosines in [[off, 0], [0, -off], [off, -off], [1e-13, 1e-13], [0, 0, -off, 0], [0] * 4]:
        yield tilted(rng, len(cosines) + 1, cosines)


def limits(X, r):
    return 1e-8 * norm(X, axis=0) * norm(r)


@mistake("is_orthogonal", hint="Round-off seldom leaves exactly 0. Compare with the threshold.")
def wants_an_exact_zero(X, r):
    return bool(np.all(X.T @ r == 0))


@mistake(
    "is_orthogonal",
    hint="A fixed threshold, as in `np.allclose`, depends on the units. Scale it by ‖xⱼ‖‖r‖.",
)
def has_a_fixed_threshold(X, r):
    return np.allclose(X.T @ r, 0)


@mistake("is_orthogonal", hint="A very negative product is not small. Take its absolute value.")
def forgets_the_absolute_value(X, r):
    return bool(np.all(X.T @ r <= limits(X, r)))


@hidden("r_squared")
def far_from_zero_mean(rng):
    """Values y whose mean is far from zero, fitted with and without a column of ones."""
    for n, d in [(4, 2), (30, 4)]:
        X = matrix(rng, n, d)
        yield case(X=X, y=target(rng, X) + 40)
        t = rng.permutation(n).astype(float)
        yield case(X=with_ones(t), y=np.round(40 + 5 * t + vector(rng, n), 1))


@mistake("r_squared", hint="R² compares your fit with predicting the mean: subtract ȳ from y.")
def does_not_centre(X, y):
    return 1 - norm(y - X @ fit(X, y)) ** 2 / norm(y) ** 2


@mistake("r_squared", hint="R² is a ratio of sums of squares: square both norms.")
def does_not_square(X, y):
    return 1 - norm(y - X @ fit(X, y)) / norm(y - y.mean())


@mistake(
    "r_squared",
    hint="Explained over total variation equals R² only when X has an intercept. Use the residual.",
)
def uses_explained_variation(X, y):
    return norm(X @ fit(X, y) - y.mean()) ** 2 / norm(y - y.mean()) ** 2


def matrices(rng, *recipes):
    for recipe in recipes:
        yield case(X=mixed(rng, len(recipe) + 1, recipe))


@hidden("dependent_columns")
def copies_and_multiples(rng):
    """A copy of an earlier column, a multiple of one, or no dependent column at all."""
    k = rng.choice([-3, -2, 2, 3])
    yield from matrices(rng, [[1], [k]], [[1, 0], [0, 1], [1, 0]], [[1, 0], [k, 0], [0, 1]])
    yield from matrices(rng, np.eye(2), np.eye(4))


@hidden("dependent_columns")
def mixtures(rng):
    """A mix of two earlier columns, several dependent columns, a zero column, and a wide X."""
    a, b = rng.choice([-2, -1, 1, 2], 2)
    yield from matrices(rng, [[1, 0], [0, 1], [a, b]], [[1, 0], [a, 0], [0, 1], [b, a]])
    yield from matrices(rng, [[0], [1]], [[1, 0], [0, 0], [0, 1]])
    yield case(X=mixed(rng, 2, [[1, 0], [b, 0], [0, 1], [a, b]]))


@hidden("dependent_columns")
def correlated(rng):
    """Columns that are strongly correlated and yet independent, beside truly dependent ones."""
    for n in [3, 4, 12]:
        yield case(X=mixed(rng, n, [[1, 0], [1, 2**-8]]))
        yield case(X=mixed(rng, n, [[1, 0], [1, 2**-6], [2, 0]]))


@mistake(
    "dependent_columns",
    hint="Comparing columns in pairs misses one that is a mix of several. "
    "Ask whether each column raises the rank.",
)
def compares_pairs(X):
    pairs = [(i, j) for j in range(X.shape[1]) for i in range(j)]
    return sorted({j for i, j in pairs if matrix_rank(X[:, [i, j]]) < 2})


@mistake(
    "dependent_columns",
    hint="After one dependent column, every longer slice is rank-deficient too. "
    "Compare the rank with that of the slice before.",
)
def blames_all_later_columns(X):
    return [j for j in range(X.shape[1]) if matrix_rank(X[:, : j + 1]) <= j]


@mistake("dependent_columns", hint="Test each column against those to its left only.")
def looks_both_ways(X):
    return [j for j in range(X.shape[1]) if matrix_rank(np.delete(X, j, 1)) == matrix_rank(X)]


@hidden("project")
def independent_columns(rng):
    """Independent columns, some strongly correlated, with y outside col(X) or already in it."""
    yield from systems(rng, (3, 2), (4, 1), (20, 5))
    for X, misfit in [(matrix(rng, 4, 2), 0), (conditioned(rng, 4, 2, 500), 1)]:
        yield case(X=X, y=target(rng, X, misfit))


@hidden("project", weight=2)
def singular_gram_matrix(rng):
    """Duplicated, proportional and zero columns. XᵀX has no inverse here. Do not regularise."""
    recipes = [[[1], [1]], [[1], [0]], [[1, 0], [3, 0], [0, 1]], [[1, 0], [0, 1], [1, 0], [1, -1]]]
    small = [[2e-4], [2e-4]]  # Only here does a term added to the diagonal show.
    for recipe, misfit in zip([*recipes, small], [1, 1, 1, 0, 1], strict=True):
        X = mixed(rng, len(recipe) + 1, recipe)
        yield case(X=X, y=target(rng, svd(X).U[:, : len(recipe[0])], misfit))


@mistake("project", hint="XXᵀy is the projection only if the columns of X are orthonormal.")
def assumes_orthonormal_columns(X, y):
    return X @ X.T @ y


@mistake(
    "project",
    hint="With dependent columns, XᵀX has no inverse. Drop them first, or use the SVD.",
)
def inverts_a_singular_matrix(X, y):
    return X @ inv(X.T @ X) @ X.T @ y


@mistake("project", hint=RIDGE)
def regularises_the_gram_matrix(X, y):
    return X @ regularises(X, y)


@mistake("project", hint="Q from `qr` has d columns whatever the rank: here it spans too much.")
def trusts_plain_qr(X, y):
    return qr(X).Q @ qr(X).Q.T @ y


@hidden("orthogonal_complement")
def full_rank(rng):
    """Independent columns. For a square X the basis is empty, with shape (n, 0)."""
    yield from (case(X=matrix(rng, n, d)) for n, d in [(2, 1), (3, 2), (9, 4), (3, 3)])
    yield case(X=conditioned(rng, 4, 2, 500))


@hidden("orthogonal_complement")
def deficient_rank(rng):
    """Dependent columns: the complement has dimension n − rank, which is more than n − d."""
    yield from matrices(rng, [[1], [2]], [[1, 0], [1, 0], [0, 1]])
    yield case(X=mixed(rng, 3, [[1, 0], [0, 1], [1, 1], [2, -1]]))


@mistake("orthogonal_complement", hint="Skip as many columns of U as the rank of X, not d of them.")
def assumes_full_rank(X):
    return svd(X).U[:, X.shape[1] :]


@mistake("orthogonal_complement", hint="This is the null space of X. You need that of Xᵀ.")
def takes_the_wrong_null_space(X):
    return svd(X).Vh[matrix_rank(X) :].T


@hidden("gram_condition")
def mild_to_severe(rng):
    """Matrices with cond(X) from about 1 to 1,000."""
    yield from (case(X=matrix(rng, n, d)) for n, d in [(3, 2), (3, 3)])
    yield from (case(X=conditioned(rng, 6, 3, c * rng.uniform(0.5, 1))) for c in [10, 1e3])


@mistake("gram_condition", hint="This is cond(X). Forming XᵀX squares every singular value.")
def does_not_form_the_gram_matrix(X):
    return cond(X)


@mistake("gram_condition", hint="On a matrix, `norm` is the Frobenius norm unless given `ord=2`.")
def uses_the_frobenius_norm(X):
    return cond(X.T @ X, "fro")


@hidden("weight_sensitivity")
def steady_and_shaky(rng):
    """Well-separated columns, and a nearly dependent pair whose weights move far more."""
    for X in [matrix(rng, 3, 2), matrix(rng, 20, 4), mixed(rng, 4, [[1, 0], [1, 1 / 16]])]:
        y, noise = target(rng, X), target(rng, X) / 100
        yield case(X=X, y=y, noise=noise)
    yield case(X=X, y=-y, noise=rng.normal(size=len(y)) / 10)


@mistake("weight_sensitivity", hint="Divide each change by the size of its own weight.")
def gives_the_absolute_change(X, y, noise):
    return abs(fit(X, noise))


@mistake("weight_sensitivity", hint="Norms merge all the weights into one number. Use `np.abs`.")
def takes_norms(X, y, noise):
    return norm(fit(X, noise)) / norm(fit(X, y))


@mistake("weight_sensitivity", hint="Divide by the weights from before the noise, not after it.")
def divides_by_the_new_weights(X, y, noise):
    return abs(fit(X, noise) / fit(X, y + noise))
