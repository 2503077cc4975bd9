"""Work is found, and its data read, however a student lays it out."""

import pytest
from support import make_course, notebook

from grader.grading import grade
from grader.program import survey
from grader.program.choosing import program_of
from grader.program.records import Files, SubmittedFile
from grader.spec import load_spec
from grader.suite import ensure

SPEC = '''
"""Layouts"""
from grader import case, plot, task, variable

@task(points=1, examples=[case(x=3.0)])
def double(x):
    """Double it."""

@task(points=2, examples=[case(x=3.0)])
def halve(x):
    """Halve it."""

summed = variable(points=4, statement="The sum of pts.csv.")
picture = plot(points=8, statement="Plot it.")
'''
DOUBLE, HALVE = "def double(x): return 2 * x\n", "def halve(x): return x / 2\n"
TOTAL = "import numpy as np\nsummed = np.loadtxt('pts.csv').sum()\n"
PLOT = "import matplotlib.pyplot as plt\nplt.plot([1, 2], [3, 5], 'o')\n"
MARIMO = """
import marimo

app = marimo.App()

@app.cell
def _(factor):
    def double(x):
        return factor * x
    return (double,)

@app.cell
def _(mo):
    mo.md(r"Some **text**.")
    return

@app.cell
def _(one):
    factor = one + one
    return (factor,)

@app.cell
def _():
    import marimo as mo
    one = 1
    return mo, one

@app.function
def halve(x):
    return x / 2

if __name__ == "__main__":
    app.run()
"""


@pytest.fixture(scope="module")
def points(runner, tmp_path_factory):
    solution = DOUBLE + HALVE + TOTAL + PLOT
    course = make_course(tmp_path_factory.mktemp("layouts"), "hw", spec=SPEC, solution=solution)
    (course.public("hw") / "data").mkdir()
    (course.public("hw") / "data" / "pts.csv").write_text("1.5\n2.5\n")
    suite = ensure(course, "hw", runner).suite

    def graded(files):
        by_path = {path: SubmittedFile(text.encode(), 0) for path, text in files.items()}
        return grade(suite, program_of(Files(by_path), suite.assignment.outline), runner)[0].points

    return graded


@pytest.mark.parametrize(
    "files",
    [
        {
            "work/pkg/__init__.py": "",
            "work/pkg/util.py": "TWO = 2",
            "work/pkg/models/a.py": "from pkg.util import TWO\ndef double(x): return TWO * x",
            "work/pkg/models/b.py": "from ..util import TWO\ndef halve(x): return x / TWO",
        },
        {
            "run.ipynb": notebook("from pkg.models.a import double"),
            "pkg/models/a.py": DOUBLE,
            "pkg/models/b.py": HALVE,
        },
        {
            "main.py": "from lib.la import *",
            "lib/la.py": "from lib.base import halve\n" + DOUBLE,
            "lib/base.py": HALVE,
        },
        {
            "notebooks/hw.ipynb": notebook(
                "import sys\nsys.path.append('..')\nfrom src.x import double", HALVE
            ),
            "src/x.py": DOUBLE,
        },
        {"first.py": DOUBLE, "second.py": HALVE},
        {"hw.ipynb": notebook(DOUBLE, "def halve(x): ..."), "mine.py": HALVE},
        {"hw.py": MARIMO},
    ],
    ids=["package", "unimported", "star", "parent", "two-modules", "stub", "marimo"],
)
def test_an_answer_is_found_in_whichever_module_defines_it(points, files):
    assert points(files) == 3


def test_a_notebook_is_graded_with_the_module_that_it_imports(points):
    work = notebook("import mine\nprint(mine.double(1))", TOTAL)
    assert points({"work.ipynb": work, "mine.py": DOUBLE + HALVE}) == 7


GIVEN = '''
"""Given code"""
from grader import case, task

@task(points=1, examples=[case(x=3.0)])
def double(x):
    """Double it."""
    factor = ...
    return factor * x

@task(points=1, examples=[case(x=3.0)])
def halve(x):
    """Halve it."""
'''
STARTER = "def double(x):\n    factor = ...  # Fill this in.\n    return factor * x\n"


@pytest.mark.parametrize(
    "files",
    [
        {"hw.ipynb": notebook(STARTER, "def halve(x): ..."), "hw.py": DOUBLE},
        {"hw.ipynb": notebook(STARTER, HALVE), "mine.py": DOUBLE},
        {"hw.ipynb": notebook(HALVE), "selfcheck/hw/spec.py": GIVEN, "mine.py": DOUBLE},
    ],
)
def test_code_that_was_given_is_not_taken_for_an_answer(files):
    outline = load_spec("hw", GIVEN, "spec.py").outline
    program = program_of(
        Files({path: SubmittedFile(t.encode()) for path, t in files.items()}), outline
    )
    assert program.filename == "hw.py" or program.cells[-1].source == "from mine import double"


def test_each_file_of_a_large_upload_is_searched_for_imports_a_few_times_at_most(monkeypatch):
    searched = []
    imported = survey.imported
    monkeypatch.setattr(survey, "imported", lambda code: searched.append(code) or imported(code))
    files = {f"pkg/m{number}.py": SubmittedFile(DOUBLE.encode()) for number in range(40)}
    files["hw.py"] = SubmittedFile(f"import pkg\n{HALVE}{TOTAL}".encode())
    files |= {f"{name}.py": SubmittedFile(DOUBLE.encode()) for name in "abcdefgh"}
    program_of(Files(files), load_spec("hw", SPEC, "spec.py").outline)
    assert len(searched) <= 3 * len(files)


def test_a_second_version_of_an_answered_task_gains_nothing(points):
    wrong = "def double(x): return x\n"
    assert points({"hw.py": wrong + HALVE, "old.py": DOUBLE}) == 2


@pytest.mark.parametrize(
    "read",
    [
        "from google.colab import files\nsource = io.BytesIO(files.upload()['pts.csv'])",
        "from google.colab import files\nsource = io.BytesIO(files.upload()['pts (1).csv'])",
        "from google.colab import files\nsource = next(iter(files.upload()))",
        "source = 'pts (1).csv'",
        "source = '/content/pts.csv'\nif not os.path.exists(source): source = None",
        "source = pathlib.Path('C:/me/pts.csv')\nif not source.is_file(): source = None",
    ],
)
def test_the_data_is_read_as_on_colab(points, read):
    code = f"import io, os, pathlib, numpy as np\n{read}\nsummed = np.loadtxt(source).sum()"
    assert points({"hw.ipynb": notebook(code)}) == 4


@pytest.mark.parametrize(
    "axes", ["figure = Figure()\nax = figure.subplots()", "ax = Figure().gca()"]
)
def test_a_plot_on_a_bare_figure_is_drawn(points, axes):
    code = f"from matplotlib.figure import Figure\n{axes}\nax.plot([1, 2], [3, 5], 'o')"
    assert points({"hw.py": code}) == 8


@pytest.mark.parametrize("main", [HALVE + TOTAL, "from mine import *\n" + TOTAL])
def test_a_written_answer_is_found_in_a_module_that_is_only_imported(main):
    spec = SPEC + "from grader import written\nwhy = written(points=1, statement='Why?')"
    files = {"hw.ipynb": notebook(main), "mine.py": DOUBLE + 'why = "It is linear."'}
    submitted = Files({path: SubmittedFile(text.encode()) for path, text in files.items()})
    program = program_of(submitted, load_spec("hw", spec, "spec.py").outline)
    assert program.written["why"].text == "It is linear."
