"""After an edit, a build makes only the keys that it touches, and ends as one from nothing."""

import shutil

import pytest
from ridge import ridge_course

from grader.model import AssignmentError
from grader.suite import definitions, ensure
from grader.values.digest import hashed

SCENARIO = """
from grader import observe, scenario

@scenario("fitted")
def drawn(student, rng):
    observe("fit", student.fitted(rng.normal(size=(3, 2)), np.ones(3), 0.5))
"""


def contents(built):
    def of(trial):
        script = trial.case.script
        inputs = (script.function, script.source, script.seed) if script else trial.case.arguments
        return hashed(inputs, dict(trial.expected.value) if script else trial.expected.value)

    keys = {
        name: (key.digest, [(g.points, [*map(of, g.trials + g.practice)]) for g in key.groups])
        for name, key in built.suite.keys.items()
    }
    return keys, built.warnings


@pytest.fixture(scope="module")
def first(tmp_path_factory, runner):
    course = ridge_course(tmp_path_factory.mktemp("first"), hidden=SCENARIO)
    ensure(course, "ridge", runner)
    return course.root


@pytest.fixture
def made(monkeypatch):
    names, make_keys = [], definitions.make_keys

    def noting(measurer, tasks):
        names.extend(task.name for task in tasks)
        return make_keys(measurer, tasks)

    monkeypatch.setattr(definitions, "make_keys", noting)
    return names


@pytest.mark.parametrize(
    ("old", "new", "touched"),
    [
        ("half = 1 / 2", "half = 0.25", ["half"]),
        ("lam=0.25", "lam=0.75", ["fitted"]),
        ('@hidden("ridge")', '# The scenario moves down.\n@hidden("ridge")', []),
    ],
)
def test_only_what_an_edit_touches_is_made_again(tmp_path, runner, first, made, old, new, touched):
    shutil.copytree(first, tmp_path, dirs_exist_ok=True)
    course = ridge_course(tmp_path, (old, new), hidden=SCENARIO)
    built = ensure(course, "ridge", runner)
    assert made == touched
    assert contents(built) == contents(ensure(course, "ridge", runner, force=True))


def test_a_touched_task_is_still_refused(tmp_path, runner, first):
    shutil.copytree(first, tmp_path, dirs_exist_ok=True)
    course = ridge_course(tmp_path, ("half = 1 / 2", "half = None"), hidden=SCENARIO)
    with pytest.raises(AssignmentError, match="task half"):
        ensure(course, "ridge", runner)
