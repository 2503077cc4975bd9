"""The handout of an assignment whose reference is a notebook, and grading what comes back."""

import json
import zipfile

import nbformat
import pytest
from lessons import PIXEL, SECRET_PICTURE, lesson_course
from support import run_grader

from grader.grading import grade
from grader.handout import write_handout
from grader.model import Flag, Verdict
from grader.program.choosing import program_at
from grader.suite import ensure


@pytest.fixture(scope="module")
def lesson(tmp_path_factory, runner):
    course = lesson_course(tmp_path_factory.mktemp("lesson"))
    built = ensure(course, "means", runner)
    return built, write_handout(course, built, None).with_suffix("")


def graded(lesson, runner, path):
    suite = lesson[0].suite
    program = program_at(path, suite.assignment.outline, suite.assignment.limits)
    return {task.name: task for task in grade(suite, program, runner)[0].tasks}


def test_nothing_that_gives_an_answer_away_is_in_the_handout(lesson):
    with zipfile.ZipFile(lesson[1].with_suffix(".zip")) as handout:
        for name in (name for name in handout.namelist() if not name.endswith(".whl")):
            content = handout.read(name).decode("latin-1")
            assert "SECRET" not in content and SECRET_PICTURE not in content, name


def test_the_starter_is_the_notebook_less_its_solutions_with_a_check_after_each_task(lesson):
    notebook = nbformat.read(lesson[1] / "means.ipynb", 4)
    nbformat.validate(notebook)
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    assert code[0].endswith("from grader import check")
    assert code[1].startswith("%matplotlib inline\n")
    assert code[3:-2] == [
        'def mean(x):\n    """Of a vector."""\n    ...',
        'check("mean")',
        "def centre(x):\n    ...",
        'check("centre")',
        "%%time\nspread = ...",
        'check("spread")',
        'claims = {"a": None, "b": None}\nwhich = ...',
        'check("claims")\ncheck("which")',
        "...",
        'check("drawn")',
        'check("why")',
    ]
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    for said in (
        "# Averages",
        "A lesson.",
        "Return the mean.",
        "Pick the larger.",
        "robust",
        PIXEL,
    ):
        assert prose.count(said) == 1, said
    attached = [cell.attachments for cell in notebook.cells if "attachments" in cell]
    assert attached == [{"sketch.png": {"image/png": PIXEL}}]


@pytest.mark.parametrize("name", ["means.ipynb", "means.py"])
def test_an_untouched_starter_is_blank_throughout(lesson, runner, name):
    tasks = graded(lesson, runner, lesson[1] / name)
    assert {name: task.verdict for name, task in tasks.items()} == dict.fromkeys(
        tasks, Verdict.BLANK
    )


def test_an_error_is_carried_with_the_notebook_and_the_written_answer_is_found(
    lesson, runner, tmp_path
):
    text = (lesson[1] / "means.ipynb").read_text()
    notebook = nbformat.reads(text, 4)
    for cell in notebook.cells:
        cell.source = (
            cell.source.replace('"""\n    ...', '"""\n    return sum(x)')
            .replace("(x):\n    ...", "(x):\n    return x - mean(x)")
            .replace("**[why]** ...", "**[why]** Because.")
        )
    (tmp_path / "means.ipynb").write_text(json.dumps(notebook))
    suite = lesson[0].suite
    program = program_at(
        tmp_path / "means.ipynb", suite.assignment.outline, suite.assignment.limits
    )
    assert program.written["why"].text == "Because."
    tasks = graded(lesson, runner, tmp_path / "means.ipynb")
    assert (tasks["mean"].points, tasks["centre"].points) == (0, 2)
    assert Flag.CARRIED in tasks["centre"].flags


def test_the_self_check_knows_the_tasks_without_the_reference(lesson, tmp_path):
    (tmp_path / "mine.py").write_text("def mean(x):\n    return sum(x) / len(x)\n")
    done = run_grader("check", tmp_path / "mine.py", cwd=lesson[1])
    signs = {line[5:].split()[0]: line[:4] for line in done.stdout.split("\n") if line[:1] == "["}
    assert (signs["mean"], signs["centre"], len(signs)) == ("[ok]", "[XX]", 7), done.stdout
