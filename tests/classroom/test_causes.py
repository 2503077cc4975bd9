"""The page says why points were lost, in the language of the handout."""

import html

import pytest
from handouts import SOLUTION, means_course
from support import run_grader

PLOT = "plt.plot(heights)"


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    root = tmp_path_factory.mktemp("causes")
    course = means_course(root)
    (root / "class").mkdir()
    for key, typed, plot in ("101", "101", "plt.plot(hieghts)"), ("103", "101", PLOT):
        code = SOLUTION.replace('STUDENT_ID = ""', f'STUDENT_ID = "{typed}"').replace(PLOT, plot)
        (root / "class" / f"{key}.py").write_text(code)
    for command in ("build", "means", "--lang", "pt-BR"), ("grade", "means", "class"):
        done = run_grader(*command, cwd=root)
        assert done.returncode == 0, done.stderr
    folder = course.results("means") / "feedback"
    return {path.stem: html.unescape(path.read_text("utf-8")) for path in folder.glob("*.html")}


def section(page, task):
    return page.partition(f'id="task-{task}"')[2].partition("</section>")[0]


def test_a_plots_line_that_raised_is_its_cause(pages):
    assert "NameError" in section(pages["101"], "picture")


@pytest.mark.parametrize("task", ["tallest", "picture"])
def test_a_classmates_id_is_the_cause_of_each_personal_task(pages, task):
    assert "STUDENT_ID" in section(pages["103"], task)
    assert "STUDENT_ID" not in section(pages["103"], "mean")


def test_feedback_is_in_the_handouts_language(pages):
    assert '<html lang="pt-BR">' in pages["101"]
