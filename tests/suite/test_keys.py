import numpy as np
import pytest
from ridge import ridge_course
from support import make_course

from grader.grading import grade, judge
from grader.model import AssignmentError, Case, Program
from grader.suite import ensure, load_assignment, personalise
from grader.suite.cases import Secrets

CASE = "yield case(X=rng.normal(size=(n, 2)), y=rng.normal(size=n), lam=0.25)"


def key(course, runner, task):
    return ensure(course, course.ids()[0], runner, force=True).suite.keys[task]


def test_groups_share_the_points_by_weight(tmp_path, runner):
    more = f'@hidden("fitted", weight=3)\ndef more(rng, n=5):\n    "More."\n    {CASE}'
    groups = key(ridge_course(tmp_path, hidden=more), runner, "fitted").groups
    assert [(group.name, group.points) for group in groups] == [("small", 0.5), ("more", 1.5)]


def test_practice_is_few_small_and_smallest_first(tmp_path, runner):
    [group] = key(ridge_course(tmp_path), runner, "ridge").groups
    sizes = [trial.case.arguments["X"].size for trial in group.practice]
    assert sizes == sorted(sizes)
    assert (len(sizes), sizes[0], sizes[-1]) == (3, 3, 8)


def test_practice_covers_each_answer_and_each_mistake(tmp_path, runner):
    course = make_course(
        tmp_path,
        "signs",
        spec='"Signs"\nfrom grader import task\n@task(points=1)\ndef positive(x):\n    "All > 0?"',
        solution="def positive(x): return bool((x > 0).all())",
        hidden="""
            from grader import case, hidden, mistake

            @hidden("positive")
            def mixed(rng):
                "Some are."
                for signs in [[1, 1]] * 6 + [[-1, 1, 1], [1, 1, 1, -1]]:
                    yield case(x=rng.uniform(1, 2, len(signs)) * signs)

            @mistake("positive", hint="Look at them all.")
            def first_only(x):
                return x[0] > 0
            """,
    )
    [group] = key(course, runner, "positive").groups
    assert {trial.expected.value for trial in group.practice} == {True, False}
    assert any(trial.mistakes for trial in group.practice)


@pytest.mark.parametrize(
    ("shown", "leaks"),
    [
        ({"X": [[1, 2], [3, 4]], "y": np.array([9.0, 8.0]), "lam": 0.5}, True),
        ({"X": np.eye(2), "y": np.array([0.1234567891, 8.0]), "lam": 0.5}, True),
        ({"X": np.eye(2), "y": np.array([9.0, 8.0]), "lam": 0.1234567891}, True),
        ({"X": np.eye(2), "y": np.array([9.0, 7.0]), "lam": 0.5}, False),
    ],
)
def test_a_case_that_repeats_part_of_a_graded_one_is_secret(shown, leaks):
    graded = {"X": np.array([[1.0, 2], [3, 4]]), "y": np.array([0.1234567891, 7]), "lam": 0.5}
    assert Secrets([Case("", graded)]).shown_by(Case("", shown)) is leaks


def test_a_fixed_argument_is_never_practised(tmp_path, runner):
    fixed = "yield case(X=np.arange(2.0 * n).reshape(n, 2), y=rng.normal(size=n), lam=0.25)"
    [group] = key(ridge_course(tmp_path, (CASE, fixed)), runner, "fitted").groups
    assert len(group.trials) == 2
    assert group.practice == ()


def test_a_fixed_argument_that_an_example_shows_is_practised(tmp_path, runner):
    fixed = ("X=rng.normal(size=(n, d)), y=rng.normal(size=n)", "X=np.eye(2), y=rng.normal(size=2)")
    [group] = key(ridge_course(tmp_path, fixed), runner, "ridge").groups
    graded = {tuple(trial.case.arguments["y"]) for trial in group.trials}
    assert group.practice
    assert graded.isdisjoint(tuple(trial.case.arguments["y"]) for trial in group.practice)


def test_practice_comes_in_more_than_one_size(tmp_path, runner):
    [group] = key(ridge_course(tmp_path), runner, "fitted").groups
    assert {len(trial.case.arguments["y"]) for trial in group.practice} == {3, 4}


def test_an_unfinished_mistake_is_not_blamed_for_a_missing_return(tmp_path, runner):
    course = ridge_course(tmp_path, ("return np.linalg.solve(X.T @ X + lam, X.T @ y)", "..."))
    built = ensure(course, "ridge", runner)
    result, _ = grade(built.suite, Program.module("def ridge(X, y, lam): print(y)"), runner)
    assert not result.tasks[0].groups[0].hint
    assert "adds_everywhere answers no case" in built.warnings[0]


def test_generators_that_use_global_randomness_repeat(tmp_path, runner):
    case = CASE.replace("rng.", "np.random.").replace("0.25", "__import__('random').random()")
    course = ridge_course(tmp_path, (CASE, case))
    np.random.seed(7)
    first, second = key(course, runner, "fitted"), key(course, runner, "fitted")
    assert first.digest == second.digest
    assert first.groups[0].practice
    assert np.random.rand() == np.random.RandomState(7).rand()


def test_generators_see_the_data_as_students_do(tmp_path, runner):
    course = ridge_course(tmp_path, ("lam=0.25", "lam=float(np.loadtxt('in/lam.txt'))"))
    (course.public("ridge") / "data/in").mkdir(parents=True)
    (course.public("ridge") / "data/in/lam.txt").write_text("0.125")
    assert key(course, runner, "fitted").groups[0].trials[0].case.arguments["lam"] == 0.125


def test_a_mistake_is_left_out_where_it_is_right(tmp_path, runner):
    [group] = key(ridge_course(tmp_path), runner, "ridge").groups
    assert [bool(trial.mistakes) for trial in group.trials] == [True, False, True]


def test_the_same_mistake_written_another_way_gets_the_hint(tmp_path, runner):
    suite = ensure(ridge_course(tmp_path), "ridge", runner).suite
    other = "def ridge(A, b, k): return np.linalg.inv(k + A.T.dot(A)) @ A.T @ b"
    result, _ = grade(suite, Program.module(f"import numpy as np\n{other}"), runner)
    assert result.tasks[0].groups[0].hint == "Only the diagonal."


def test_a_mistake_that_never_answers_is_warned_of(tmp_path, runner):
    broken = '@mistake("ridge", hint="No.")\ndef typo(X, y, lam):\n    return solve(X, y)'
    [warning] = ensure(ridge_course(tmp_path, hidden=broken), "ridge", runner).warnings
    assert "typo" in warning
    assert "NameError" in warning


def least_squares(root, condition):
    return make_course(
        root,
        "fit",
        spec='"Fit"\nfrom grader import task\n@task(points=1)\ndef fit(A, b):\n    "Solve."',
        solution="import numpy as np\ndef fit(A, b): return np.linalg.lstsq(A, b, rcond=0)[0]",
        hidden=f"""
            import numpy as np
            from grader import case, hidden

            @hidden("fit")
            def hard(rng):
                "Ill-conditioned."
                for _ in range(3):
                    U, _, Vt = np.linalg.svd(rng.normal(size=(9, 3)), full_matrices=False)
                    A = U * np.geomspace(1, 1 / {condition}, 3) @ Vt
                    yield case(A=A, b=A @ [1, 2, 3])
            """,
    )


def test_an_accepted_method_widens_the_tolerance_by_its_own_round_off(tmp_path, runner):
    course = least_squares(tmp_path, 1e6)
    [task] = load_assignment(course, "fit").tasks

    def normal_equations_pass():
        trials = key(course, runner, "fit").groups[0].trials
        systems = [trial.case.arguments.values() for trial in trials]
        answers = [np.linalg.solve(A.T @ A, A.T @ b) for A, b in systems]
        return all(judge(task, t, a).passed for t, a in zip(trials, answers, strict=True))

    (course.secret("fit") / "seed.txt").write_text("fixed")
    assert not normal_equations_pass()
    (course.secret("fit") / "accepted").mkdir()
    (course.secret("fit") / "accepted/inverse.py").write_text(
        "def fit(A, b): return np.linalg.inv(A.T @ A) @ (A.T @ b)"
    )
    assert normal_equations_pass()


def test_a_case_drowned_in_round_off_is_refused(tmp_path, runner):
    course = least_squares(tmp_path, 1e16)
    (course.secret("fit") / "seed.txt").write_text("fixed")
    with pytest.raises(AssignmentError, match="group hard, case .*right methods would disagree"):
        ensure(course, "fit", runner)


SETUP = """
import numpy as np
from grader import student_seed
STUDENT_ID = ""
sample = np.random.default_rng(student_seed(STUDENT_ID)).normal(size=9)
"""


def personal(root, extra=""):
    return make_course(
        root,
        "own",
        spec=f'"Own"\nfrom grader import variable\nSETUP = {SETUP!r}\n'
        'mean = variable(points=1, statement="The mean.")',
        solution=f"{SETUP}mean = sample.mean()\n{extra}",
        hidden='from grader import mistake\n@mistake("mean", hint="Divide.")\n'
        "def total(sample): return sample.sum()",
    )


def test_each_student_passes_with_their_own_values_only(tmp_path, runner):
    built = ensure(personal(tmp_path), "own", runner)
    one, two = (personalise(built, student, runner) for student in ("101", "202"))
    value = one.keys["mean"].groups[0].trials[0].expected.value

    def graded(suite, answer):
        return grade(suite, Program.module(f"mean = {answer}"), runner)[0].tasks[0]

    assert (graded(one, value).points, graded(two, value).points) == (1, 0)
    assert graded(one, 9 * value).groups[0].hint == "Divide."
    assert one.keys["mean"].digest == built.suite.keys["mean"].digest


def test_a_personal_digest_follows_the_code_behind_other_students_values(tmp_path, runner):
    first, unrelated, related = (
        key(personal(tmp_path, extra), runner, "mean").digest
        for extra in (
            "",
            "def top(): return sample.max()",
            "if student_seed(STUDENT_ID) % 1000 == 1: mean = 0",
        )
    )
    assert first == unrelated != related


def test_a_public_test_that_carries_points_follows_the_students_own_data(tmp_path, runner):
    spec = (
        f'"Own"\nfrom grader import *\nSETUP = {SETUP!r}\nq1 = tested(points=1, statement="m")\n'
        '@scenario("q1")\ndef averaging(student, rng): observe("mean", student.m)'
    )
    solution = f"{SETUP}m = sample.mean()"
    built = ensure(make_course(tmp_path, "own", spec=spec, solution=solution), "own", runner)
    own = personalise(built, "101", runner)
    assert grade(own, Program.module(solution), runner, student_id="101")[0].points == 1
