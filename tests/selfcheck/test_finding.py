"""Which of two handouts in one folder a check is for."""

import msgspec
import pytest

from grader.selfcheck.handout import ABOUT, About, find, home

TASKS = {"first": ("project", "residual", "r_squared"), "second": ("weights", "r_squared")}


@pytest.fixture
def both(tmp_path):
    for id, tasks in TASKS.items():
        (tmp_path / home(id)).mkdir(parents=True)
        about = About(id=id, lang="en", tasks=tasks, data={}, suite="")
        (tmp_path / home(id) / ABOUT).write_bytes(msgspec.json.encode(about))
    return tmp_path


@pytest.mark.parametrize(
    "clues",
    [
        ["r_squared", "weights = 1"],
        ["r_squared", 'os.path.exists("selfcheck/second")', "residual = project = 1"],
        ["r_squared", r'"os.path.exists(\"selfcheck/second\")"'],  # As a notebook is saved.
    ],
)
def test_a_task_that_both_have_is_placed_by_the_students_code(both, clues):
    assert find([both], clues).about.id == "second"
