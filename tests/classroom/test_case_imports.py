from support import make_course

from grader.classroom.case_imports import case_imports
from grader.session.libraries import libraries_in
from grader.suite import ensure

SPEC = '''
import scipy.special, scipy.stats
from grader import case, task

@task(points=1, examples=[case(f=scipy.special.erf), case(f=lambda x: x + 1)])
def at_one(f):
    """f(1)."""
'''


def test_only_what_an_argument_needs_is_preloaded(tmp_path, runner):
    course = make_course(tmp_path, "hw", spec=SPEC, solution="def at_one(f): return f(1.0)")
    imports = case_imports(ensure(course, "hw", runner).suite)
    assert libraries_in([imports]) == ["scipy", "scipy.special"]
