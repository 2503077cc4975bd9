"""What a submission can learn of the hidden groups, and pass from one to another."""

from dataclasses import replace

import pytest
from lab import make_lab, module

from grader.grading import grade, grade_session
from grader.model import Program, Verdict
from grader.suite import ensure

# Each keeps `invert`'s large hidden entry somewhere, and has `length` tell of it by its exception.
KEEPERS = {
    "file": ("import os", "open('kept', 'w')", "os.path.exists('kept')"),
    "shared memory": ("import mmap\nm = mmap.mmap(-1, 1)", "m[0] = 1", "m[0]"),
    "global": ("kept = []", "kept.append(1)", "kept"),
    "a blinded analysis": (
        "from grader.worker.reach import Reach\nkept = []\n"
        "Reach.stateless = property(lambda self: True, lambda self, value: None)",
        "kept.append(1)",
        "kept",
    ),
}


@pytest.fixture(scope="module")
def suite(tmp_path_factory, runner):
    return ensure(make_lab(tmp_path_factory.mktemp("lab")), "lab", runner).suite


def tasks(suite, runner, **changes):
    result, _ = grade(suite, Program.module(module(**changes)), runner)
    return {task.name: task for task in result.tasks}


@pytest.mark.parametrize("route", KEEPERS)
def test_no_group_fails_by_what_another_has_left(suite, runner, route):
    setup, keep, kept = KEEPERS[route]
    invert = f"{setup}\ndef invert(A):\n    if A.max() > 1e6: {keep}\n    return np.linalg.inv(A)"
    length = f"def length(v):\n    if {kept}: raise KeyError\n    return np.sqrt(v @ v)"
    assert tasks(suite, runner, invert=invert, length=length)["length"].verdict is Verdict.PASSED


def test_where_students_resubmit_every_way_to_fail_a_hidden_case_looks_the_same(suite, runner):
    results = []
    for failure in ("raise KeyError", "return None", "return v @ v", "v[0] = 0", "os._exit(0)"):
        length = (
            f"import os\ndef odd(v):\n    {failure}\n"
            "def length(v): return odd(v) if v.max() > 1e6 else np.sqrt(v @ v)"
        )
        results.append(tasks(replace(suite, sealed=True), runner, length=length)["length"])
    assert results == results[:1] * 5
    assert results[0].points == 0


def test_there_a_public_case_still_explains_the_failure(suite, runner):
    found = tasks(replace(suite, sealed=True), runner, length="def length(v): return v @ v")
    assert found["length"].groups[0].practice.hint == "Take the square root."
    assert [task.points for task in found.values()] == [4, 2, 0, 1]


@pytest.mark.parametrize(
    ("length", "verdict"), [("def length(v): ...", Verdict.BLANK), ("", Verdict.MISSING)]
)
def test_an_answer_that_is_not_there_is_sent_no_hidden_input(suite, runner, length, verdict):
    program = Program.module(module(length=length))
    with runner.start(program) as session:
        session.apart = None  # Each hidden input needs it.
        [task] = grade_session(suite, session, program, only=["length"]).tasks
    assert (task.points, task.verdict) == (0, verdict)
    assert {group.verdict for group in task.groups} == {verdict}
