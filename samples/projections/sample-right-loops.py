"""A sample submission: right, with plain loops and lists."""

import math

import sympy as sp


def dot(u, v):
    return math.fsum(a * b for a, b in zip(u, v, strict=True))


def reject(v, basis):
    for q in basis:
        v = [a - b for a, b in zip(v, project_onto_line(q, v), strict=True)]
    return v


def extend(basis, vectors):
    """Add to an orthogonal basis; return the positions of the vectors that were already in it."""
    old = []
    for j, v in enumerate(vectors):
        rest = reject(v, basis)
        if dot(rest, rest) > 1e-14 * dot(v, v):
            basis.append(rest)
        else:
            old.append(j)
    return old


def project_onto_line(b, y):
    length = dot(b, y) / dot(b, b)
    return [length * entry for entry in b]


def gradient(X, y, w):
    errors = [dot(X[i], w) - y[i] for i in range(len(y))]
    return [2 * dot(column, errors) for column in X.T]


def normal_system(X, y):
    columns = X.T.tolist()
    return [[dot(u, v) for v in columns] for u in columns], [dot(u, y) for u in columns]


def normal_equations(X, y):
    G, c = normal_system(X, y)
    for i in range(len(c)):
        for k in set(range(len(c))) - {i}:
            factor = G[k][i] / G[i][i]
            G[k] = [a - factor * b for a, b in zip(G[k], G[i], strict=True)]
            c[k] -= factor * c[i]
    return [c[i] / G[i][i] for i in range(len(c))]


def is_orthogonal(X, r):
    return not [x for x in X.T if dot(x, r) ** 2 > 1e-16 * dot(x, x) * dot(r, r)]


def r_squared(X, y):
    errors, centred = y - X @ normal_equations(X, y), y - sum(y) / len(y)
    return 1 - dot(errors, errors) / dot(centred, centred)


def dependent_columns(X):
    return extend([], X.T)


def project(X, y):
    basis = []
    extend(basis, X.T)
    return y - reject(y, basis)


def orthogonal_complement(X):
    basis, n = [], len(X)
    rank = X.shape[1] - len(extend(basis, X.T))
    extend(basis, [[float(i == j) for i in range(n)] for j in range(n)])
    return [[v[i] for v in basis[rank:]] for i in range(n)]


def gram_condition(X):
    from numpy.linalg import eigvals

    values = eigvals(X.T @ X).real
    return max(values) / min(values)


def weight_sensitivity(X, y, noise):
    pairs = zip(normal_equations(X, y), normal_equations(X, y + noise), strict=True)
    return [abs(new - old) / abs(old) for old, new in pairs]


best_approximation = {"a": True, "b": False, "c": True, "d": False}
perpendicular = {"a": False, "b": True, "c": False, "d": False}
complements = {"a": False, "b": True, "c": True, "d": True}
residuals = {"a": False, "b": False, "c": True, "d": True}
algorithms = {"a": True, "b": False, "c": False, "d": True}
conditioning = {"a": True, "b": False, "c": True, "d": False}


n, d = sp.symbols("n d", integer=True, positive=True)
Xs, ys, ws = sp.MatrixSymbol("X", n, d), sp.MatrixSymbol("y", n, 1), sp.MatrixSymbol("w", d, 1)
gradient_formula = 2 * Xs.T * Xs * ws - 2 * Xs.T * ys
weights_formula = (Xs.T * Xs) ** -1 * Xs.T * ys
