"""The given cells run once, and each submission then finds what a run from the top would."""

import pytest
from msgspec.structs import replace

from grader.confine import open_runner
from grader.model import Cell, Limits, Program

DATA = {"table.csv": b"1\n2\n", "tools.py": b"kept = []"}
GIVEN = [
    "import os, random\nimport numpy as np\nimport tools\nrun = os.urandom(8)",
    "x = np.loadtxt('/content/table.csv')\nprint(random.random(), np.random.rand())\n1 / 0\nx",
    "log = open('log', 'w', buffering=1)\nlog.write('given')\nlisted = sorted(os.listdir())",
]
VANDAL = """
x[:] = 0
tools.kept.append('mine')
log.write('mine\\n')
os.remove('table.csv')
open('mine', 'w').close()
"""
LOOK = """
import sys
print(x, _, tools.kept, listed, sorted(os.listdir()), open('table.csv').read(), sys.argv)
print(random.random(), np.random.rand(), open('log').read(), open('/proc/self/comm').read())
os.listdir('/proc')
def f(): return x.sum()
"""


@pytest.fixture(scope="module")
def runner():
    with open_runner() as opened:
        yield opened


def notebook(*own, given=GIVEN, **fields):
    cells = [Cell("markdown", "# Lab"), *(Cell("code", source) for source in (*given, *own))]
    fields = {"given": 1 + len(given)} | fields
    return Program(filename="hw.ipynb", notebook=True, cells=tuple(cells), **fields)


def seen(runner, program, limits=None, **options):
    """(which run of the given cells it had, all that grading could learn)"""
    with runner.start(program, DATA, limits, **options) as session:
        facts = session.transcript(), session.failures, session.notices, session.call("f", []).value
        return session.read("run").value, facts


def test_they_run_once_and_the_next_student_finds_what_a_run_from_the_top_gives(runner):
    first, _ = seen(runner, notebook(VANDAL))
    run, shared = seen(runner, notebook(LOOK))
    other, alone = seen(runner, replace(notebook(LOOK), given=0))
    assert (run, shared) == (first, alone)
    assert other != run and shared[-1] == 3


@pytest.mark.parametrize(
    "ending",
    [
        "os._exit(0)",
        "import time\ntime.sleep(9)",
        "import signal\nos.kill(os.getppid(), signal.SIGKILL)",
        "import threading, time\nthreading.Thread(target=time.sleep, args=[9]).start()",
    ],
)
def test_a_student_who_hangs_or_crashes_spoils_nothing(runner, ending):
    limits = Limits(statement_cpu=0.5, wall_factor=1)
    expected = seen(runner, notebook(LOOK), limits)[1]
    assert seen(runner, notebook(ending, LOOK), limits)[1][-1] == 3
    assert seen(runner, notebook(LOOK), limits)[1] == expected


def test_a_students_own_files_are_there_for_the_given_cells(runner):
    seen(runner, notebook(LOOK))
    with runner.start(notebook(files={"mine.csv": b""}), DATA) as session:
        assert "mine.csv" in session.read("listed").value


def test_other_data_or_an_imposed_id_gets_another_run(runner):
    program = notebook(given=["from grader import student_seed\ns = student_seed('a')", *GIVEN])
    found = []
    for data, id in ((DATA, None), (DATA | {"table.csv": b"5\n6\n"}, None), (DATA, "b")):
        with runner.start(program, data, student_id=id) as session:
            found.append((session.read("x").value.sum(), session.read("s").value))
            assert session.claimed_id == "a"
    assert [total for total, _ in found] == [3, 11, 3]
    assert found[0][1] == found[1][1] != found[2][1]


def test_nothing_of_one_student_is_in_the_memory_of_the_next(runner):
    search = """
import gc
word = 'hsifarbez'[::-1]
found = [text for o in gc.get_objects() for text in gc.get_referents(o)
         if isinstance(text, str) and word in text and text is not word]
"""
    given = [*GIVEN, "y = 1"]  # This student is the first to need it.
    seen(runner, replace(notebook("# zebrafish", given=given), filename="zebrafish.ipynb"))
    with runner.start(notebook(search, given=given), DATA) as session:
        assert session.read("found").value == []


def test_given_cells_that_cannot_be_parked_run_for_each_student(runner):
    program = notebook(LOOK, given=[*GIVEN, "pipe = os.pipe()"])
    (first, facts), (second, again) = seen(runner, program), seen(runner, program)
    assert first != second and facts == again and facts[-1] == 3


def test_a_place_among_the_given_cells_can_be_visited(runner):
    for places in ((), (2,)):
        with runner.start(notebook(LOOK, places=places), DATA) as session:
            with session.apart(at=2):
                assert (session.read("x").value, len(session.read("run").value)) == (None, 8)
            assert session.call("f", []).value == 3
