r"""Orthogonal projection and the normal equations

With more equations than unknowns, $Xw = y$ seldom has a solution: $y$ lies outside
$\operatorname{col}(X)$, the span of the columns of $X$. We settle for the nearest point
$\hat y = X\hat w$ of that span. One fact finds it: its residual $r = y - \hat y$ is orthogonal
to every column.

All arrays are real. A matrix `X` has shape `(n, d)`, a vector has shape `(n,)` or `(d,)`, and
norms are Euclidean. Return your answers without rounding them. Any right method earns full
marks, unless the task forbids it.
"""

import numpy as np

from grader import Drawing, Shape, case, msg, same_span, task, true_false, variable

SETUP = """
import numpy as np
import sympy as sp

n, d = sp.symbols("n d", integer=True, positive=True)
Xs, ys, ws = sp.MatrixSymbol("X", n, d), sp.MatrixSymbol("y", n, 1), sp.MatrixSymbol("w", d, 1)
"""

# On a singular matrix, round-off decides whether a wrong method raises this or answers.
ROUND_OFF_ERRORS = [np.linalg.LinAlgError]

LINE = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]])
TWINS = np.array([[1.0, 1.0], [2.0, 2.0], [2.0, 2.0]])
FLOOR = np.array([[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]])
Y = np.array([1.0, 2.0, 6.0])


def projection_picture(got, want, y, X=None, b=None):
    """In two or three dimensions: y, the space, y's projection on it, and the student's point."""
    length, residual = np.linalg.norm(y), y - want
    shortest = min(np.linalg.norm(want), np.linalg.norm(residual))
    # A thin triangle shows no angle, and a far point would shrink the rest to a dot.
    if len(y) > 3 or shortest <= 0.03 * length or np.linalg.norm(got) > 12 * length:
        return None
    columns = b[:, None] if X is None else X
    shadow = columns @ np.linalg.lstsq(columns, got, rcond=1e-10)[0]
    along, up = want / np.linalg.norm(want), residual / np.linalg.norm(residual)
    reach = np.array([0 * y, want, got]) @ along
    space = np.outer([reach.min() - length / 4, reach.max() + length / 4], along)
    view = np.eye(2)
    if len(y) == 3:  # Face the right triangle, and let the third direction recede.
        depth = np.cross(along, up)
        view = np.array([along + 0.5 * depth, up + 0.35 * depth]).T
        if np.linalg.matrix_rank(columns, rtol=1e-10) == 2:
            side = (abs(got @ depth) + 0.35 * length) * depth
            space = np.vstack([space - side, space[::-1] + side])
    corner = want + min(shortest, 0.4 * length) / 4 * np.array([-along, up - along, up])

    def shape(kind, points, *role, **options):
        return Shape(kind, np.array(points) @ view, *role, **options)

    caption = msg(
        "`y`, its projection (●) on the span of `{space}`, and your answer (✕). Only the "
        "projection leaves a residual at right angles to the span.",
        space="b" if X is None else "X",
    )
    shapes = [
        shape("region", space),
        shape("line", [0 * y, y]),
        shape("line", [0 * y, want], "right"),
        shape("line", [y, want], "right", dashed=True),
        shape("line", corner, "right"),
        shape("line", [y, got, shadow], "yours", dashed=True),
        shape("dot", [0 * y, y]),
        shape("dot", [want], "right"),
        shape("cross", [got], "yours"),
        shape("label", [0 * y], text="0"),
        shape("label", [y], text="y"),
    ]
    return Drawing(caption, shapes)


@task(
    points=1,
    examples=[case("in the plane", b=np.array([2.0, 1.0]), y=np.array([1.0, 3.2]))],
    picture=projection_picture,
)
def project_onto_line(b, y):
    """Return the orthogonal projection of $y$ on the line spanned by $b$, with shape `(n,)`.

    The vector $b$ is not zero, and may have any length.
    """


gradient_formula = variable(
    points=1,
    statement=r"""Derive the gradient of $L(w) = \|y - Xw\|^2$ with respect to $w$, as a column.

    Write it as a SymPy expression in `Xs`, `ys` and `ws`, which the first cell defines as symbols
    for $X$, $y$ and $w$. `A @ B` is a product, `A.T` a transpose and `A.I` an inverse: the residual
    is `ys - Xs @ ws`. Any equivalent expression is right.
    """,
)

weights_formula = variable(
    points=1,
    statement=r"""Set that gradient to zero, and solve for $\hat w$.

    Write it as an expression in `Xs` and `ys`. The columns of $X$ are independent, and there are
    more rows than columns, so $X$ itself has no inverse.
    """,
)


@task(points=1, examples=[case("three points", X=LINE, y=Y, w=np.array([1.0, 1.0]))])
def gradient(X, y, w):
    r"""Return the gradient of $L(w) = \|y - Xw\|^2$ at $w$, with shape `(d,)`.

    Finite differences are a good way to check your formula.
    """


@task(points=1, examples=[case("three points", X=LINE, y=Y)])
def normal_system(X, y):
    r"""Set the gradient to zero, and write the result as a linear system $G\hat w = c$.

    Cancel the constant factor and the sign, so that $G_{jj}$ is the squared norm of column $j$.
    Return the pair `(G, c)`, with shapes `(d, d)` and `(d,)`.
    """


@task(
    points=3,
    examples=[case("three points", X=LINE, y=Y)],
    forbid=["lstsq", "pinv", "sklearn"],
)
def normal_equations(X, y):
    r"""Return the $\hat w$ that minimises $\|y - Xw\|$, with shape `(d,)`.

    The columns of $X$ are independent. Take $X$ as it is: add no intercept. You may use
    `np.linalg.solve` or `np.linalg.inv`, but not `lstsq`, `pinv` or scikit-learn.
    """


@task(
    points=2,
    examples=[
        case("a residual", X=LINE, r=np.array([0.1, -0.2, 0.1])),
        case("orthogonal to the first column only", X=LINE, r=np.array([1.0, 0.0, -1.0])),
    ],
)
def is_orthogonal(X, r):
    r"""Return `True` if $r$ is orthogonal to every column $x_j$ of $X$, and `False` if not.

    Round-off seldom leaves an exact zero, so count $r$ as orthogonal to $x_j$ when
    $|x_j \cdot r| \le 10^{-8}\,\|x_j\|\,\|r\|$. Neither $r$ nor any column is zero.
    """


@task(points=2, examples=[case("three points", X=LINE, y=Y)], uses=["normal_equations"])
def r_squared(X, y):
    r"""Return the number $R^2 = 1 - \|y - X\hat w\|^2 / \|y - \bar y\|^2$.

    Here $\bar y$ is the mean of $y$, and $\hat w$ comes from your `normal_equations`. With no
    intercept, $R^2$ can be negative.
    """


@task(
    points=3,
    examples=[
        case("a duplicated column", X=TWINS),
        case("independent columns", X=LINE),
        case("a sum of two columns", X=np.array([[1.0, 0, 1], [0, 1, 1], [2, 3, 5], [1, 1, 2]])),
    ],
)
def dependent_columns(X):
    r"""Return the indices of the columns that lie in the span of the columns to their left.

    These are the columns that make $X^\top X$ singular. Return a list in ascending order,
    counting from 0, or `[]` if there is none. A zero column is always dependent, even the first.
    $X$ may have any shape.

    No case is borderline: a column is either dependent up to round-off, or at least $10^{-4}$
    of its length away from that span. `np.linalg.matrix_rank` tells the two apart.
    """


@task(
    points=3,
    examples=[case("three points", X=LINE, y=Y), case("a duplicated column", X=TWINS, y=Y)],
    picture=projection_picture,
)
def project(X, y):
    r"""Return $\hat y$, the orthogonal projection of $y$ on $\operatorname{col}(X)$.

    Its shape is `(n,)`. The columns of $X$ may be dependent, and some may be zero: then many $w$
    give the same $\hat y$, which is still unique. Any library function is allowed.
    """


@task(
    points=2,
    examples=[case("the plane x₃ = 0", X=FLOOR), case("a duplicated column", X=TWINS)],
    check=same_span(),
)
def orthogonal_complement(X):
    r"""Return a matrix whose columns are a basis of $\operatorname{col}(X)^\perp$.

    Any basis will do, orthonormal or not. If $X$ has rank $k$, the shape is `(n, n - k)`: that
    is `(n, 0)` when the columns of $X$ span the whole space. They may be dependent.
    """


@task(points=1, examples=[case("columns of length 1 and 3", X=FLOOR * [1.0, 3.0])])
def gram_condition(X):
    r"""Return the condition number of $X^\top X$ in the 2-norm.

    The columns of $X$ are independent. Compare your result with the condition number of $X$.
    """


@task(
    points=2,
    examples=[case("one value moves", X=LINE, y=Y, noise=np.array([0.0, 0.0, 0.3]))],
    uses=["normal_equations"],
)
def weight_sensitivity(X, y, noise):
    r"""Return how far each weight moves, for its size, when `noise` is added to $y$.

    Let $\hat w$ be the weights that your `normal_equations` gives for `y`, and $w'$ those for
    `y + noise`. Entry $j$ of the answer is $|w'_j - \hat w_j| / |\hat w_j|$, as a fraction and not
    a percentage. The shape is `(d,)`, and no $\hat w_j$ is zero.
    """


best_approximation = true_false(
    points=1,
    statement="When is a best approximation unique? Distances are Euclidean.",
    items={
        "a": r"Every $y$ has exactly one nearest point in $\operatorname{col}(X)$, "
        r"whatever the rank of $X$.",
        "b": r"If two columns of $X$ are equal, only one $w$ minimises $\|y - Xw\|$.",
        "c": r"If the columns of $X$ are independent, only one $w$ minimises $\|y - Xw\|$.",
        "d": "Every point has exactly one nearest point in any closed set, such as a circle.",
    },
)

perpendicular = true_false(
    points=1,
    statement=r"Let $\hat y$ be the orthogonal projection of $y$ on a subspace $V$, "
    "and $v$ any other point of $V$.",
    items={
        "a": r"$\|y - v\| = \|y - \hat y\| + \|\hat y - v\|$ always holds.",
        "b": r"$\|y - v\|^2 = \|y - \hat y\|^2 + \|\hat y - v\|^2$ always holds.",
        "c": "The residual $y - v$ can also be orthogonal to all of $V$.",
        "d": r"If $v$ is close enough to $\hat y$, it is as near to $y$ as $\hat y$ is.",
    },
)

complements = true_false(
    points=1,
    statement="Let $X$ have $n$ rows, $d$ columns and rank $k$.",
    items={
        "a": r"$\operatorname{col}(X)^\perp$ has dimension $n - d$, whatever $k$ is.",
        "b": r"$\operatorname{col}(X)^\perp$ is the null space of $X^\top$.",
        "c": r"Only the zero vector is in both $\operatorname{col}(X)$ and its "
        "orthogonal complement.",
        "d": "In three dimensions, the orthogonal complement of a plane through the origin "
        "is a line.",
    },
)

residuals = true_false(
    points=1,
    statement=r"Let $r = y - X\hat w$ be the residual of a least-squares fit.",
    items={
        "a": r"$X^\top r = 0$ means that the model fits every point exactly.",
        "b": r"Minimising $\sum_i |r_i|$ instead always gives the same weights.",
        "c": r"$r = 0$ if, and only if, $y$ lies in $\operatorname{col}(X)$.",
        "d": "If $X$ has a column of ones, the entries of $r$ add up to zero.",
    },
)

algorithms = true_false(
    points=1,
    statement="The columns of $X$ are independent, and arithmetic is exact.",
    items={
        "a": r"The normal equations, QR and the SVD all give the same $\hat w$.",
        "b": r"Gradient descent on $\|y - Xw\|^2$ can stop at a local minimum other than $\hat w$.",
        "c": "A residual that is orthogonal to every column shows that $R^2$ is close to 1.",
        "d": "Adding a column to $X$ never lowers $R^2$ on the data that was fitted.",
    },
)

conditioning = true_false(
    points=1,
    statement="Two columns of $X$ are nearly, but not exactly, parallel.",
    items={
        "a": r"A small change in $y$ can cause a large change in $\hat w$.",
        "b": r"A change in $y$ can move $\hat y$ further than it moves $y$.",
        "c": r"Very different weights can give nearly the same predictions $Xw$.",
        "d": r"$X^\top X$ is better conditioned than $X$.",
    },
)
