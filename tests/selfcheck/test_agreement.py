"""Self-check and grading agree on the examples, for every sample submission."""

from dataclasses import replace
from functools import cache

import pytest
from support import REPOSITORY

from grader import grading, handout, intake
from grader.confine import open_runner
from grader.model import Flag
from grader.program import reading
from grader.program.choosing import program_of
from grader.selfcheck import rehearsal
from grader.selfcheck.handout import find
from grader.suite import ensure

SAMPLES = sorted(
    path for path in REPOSITORY.glob("samples/*/*") if path.suffix in (".py", ".ipynb")
)


@cache
def both_suites(course, id, runner):
    built = ensure(course, id, runner)
    return built.suite, find([handout.write_handout(course, built, None).with_suffix("")], ())


def examples(task):
    return [example.verdict for example in task.examples]


def test_there_are_samples():
    assert len(SAMPLES) > 10


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_the_examples_get_the_same_verdicts(path, shipped, runner):
    id = path.parent.name
    suite, public = both_suites(shipped, id, runner)
    [submission] = intake.find(path, suite.assignment.limits).submissions
    files = reading.read(submission, suite.assignment.limits)
    program = program_of(files, public.outline)
    graded, _ = grading.grade(suite, program, runner)
    with open_runner(sandbox=False, spawn=True) as spawned:
        checked = rehearsal.rehearse(public, rehearsal.read(public, path), spawned)
    for ours, theirs in zip(checked.tasks, graded.tasks, strict=True):
        if Flag.CARRIED in theirs.flags:
            # Graded on a second try, with the reference's help. A student's check has no such help.
            unaided = replace(suite, reference=None)
            [theirs] = grading.grade(unaided, program, runner, only=[ours.name])[0].tasks
        assert (ours.name, examples(ours)) == (theirs.name, examples(theirs))
