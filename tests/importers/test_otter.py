"""An otter-grader master, imported, grades the notebooks that `otter assign` handed out."""

import pytest
from masters import block, cell, moved, text

from grader.importers.reading import read_master
from grader.model import Verdict

CONFIG = '""" # BEGIN TEST CONFIG\n{}\n""" # END TEST CONFIG\n{}'.format
SEED = "seed: {variable: seed, autograder_value: 713, student_value: 1}"


def question(settings, statement, solution, *tests):
    cells = [text(statement), *block("SOLUTION", solution), *block("TESTS", *tests)]
    return block("QUESTION", *cells, settings=settings)


MASTER = [
    cell(f"# ASSIGNMENT CONFIG\nfiles: [table.csv]\nautograder_files: [key.csv]\n{SEED}", "raw"),
    cell("import numpy as np\nseed = 713"),
    cell("## Ignore ##\nraise SystemExit"),
    *question(
        "name: q1.a\npoints: 4",
        "Question 1. Add up the table, but not `key.csv`.",
        cell("total = np.loadtxt('table.csv').sum()  # SOLUTION"),
        cell("total > 0", shows="True"),
        cell(CONFIG("points: 2\nhidden: true\nfailure_message: Too low.", "total"), shows="6.0"),
        cell("# HIDDEN\nprint(int(total))", shows="6\n"),
    ),
    *question(
        "name: q2\nall_or_nothing: true",
        "Question 2. Draw a whole number below a million.",
        cell("total = np.random.default_rng(seed).integers(10**6)  # SOLUTION"),
        cell("0 <= total < 10**6", shows="np.True_"),
        cell("# HIDDEN\ntotal == np.random.default_rng(713).integers(10**6)", shows="True"),
    ),
    *question("name: q3\nmanual: true\npoints: 2", "Question 3. Say why.", text("By symmetry.")),
]


def released(first="...", second="...", why="_Type your answer here, replacing this text._"):
    return [
        cell('import otter\ngrader = otter.Notebook("hw.ipynb")'),
        cell("import numpy as np\nseed = 1"),
        text("Question 1. Add up the table, but not `key.csv`."),
        cell(f"total = {first}"),
        cell('grader.check("q1.a")'),
        text("Question 2. Draw a whole number below a million."),
        cell(f"total = {second}"),
        cell('grader.check("q2")'),
        text("<!-- BEGIN QUESTION -->\n\nQuestion 3. Say why."),
        text(why),
        text("<!-- END QUESTION -->\n\n"),
        cell("grader.check_all()"),
    ]


@pytest.fixture(scope="module")
def hw(tmp_path_factory, runner):
    files = {"table.csv": "1\n2\n3", "key.csv": "6"}
    return moved(tmp_path_factory.mktemp("otter"), runner, MASTER, files)


def test_right_work_earns_the_points_with_the_secret_seed(hw):
    cells = released("6.0", "np.random.default_rng(seed).integers(10**6)", "It is symmetric.")
    results = hw.results(cells)
    assert [task.points for task in results.values()] == [4, 1, 0]
    assert (results["q3"].verdict, results["q3"].text) == (Verdict.UNMARKED, "It is symmetric.")


def test_tests_share_the_points_as_in_otter(hw):
    results = hw.results(released("6.5", "5"))
    assert [task.points for task in results.values()] == [2, 0, 0]
    assert "Too low." in [str(group.reason) for group in results["q1_a"].groups]


def test_an_untouched_release_is_blank(hw):
    assert {task.verdict for task in hw.results(released()).values()} == {Verdict.BLANK}


def test_secrets_stay_out_of_what_students_get(hw):
    assert hw.report.data == ("table.csv",)
    assert "key.csv" in hw.report.remarks[0]
    public = [*hw.suite.assignment.starter_code, (hw.course.public("hw") / "spec.py").read_text()]
    assert "713" not in "".join(public)


def test_tests_written_as_functions_are_given_the_globals_that_they_name(tmp_path, runner):
    test = "def test_it(f, env):\n    assert f(2) == 4 and 'f' in env\ntest_it(print, {})  # IGNORE"
    solution = cell("def f(x):\n    # BEGIN SOLUTION\n    return x * x\n    # END SOLUTION")
    config = text("```otter\n# ASSIGNMENT CONFIG\ntests: {ok_format: false}\n```")
    hw = moved(
        tmp_path, runner, [config, *question("name: q1", "Square it.", solution, cell(test))]
    )
    assert hw.points([cell("f = lambda x: x**2")]) == {"q1": 1}
    assert hw.points([cell("f = lambda x: x")]) == {"q1": 0}


def test_the_layout_before_version_4_is_read(tmp_path):
    from masters import notebook

    cells = [
        text("Find `a`.\n\n```\nBEGIN QUESTION\nname: q1\npoints: [1, 2]\n```"),
        cell("a = 3 # SOLUTION"),
        cell("# TEST\na > 0", shows="True"),
        cell("## Hidden Test ##\na", shows="3"),
        cell("b = 1"),
    ]
    (tmp_path / "hw.ipynb").write_text(notebook(cells))
    master = read_master(tmp_path / "hw.ipynb")
    [found] = master.questions
    assert [(t.points, t.hidden, t.shows) for t in found.tests] == [
        (1, False, "True"),
        (2, True, "3"),
    ]
    assert [one.source for one in master.cells] == ["Find `a`.", "a = 3 # SOLUTION", "b = 1"]
