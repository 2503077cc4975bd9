"""A random function is called many times for one case, so it has longer than one call."""

import pytest
from support import make_course

from grader.grading import grade
from grader.model import Program, Verdict
from grader.suite import ensure

SPEC = '''
from grader import Limits, case, same_distribution, task

LIMITS = Limits(call_cpu=0.2, reference_factor=1)

@task(points=1, examples=[case()], check=same_distribution(draws=200))
def uniform():
    """One draw."""
'''
SLOW = """import random, time
def uniform():
    end = time.process_time() + {}
    while time.process_time() < end: pass
    return random.random()
"""


@pytest.mark.parametrize(("seconds", "verdict"), [(0.0015, Verdict.PASSED), (0.02, Verdict.LIMIT)])
def test_quick_calls_may_add_up_to_more_than_one_calls_limit(tmp_path, runner, seconds, verdict):
    course = make_course(tmp_path, "hw", spec=SPEC, solution=SLOW.format(0))
    suite = ensure(course, "hw", runner).suite
    assert grade(suite, Program.module(SLOW.format(seconds)), runner)[0].tasks[0].verdict is verdict
