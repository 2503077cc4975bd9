"""Sample students who each choose their own way through five tasks, and disguised copies."""

import ast
import random
import re

# A task is its steps. Each step has its ways, the most popular first.
TASKS = {
    "ridge(X, y, lam)": [
        ["d = X.shape[1]", "n, d = X.shape", "d = len(X[0])", "_, d = np.shape(X)"],
        ["G = X.T @ X", "G = np.dot(X.T, X)", "G = X.T.dot(X)", "G = np.einsum('ij,ik', X, X)"],
        ["b = X.T @ y", "b = np.dot(X.T, y)", "b = y @ X", "b = np.matmul(X.transpose(), y)"],
        [
            "G = G + lam * np.eye(d)",
            "G += lam * np.identity(d)",
            "for i in range(d):\n    G[i, i] += lam",
            "G = np.diag([lam] * d) + G",
        ],
        [
            "return np.linalg.solve(G, b)",
            "w = np.linalg.inv(G) @ b\nreturn w",
            "return np.linalg.pinv(G).dot(b)",
            "w = np.linalg.lstsq(G, b, rcond=None)[0]\nreturn w",
        ],
    ],
    "standardise(X)": [
        ["m = X.mean(axis=0)", "m = np.mean(X, axis=0)", "m = X.sum(0) / len(X)", "m = X.mean(0)"],
        ["C = X - m", "C = X - m[None, :]", "C = np.subtract(X, m)", "C = X.copy()\nC -= m"],
        [
            "s = X.std(axis=0)",
            "s = np.std(C, axis=0)",
            "s = np.sqrt((C ** 2).mean(axis=0))",
            "s = np.linalg.norm(C, axis=0) / np.sqrt(len(C))",
        ],
        ["s[s == 0] = 1", "s = np.where(s > 0, s, 1)", "s = s + (s == 0)", "s[s < 1e-12] = 1.0"],
        ["return C / s", "Z = C / s\nreturn Z", "return C * (1 / s)", "return np.divide(C, s)"],
    ],
    "descend(X, y, rate, steps)": [
        ["w = np.zeros(X.shape[1])", "w = np.zeros(len(X[0]))", "w = np.zeros_like(X[0])"],
        ["n = len(y)", "n = X.shape[0]", "n = y.size", "n = float(len(X))"],
        ["for i in range(steps):", "for i in range(1, steps + 1):", "for i in range(0, steps):"],
        ["    r = X @ w - y", "    r = X.dot(w) - y", "    p = np.dot(X, w)\n    r = p - y"],
        ["    g = X.T @ r / n", "    g = (1 / n) * X.T.dot(r)", "    g = np.dot(r, X) / n"],
        ["    w = w - rate * g", "    w -= rate * g", "    w = w - g * rate", "    w += -rate * g"],
        ["return w"],
    ],
    "trapezoid(f, a, b, n)": [
        ["h = (b - a) / n", "h = (b - a) / float(n)", "L = b - a\nh = L / n", "h = b / n - a / n"],
        [
            "x = np.linspace(a, b, n + 1)",
            "x = a + h * np.arange(n + 1)",
            "x = [a + i * h for i in range(n + 1)]",
        ],
        ["v = [f(t) for t in x]", "v = f(np.array(x))", "v = list(map(f, x))"],
        [
            "s = sum(v) - (v[0] + v[-1]) / 2",
            "s = 0.5 * v[0] + sum(v[1:-1]) + 0.5 * v[-1]",
            "s = 0\nfor i in range(n):\n    s += (v[i] + v[i + 1]) / 2",
            "s = (np.sum(v[1:]) + np.sum(v[:-1])) / 2",
        ],
        ["return h * s", "s *= h\nreturn s", "return float(s * h)"],
    ],
    "bisect(f, a, b, tol)": [
        ["while b - a > tol:", "while abs(b - a) > tol:", "while a + tol < b:"],
        ["    m = (a + b) / 2", "    m = 0.5 * (a + b)", "    m = a + (b - a) / 2"],
        [
            "    if f(a) * f(m) <= 0:",
            "    if np.sign(f(m)) != np.sign(f(a)):",
            "    v = f(m)\n    if v * f(b) > 0:",
            "    if (f(a) < 0) != (f(m) < 0):",
        ],
        ["        b = m\n    else:\n        a = m", "        b = m\n        continue\n    a = m"],
        ["return (a + b) / 2", "return a", "return 0.5 * (a + b)", "root = b\nreturn root"],
    ],
}
SHORT = {
    "project(b, y)": ["return (b @ y) / (b @ b) * b", "return b * np.dot(b, y) / np.dot(b, b)"],
    "fit(X, y)": ["return np.linalg.pinv(X) @ y", "w = np.linalg.lstsq(X, y)[0]\nreturn w"],
    "residual(X, y, w)": ["return y - X @ w", "p = X @ w\nreturn y - p", "return y - X.dot(w)"],
    "mse(r)": ["return np.mean(r ** 2)", "return r @ r / len(r)", "s = r * r\nreturn s.mean()"],
}


def _function(head, lines):
    return f"def {head}:\n" + re.sub("(?m)^", "    ", "\n".join(lines))


def _popular(rng, ways):
    return rng.choices(ways, [1 / rank for rank in range(1, len(ways) + 1)])[0]


def varied(seed):
    """One student's cells."""
    rng = random.Random(seed)
    return [_function(head, [_popular(rng, s) for s in steps]) for head, steps in TASKS.items()]


def short(seed):
    rng = random.Random(seed)
    return [_function(head, [_popular(rng, ways)]) for head, ways in SHORT.items()]


def disguised(cells, seed):
    """One module, with other names, comments and layout, and functions and statements reordered."""
    rng = random.Random(seed)
    tree, new_names = ast.parse("\n".join(cells)), {"np": "numpy"}
    for node in ast.walk(tree):
        if isinstance(node, ast.arg) or isinstance(getattr(node, "ctx", None), ast.Store):
            name = getattr(node, "arg", None) or getattr(node, "id", "")
            new_names.setdefault(name, f"valor_{rng.randrange(10**6)}")
    for node in ast.walk(tree):
        for field in {"id", "arg"} & {*node._fields} if not isinstance(node, ast.keyword) else ():
            setattr(node, field, new_names.get(getattr(node, field), getattr(node, field)))
    rng.shuffle(tree.body)
    for function in tree.body:
        first, second, *_ = function.body
        if not _names(first, ast.Store) & _names(second, ast.Load):
            function.body[:2] = second, first
        function.body.insert(0, ast.Expr(ast.Constant("My own work.\n\n    Really (truly.")))
    text = re.sub(r"(?m)^( +\w+ = )(.*)", r"\1(  # it's mine\n  \2\n)", ast.unparse(tree))
    return ["import numpy\n" + text.replace(", ", ",").replace(" * ", "*")]


def _names(statement, context):
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, context)}
