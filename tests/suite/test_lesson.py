"""A reference that is a notebook: what its starter keeps, and what the build refuses."""

import random

import pytest
from lessons import CELLS, HIDDEN, PIXEL, SPEC, code, lesson_course, text
from msgspec.structs import replace
from support import run_grader

from grader import audit
from grader.grading import grade
from grader.grading.preparing import prepared
from grader.handout import write_handout
from grader.intake import submission_at
from grader.model import AssignmentError, Cell, Key, Suite, Verdict
from grader.program import reading
from grader.program.choosing import program_at, program_of
from grader.suite import current_digests, ensure, load_assignment
from grader.suite.lesson.code import Code

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"


@pytest.mark.parametrize(
    ("source", "starter"),
    [
        ("a = 1\nb = a + 1  # SOLUTION", "a = 1\nb = ..."),
        ("a, b = 1, 2 #SOLUTION", "a, b = ..., ..."),
        ("b: int = 2  # solution", "b = ..."),
        ("b = 2  # SOLUTION: by hand", "b = ..."),
        ("a = 1  # SOLUTION NO PROMPT\nb = 2", "b = 2"),
        ("A[0, 1] = 2  # SOLUTION", "..."),
        ("b = f(  # SOLUTION\n    1,\n    2,\n)\nc = 3", "b = ...\nc = 3"),
        ("b = f(\n    1,  # SOLUTION\n    2,\n)", "b = ..."),
        ("for i in x:  # SOLUTION\n    b = i  # SOLUTION\nc = 3", "b = ...\nc = 3"),
        ("if a:\n    b = 1\nelif c:  # SOLUTION\n    b = 2", "b = ..."),
        ("def f(x):\n\treturn x  # SOLUTION", "def f(x):\n\treturn ..."),
        (f"def f(x):\n{BEGIN}\n    return x\n{END}", "def f(x):\n    ..."),
        ("def f(x):\n  # begin solution\n  return x\n  # End Solution", "def f(x):\n  ..."),
        (
            f"{BEGIN} ###\nhelper = 1\ndef f(x, n=2):\n    return x\n{END} ###",
            "def f(x, n=2):\n    ...",
        ),
        (
            f"{BEGIN}\n@cache\ndef f(x):\n    return x\nb = f(1)\n{END}",
            "def f(x):\n    ...\n\n\nb = ...",
        ),
        (f"b = 0\n{BEGIN}\nb = b + 1\n{END}", "b = 0\n..."),
        (f"%matplotlib inline\n{BEGIN}\n%time b = 2\n{END}", "%matplotlib inline\nb = ..."),
        ("a = 1\n### BEGIN HIDDEN TESTS\nassert a\n### END HIDDEN TESTS", "a = 1"),
        ('""" # BEGIN PROMPT\nb = None\n"""; # END PROMPT', "b = None"),
        (
            "# Solution of the system\nb = '# SOLUTION'",
            "# Solution of the system\nb = '# SOLUTION'",
        ),
    ],
)
def test_what_is_left_of_a_cell(source, starter):
    assert Code(source, "cell").starter(["b", "f"]) == starter


def test_no_marked_line_is_ever_left_and_no_given_one_is_lost():
    rng = random.Random(0)
    for _ in range(200):
        lines, given = [], []
        for number in range(rng.randint(1, 6)):
            indent = rng.choice(["", "    "])
            lines += [f"def given{number}():"] if indent else []
            given += lines[-1:] if indent else []
            secret = rng.choice(
                ["v = SECRET", "v[SECRET] = 1", "v = f(SECRET,\n SECRET)", "SECRET()"]
            )
            lines += rng.choice(
                [
                    [f"{indent}{secret}  # SOLUTION"],
                    [rng.choice(["", indent]) + BEGIN, indent + secret, "# SECRET", END],
                ]
            )
        starter = Code("\n".join(lines), "cell").starter(["v"])
        assert "SECRET" not in starter and all(line in starter for line in given)
        compile(starter, "starter", "exec")


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (("\n    ### END SOLUTION", ""), "cell 5, line 3: this `BEGIN SOLUTION` has no END"),
        (("    ### BEGIN SOLUTION\n", ""), "cell 5, line 4: this `END SOLUTION` has no BEGIN"),
        (("    ### END", "    ### BEGIN"), "cell 5, line 5: the `BEGIN SOLUTION` of line 3"),
        (("Subtract it.", f"Subtract it.\n{BEGIN}\nx - m"), "cell 6, line 2: this `BEGIN"),
        (("def centre(x):", f"def centre(x):  {BEGIN}"), "line 2: put this marker on a line"),
        (("claims =", "# SOLUTION\nclaims ="), "marks only the line that it ends"),
        (('"a"  # SOLUTION', '"a"'), "cell 11, line 2: task which: its solution would reach"),
        (("\n)  # SOLUTION", "\n)"), "cell 9, line 2: task spread: its solution would reach"),
        (("data = np", "which = 'a'\ndata = np"), "cell 3, line 1: task which: its solution would"),
        (
            ("farewell", "def centre(x):\n    return x - mean(x)\nbye"),
            "cell 15, line 1: task centre",
        ),
        ((CELLS[12]["source"], "plt.plot(data)"), "task drawn: no solution draws it"),
        (("return np.sum", "plt.plot(x)\n    return np.sum"), "cells 5, 13 all draw"),
        (("Judge.", f"Judge.\n{BEGIN}\nA note.\n{END}"), "(cells 10, 14) belongs to which"),
        (("spread =", "width ="), "task spread: `spread` is not defined"),
    ],
)
def test_the_build_refuses(tmp_path, edit, said):
    with pytest.raises(AssignmentError, match="solution.ipynb") as refusal:
        load_assignment(lesson_course(tmp_path, CELLS, edit), "means")
    assert said in str(refusal.value)


@pytest.mark.parametrize("metadata", [{"tags": ["solution"]}, {"nbgrader": {"solution": True}}])
def test_a_cell_that_only_its_metadata_calls_a_solution_is_refused(tmp_path, metadata):
    with pytest.raises(AssignmentError, match="cell 16: its metadata calls it a solution"):
        load_assignment(lesson_course(tmp_path, [*CELLS, code("a = 1", **metadata)]), "means")


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"solution.py": ""}, "has both solution.py and solution.ipynb"),
        ({"solution.ipynb": '{"cells": ['}, "is not a notebook"),
        ({"solution.ipynb": '{"cells": []}'}, "has no cell"),
    ],
)
def test_an_unreadable_or_doubtful_reference_is_refused(tmp_path, files, said):
    with pytest.raises(AssignmentError, match=said):
        load_assignment(lesson_course(tmp_path, files=files), "means")


def test_a_failure_is_named_by_its_cell_unless_the_cell_is_meant_to_fail(tmp_path, runner):
    with pytest.raises(AssignmentError, match=r"fails as it loads \(cell 16, line 2: `1 / 0`\)"):
        ensure(lesson_course(tmp_path, [*CELLS, code("\n1 / 0")]), "means", runner)
    ensure(
        lesson_course(tmp_path, [*CELLS, code("1 / 0", tags=["raises-exception"])]), "means", runner
    )


def test_each_starter_cell_knows_its_origin_and_each_task_its_text(tmp_path):
    files = {"figures/a b.png": b"drawn", "figures/other.png": b"SECRET"}
    edit = ("Subtract it.", "Subtract it. <img src='figures/a%20b.png'>")
    assignment = load_assignment(lesson_course(tmp_path, CELLS, edit, files=files), "means")
    assert [each.origin for each in assignment.lesson.cells] == [*range(1, 15), 14, 15]
    mean, centre, spread, _, which, *_ = assignment.outline.tasks
    assert (centre.parameters, spread.statement) == (("x",), "Find the spread of `data`.")
    assert which.statement == "Pick the larger."
    assert [picture.address for picture in mean.pictures] == ["attachment:sketch.png"]
    assert [picture.content for picture in centre.pictures] == [b"drawn"]


def test_attachments_survive_however_they_are_named_and_outputs_may_hold_nan(tmp_path):
    source = "![a][1] ![b](<attachment:Shot (1).png>) `<!-- -->`\n\n[1]: attachment:a%20b.png"
    attachments = {name: {"image/png": PIXEL} for name in ("a b.png", "Shot (1).png", "Shot (1).p")}
    cells = [text(source, attachments=attachments), code("", size=float("nan")), *CELLS]
    first = load_assignment(lesson_course(tmp_path, cells), "means").lesson.cells[0].cell
    assert first.source == source
    assert [p.address for p in first.pictures] == ["attachment:a b.png", "attachment:Shot (1).png"]


def test_a_class_needs_no_stub_and_setup_is_added_once(tmp_path):
    cells = [text("Count."), code("class Tally:\n    def add(self):\n        return 1  # SOLUTION")]
    spec = "from grader import task\nSETUP = 'import math'\nTally = task(points=1)"
    for given in ([], [code("import math")]):
        assignment = load_assignment(lesson_course(tmp_path, given + cells, spec=spec), "means")
        assert assignment.outline.tasks[0].kind == "class"
        assert assignment.starter_code == [
            "import math",
            "class Tally:\n    def add(self):\n        return ...",
        ]


def test_given_code_is_left_unrounded_unless_it_rests_on_a_solution(tmp_path):
    later = "def twice():\n    return 2 * spread\nwide = twice()\ngrid = np.linspace(0, data[0], 3)"
    setup = load_assignment(lesson_course(tmp_path, [*CELLS, code(later)]), "means").setup
    assigned = [line.partition(" =")[0] for line in setup.split("\n") if " = " in line]
    assert assigned == ["data", "farewell", "grid"]


def test_the_given_cells_are_run_once_for_the_class(tmp_path):
    assignment = load_assignment(lesson_course(tmp_path), "means")
    keys = {task.name: Key() for task in assignment.tasks}
    assert prepared(assignment.starter, Suite(assignment, keys)).given == 4


@pytest.mark.parametrize(
    ("cells", "edits", "changed"),
    [
        ([text("New."), *CELLS], [("Subtract it.", "Take it off."), ("Of a vector", "Any")], set()),
        ([cell | {"outputs": [], "metadata": {}} for cell in CELLS], [], set()),
        (CELLS, [('"a"  # SOLUTION', '"b"  # SOLUTION')], {"which"}),
        (CELLS, [("    2.5", "    3.5")], {"spread"}),
    ],
)
def test_only_code_regrades(tmp_path, cells, edits, changed):
    plain = [("%%time\n", ""), ("np.sqrt(\n    mean(centre(data) ** 2)", "(\n    2.5")]
    before = current_digests(lesson_course(tmp_path, CELLS, *plain), "means", [])
    after = current_digests(lesson_course(tmp_path, cells, *plain, *edits), "means", [])
    assert {name for name in before if before[name] != after[name]} == changed


def test_a_plot_task_asks_only_for_its_own_figure(tmp_path, runner):
    cells = [*CELLS[:3], code("plt.plot([1, 2], [9, 4])"), *CELLS[3:], code("plt.plot([3, 1])")]
    suite = ensure(lesson_course(tmp_path, cells), "means", runner).suite
    for drawing, verdict in [
        ("plt.plot(data, data**2)", Verdict.PASSED),
        ("plt.plot([3, 1])", Verdict.WRONG),
    ]:
        own = (*suite.reference.cells[:3], Cell("code", drawing))
        result, _ = grade(suite, replace(suite.reference, cells=own), runner, only=["drawn"])
        assert result.tasks[0].verdict is verdict


PACKAGE = {
    "stats/__init__.py": "from .core import mean\n",
    "stats/core.py": f"def mean(x):\n    {BEGIN}\n    from stats.SECRET import total\n"
    f"    return total(x) / len(x)\n    {END}\n",
    "stats/SECRET.py": "def total(x):\n    return sum(x)\n",
    "unused.py": "SECRET = 1  # SOLUTION",
}
WITH_PACKAGE = [*CELLS[:4], code("from stats import mean"), *CELLS[5:]]


def test_the_reference_and_the_starter_may_be_several_files(tmp_path, runner):
    course = lesson_course(tmp_path, WITH_PACKAGE, files=PACKAGE)
    built = ensure(course, "means", runner)
    folder = write_handout(course, built, None).with_suffix("")
    modules = {path.relative_to(folder).as_posix() for path in folder.rglob("*.py")}
    assert modules == {"means.py", "stats/__init__.py", "stats/core.py"}
    assert (folder / "stats/core.py").read_text() == "def mean(x):\n    ...\n"
    assert "Hand in one zip" in (folder / "means.ipynb").read_text()
    (folder / "stats/core.py").write_text("def mean(x):\n    return x.mean()\n")
    assignment = built.suite.assignment
    program = program_at(folder / "means.ipynb", assignment.outline, assignment.limits)
    assert grade(built.suite, program, runner)[0].points == 2

    starter = folder / "means.ipynb"
    starter.write_text(starter.read_text().replace("which = ...", "which = 'a'"))
    whole = reading.read(submission_at(folder, assignment.limits), assignment.limits)
    assert grade(built.suite, program_of(whole, assignment.outline), runner)[0].points == 3

    (course.secret("means") / "stats/SECRET.py").write_text("def total(x):\n    return x.sum()\n")
    assert current_digests(course, "means", [])["mean"] != built.digests["mean"]


def test_a_module_as_the_reference_may_import_others_which_stay_secret(tmp_path, runner):
    spec = 'from grader import task\n@task(points=1)\ndef mean(x):\n    "Return the mean."'
    files = {**PACKAGE, "solution.py": "from stats import mean"}
    hidden = HIDDEN.replace('@hidden("centre")\n', "")
    course = lesson_course(tmp_path, spec=spec, hidden=hidden, files=files)
    (course.secret("means") / "solution.ipynb").unlink()
    folder = write_handout(course, ensure(course, "means", runner), None).with_suffix("")
    assert [path.name for path in folder.rglob("*.py")] == ["means.py"]


def test_a_module_that_the_starter_imports_is_never_handed_out_whole(tmp_path):
    cells = [code("import helper"), *CELLS]
    course = lesson_course(tmp_path, cells, files={"helper.py": "def total(x):\n    return 1"})
    with pytest.raises(AssignmentError, match="helper.py: the starter imports it, and none of"):
        load_assignment(course, "means")


def test_the_audit_changes_cells_and_modules_and_says_where(tmp_path, runner):
    spec = SPEC.partition("spread =")[0]
    hidden = HIDDEN.replace("(2, 3, 9)", "(1,)").replace("size=n)", "size=n) + 1")
    edit = ("x - mean(x)", "x - mean(x) / len(x) + 1")
    course = lesson_course(
        tmp_path, WITH_PACKAGE[:7], edit, spec=spec, hidden=hidden, files=PACKAGE
    )
    found = audit.audit(ensure(course, "means", runner), runner, seeds=1)
    places = {each.diff.partition("\n")[0] for each in (*found.holes, *found.harmless)}
    assert {
        "solutions/means/solution.ipynb, cell 7, line 3",
        "solutions/means/stats/core.py:4",
    } <= places


def test_new_writes_a_notebook_that_builds_and_passes_its_audit(tmp_path):
    assert "solution.ipynb" in run_grader("new", "first", "--notebook", cwd=tmp_path).stdout
    built = run_grader("build", "first", cwd=tmp_path)
    assert (built.returncode, built.stderr, "Warning" in built.stdout) == (0, "", False)
    audited = run_grader("audit", "first", cwd=tmp_path)
    assert audited.returncode == 0, audited.stdout


def test_a_statements_picture_is_in_the_feedback(tmp_path):
    lesson_course(tmp_path)
    (tmp_path / "class").mkdir()
    (tmp_path / "class/sample.py").write_text("def mean(x):\n    return 0\n")
    assert run_grader("grade", "means", "class", cwd=tmp_path).returncode == 0
    page = (tmp_path / "results/means/feedback/sample.html").read_text()
    assert f'alt="A sketch" src="data:image/png;base64,{PIXEL}"' in page
    assert "SECRET" not in page
