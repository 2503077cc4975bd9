"""A worker grades from what it is sent alone, and never with other libraries than the sender's."""

import pickle
import shutil
from dataclasses import replace

import pytest
from support import make_course

from grader.classroom import cluster_worker
from grader.classroom.cluster import run_on_cluster
from grader.model import GraderError, Student
from grader.program.records import Files, SubmittedFile
from grader.suite import ensure
from grader.suite.software import versions_by_import

SPEC = '''
    """Lab"""
    from grader import task

    @task(points=2)
    def add_up(values):
        """The sum."""
'''
HIDDEN = """
    import numpy as np
    from grader import observe, scenario

    @scenario("add_up")
    def of_the_table(student, rng):
        observe("sum", student.add_up(np.loadtxt("table.txt")))
"""
RIGHT = "def add_up(values):\n    return sum(values)\n"


@pytest.fixture(scope="module")
def briefing(tmp_path_factory, runner):
    """Of a course that is no longer on this disk."""
    root = tmp_path_factory.mktemp("course")
    course = make_course(root, "lab", spec=SPEC, solution=RIGHT, hidden=HIDDEN)
    (course.public("lab") / "data").mkdir()
    (course.public("lab") / "data/table.txt").write_text("1.5\n2.5\n")
    built = ensure(course, "lab", runner)
    shutil.rmtree(root)
    yield cluster_worker.Briefing(built, (), True, [root], {})
    for run_id in ("same", "other"):
        cluster_worker.forget(run_id)


def points(run_id, packed, code):
    job = pickle.dumps((Files({"lab.py": SubmittedFile(code.encode())}), [Student(key="a")], None))
    result, _ = cluster_worker.grade(run_id, packed, job)
    return [task.points for task in result.tasks]


def test_a_scenario_finds_the_data_on_a_machine_without_the_course(briefing):
    assert points("same", briefing.packed(), RIGHT) == [2]
    assert points("same", briefing.packed(), RIGHT.replace("sum", "max")) == [0]


def test_a_library_that_differs_withholds_only_the_grades_of_those_who_use_it(briefing):
    libraries = versions_by_import([]) | {"extra_norms": "1.0", "scipy": "0.1"}
    packed = replace(briefing, libraries=libraries).packed()
    assert points("other", packed, RIGHT) == [2]
    with pytest.raises(GraderError, match="A worker has no extra_norms"):
        points("other", packed, f"from extra_norms import norm\n{RIGHT}")
    with pytest.raises(GraderError, match=r"A worker has scipy [\d.]+, not 0\.1"):
        points("other", packed, f"import scipy.linalg\n{RIGHT}")


def test_another_version_is_named_before_anything_is_unpickled():
    packed = pickle.dumps(("Gabarito 0.0 on Python 3.0", b"not a pickle"))
    with pytest.raises(GraderError, match="not Gabarito 0.0 on Python 3.0"):
        points("older", packed, RIGHT)


def test_tls_without_a_certificate_says_where_to_name_one(briefing):
    with pytest.raises(GraderError, match="needs a certificate"):
        next(run_on_cluster("tls://127.0.0.1:1", briefing.built, (), [], True, []))
