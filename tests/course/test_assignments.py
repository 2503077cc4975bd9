"""What holds for every shipped assignment, and the figures that the course quotes."""

import numpy as np
import pytest

from grader import audit

IDS = ["projections", "pseudoinverse", "housing"]


@pytest.mark.parametrize("id", IDS)
def test_it_builds_without_warnings_and_the_audit_finds_no_hole(built, runner, id):
    assert not built(id).warnings
    found = audit.audit(built(id), runner)
    assert not found.holes, audit.render(found)


@pytest.mark.parametrize("id", IDS[:2])
def test_every_group_is_described_and_has_a_practice_case_that_can_be_read(built, id):
    suite = built(id).suite
    functions = [task for task in suite.assignment.outline.tasks if task.parameters]
    groups = [group for task in functions for group in suite.keys[task.name].groups]
    assert len(groups) >= len(functions) >= 10
    for group in groups:
        assert group.description
        assert sum(map(np.size, group.practice[0].case.arguments.values())) <= 16


def test_the_lecture_projects_on_a_line(built):
    (example,) = built("projections").suite.keys["project_onto_line"].examples
    assert example.expected.value == pytest.approx([2.08, 1.04])


def test_the_seedling_grows_as_in_the_lecture(built):
    (group,) = built("pseudoinverse").suite.keys["height_on_day_5"].groups
    assert group.trials[0].expected.value == pytest.approx(4.36667, abs=5e-6)
