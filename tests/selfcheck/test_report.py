import subprocess
import sys
import time
from pathlib import Path

import pytest
from msgspec.structs import replace
from pages.made import HEIGHT, PROJECT, WHY, Read, off_line, outcome, outline, shown

from grader.i18n import Language
from grader.model import Excerpt, Message, Note, Place, Result, Status, Verdict
from grader.selfcheck.checkup import Checkup, SavedFile
from grader.selfcheck.report import check_html, check_text

WIDTH = replace(HEIGHT, name="width")
ALL = outline(PROJECT, HEIGHT, WIDTH, WHY)
PASSED = outcome(verdict=Verdict.PASSED, examples=(shown(Verdict.PASSED),))


def result(*tasks):
    return Result(status=Status.GRADED, tasks=tasks)


@pytest.fixture(params=["terminal", "notebook"])
def report(request):
    if request.param == "terminal":
        return lambda found, **options: check_text(Checkup(ALL, found, **options), Language())
    return lambda found, **options: (
        Read(check_html(Checkup(ALL, found, **options), Language())).text
    )


def test_passing_is_never_read_as_full_marks(report):
    found = result(
        PASSED,
        outcome(HEIGHT, Verdict.PASSED),
        outcome(WIDTH, Verdict.BLANK),
        outcome(WHY, Verdict.UNMARKED),
    )
    said = report(found)
    assert not Checkup(ALL, found).failed
    assert "This is not your grade." in said and "can still lose points" in said
    assert "for form only, not for being right: height." in said
    assert "Left blank: width." in said and "by a person: why." in said


def test_a_failed_example_is_shown_in_full_and_unchecked_tasks_are_counted(report):
    found = result(outcome(examples=(shown(Verdict.PASSED), off_line())))
    said = report(found, warnings=[Note(message=Message("Run cell 2 first."))])
    assert Checkup(ALL, found).failed
    for part in ("1 of 2", "np.array([2.0, 1.0])", "2.08", "1.5", "this time: 3", "Run cell 2"):
        assert part in said


def test_a_blank_function_and_a_variable_lost_to_an_error_both_fail():
    cause = Note(message=Message("It raised."))
    assert Checkup(ALL, result(outcome(verdict=Verdict.BLANK))).failed
    assert Checkup(ALL, result(outcome(HEIGHT, Verdict.MISSING, cause=cause))).failed
    assert not Checkup(ALL, result(outcome(HEIGHT, Verdict.MISSING))).failed


def test_a_task_that_uses_a_broken_one_points_to_it():
    user = replace(PROJECT, name="residual", uses=("project",))
    failing = outcome(user, examples=(off_line(),))
    for first, pointed in (outcome(), True), (PASSED, False):
        said = check_text(Checkup(outline(PROJECT, user), result(first, failing)), Language())
        assert ("only because `project` does" in said) == pointed


def test_a_broken_task_that_was_never_called_is_not_blamed():
    user = replace(PROJECT, name="residual", uses=("project",))
    for body, pointed in ("y - project(X, y)", True), ("y - projection", False):
        code = Excerpt(place=Place(), source=f"def residual(X, y): return {body}")
        found = result(outcome(), outcome(user, examples=(off_line(),), code=code))
        assert (
            "only because" in check_text(Checkup(outline(PROJECT, user), found), Language())
        ) == pointed


def test_blank_functions_are_listed_with_the_blank_questions(report):
    found = result(outcome(verdict=Verdict.BLANK), outcome(HEIGHT, Verdict.BLANK))
    assert "Left blank: project, height." in report(found)


def test_the_terminal_points_at_the_character():
    place = Place(cell=2, line=3, code="    x = 1 − 2", column=11)
    found = result(outcome(cause=Note(message=Message("Not a minus."), place=place)))
    lines = check_text(Checkup(ALL, found), Language()).splitlines()
    at = next(n for n, line in enumerate(lines) if "Cell 2, line 3" in line)
    assert lines[at][lines[at + 1].index("^")] == "−"


def test_a_self_check_imports_no_nbconvert_and_a_terminal_no_jinja():
    script = """
import sys
from pages.made import *
from grader.selfcheck.report import *
found = graded(outcome(examples=(off_line(), shown(output="\\x1b[1mx")))).result
check_text(Checkup(outline(), found), Language.load("pt-BR"))
assert "jinja2" not in sys.modules
check_html(Checkup(outline(), found), Language())
assert not {"nbconvert", "pandas", "markdown_it"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent.parent, check=True)


def test_a_warning_withholds_the_all_clear(report):
    said = report(result(PASSED), warnings=[Note(message=Message("Run cell 2 first."))])
    assert "Every example passed" not in said and "Not ready to hand in" in said


def test_the_file_that_was_read_is_named_with_its_age(report):
    said = report(result(PASSED), saved=SavedFile("mine.ipynb", time.time() - 200))
    assert "mine.ipynb" in said and "saved 3 min ago" in said
