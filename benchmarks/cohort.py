"""The benchmark's class: one six-task assignment, authored for each grader, and its students.

Every notebook imports numpy and pandas, loads a 16,640 x 5 table and runs the visible tests.
Every second student draws a scatter plot. Two in five are right; the rest make one of three
mistakes.
"""

import json
import textwrap
from dataclasses import dataclass
from pathlib import Path

import numpy as np

LOAD = """\
import numpy as np
import pandas as pd
df = pd.read_csv("housing.csv")
X = df.iloc[:, :4].to_numpy(copy=True)
y = df.iloc[:, 4].to_numpy(copy=True)"""
SCATTER = "import matplotlib.pyplot as plt\nplt.scatter(X[:, 0], y, s=1)\nplt.show()"
NEAR = "np.testing.assert_allclose"
LOW_RANK = "g = np.random.default_rng(1); A = g.normal(size=(8, 2)) @ g.normal(size=(2, 5))"


@dataclass(frozen=True)
class Exercise:
    name: str
    parameters: str
    answer: str
    visible: str  # The peers' tests, a point each.
    hidden: str
    example: str  # Our cases: the same inputs, and a small random one to practise on.
    cases: tuple[str, ...]

    def define(self, body: str = "") -> str:
        return (
            f"def {self.name}({self.parameters}):\n{textwrap.indent(body or self.answer, '    ')}"
        )


SMALL = "X=rng.normal(size=(6, 3)), y=rng.normal(size=6)"
EXERCISES = (
    Exercise(
        "normal_equations",
        "X, y",
        "return np.linalg.solve(X.T @ X, X.T @ y)",
        f"{NEAR}(normal_equations(np.array([[1., 0], [1, 1], [1, 2]]), np.array([1., 3, 5])), "
        "[1, 2])",
        f"{NEAR}(normal_equations(X, y), np.linalg.lstsq(X, y)[0], rtol=1e-6)",
        "X=np.array([[1., 0], [1, 1], [1, 2]]), y=np.array([1., 3, 5])",
        ("X=X, y=y", SMALL),
    ),
    Exercise(
        "project",
        "X, y",
        "return X @ np.linalg.lstsq(X, y)[0]",
        f"{NEAR}(project(np.array([[1.], [1]]), np.array([1., 3])), [2, 2])",
        f"{NEAR}(project(X, y), X @ (np.linalg.pinv(X) @ y), atol=1e-6)",
        "X=np.array([[1.], [1]]), y=np.array([1., 3])",
        ("X=X, y=y", SMALL),
    ),
    Exercise(
        "is_orthogonal",
        "X, r",
        "return bool(np.linalg.norm(X.T @ r) <= 1e-8 * np.linalg.norm(X) * np.linalg.norm(r))",
        "assert is_orthogonal(np.array([[1.], [1]]), np.array([1., -1])) == True",
        "assert is_orthogonal(X, y - X @ np.linalg.lstsq(X, y)[0]) == True\n"
        "assert is_orthogonal(X, X[:, 0]) == False",
        "X=np.array([[1.], [1]]), r=np.array([1., -1])",
        (
            "X=X, r=y - X @ np.linalg.lstsq(X, y)[0]",
            "X=X, r=X[:, 0]",
            "X=(Q := np.linalg.qr(rng.normal(size=(4, 3)))[0])[:, :2], r=Q[:, 2]",
        ),
    ),
    Exercise(
        "dependent_columns",
        "X",
        "rank = [0] + [np.linalg.matrix_rank(X[:, :j + 1]) for j in range(X.shape[1])]\n"
        "return [j for j in range(X.shape[1]) if rank[j + 1] == rank[j]]",
        "assert dependent_columns(np.array([[1., 1], [2, 2]])) == [1]",
        "assert dependent_columns(np.c_[X, X[:, 1]]) == [4]\nassert dependent_columns(X) == []",
        "X=np.array([[1., 1], [2, 2]])",
        ("X=np.c_[X, X[:, 1]]", "X=X", "X=rng.normal(size=(5, 2))[:, [0, 1, 0]]"),
    ),
    Exercise(
        "pinv",
        "A",
        "U, s, Vt = np.linalg.svd(A, full_matrices=False)\nk = s > 1e-10 * s[0]\n"
        "return (Vt[k].T / s[k]) @ U[:, k].T",
        f"{NEAR}(pinv(np.diag([2., 4])), np.diag([.5, .25]), atol=1e-9)",
        f"{LOW_RANK}\n{NEAR}(pinv(A), np.linalg.pinv(A, rcond=1e-10), atol=1e-8)",
        "A=np.diag([2., 4])",
        ("A=A", "A=np.outer(rng.normal(size=3), rng.normal(size=2))"),
    ),
    Exercise(
        "min_norm_solution",
        "A, b",
        "return np.linalg.lstsq(A, b, rcond=1e-10)[0]",
        f"{NEAR}(min_norm_solution(np.array([[1., 1]]), np.array([2.])), [1, 1])",
        f"{LOW_RANK}; b = g.normal(size=8)\n"
        f"{NEAR}(min_norm_solution(A, b), np.linalg.pinv(A, rcond=1e-10) @ b, atol=1e-8)",
        "A=np.array([[1., 1]]), b=np.array([2.])",
        ("A=A, b=b", "A=rng.normal(size=(2, 3)), b=rng.normal(size=2)"),
    ),
)


@dataclass(frozen=True)
class Habit:
    """How one student answers, and the score out of 12 that follows."""

    changes: dict[str, str]
    peer_score: int
    our_score: int  # Examples carry no points here, and a column for a vector is accepted.


HABITS = (
    Habit({}, 12, 12),
    Habit({}, 12, 12),
    Habit({"pinv": "return np.linalg.inv(A.T @ A) @ A.T"}, 11, 10),
    Habit({"normal_equations": "return np.linalg.solve(X.T @ X, X.T @ y).reshape(-1, 1)"}, 10, 12),
    Habit({"is_orthogonal": "return bool(np.all(X.T @ r == 0))"}, 11, 10),
)


def habit(number: int) -> Habit:
    return HABITS[number % len(HABITS)]


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def write_table(folder: Path) -> None:
    rng = np.random.default_rng(0)
    features = rng.normal(size=(16640, 4)) * [2, 12, 2, 0.5] + [4, 28, 5, 1]
    target = features @ [0.4, 0.02, -0.1, 0.8] + rng.normal(size=16640)
    rows = (",".join(f"{value:.6f}" for value in row) for row in np.c_[features, target])
    header = "MedInc,HouseAge,AveRooms,AveBedrms,MedHouseVal"
    write(folder / "housing.csv", "\n".join([header, *rows, ""]))


def cell(source: str, kind: str = "code", **metadata: object) -> dict:
    extra = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return {"cell_type": kind, "metadata": metadata, "source": source, **extra}


def notebook(cells: list[dict]) -> str:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [{"id": f"c{number}", **one} for number, one in enumerate(cells)]
    metadata = {"kernelspec": kernel}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5})


def answered(handout: list[dict], number: int, *, plot: bool) -> list[dict]:
    """The handout's cells as student `number` hands them in."""
    cells = []
    for one in handout:
        source = "".join(one["source"])
        for exercise in EXERCISES:
            if source.startswith(f"def {exercise.name}("):
                source = exercise.define(habit(number).changes.get(exercise.name, ""))
        cells.append({**one, "source": source})
    return [*cells, cell(SCATTER)] if plot else cells


def write_course(root: Path, id: str, *, random_cases: bool) -> None:
    """The assignment, for Gabarito. Without the random cases, it has exactly the peers'."""
    spec = ['"""Least squares"""', "import numpy as np", "from grader import case, task"]
    spec.append(f"SETUP = {LOAD!r}")
    hidden = ["import numpy as np", "from grader import case, hidden"]
    hidden.append('table = np.loadtxt("housing.csv", delimiter=",", skiprows=1)')
    hidden += ["X, y = table[:, :4], table[:, 4]", f"{LOW_RANK}; b = g.normal(size=8)"]
    for exercise in EXERCISES:
        spec.append(f"@task(points=2, examples=[case({exercise.example})])")
        spec.append(exercise.define(f'"""Write `{exercise.name}`."""'))
        hidden.append(f'@hidden("{exercise.name}")\ndef {exercise.name}_cases(rng):')
        hidden.append('    """The whole table, and small systems."""')
        cases = exercise.cases if random_cases else exercise.cases[:-1]
        hidden += [f"    yield case({arguments})" for arguments in cases]
    solution = ["import numpy as np", *(exercise.define() for exercise in EXERCISES)]
    write(root / f"assignments/{id}/spec.py", "\n".join(spec))
    write(root / f"solutions/{id}/hidden.py", "\n".join(hidden))
    write(root / f"solutions/{id}/solution.py", "\n".join(solution))
    write_table(root / f"assignments/{id}/data")
