import re

from handouts import CENTRE, MEAN, WRONG_MEAN, answer, python


def pytest_in(folder, *args):
    done = python("-m", "pytest", *args, cwd=folder)
    return done, dict(re.findall(r"^(\S+::\w+) ([A-Z]+)", done.stdout, re.MULTILINE))


def test_one_test_a_task_on_the_file_that_was_worked_in(folder):
    answer(folder / "means.ipynb", WRONG_MEAN, "tallest = 0.0")
    done, tests = pytest_in(folder)
    assert done.returncode == 1 and "Expected: 3" in done.stdout
    assert tests == {
        "means.ipynb::mean": "FAILED",
        "means.ipynb::centre": "FAILED",
        "means.ipynb::tallest": "PASSED",
        **{f"means.ipynb::{name}": "SKIPPED" for name in ("facts", "best", "picture", "why")},
    }
    assert "PASSED (form only)" in done.stdout

    answer(folder / "means.py", MEAN, CENTRE, "tallest = 0.0")
    done, tests = pytest_in(folder)
    assert done.returncode == 0 and tests["means.py::centre"] == "PASSED"
    closing = done.stdout.partition("means.py: this is not your grade")[2]
    assert "hidden cases" in closing and "`STUDENT_ID` is blank" in closing


def test_a_named_module_is_checked_and_never_imported(folder):
    (folder / "other.py").write_text(f"raise SystemExit\n{MEAN}")
    done, tests = pytest_in(folder, "other.py::mean")
    assert (done.returncode, tests) == (0, {"other.py::mean": "PASSED"})
    assert "not checked this time: 6" in done.stdout


def test_a_damaged_notebook_is_not_passed_over_for_the_blank_module(folder):
    (folder / "means.ipynb").write_text('{"cells": [{"cell_type": "code"')
    done, tests = pytest_in(folder)
    assert (done.returncode, tests) == (2, {})
    assert "means.ipynb" in done.stdout and "Traceback" not in done.stdout
