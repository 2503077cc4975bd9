"""Graded cases and known mistakes for `pseudoinverse`."""

import numpy as np
from numpy.linalg import cholesky, inv, matrix_rank, qr, solve, svd

from grader import case, hidden, mistake


def decimals(rng, n):
    """Entries with one decimal, clear of zero."""
    return rng.integers(11, 50, n) * rng.choice([-1, 1], n) / 10


def of_rank(rng, m, n, k=None):
    """Small whole numbers, with rank k (full, by default) and no zero row or column.

    The rank is clear-cut: k singular values are within 20 times of each other, and round-off
    leaves the rest below every library's default cut-off.
    """
    k = k or min(m, n)
    while True:
        A = rng.integers(-3, 4, (m, k)).astype(float)
        A = A if k == n else A @ rng.integers(-2, 3, (k, n))
        s = svd(A, compute_uv=False)
        clear = s[k - 1] > s[0] / 20 and np.all(s[k:] < 5e-17 * s[0])
        if clear and A.any(axis=0).all() and A.any(axis=1).all():
            return A


def with_singular_values(rng, m, n, values):
    U, V = (qr(rng.normal(size=(size, len(values)))).Q for size in (m, n))
    return U * values @ V.T


def system(rng, m, n, k=None, solvable=False):
    """A case whose b is well inside col(A) and, unless `solvable`, has a part well outside it."""
    A = of_rank(rng, m, n, k)
    U, rank = svd(A).U, matrix_rank(A)
    while True:
        b = A @ rng.choice([-3, -2, -1, 1, 2, 3], n) + (0 if solvable else rng.integers(-4, 5, m))
        inside, outside = (np.linalg.norm(part) for part in np.split(U.T @ b, [rank]))
        if inside > 1 and (solvable or outside > 0.5):
            return case(A=A, b=b)


@hidden("fit_line")
def scattered_points(rng):
    """From 2 to 40 points, unevenly spaced and in no order, near a line that misses the origin."""
    for n in [2, 3, 4, 40]:
        t = rng.choice(3 * n, n, replace=False).astype(float)
        a, b = decimals(rng, 2)
        yield case(t=t, y=np.round(a * t + 3 * b + decimals(rng, n) / 10, 2))


@mistake("fit_line", hint="The slope comes first: return (a, b) for y ≈ a·t + b.")
def intercept_first(t, y):
    return tuple(np.polyfit(t, y, 1)[::-1])


@mistake("fit_line", hint="A line through the first and last points ignores all the others.")
def joins_the_ends(t, y):
    a = (y[-1] - y[0]) / (t[-1] - t[0])
    return a, y[0] - a * t[0]


@mistake("fit_line", hint="You fitted t as a function of y. It is the errors in y that count.")
def fits_t_on_y(t, y):
    return tuple(np.polyfit(y, t, 1))


@mistake("height_on_day_5", hint="Slope and intercept are swapped: the slope multiplies the day.")
def swaps_the_coefficients(slope, intercept):
    return intercept * 5 + slope


@mistake("height_on_day_5", hint="The intercept is missing: the line is a·t + b.")
def drops_the_intercept(slope):
    return slope * 5


@mistake(
    "height_on_day_5", hint="The line need not pass through the last measurement. Use a·t + b."
)
def starts_from_the_last_point(slope, heights):
    return heights[-1] + 2 * slope


@hidden("classify_system")
def tall(rng):
    """More equations than unknowns. Such a system can still have one solution, or many."""
    yield from (system(rng, 3, 2, k, solvable) for k in [1, 2] for solvable in [False, True])
    yield system(rng, 6, 3, 2, solvable=True)


@hidden("classify_system")
def square(rng):
    """Square systems: invertible, nearly singular, and singular, where the answer depends on b."""
    yield case(A=with_singular_values(rng, 3, 3, [1, 1e-2, 1e-3]), b=decimals(rng, 3))
    for n in [2, 4]:
        yield system(rng, n, n, solvable=True)
        yield from (system(rng, n, n, n - 1, solvable) for solvable in [False, True])


@hidden("classify_system")
def wide(rng):
    """More unknowns than equations. Such a system can still have no solution."""
    for m, n in [(2, 3), (3, 5)]:
        yield system(rng, m, n, solvable=True)
        yield from (system(rng, m, n, m - 1, solvable) for solvable in [False, True])


@mistake(
    "classify_system",
    hint="Counting equations and unknowns is not enough. Compare the ranks of A and of [A | b].",
)
def judges_by_shape(A, b):
    return "none" if len(A) > A.shape[1] else "one" if len(A) == A.shape[1] else "infinite"


@mistake("classify_system", hint="First ask whether b is in col(A): if not, there is no solution.")
def ignores_b(A, b):
    return "one" if matrix_rank(A) == A.shape[1] else "infinite"


@mistake(
    "classify_system",
    hint="A solution is unique when the rank equals the number of unknowns, not of equations.",
)
def counts_the_rows(A, b):
    if matrix_rank(np.column_stack([A, b])) > matrix_rank(A):
        return "none"
    return "one" if matrix_rank(A) == len(A) else "infinite"


@hidden("left_inverse")
def independent_columns(rng):
    """Tall and square matrices with independent columns."""
    yield from (case(A=of_rank(rng, m, n)) for m, n in [(2, 1), (3, 2), (3, 3), (12, 4)])


@mistake("left_inverse", hint="A(AᵀA)⁻¹Aᵀ takes b to its projection Ax. L must take b to x.")
def returns_the_projector(A):
    return A @ inv(A.T @ A) @ A.T


@mistake("left_inverse", hint="The right side of the normal equations is Aᵀb: L needs that Aᵀ too.")
def stops_at_the_inverse(A):
    return inv(A.T @ A)


@hidden("right_inverse")
def independent_rows(rng):
    """Wide and square matrices with independent rows. For a wide A, AᵀA has no inverse."""
    yield from (case(A=of_rank(rng, n, m).T) for m, n in [(1, 2), (2, 3), (3, 3), (4, 12)])


@mistake("right_inverse", hint="(AAᵀ)⁻¹ takes b to z. One step remains: x = Aᵀz.")
def stops_at_z(A):
    return inv(A @ A.T)


@mistake("right_inverse", hint="This is the transpose of R. Aᵀ goes on the left of (AAᵀ)⁻¹.")
def multiplies_on_the_wrong_side(A):
    return inv(A @ A.T) @ A


def diagonal(rng, m, n, factors):
    S = np.zeros((m, n))
    np.fill_diagonal(S, abs(decimals(rng, len(factors))) * factors)
    return case(S=S)


@hidden("sigma_plus")
def rectangular(rng):
    """Tall, wide and square, with no zero on the diagonal. Mind the shape of the answer."""
    for m, n, factors in [(3, 2, [1, 1]), (1, 2, [1]), (2, 2, [1, 1]), (3, 5, [100, 1, 0.01])]:
        yield diagonal(rng, m, n, factors)


@hidden("sigma_plus")
def zeros_on_the_diagonal(rng):
    """Zeros anywhere on the diagonal. They stay zero."""
    for m, n, factors in [(2, 2, [1, 0]), (2, 3, [0, 1]), (4, 3, [1, 0, 1]), (3, 2, [0, 0])]:
        yield diagonal(rng, m, n, factors)


@mistake("sigma_plus", hint="Σ⁺ maps back the other way, so its shape is that of Σᵀ.")
def keeps_the_shape(S):
    return from_svd(S).T


@mistake("sigma_plus", hint="Transposing is half the job: also invert each nonzero entry.")
def only_transposes(S):
    return S.T


@hidden("pinv")
def full_rank(rng):
    """Tall, wide and square matrices of full rank."""
    yield from (case(A=of_rank(rng, m, n)) for m, n in [(3, 2), (2, 3), (3, 3), (15, 6)])


@hidden("pinv")
def deficient_rank(rng):
    """Deficient rank, and the zero matrix. Round-off leaves tiny singular values, not zeros."""
    for m, n, k in [(2, 2, 1), (3, 2, 1), (3, 4, 2), (6, 4, 2)]:
        yield case(A=of_rank(rng, m, n, k))
    yield case(A=np.zeros(rng.permutation([2, 3])))


@hidden("pinv")
def any_scale(rng):
    """Tiny and huge matrices, and singular values on both sides of the cut-off 1e-10·σ₁."""
    for scale in [1e-14, 1e14]:
        yield case(A=of_rank(rng, 2, 2) * scale)
        yield case(A=with_singular_values(rng, 3, 2, [scale, scale * 1e-13]))
    yield case(A=with_singular_values(rng, 4, 3, [1, 1e-7, 1e-13]))


def from_svd(A, keep=lambda s: s > 1e-10 * s[0]):
    U, s, Vt = svd(A, full_matrices=False)
    return Vt[keep(s)].T / s[keep(s)] @ U[:, keep(s)].T


@mistake(
    "pinv",
    hint="A singular value that should be 0 comes out near 1e-16·σ₁, and its inverse swamps the "
    "answer. Compare with 1e-10·σ₁, not with 0.",
)
def has_no_cut_off(A):
    return from_svd(A, lambda s: s > 0)


@mistake("pinv", hint="A fixed cut-off fails on tiny and huge matrices. Multiply 1e-10 by σ₁.")
def has_a_fixed_cut_off(A):
    return from_svd(A, lambda s: s > 1e-10)


@mistake("pinv", hint="`np.linalg.svd` returns Vᵀ, not V. Transpose it before you use it.")
def takes_vt_for_v(A):
    Vt = svd(A).Vh
    return Vt @ Vt @ from_svd(A)


@mistake("pinv", hint="(AᵀA)⁻¹Aᵀ needs independent columns. The SVD works for every A.")
def uses_the_left_inverse(A):
    return inv(A.T @ A) @ A.T


@mistake("pinv", hint="VΣUᵀ is just Aᵀ. The nonzero singular values must be inverted.")
def does_not_invert(A):
    return A.T


@hidden("min_norm_solution")
def one_best_fit(rng):
    """Independent columns: one exact solution, or none and a single best fit."""
    yield from (system(rng, m, n, solvable=True) for m, n in [(2, 2), (4, 3)])
    yield from (system(rng, m, n) for m, n in [(3, 2), (10, 4)])


@hidden("min_norm_solution")
def many_best_fits(rng):
    """Dependent columns: infinitely many x fit equally well, exactly or not. One is shortest."""
    yield from (system(rng, *shape, solvable=True) for shape in [(1, 2), (3, 6), (3, 3, 2)])
    yield from (system(rng, *shape) for shape in [(2, 2, 1), (5, 4, 2)])


@mistake("min_norm_solution", hint="AA⁺b is the projection of b. The task asks for x = A⁺b.")
def returns_the_projection(A, b):
    return A @ from_svd(A) @ b


@mistake(
    "min_norm_solution",
    hint="Setting the free unknowns to zero gives a solution, but seldom the shortest one.",
)
def zeroes_the_free_unknowns(A, b):
    x, k = np.zeros(A.shape[1]), matrix_rank(A)
    x[:k] = from_svd(A[:, :k]) @ b
    return x


@hidden("null_space")
def wide_or_trivial(rng):
    """Full rank. A wide A has a null space; otherwise the basis is empty, with shape (n, 0)."""
    yield from (case(A=of_rank(rng, m, n)) for m, n in [(1, 2), (2, 3), (3, 7), (3, 2), (2, 2)])
    yield case(A=with_singular_values(rng, 2, 3, [1, 1e-3]))


@hidden("null_space")
def dependent_rows_and_columns(rng):
    """Tall, square and wide matrices of deficient rank."""
    yield from (case(A=of_rank(rng, *shape)) for shape in [(2, 2, 1), (4, 3, 2), (3, 5, 2)])


@mistake("null_space", hint="The basis vectors are rows of Vᵀ, but must be columns of your answer.")
def returns_rows(A):
    return svd(A).Vh[matrix_rank(A) :]


@mistake(
    "null_space",
    hint="A wide A has more rows in Vᵀ than singular values, and the extra rows are in the null "
    "space too. Use the full SVD, and take every row after the rank.",
)
def uses_the_thin_svd(A):
    return svd(A, full_matrices=False).Vh[matrix_rank(A) :].T


@mistake("null_space", hint="The last columns of U span the null space of Aᵀ. For A, look at V.")
def takes_the_left_null_space(A):
    return svd(A).U[:, matrix_rank(A) :]


def well_conditioned(rng):
    yield from (system(rng, m, n) for m, n in [(3, 2), (4, 3), (25, 5)])
    yield system(rng, 3, 3, solvable=True)


@hidden("solve_cholesky")
def two_triangular_systems(rng):
    """Tall and square systems that are well conditioned."""
    yield from well_conditioned(rng)


@mistake("solve_cholesky", hint="You solved Lz = Aᵀb and stopped. Now solve Lᵀx = z.")
def solves_once(A, b):
    return solve(cholesky(A.T @ A), A.T @ b)


@mistake(
    "solve_cholesky",
    hint="Solve with the lower factor first, then with the upper. NumPy's `cholesky` returns the "
    "lower one, and SciPy's the upper.",
)
def solves_in_the_wrong_order(A, b):
    L = cholesky(A.T @ A)
    return solve(L, solve(L.T, A.T @ b))


@hidden("solve_qr")
def ordinary(rng):
    """Tall and square systems that are well conditioned."""
    yield from well_conditioned(rng)


@hidden("solve_qr")
def ill_conditioned(rng):
    """cond(A) = 1e7. Forming AᵀA squares that to 1e14, and loses most digits; QR does not."""
    for m, n in [(3, 2), (4, 3), (8, 4), (30, 5)]:
        A = with_singular_values(rng, m, n, np.geomspace(1, 1e-7, n))
        yield case(A=A, b=A @ decimals(rng, n) + 1e-10 * rng.normal(size=m))


@mistake("solve_qr", hint="Qᵀb is only the right side. You still have to solve Rx = Qᵀb.")
def stops_at_the_right_side(A, b):
    return qr(A).Q.T @ b


@mistake("solve_qr", hint="R is triangular, not diagonal: use back substitution, or `solve`.")
def divides_by_the_diagonal(A, b):
    Q, R = qr(A)
    return Q.T @ b / np.diag(R)
