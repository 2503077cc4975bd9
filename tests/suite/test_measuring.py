"""What a build measures, and what it refuses, from the author's files to a student's points."""

import pytest
from ridge import ridge_course
from support import make_course

from grader.grading import grade
from grader.model import AssignmentError, Program
from grader.suite import ensure, personalise

HEAD = '"""One task"""\nimport numpy as np\nfrom grader import *\n'
NUMPY = "import numpy as np\n"
FIT = """
x = np.linspace(0.1, 6.3, 35)
X = x[:, None] ** np.arange({degree} + 1)
answer = np.linalg.solve(X.T @ X, X.T @ np.abs(np.sin(3 * x)))
"""
PLOT = "import matplotlib.pyplot as plt\nplt.plot(x, X @ answer)\n"
EIGENVECTOR = "answer = np.linalg.eigh([[2, 1], [1, 3]])[1][:, 0]"


@pytest.fixture
def build(tmp_path, runner):
    def built(solution, check="close()", spec="", task="answer = variable", hidden=""):
        spec = f'{HEAD}{spec}\n{task}(statement="Find it.", points=1, check={check})\n'
        course = make_course(tmp_path, "one", spec=spec, solution=NUMPY + solution, hidden=hidden)
        return ensure(course, "one", runner)

    return built


@pytest.fixture
def points(runner):
    def earned(suite, source, **options):
        result, _ = grade(suite, Program.module(NUMPY + source), runner, **options)
        return sum(task.points for task in result.tasks)

    return earned


def test_a_variable_that_is_zero_but_for_round_off_is_graded(build, points):
    given = "X = np.random.default_rng(1).normal(size=(30, 3))\ny = np.arange(30.0) ** 0.5\n"
    suite = build(given + "r = y - X @ np.linalg.lstsq(X, y)[0]\nanswer = X.T @ r").suite
    assert points(suite, given + "answer = X.T @ (y - X @ np.linalg.inv(X.T @ X) @ X.T @ y)") == 1
    assert points(suite, "answer = np.zeros(3)") == 1
    assert points(suite, "answer = np.full(3, 1e-3)") == 0


def test_a_variable_takes_its_offset_from_the_references_data(build, points):
    given = "times = 1.7e9 + np.random.default_rng(1).uniform(0, 3600, 200)\n"
    suite = build(given + "answer = times.mean()").suite
    assert points(suite, given + "answer = sum(times) / 200") == 1
    assert points(suite, given + "answer = np.median(times)") == 0


def test_a_fit_that_round_off_decides_is_refused_with_the_ways_out(build):
    assert not build(FIT.format(degree=7)).warnings
    with pytest.raises(AssignmentError, match="(?s)would disagree.*another case.*property.*rtol"):
        build(FIT.format(degree=12))
    build(FIT.format(degree=12), "close(rtol=0.1)")


def test_its_plot_is_refused_too(build):
    options = {"check": "same_points()", "task": "curve = plot"}
    build(FIT.format(degree=7) + PLOT, **options)
    with pytest.raises(AssignmentError, match="task curve: right methods would disagree"):
        build(FIT.format(degree=12) + PLOT, **options)


@pytest.mark.parametrize(
    ("solution", "check"),
    [
        (EIGENVECTOR, "up_to_sign()"),
        ("answer = np.roots([1, -6, 11, -6.5])", "any_order()"),
        (
            "_, s, Vt = np.linalg.svd([[1, 2], [3, 4]])\nanswer = s[0], Vt[0]",
            "each(close(), up_to_sign())",
        ),
    ],
)
def test_a_freedom_that_the_check_ignores_is_refused_by_naming_the_check(build, solution, check):
    with pytest.raises(AssignmentError) as refusal:
        build(solution)
    assert f"check={check}" in str(refusal.value)
    build(solution, check)


def test_a_choice_that_the_author_fixed_is_no_freedom(build):
    assert not build(EIGENVECTOR + "\nanswer = answer * np.sign(answer[0])").warnings
    assert "up_to_sign()" in build(EIGENVECTOR, "close(atol=1e-8)").warnings[0]


def test_what_students_are_given_is_neither_rounded_nor_a_choice(build):
    given = (
        "def chaos(x):\n    for _ in range(200):\n        x = 3.9 * x * (1 - x)\n    return x\n"
        "y = np.linalg.qr(np.vander([1, 2, 4]))[0] @ chaos(np.array([0.1, 0.2, 0.3]))\n"
    )
    build(given + "answer = y.mean()", spec=f"SETUP = {NUMPY + given!r}")
    with pytest.raises(AssignmentError, match="would disagree"):
        build(given + "answer = chaos(0.4)", spec=f"SETUP = {NUMPY + given!r}")


def test_a_mistake_with_full_marks_is_refused_for_the_tolerance(build):
    hidden = f'{HEAD}@mistake("answer")\ndef typed():\n    """Compute it."""\n    return 1.4142136'
    with pytest.raises(AssignmentError, match="typed earns full marks. The tolerance lets it"):
        build("answer = 2**0.5", hidden=hidden)
    build("answer = 2**0.5", "close(rtol=1e-12)", hidden=hidden)


def test_a_mistake_with_full_marks_is_refused_for_the_cases(tmp_path, runner):
    course = ridge_course(tmp_path, ("[(200, 8), (3, 1), (4, 2)]", "[(3, 1)]"))
    with pytest.raises(AssignmentError, match="The cases let it through.*It fails .*example 1"):
        ensure(course, "ridge", runner)


def test_a_reference_that_seeds_its_own_generator_builds(build):
    spec = '@task(points=1, examples=[case(x=[1.0, 2.5])])\ndef mean(x):\n    """The mean."""'
    solution = "def mean(x): return sum(x) / len(x)\nnp.random.seed(42)\n"
    build(solution + "answer = mean(np.random.rand(5)) + mean(np.random.rand(5))", spec=spec)


def test_a_check_function_reads_the_data(tmp_path, build, points):
    (data := tmp_path / "assignments/one/data").mkdir(parents=True)
    (data / "x.txt").write_text("1\n2\n3\n")
    spec = 'def is_listed(answer):\n    return bool(answer in np.loadtxt("x.txt"))'
    suite = build("answer = 1.0", "is_listed", spec).suite
    assert [points(suite, f"answer = {n}") for n in (3, 4)] == [1, 0]


def test_so_does_a_scenario(tmp_path, build, points):
    (data := tmp_path / "assignments/one/data").mkdir(parents=True)
    (data / "x.txt").write_text("1\n2\n3\n")
    hidden = (
        f'{HEAD}@scenario("answer")\ndef listed(student, rng):\n    """It is in the file."""\n'
        '    assert student.answer in np.loadtxt("x.txt")'
    )
    suite = build("answer = 1.0", hidden=hidden).suite
    assert [points(suite, f"answer = {n}") for n in (1, 4)] == [1, 0]


def test_a_statements_limit_follows_the_references_time(build, points):
    slow = "import time\nend = time.process_time() + 0.3\nwhile time.process_time() < end: pass\n"
    suite = build(slow + "answer = 1", spec="LIMITS = Limits(statement_cpu=0.1)").suite
    assert points(suite, slow.replace(": pass", ": answer = 1")) == 1
    assert suite.assignment.limits.statement_cpu == 16


def test_a_students_own_zero_is_measured_and_a_steady_answer_is_not(build, points, runner):
    given = (
        'from grader import student_seed\nSTUDENT_ID = ""\n'
        "x = np.random.default_rng(student_seed(STUDENT_ID)).normal(size=9)\n"
    )
    spec = f"SETUP = {NUMPY + given!r}"

    class Counting:
        starts = 0

        def start(self, *args, **options):
            self.starts += 1
            return runner.start(*args, **options)

    steady = personalise(build(given + "answer = x.std()", spec=spec), "7", counting := Counting())
    assert counting.starts == 1
    assert points(steady, given + "answer = x.var() ** 0.5", student_id="7") == 1
    zero = personalise(build(given + "answer = (x - x.mean()).sum()", spec=spec), "7", runner)
    assert [points(zero, f"answer = {a}", student_id="7") for a in (0, 3e-15, 1e-3)] == [1, 1, 0]
