"""What holds for every shipped assignment, and the figures that the course quotes."""

import re
import runpy
import shutil

import numpy as np
import pytest
import scipy.linalg
from support import REPOSITORY

from grader import audit
from grader.model import Course
from grader.suite import ensure

IDS = ["projections", "pseudoinverse", "housing", "descent"]


@pytest.mark.parametrize("id", IDS)
def test_it_builds_without_warnings_and_the_audit_finds_no_hole(built, runner, id):
    assert not built(id).warnings
    found = audit.audit(built(id), runner)
    assert not found.holes, audit.render(found)


def test_the_audit_fails_when_shipped_cases_are_weakened(shipped, tmp_path, runner):
    course = Course(tmp_path, tmp_path / "results")
    shutil.copytree(shipped.public("projections"), course.public("projections"))
    shutil.copytree(shipped.secret("projections"), course.secret("projections"))
    path = course.secret("projections") / "hidden.py"
    text = path.read_text(encoding="utf-8").replace("b=b * scale", "b=b / norm(b)")
    text = re.sub(r'@mistake\("project_onto_line".*\n', "", text)  # The build would refuse them.
    path.write_text(text, encoding="utf-8")
    found = audit.audit(ensure(course, "projections", runner), runner, seeds=1)
    assert {hole.task for hole in found.holes} == {"project_onto_line"}
    assert any(hole.diff for hole in found.holes)


@pytest.mark.parametrize("id", IDS[:2])
def test_every_group_is_described_and_has_a_practice_case_that_can_be_read(built, id):
    suite = built(id).suite
    functions = [task for task in suite.assignment.outline.tasks if task.parameters]
    groups = [group for task in functions for group in suite.keys[task.name].groups]
    assert len(groups) >= len(functions) >= 10
    for group in groups:
        assert group.description
        assert sum(map(np.size, group.practice[0].case.arguments.values())) <= 16


@pytest.mark.parametrize("driver", ["gelsd", "gelss", "gelsy"])
def test_every_least_squares_driver_finds_the_rank_on_every_seed(driver):
    hidden = runpy.run_path(str(REPOSITORY / "solutions/projections/hidden.py"))
    for seed in range(100):
        for case in hidden["singular_gram_matrix"](np.random.default_rng(seed)):
            X, y = case.arguments.values()
            rank = scipy.linalg.lstsq(X, y, lapack_driver=driver)[2]
            assert rank == np.linalg.matrix_rank(X, rtol=1e-10)


def test_the_lecture_projects_on_a_line(built):
    (example,) = built("projections").suite.keys["project_onto_line"].examples
    assert example.expected.value == pytest.approx([2.08, 1.04])


def test_the_seedling_grows_as_in_the_lecture(built):
    (group,) = built("pseudoinverse").suite.keys["height_on_day_5"].groups
    assert group.trials[0].expected.value == pytest.approx(4.36667, abs=5e-6)
