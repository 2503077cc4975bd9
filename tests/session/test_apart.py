"""`session.apart()`: what one block does reaches no other, however the worker is replaced."""

import textwrap

import pytest

from grader.confine import open_runner
from grader.model import Cell, Limits, Program, Verdict
from grader.values import wire
from grader.worker.protocol import Call

QUICK = Limits(call_cpu=0.3, statement_cpu=1.5, wall_factor=2)
# Differs in each run from the top, and in no fork.
RUN = "import os\nrun = os.urandom(8)"
COUNTER = "seen = []\ndef count():\n    seen.append(0)\n    return len(seen)"


def notebook(*sources, **fields):
    cells = tuple(Cell("code", textwrap.dedent(source).strip()) for source in sources)
    return Program(filename="hw.ipynb", notebook=True, cells=cells, **fields)


def step(session, name, *arguments):
    """A call whose effects last, as a scenario's do."""
    return session.outcome(session.ask(Call(name, wire.encode(list(arguments)), 0.3), cpu=0.3))


@pytest.fixture(scope="module", params=["forked", "spawned"])
def either(request, runner):
    if request.param == "forked":
        yield runner
    else:
        with open_runner(sandbox=False, spawn=True) as spawning:
            yield spawning


def test_state_lasts_inside_a_block_and_no_further(either):
    with either.start(notebook(COUNTER)) as session:
        for _ in range(2):
            with session.apart():
                assert [step(session, "count").value for _ in range(3)] == [1, 2, 3]
        assert session.read("seen").value == []


def test_a_plain_call_in_a_block_starts_afresh_and_leaves_its_state_alone(either):
    with either.start(notebook(COUNTER)) as session, session.apart():
        assert [session.call("count", []).value for _ in range(2)] == [1, 1]
        assert [step(session, "count").value for _ in range(2)] == [1, 2]
        assert session.call("count", []).value == 1
        assert step(session, "count").value == 3


@pytest.mark.parametrize(
    ("body", "verdict"), [("os._exit(0)", Verdict.CRASHED), ("time.sleep(9)", Verdict.LIMIT)]
)
def test_a_hang_or_crash_ends_its_block_and_replays_nothing(runner, body, verdict):
    program = notebook(RUN, COUNTER, f"import time\ndef bad(): {body}")
    with runner.start(program, limits=QUICK) as session:
        run = session.read("run").value
        with session.apart():
            assert [step(session, name).verdict for name in ("bad", "count")] == [verdict] * 2
        with session.apart():
            assert (step(session, "count").value, session.read("run").value) == (1, run)


def test_a_block_at_a_cell_sees_the_names_and_files_as_they_stood(either):
    cells = [f"a.append({n})\nopen('f', 'w').write('{n}')" for n in (2, 3, 4)]
    program = notebook("a = [1]\ndef f(): return open('f').read()", *cells, places=(2, 3))
    with either.start(program) as session:
        for cell in (3, 2, 4, 2):
            with session.apart(at=cell):
                assert session.read("a").value == list(range(1, cell + 1))
                assert step(session, "f").value == str(cell)
        with session.apart(at=1):  # Not named beforehand.
            assert session.read("a").value == [1]
        assert session.read("a").value == [1, 2, 3, 4]


def test_a_block_inside_another_starts_afresh_at_the_same_place(runner):
    with runner.start(notebook(COUNTER, "seen.append(0)")) as session, session.apart(at=1):
        for _ in range(2):
            with session.apart():
                assert step(session, "count").value == 1


def test_named_places_run_nothing_again(runner):
    with runner.start(notebook("", RUN, "a = 1", "a = 2", places=(2, 3))) as session:
        run = session.read("run").value
        for cell in (2, 3, None):
            with session.apart(at=cell):
                assert session.read("run").value == run
