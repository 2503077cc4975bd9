import numpy as np
import pytest
from lab import INVERT, make_lab, module

from grader.grading import grade, grade_live, grade_session
from grader.model import Flag, Program, Verdict
from grader.suite import ensure
from grader.values import wire
from grader.values.digest import fingerprint

WRONG_INVERT = "def invert(A): return A"


@pytest.fixture(scope="module")
def suite(tmp_path_factory, runner):
    return ensure(make_lab(tmp_path_factory.mktemp("lab")), "lab", runner).suite


@pytest.fixture
def tasks(suite, runner):
    def graded(**changes):
        result, _ = grade(suite, Program.module(module(**changes)), runner)
        return {task.name: task for task in result.tasks}

    return graded


@pytest.mark.parametrize(
    "changes",
    [
        {"invert": WRONG_INVERT},
        {"invert": ""},
        {"invert": "def invert(A): ..."},
        {
            "invert": "def invert(M): raise KeyError",
            "solve": "def solve(A, b): return invert(M=A) @ b",
        },
        {"invert": WRONG_INVERT, "solve": "f = invert\ndef solve(A, b): return f(A) @ b"},
        {"invert": WRONG_INVERT, "solve": "n = []\ndef solve(A, b): return n or invert(A) @ b"},
    ],
)
def test_an_error_is_carried_forward_and_costs_points_once(tasks, changes):
    found = tasks(**changes)
    assert (found["invert"].points, found["solve"].points) == (0, 2)
    assert found["solve"].flags == (Flag.CARRIED,)


def test_a_task_with_a_fault_of_its_own_is_not_carried(tasks):
    found = tasks(invert=WRONG_INVERT, solve="def solve(A, b): return -invert(A) @ b")
    assert (found["solve"].points, found["solve"].flags) == (0, ())


def test_the_relay_is_closed_to_the_earlier_task(tasks):
    ask = """
import gc
def invert(A):
    from grader.values import wire
    [worker] = [o for o in gc.get_objects() if type(o).__name__ == "_Worker"]
    return wire.decode(worker._relay("invert", wire.encode((A,))))
"""
    assert tasks(invert=ask)["invert"].verdict is Verdict.CRASHED


def test_a_failed_group_shows_a_practice_case_that_is_not_graded(tasks, suite):
    [group] = tasks(length="def length(v): return v @ v")["length"].groups
    v = wire.decode(group.practice.arguments)["v"]
    assert (group.mistake, group.hint) == ("squared", "Take the square root.")
    assert wire.decode(group.practice.got) == pytest.approx(v @ v)
    assert wire.decode(group.practice.expected) == pytest.approx((v @ v) ** 0.5)
    graded = [trial.case.arguments["v"].tolist() for trial in suite.keys["length"].groups[0].trials]
    assert v.tolist() not in graded


def test_only_a_built_in_exceptions_name_is_kept_from_a_hidden_case(tasks):
    for raised, name in (("KeyError(v)", "KeyError"), ("type('Mine', (KeyError,), {})()", "")):
        [group] = tasks(length=f"def length(v): raise {raised}")["length"].groups
        assert (group.verdict, group.exception, group.reason) == (Verdict.RAISED, name, None)


def test_a_function_lost_to_a_failed_import_points_at_it(tasks):
    found = tasks(length="from nowhere import norm\ndef length(v): return norm(v)")
    assert found["length"].cause.place.code == "from nowhere import norm"


def test_a_regrade_keeps_the_tasks_whose_key_is_unchanged(suite, runner):
    earlier, _ = grade(suite, Program.module(module()), runner)
    broken = Program.module(module(invert=WRONG_INVERT))
    with runner.start(broken, suite.data) as session:
        assert grade_session(suite, session, broken, earlier=earlier).tasks == earlier.tasks


def test_a_live_namespace_is_graded_by_the_same_engine(suite):
    namespace = {}
    exec(f"import numpy as np\n{INVERT}", namespace)
    result = grade_live(suite, namespace, only=["invert", "length"])
    assert [task.verdict for task in result.tasks] == [Verdict.PASSED, Verdict.MISSING]


def test_fingerprints_ignore_round_off_and_containers_only():
    same = [[1.0, 0.0], (1 + 1e-12, -1e-17), np.array([[1], [0]]), [np.float64(1), 0]]
    assert len({fingerprint(value) for value in same}) == 1
    different = [[1, 0], [0, 1], [2, 0], [-1, 0], [1, 0, 0], "1", None, 10**400, [np.nan, 0]]
    assert len({fingerprint(value) for value in different}) == len(different)


SETUP = "import numpy as np"
MESSY = {
    "seed overwritten": {"more": "import random\nnp.random.seed = random.seed = 42"},
    "bad escape in a text cell": {
        "setup": f'"""Let $\\xi$ be noise.\n\nMore.\n"""\n{SETUP}\n"""## Task 1\n"""'
    },
    "stray indent": {"setup": f"{SETUP}\n import math"},
    **{
        f"stray {line!r}": {"invert": f"{INVERT}\n{line}"}
        for line in (" print(1)", ")", "else:", "\xa0", "  * it works", " def other(): pass")
    },
    "attribute named like a global": {
        "invert": "class D(dict): __getattr__ = dict.__getitem__\nT = cfg = D(one=1)\n"
        "def invert(A): return cfg.one * np.linalg.inv(A.T).T"
    },
    "deleted working folder": {
        "more": "import os, tempfile\nwith tempfile.TemporaryDirectory() as d: os.chdir(d)",
        "invert": "one = [1]\ndef invert(A): return one[0] * np.linalg.inv(A)",
    },
    "annotation that is not installed": {
        "invert": "from gone import Matrix\n" + INVERT.replace("(A):", "(A: Matrix):")
    },
    "captured cell": {"setup": f"%%capture out\nassert False\n{SETUP}"},
    "timed cell": {"setup": f"%%time  # slow\nassert False\n{SETUP}"},
}


@pytest.mark.parametrize("mess", MESSY)
def test_mess_around_right_answers_costs_nothing(tasks, mess):
    assert [task.points for task in tasks(**MESSY[mess]).values()] == [4, 2, 1, 1]


def test_a_function_cut_short_by_a_bad_indent_points_at_it(tasks):
    found = tasks(length="def length(v):\n    w = v @ v\n  return w ** 0.5")["length"]
    assert (found.points, found.cause.place.code) == (0, "  return w ** 0.5")


@pytest.mark.parametrize(
    "code",
    [
        "invert = np.linalg.pinv",
        "from scipy.linalg import pinv as invert",
        "import functools\ninvert = functools.partial(np.linalg.pinv, rtol=1e-12)",
    ],
)
def test_a_forbidden_function_is_no_answer_in_itself(tasks, code):
    assert tasks(invert=code)["invert"].verdict is Verdict.FORBIDDEN


def test_the_line_that_replaced_a_function_is_named(tasks):
    [note] = tasks(more="length = length(np.ones(2))")["length"].notes
    assert "graded as it stood before" in str(note.message)
    assert note.place.code == "length = length(np.ones(2))"


@pytest.mark.parametrize(
    ("invert", "call"),
    [("def invert(A, tol=1e-9): return A", "A, tol=1e-9"), ("def invert(A) return A", "A=A")],
)
def test_an_error_is_carried_through_keywords(tasks, invert, call):
    assert (
        tasks(invert=invert, solve=f"def solve(A, b): return invert({call}) @ b")["solve"].points
        == 2
    )


def test_the_excerpt_of_a_broken_function_ends_where_it_does(tasks):
    found = tasks(length="def length(v)\n    return 1\n\n# The next task")["length"]
    assert found.code.source == "def length(v)\n    return 1"
