r"""The pseudoinverse: every system gets an answer

A system $Ax = b$ has no solution, one, or infinitely many. The pseudoinverse $A^+$ treats the
three alike: among the $x$ that minimise $\|Ax - b\|$, it picks the shortest, $x = A^+b$. You will
build it step by step, and then compare two ways to solve least squares in floating point.

All arrays are real. A matrix `A` has shape `(m, n)`, a vector has shape `(m,)` or `(n,)`, and
norms are Euclidean. Return your answers without rounding them. Any right method earns full
marks, unless the task forbids it.
"""

import numpy as np
from numpy.linalg import cond, matrix_rank, norm

from grader import case, close, same_span, task, true_false, variable

SETUP = """\
import numpy as np

days = np.array([1.0, 2.0, 3.0])
heights = np.array([1.72, 2.73, 2.98])
"""

# On a singular matrix, round-off decides whether a wrong method raises this or answers.
ROUND_OFF_ERRORS = [np.linalg.LinAlgError]

TALL = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]])
RANK_ONE = np.array([[1.0, 2.0], [2.0, 4.0]])
B = np.array([1.0, 2.0, 6.0])


def near(left, right):
    return norm(left - right) <= 1e-6 * norm(right)


def penrose(got, A):
    """Name the first Penrose condition that a wrong answer fails."""
    if norm(A) * norm(got) > 1e11:
        return "Your answer is huge: it inverts a singular value that should count as zero."
    if not near(A @ got @ A, A):
        return "The first Penrose condition fails: A A⁺ A is not A."
    if not near(got @ A @ got, got):
        return "The second Penrose condition fails: A⁺ A A⁺ is not A⁺."
    if not near((A @ got).T, A @ got):
        return "The third Penrose condition fails: A A⁺ is not symmetric."
    if not near((got @ A).T, got @ A):
        return "The fourth Penrose condition fails: A⁺ A is not symmetric."
    if matrix_rank(A, rtol=1e-10) > matrix_rank(A, rtol=1e-4):
        return "Your answer drops or distorts a singular value that is small, but above 1e-10·σ₁."
    return None


def misfit(got, A, b):
    if norm(A.T @ (A @ got - b)) > 1e-9 * norm(A) * norm(b):
        return "Your x is not a least-squares solution: Ax − b is not orthogonal to col(A)."
    return None


def too_long(got, A, b):
    """Tell a poor fit from a best fit that is not the shortest."""
    return misfit(got, A, b) or (
        "Your x is a least-squares solution, but not the shortest: part of it is in null(A)."
    )


def lost_digits(got, A, b):
    """Round-off can spoil the fit as well as x, so it is the matrix that tells the cause."""
    if cond(A) < 1e5:
        return misfit(got, A, b)
    return (
        "Your x is inaccurate when A is ill-conditioned. Forming AᵀA squares the condition "
        "number, and a Q that is not quite orthogonal does as much harm. Solve Rx = Qᵀb with "
        "the factors from `np.linalg.qr`."
    )


@task(points=2, examples=[case("three points", t=np.array([0.0, 1.0, 2.0]), y=B)])
def fit_line(t, y):
    r"""Return the pair `(a, b)` for which $y \approx a\,t + b$ in the least-squares sense.

    The slope comes first. `t` and `y` have the same length, and `t` holds at least two
    different values.
    """


height_on_day_5 = variable(
    points=1,
    statement="A seedling measured 1.72, 2.73 and 2.98 cm on days 1, 2 and 3 (`heights` and "
    "`days`, above). What height does the least-squares line predict for day 5? "
    "Keep at least four decimal places.",
    check=close(rtol=2e-5),
)


@task(
    points=2,
    examples=[
        case("three points off a line", A=TALL, b=B),
        case("three points on a line", A=TALL, b=np.array([1.0, 2.0, 3.0])),
        case("the same equation twice", A=RANK_ONE, b=np.array([3.0, 6.0])),
    ],
)
def classify_system(A, b):
    """Say how many exact solutions $Ax = b$ has: return `"none"`, `"one"` or `"infinite"`.

    $A$ may be tall, square or wide, and of any rank. No case is borderline, so you can trust
    `np.linalg.matrix_rank`.
    """


@task(points=1, examples=[case("three rows, two columns", A=TALL)], forbid=["pinv", "lstsq"])
def left_inverse(A):
    r"""The columns of $A$ are independent. Return the $L$ for which $Lb$ minimises $\|Ax - b\|$.

    It comes from the normal equations, has shape `(n, m)` and satisfies $LA = I$. Do not use a
    library's `pinv` or `lstsq`.
    """


@task(points=1, examples=[case("two rows, three columns", A=TALL.T)], forbid=["pinv", "lstsq"])
def right_inverse(A):
    r"""The rows of $A$ are independent. Return the $R$ for which $Rb$ is the shortest solution.

    That solution of $Ax = b$ lies in the row space, so try $x = A^\top z$. $R$ has shape `(n, m)`
    and satisfies $AR = I$. Do not use a library's `pinv` or `lstsq`.
    """


@task(
    points=1,
    examples=[case("a zero on the diagonal", S=np.array([[4.0, 0.0, 0.0], [0.0, 0.0, 0.0]]))],
    forbid=["pinv"],
)
def sigma_plus(S):
    r"""Return $\Sigma^+$, with shape `(n, m)`, for a diagonal matrix `S` of shape `(m, n)`.

    Each diagonal entry is exactly zero or at least 0.01, and they come in any order. Invert
    those that are not zero, and leave the zeros. Do not use a library's `pinv`.
    """


@task(
    points=4,
    examples=[case("independent columns", A=TALL), case("rank one", A=RANK_ONE)],
    check=close(explain=penrose),
    forbid=["pinv", "lstsq"],
    uses=["sigma_plus"],
)
def pinv(A):
    r"""Return the pseudoinverse $A^+$, with shape `(n, m)`, from the SVD $A = U\Sigma V^\top$.

    $A$ may have any shape, rank and scale, and may be zero. Singular values that are at most
    $10^{-10}\sigma_1$ count as zero, where $\sigma_1$ is the largest. You may use `np.linalg.svd`,
    and your `sigma_plus` if it inverts every nonzero entry, however small. Do not use a library's
    `pinv` or `lstsq`.

    To test your answer, use the four Penrose conditions: $AA^+A = A$; $A^+AA^+ = A^+$; $AA^+$ is
    symmetric; $A^+A$ is symmetric.
    """


@task(
    points=2,
    examples=[
        case("no exact solution", A=TALL, b=B),
        case("infinitely many solutions", A=RANK_ONE, b=np.array([3.0, 6.0])),
    ],
    check=close(explain=too_long),
    forbid=["pinv", "lstsq"],
    uses=["pinv"],
)
def min_norm_solution(A, b):
    r"""Among all the $x$ that minimise $\|Ax - b\|$, return the shortest, with shape `(n,)`.

    $A$ may have any shape and rank. Use your own `pinv`, and not a library's `pinv` or `lstsq`.
    """


@task(
    points=2,
    examples=[case("rank one", A=RANK_ONE), case("independent columns", A=TALL)],
    check=same_span(),
    forbid=["null_space"],
)
def null_space(A):
    """Return a matrix whose columns are a basis of the solutions of $Ax = 0$.

    Any basis will do. If $A$ has rank $k$, the shape is `(n, n - k)`: that is `(n, 0)` when the
    columns are independent. Ranks are clear-cut. Do not use SciPy's `null_space`.
    """


@task(points=2, examples=[case("three points", A=TALL, b=B)], forbid=["lstsq", "pinv", "inv"])
def solve_cholesky(A, b):
    r"""Return the $x$ that minimises $\|Ax - b\|$, through the Cholesky factor of $A^\top A$.

    The columns of $A$ are independent. Factor $A^\top A = LL^\top$, then solve two triangular
    systems; the answer has shape `(n,)`. Do not use `lstsq`, `pinv` or `inv`.
    """


@task(
    points=2,
    examples=[case("three points", A=TALL, b=B)],
    check=close(explain=lost_digits),
    forbid=["lstsq", "pinv"],
)
def solve_qr(A, b):
    r"""Return the $x$ that minimises $\|Ax - b\|$, through the factorisation $A = QR$.

    The columns of $A$ are independent, but its condition number may reach $10^7$. Your $x$, of
    shape `(n,)`, must still have about six correct digits. The factors from `np.linalg.qr`
    are accurate enough; those from plain Gram–Schmidt are not. Do not use `lstsq` or `pinv`.
    """


concepts = true_false(
    points=2,
    statement="The pseudoinverse, and the ways to compute a least-squares solution.",
    items={
        "a": "For every $b$, the vector $A^+b$ lies in the row space of $A$.",
        "b": r"For independent columns, the 2-norm condition number of $A^\top A$ is the square "
        "of that of $A$.",
        "c": r"Solving the normal equations by LU instead of Cholesky costs about twice as much, "
        r"but avoids the loss of accuracy that comes from $A^\top A$.",
        "d": "Keeping only the nonzero singular values and their vectors gives a different $A^+$ "
        "from the one that the full SVD gives.",
    },
    by_item=True,
)
