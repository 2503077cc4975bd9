"""The lab on real data: the lecture's figures, each student's own sample, and the plot."""

import matplotlib.pyplot as plt
import numpy as np
import pytest

from grader.grading import grade
from grader.model import Program, Verdict
from grader.suite import personalise
from grader.suite.sources import read_sources

ONE, OTHER = "20250001", "20250002"


def test_the_reference_reproduces_the_lecture(housing, monkeypatch):
    cells = read_sources(housing, "housing").reference.cells
    monkeypatch.chdir(housing.public("housing") / "data")
    plt.switch_backend("agg")
    names = {}
    for cell in cells:
        exec(cell.source, names)
        # The lecture's data take the place of the student's, wherever a given cell draws those.
        if cell.source.startswith("STUDENT_ID"):
            table = names["housing"]
            X, y = table[names["FEATURES"]].to_numpy(), table["MedHouseVal"].to_numpy()
            names.update(mine=table, X=X, y=y)
        elif cell.source.startswith("few ="):
            few = table.sample(n=20, random_state=7)
            y_few = few["MedHouseVal"].to_numpy()
            noise = np.random.default_rng(1).normal(scale=0.01 * y_few.std(), size=20)
            names.update(few=few, y_few=y_few, noise=noise)
    plt.close()

    w = names["weights"]["weight"].to_numpy()
    assert X.shape == (16_640, 4)
    assert w.round(5).tolist() == [0.48761, 0.01171, -0.18809, 0.78255]
    assert w == pytest.approx(np.linalg.lstsq(X, y)[0], rel=1e-10)
    assert round(names["residual_norm"], 2) == 101.49
    assert round(np.linalg.norm(y), 2) == 298.57
    assert round(names["r_squared"], 3) == 0.518
    assert round(names["gram_condition"], 1) == 23_460.5
    assert np.linalg.matrix_rank(names["widened"]) == 4
    assert round(names["rooms_correlation"], 3) == 0.865
    assert np.round(names["pair_conditions"], 1).tolist() == [419.8, 169.1]
    assert np.round(100 * names["pair_changes"], 1).tolist() == [[0.5, 29.5], [0.1, 0.1]]


@pytest.fixture
def suite_of(built, runner):
    return lambda student: personalise(built("housing"), student, runner)


def typed_in(suite):
    """A submission that holds a student's right numbers, and no way to compute them."""
    lines = ["import pandas as pd"]
    for task in suite.assignment.outline.tasks:
        if task.kind == "variable":
            value = suite.keys[task.name].groups[0].trials[0].expected.value
            if hasattr(value, "to_dict"):
                lines.append(f"{task.name} = pd.DataFrame({value.to_dict()})")
            else:
                lines.append(f"{task.name} = {np.asarray(value).tolist()}")
    return Program.module("\n".join(lines))


def test_each_student_passes_with_their_own_answers_and_fails_with_the_others(suite_of, runner):
    suites = {student: suite_of(student) for student in (ONE, OTHER)}
    outline = suites[ONE].assignment.outline
    variables = [task.name for task in outline.tasks if task.kind == "variable"]
    for student, suite in suites.items():
        for author in suites:
            program = typed_in(suites[author])
            result, _ = grade(suite, program, runner, only=variables, student_id=student)
            passed = [task.verdict is Verdict.PASSED for task in result.tasks]
            assert passed == [author == student] * 8


@pytest.mark.parametrize(
    ("drawing", "verdict"),
    [
        ("plt.scatter(y, fitted)\nplt.plot([0, 5], [0, 5])", Verdict.PASSED),
        ("plt.plot(y, fitted, '.')\nplt.show()", Verdict.PASSED),
        ("mine.assign(fitted=fitted).plot.scatter('MedHouseVal', 'fitted')", Verdict.PASSED),
        ("plt.scatter(fitted, y)", Verdict.SWAPPED),
        ("plt.scatter(y, y - fitted)", Verdict.WRONG),
        ("", Verdict.BLANK),
    ],
)
def test_the_plot_is_judged_by_its_points(suite_of, runner, drawing, verdict):
    suite = suite_of(ONE)
    source = f"{suite.assignment.setup}\nfitted = X @ np.linalg.pinv(X) @ y\n{drawing}"
    result, _ = grade(suite, Program.module(source), runner, only=["fitted_plot"], student_id=ONE)
    assert [task.verdict for task in result.tasks] == [verdict]
