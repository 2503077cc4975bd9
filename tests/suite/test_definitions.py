"""Keys that are measured on the reference's definitions alone are those of the whole of it."""

from contextlib import ExitStack
from dataclasses import replace

import pytest
from ridge import ridge_course

from grader.suite.definitions import keys_and_measurer
from grader.suite.keys import make_keys
from grader.suite.measuring import open_measurer
from grader.suite.sources import load_spec, read_sources
from grader.values.digest import hashed


def answers(key):
    trials = [*key.examples, *(t for group in key.groups for t in group.trials + group.practice)]
    return [hashed(trial.expected.value, trial.expected.noise) for trial in trials]


@pytest.mark.parametrize(
    ("more", "shortened"),
    [
        ("w = ridge(np.eye(2), np.ones(2), 0.1)", True),
        ("exec('ridge = lambda X, y, lam: y @ X')", False),
    ],
    ids=["the top level only calls it", "it replaces it unseen"],
)
def test_the_keys_are_the_same(tmp_path, runner, more, shortened):
    course = ridge_course(tmp_path, solution=more)
    sources = read_sources(course, "ridge")
    assignment = load_spec(course, "ridge", sources)
    tasks = assignment.tasks[:1]
    with open_measurer(sources, assignment, runner) as measurer, ExitStack() as stack:
        slow = replace(measurer, reference=replace(measurer.reference, eager=True))
        keys, used = keys_and_measurer(slow, tasks, runner, stack)
        assert (used is not slow) == shortened
        assert answers(keys["ridge"]) == answers(make_keys(measurer, tasks)["ridge"])
