"""Eigenproblems, iterations, transforms, and a product that should be zero."""

import mpmath
import numpy as np
import scipy.linalg as sl
from numpy.linalg import norm
from scipy.sparse.linalg import cg

from families.family import Family, copied, solved
from grader import up_to_sign


def symmetric(rng, values):
    Q = np.linalg.qr(rng.normal(size=(len(values),) * 2))[0]
    A = Q * values @ Q.T
    return (A + A.T) / 2


def spectrum(rng):
    values = np.r_[rng.uniform(-0.7, 0.7, rng.integers(1, 5)), rng.choice([0, 0.1]), 1]
    return {"A": symmetric(rng, values) * 10 ** rng.uniform(-6, 6)}


def eigenvalues(A):
    return np.linalg.eigvalsh(A)


def _eigenpairs(A):
    values, vectors = mpmath.eigsy(mpmath.matrix(A.tolist()))
    return list(values), np.array(vectors.tolist())


def qr_iteration(A, steps):
    for _ in range(steps):
        Q, R = np.linalg.qr(A)
        A = R @ Q
    return np.sort(np.diag(A))


def dominant(A):
    return np.linalg.eigh(A)[1][:, -1]


def power_iteration(A, change):
    old, new = np.zeros(len(A)), np.ones(len(A))
    while norm(new - old) > change:
        old, new = new, A @ new / norm(A @ new)
    return new


def system(rng):
    n = int(rng.integers(2, 8))
    A = symmetric(rng, rng.uniform(1, 10, n))
    x = rng.normal(size=n) * rng.choice([1, 1, 1e-4, 0], n)
    x[0] = 1
    return {"A": A, "b": A @ x * 10 ** rng.uniform(-6, 6)}


def direct(A, b):
    return np.linalg.solve(A, b)


def steepest_descent(A, b, residual=1e-8):
    x = np.zeros(len(b))
    r = b
    while norm(r) > residual * norm(b):
        x = x + (r @ r) / (r @ A @ r) * r
        r = b - A @ x
    return x


def gauss_seidel(A, b, residual=1e-8):
    x = np.zeros(len(b))
    while norm(b - A @ x) > residual * norm(b):
        x += sl.solve_triangular(np.tril(A), b - A @ x, lower=True)
    return x


def solvers(name, reference):
    return Family(
        f"iterative solvers, {name}",
        system,
        reference,
        solved,
        {
            "direct": direct,
            "steepest descent": steepest_descent,
            "Gauss-Seidel": gauss_seidel,
            "conjugate gradients": lambda A, b: cg(A, b, rtol=1e-8)[0],
        },
        {
            "stopped at 1e-3": lambda A, b: steepest_descent(A, b, 1e-3),
            "stopped at 1e-4": lambda A, b: gauss_seidel(A, b, 1e-4),
            "diagonal only": lambda A, b: b / np.diag(A),
            "four digits": copied(direct),
        },
    )


def signal(rng):
    t = np.arange(rng.choice([8, 12, 16]))
    tone = np.cos(2 * np.pi * rng.integers(1, 4) * t / len(t)) + rng.choice([0, 100])
    return {"x": (tone + rng.choice([0, 0.1]) * rng.normal(size=len(t))) * 10 ** rng.uniform(-6, 6)}


def transform(x):
    return np.fft.fft(x)


def by_matrix(x, exp=np.exp, pi=np.pi):
    return [sum(v * exp(-2j * pi * j * k / len(x)) for j, v in enumerate(x)) for k in range(len(x))]


def regression(rng):
    X = rng.normal(size=(rng.integers(5, 40), 3)) * 10 ** rng.uniform(-1, 1, 3)
    return {
        "X": X * 10 ** rng.uniform(-3, 3),
        "y": rng.normal(size=len(X)) * 10 ** rng.uniform(-3, 3),
    }


def orthogonality(X, y):
    w = np.linalg.solve(X.T @ X, X.T @ y)
    r = y - X @ w
    return X.T @ r


FAMILIES = [
    Family(
        "eigenvalues",
        spectrum,
        eigenvalues,
        lambda A: _eigenpairs(A)[0],
        {
            "general routine": lambda A: np.sort(np.linalg.eigvals(A).real),
            "Schur form": lambda A: np.sort(np.diag(sl.schur(A)[0])),
            "shifted SVD": lambda A: sl.svdvals(A + norm(A) * np.eye(len(A)))[::-1] - norm(A),
        },
        {
            "singular values": lambda A: sl.svdvals(A)[::-1],
            "diagonal": lambda A: np.sort(np.diag(A)),
            "ten QR steps": lambda A: qr_iteration(A, 10),
            "four digits": copied(eigenvalues),
        },
    ),
    Family(
        "eigenvectors",
        spectrum,
        dominant,
        lambda A: _eigenpairs(A)[1][:, -1],
        {
            "power iteration": lambda A: power_iteration(A, 1e-8),
            "SVD": lambda A: np.linalg.svd(A)[2][0],
        },
        {
            "a row": lambda A: np.linalg.eigh(A)[1][-1],
            "the least": lambda A: np.linalg.eigh(A)[1][:, 0],
            "stopped at 1e-3": lambda A: power_iteration(A, 1e-3),
            "four digits": copied(dominant),
        },
        check=up_to_sign(),
        canonical=lambda v: np.asarray(v) * np.sign(v[np.abs(v).argmax()]),
    ),
    solvers("direct reference", direct),
    solvers("iterative reference", steepest_descent),
    Family(
        "FFT",
        signal,
        transform,
        lambda x: by_matrix(x, mpmath.exp, +mpmath.pi),
        {"sums": by_matrix, "inverse": lambda x: np.fft.ifft(x).conj() * len(x)},
        {
            "sign": lambda x: np.fft.fft(x).conj(),
            "normalised": lambda x: np.fft.fft(x, norm="ortho"),
            "pi as 3.1416": lambda x: by_matrix(x, pi=3.1416),
            "mean removed": lambda x: np.fft.fft(x - x.mean()),
            "shifted": lambda x: np.fft.fft(np.roll(x, 1)),
        },
    ),
    Family(
        "orthogonality",
        regression,
        orthogonality,
        lambda X, y: np.zeros(3),
        {
            "zeros": lambda X, y: np.zeros(3),
            "lstsq": lambda X, y: X.T @ (y - X @ np.linalg.lstsq(X, y)[0]),
            "inverse": lambda X, y: X.T @ y - X.T @ X @ np.linalg.inv(X.T @ X) @ X.T @ y,
        },
        {
            "y for r": lambda X, y: X.T @ y,
            "row dropped": lambda X, y: X.T @ (y - X @ np.linalg.lstsq(X[1:], y[1:])[0]),
            "weights copied": lambda X, y: X.T @ (y - X @ copied(direct)(A=X.T @ X, b=X.T @ y)),
        },
        lambda truth, X, y: np.abs(X.T) @ np.abs(y),
    ),
]
