"""The sample class: each submission's score, and what it is told."""

import pytest
from support import REPOSITORY

from grader.explain import headline
from grader.grading import grade
from grader.model import Flag, Program, Verdict
from grader.program.choosing import program_at

SAMPLES = REPOSITORY / "samples"
# The score, and for each task that was tried and failed, words that name its mistake.
EXPECTED = {
    "descent/sample-right.py": (17, {}),
    "descent/sample-wrong-behaviour.py": (
        7,
        {
            "central_gradient": "more than twice",
            "standardize": "before it raises",
            "minibatch": "always neighbours",
            "RunningFit": "should have raised",
        },
    ),
    "descent/sample-wrong-formulas.py": (
        5,
        {
            "central_gradient": "forward difference",
            "standardize": "names a new array",
            "minibatch": "without replacement",
            "RunningFit": "replaces Xᵀy",
            "curvatures": "The Hessian of f is 2XᵀX",
            "w_found": "Take more steps",
            "convergence": "A right option is missing",
        },
    ),
    "projections/sample-blank.py": (0, {}),
    "projections/sample-hangs.py": (4, {"gram_condition": "limit of 2 s"}),
    "projections/sample-right-loops.py": (29, {}),
    "projections/sample-right-qr.ipynb": (29, {}),
    "projections/sample-right-with-plot.ipynb": (29, {}),
    "projections/sample-wrong-carried-error.py": (4, {"normal_equations": "each column alone"}),
    "projections/sample-wrong-formulas.ipynb": (
        13 + 1 / 3,
        {
            "project_onto_line": "divide by ‖b‖²",
            "gradient_formula": "factor 2",
            "weights_formula": "singular",
            "gradient": "factor 2",
            "is_orthogonal": "fixed threshold",
            "r_squared": "subtract ȳ",
            "gram_condition": "This is cond(X)",
        },
    ),
    "projections/sample-wrong-full-rank.py": (
        6,
        {
            "dependent_columns": "every longer slice",
            "project": "XᵀX has no inverse",
            "orthogonal_complement": "the rank of X, not d",
        },
    ),
    "pseudoinverse/sample-blank.py": (0, {}),
    "pseudoinverse/sample-hangs.py": (2, {"fit_line": "limit of 2 s"}),
    "pseudoinverse/sample-right-householder.py": (22, {}),
    "pseudoinverse/sample-right-with-plot.ipynb": (22, {}),
    "pseudoinverse/sample-wrong-cut-off.ipynb": (
        11 + 2 / 3,
        {"pinv": "fixed cut-off", "null_space": "Use the full SVD"},
    ),
    "pseudoinverse/sample-wrong-pinv.py": (3, {"pinv": "returns Vᵀ, not V"}),
    "pseudoinverse/sample-wrong-slips.py": (
        0,
        {
            "fit_line": "The slope comes first",
            "height_on_day_5": "Slope and intercept are swapped",
            "classify_system": "whether b is in col(A)",
            "left_inverse": "`pinv`",
            "sigma_plus": "its shape is that of Σᵀ",
        },
    ),
    "pseudoinverse/sample-wrong-solvers.py": (
        1,
        {"solve_cholesky": "lower factor first", "solve_qr": "squares the condition number"},
    ),
}


@pytest.fixture
def graded(built, runner):
    def run(sample):
        suite = built(sample.split("/")[0]).suite
        outline, limits = suite.assignment.outline, suite.assignment.limits
        return grade(suite, program_at(SAMPLES / sample, outline, limits), runner)[0]

    return run


def test_every_sample_has_an_expected_outcome():
    found = {path.relative_to(SAMPLES).as_posix() for path in SAMPLES.glob("*/sample-*")}
    assert found == set(EXPECTED)


@pytest.mark.parametrize("sample", EXPECTED)
def test_a_sample_gets_its_score_and_is_told_its_mistakes(graded, sample):
    score, mistakes = EXPECTED[sample]
    result = graded(sample)
    quiet = (Verdict.PASSED, Verdict.MISSING, Verdict.BLANK)
    told = {task.name: str(headline(task)) for task in result.tasks if task.verdict not in quiet}
    assert result.points == pytest.approx(score)
    assert result.notes == ()
    assert told.keys() == mistakes.keys()
    for task, words in mistakes.items():
        assert words in told[task]


def test_a_wrong_pinv_loses_points_once(graded):
    tasks = {task.name: task for task in graded("pseudoinverse/sample-wrong-pinv.py").tasks}
    assert tasks["pinv"].points == 0
    assert tasks["min_norm_solution"].points == tasks["min_norm_solution"].max
    assert Flag.CARRIED in tasks["min_norm_solution"].flags


@pytest.mark.parametrize("id", ["projections", "pseudoinverse", "descent"])
def test_the_starter_scores_nothing(built, runner, id):
    suite = built(id).suite
    starter = [suite.assignment.setup, *(task.starter for task in suite.assignment.tasks)]
    result, _ = grade(suite, Program.module("\n".join(starter)), runner)
    assert result.points == 0
    assert {task.verdict for task in result.tasks} == {Verdict.BLANK}
