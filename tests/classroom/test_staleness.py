"""Whatever can change a verdict brings a regrade, and nothing else withholds a grade."""

import os
import shutil

import pytest
from lab import grade_lab, hand_in, rows
from support import REPOSITORY, make_course, run_grader

from grader.classroom.staleness import require_current
from grader.gradebook import Gradebook
from grader.model import GraderError

SPEC = '''
    """Scales"""
    from grader import case, task

    @task(points=1, examples=[case(x=1.0)])
    def scale(x):
        """The multiple."""
'''
HIDDEN = """
    import numpy as np
    from grader import case, hidden

    @hidden("scale")
    def numbers(rng):
        "Numbers."
        A = rng.normal(size=(40, 40))
        yield case(x=float(np.abs(np.linalg.inv(A) @ A.T).sum()))
        yield case(x=float(np.loadtxt({!r})))
"""
REFERENCE = "from course_tools import FACTOR\ndef scale(x): return FACTOR * x"
CLASS = {
    "copy.py": REFERENCE,
    "double.py": "def scale(x): return 2 * abs(x)",
    "theirs.py": "import old_tools\ndef scale(x): return old_tools.double(x)",
}
LIBRARIES = {
    "course_tools.py": "FACTOR = 2",
    "old_tools.py": "",
    "old_tools-1.0.dist-info/METADATA": "",
}


@pytest.fixture
def course(tmp_path, monkeypatch):
    hand_in(tmp_path, {"extra.txt": "3"})
    hidden = HIDDEN.format(str(tmp_path / "extra.txt"))
    course = make_course(tmp_path / "course", "lab", spec=SPEC, solution=REFERENCE, hidden=hidden)
    hand_in(course.root, {"late.py": REFERENCE})
    hand_in(course.root / "class", CLASS)
    monkeypatch.setenv("PYTHONPATH", str(hand_in(tmp_path / "site-packages", LIBRARIES)))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    grade_lab(course, "class")
    assert totals(course) == "1 1 0"
    return course


def totals(course):
    return " ".join(row["total"] or row["status"] for row in rows(course).values())


def test_an_edit_to_the_references_library_regrades_and_says_whose_and_why(course, tmp_path):
    hand_in(tmp_path / "site-packages", {"course_tools.py": "FACTOR = 3"})
    said = grade_lab(course, "class").stdout
    assert totals(course) == "1 0 0"
    assert "(module course_tools " in said and "changed: double (scale 1 -> 0)." in said
    again = grade_lab(course, "class").stdout
    assert "Ran 0 " in again and "changed" not in again


def test_a_new_release_of_a_students_library_regrades(course, tmp_path):
    site = hand_in(tmp_path / "site-packages", {"old_tools.py": "def double(x): return 2 * x"})
    (site / "old_tools-1.0.dist-info").rename(site / "old_tools-1.1.dist-info")
    said = grade_lab(course, "late.py").stdout
    assert totals(course) == "1 1 1 0" and "not in this source: copy, double, theirs." in said
    said = grade_lab(course, "class").stdout
    assert "(old_tools 1.0 -> 1.1) changed: theirs (scale 0 -> 1)." in said


def test_a_change_to_the_judging_code_regrades(course, tmp_path):
    for folder in ("grader", "templates"):
        shutil.copytree(REPOSITORY / folder, tmp_path / "copy" / folder)
    env = {**os.environ, "PYTHONPATH": f"{tmp_path / 'copy'}{os.pathsep}{os.environ['PYTHONPATH']}"}
    for package, ran in (("review", "Ran 0 "), ("checks", "Ran 3 ")):
        with (tmp_path / "copy/grader" / package / "__init__.py").open("a") as file:
            file.write("CHANGED = True\n")
        assert ran in grade_lab(course, "class", env=env).stdout


def test_a_file_that_the_cases_come_from_counts_as_the_assignment(course, tmp_path):
    with Gradebook(course.gradebook) as book:
        require_current(course, "lab", book)
        hand_in(tmp_path, {"extra.txt": "-3"})
        with pytest.raises(GraderError, match=r"edited after it was graded \(scale\)"):
            require_current(course, "lab", book)
    grade_lab(course, "class")
    assert totals(course) == "1 0 0"


def test_regrade_runs_everyone_for_a_cause_that_cannot_be_seen(course, tmp_path):
    hand_in(tmp_path / "site-packages", {"old_tools.py": "def double(x): return 2 * x"})
    said = grade_lab(course, "class", "--regrade").stdout
    assert "Ran 3 " in said and "(--regrade) changed: theirs (scale 0 -> 1)." in said


@pytest.mark.parametrize("command", [("build", "lab"), ("grade", "lab", "late.py")])
def test_a_lost_seed_is_restored(course, command):
    path = course.secret("lab") / "seed.txt"
    seed = path.read_text()
    path.unlink()
    assert "restored from the gradebook" in run_grader(*command, cwd=course.root).stderr
    assert path.read_text() == seed
    assert "error" not in totals(course)


def test_a_course_moved_to_another_folder_and_processor_keeps_its_grades(course, tmp_path):
    root = course.root.rename(tmp_path / "moved")
    moved = type(course)(root, root / "results")
    (moved.results("lab") / "build.cache").unlink()
    env = {**os.environ, "OPENBLAS_CORETYPE": "Nehalem"}
    assert "Ran 1 " in grade_lab(moved, "late.py", env=env).stdout
    assert totals(moved) == "1 1 1 0"
