import pytest
from support import make_course

from grader import suite
from grader.audit import audit
from grader.cli import main

SPEC = '''
"""One function"""
import numpy as np
from grader import case, close, task

@task(points=1{options})
def f(X, y):
    """Compute it."""
'''
HIDDEN = '''
import numpy as np
from grader import case, hidden, mistake

def unit(v):
    return v / np.linalg.norm(v)

def matrix(rng, n, d, rank):
    return rng.integers(1, 99, (n, rank)) @ rng.integers(-9, 9, (rank, d)) * 1.0

@hidden("f")
def group(rng):
    """Some inputs."""
    for n, d, rank in {shapes}:
        yield case(X={X}, y=rng.normal(size=n))
'''
LINE = "return (X @ y) / (X @ X) * X"
PROJECTION = "return X @ np.linalg.pinv(X, 1e-10) @ y"
SOFTMAX = "e = np.exp(X - X.max())\n    return e / e.sum()"
TALL, SQUARE, DEFICIENT = [(4, 2, 2), (6, 3, 3)], [(2, 2, 2), (3, 3, 3)], [(5, 3, 2)]


def course_of(root, body, shapes=TALL, X="matrix(rng, n, d, rank)", options="", more=""):
    course = make_course(
        root,
        "one",
        spec=SPEC.format(options=options),
        solution=f"import numpy as np\n\ndef f(X, y):\n    {body}\n",
        hidden=HIDDEN.format(shapes=shapes, X=X) + more,
    )
    (course.secret("one") / "seed.txt").write_text("fixed")
    return course


def audited(course, runner, seeds=2):
    return audit(suite.ensure(course, course.ids()[0], runner), runner, seeds=seeds)


@pytest.mark.parametrize(
    ("body", "sound", "weak", "survivor"),
    [
        (LINE, {"X": "rng.normal(size=n)"}, {"X": "unit(rng.normal(size=n))"}, "X @ y * X"),
        ("return np.linalg.lstsq(X, y)[0]", {"shapes": TALL + DEFICIENT}, {"shapes": SQUARE}, "solve(X, y)"),  # noqa: E501
        ("return X @ np.linalg.pinv(X) @ y", {"shapes": TALL + DEFICIENT}, {}, "inv(X.T @ X)"),
        (PROJECTION, {"shapes": TALL + DEFICIENT}, {}, "inv(X.T @ X)"),
        ("return np.linalg.solve(X.T @ X, X.T @ y)", {}, {"shapes": SQUARE}, "solve(X, y)"),
        (SOFTMAX, {"X": "rng.normal(size=n) + 900 * np.arange(n).clip(0, 1)"}, {}, "np.exp(X)"),
        ("return np.abs(X).sum() * y", {}, {"X": "rng.uniform(size=n)"}, "X.sum()"),
    ],
    ids=["unit length", "square", "full rank", "cut-off", "square by hand", "small", "positive"],
)  # fmt: skip
def test_weakened_cases_leave_a_hole(tmp_path, runner, body, sound, weak, survivor):
    assert not audited(course_of(tmp_path / "sound", body, **sound), runner).holes
    holes = audited(course_of(tmp_path / "weak", body, **weak), runner).holes
    assert any(survivor in hole.diff.split("\n+ ")[-1] for hole in holes)


def test_a_hole_is_printed_as_a_diff_and_exits_1(tmp_path, capsys):
    course_of(tmp_path, LINE, X="unit(rng.normal(size=n))")
    assert main(["audit", "one", "--course", str(tmp_path), "--seeds", "1"]) == 1
    lines = [line.strip() for line in capsys.readouterr().out.split("Holes")[1].splitlines()]
    at = lines.index("+ return X @ y * X")
    assert lines[at - 2 : at] == ["solutions/one/solution.py:4", "- return X @ y / (X @ X) * X"]
    assert "with X scaled" in lines[at - 3]


def test_a_marked_line_is_not_mutated(tmp_path, runner):
    course = course_of(tmp_path, LINE + "  # no mutants", X="unit(rng.normal(size=n))")
    assert not audited(course, runner).holes


def test_a_mutant_that_changes_no_answer_is_no_hole(tmp_path, runner):
    found = audited(course_of(tmp_path, LINE, X="rng.normal(size=n)"), runner)
    assert [finding.diff.split("\n")[-1] for finding in found.harmless] == [
        "+ return y @ X / (X @ X) * X"
    ]
    assert found.tasks["f"].worst_right < 1 < found.tasks["f"].nearest_wrong


def test_a_constant_that_earns_full_marks_is_a_hole(tmp_path, runner):
    [hole, *_] = audited(course_of(tmp_path, "return bool(y @ y > 0)"), runner).holes
    assert "always answering" in hole.text


def test_examples_alone_can_be_hard_coded(tmp_path, runner):
    examples = ", examples=[case(X=1.0, y=2.0), case(X=5.0, y=3.0)]"
    course = course_of(tmp_path, "return X - y", options=examples)
    (course.secret("one") / "hidden.py").unlink()
    [hole] = audited(course, runner).holes
    assert "hard-coding the examples" in hole.text


def test_a_mutant_within_a_loose_tolerance_is_noted(tmp_path, runner):
    course = course_of(tmp_path, "return y * 20", options=", check=close(rtol=0.1)")
    assert any("5% off" in note for note in audited(course, runner).notes)


def test_mutants_that_never_end_are_cut_short(tmp_path, runner):
    body = "n = len(y)\n    while n:\n        n -= 1\n    return y"
    assert not audited(course_of(tmp_path, body, [(3, 2, 2)] * 2), runner).holes


def test_an_accepted_solution_that_fails_on_another_seed_is_a_hole(tmp_path, runner):
    course = course_of(tmp_path, "return y * 3")
    graded = suite.ensure(course, "one", runner).suite.keys["f"].groups[0]
    known = [float(t.case.arguments["y"][0]) for t in (*graded.trials, *graded.practice)]
    (course.secret("one") / "accepted").mkdir()
    (course.secret("one") / "accepted/lucky.py").write_text(
        f"def f(X, y): return y * (3 if np.isclose(y[0], {known}).any() else 4)"
    )
    [hole] = audited(course, runner).holes
    assert "lucky.py: task f, group group, case 1, on another seed: it disagrees" in hole.text


@pytest.mark.parametrize(("data", "holes"), [("seed % 1000", 0), ("7", 1)])
def test_a_personal_assignment_must_differ_by_student(tmp_path, runner, data, holes):
    setup = f"from grader import student_seed\nseed = student_seed('')\nx = {data}\n"
    spec = f"'Own'\nfrom grader import *\nSETUP = {setup!r}\nv = variable(points=1, statement='2x')"
    course = make_course(tmp_path, "own", spec=spec, solution=setup + "v = 2 * x")
    assert len(audited(course, runner).holes) == holes


def test_each_task_that_shares_a_helper_must_catch_its_faults(tmp_path, runner):
    course = make_course(
        tmp_path,
        "two",
        spec="from grader import task\n"
        + "".join(f"@task(points=1)\ndef {name}(x):\n    'Size.'\n" for name in "fg"),
        solution="def size(x): return abs(x)\ndef f(x): return size(x)\ndef g(x): return size(x)",
        hidden="""
            from grader import case, hidden

            @hidden("f")
            def signed(rng):
                return [case(x=rng.random(2)), case(x=-rng.random(2))]

            @hidden("g")
            def positive(rng):
                return [case(x=rng.random(2)), case(x=rng.random(2))]
            """,
    )
    assert [hole.task for hole in audited(course, runner).holes] == ["g"]


def test_a_symmetric_matrix_is_not_made_lopsided(tmp_path, runner):
    symmetric = "(lambda M: M + M.T)(rng.normal(size=(n, n)))"
    found = audited(course_of(tmp_path, "return X @ y - y", SQUARE, X=symmetric), runner)
    assert not found.holes
    assert any("y @ X" in finding.diff for finding in found.harmless)
