"""`session.apart()`: what one block does reaches no other, however the worker is replaced."""

import textwrap
from dataclasses import replace

import pytest

from grader.confine import open_runner
from grader.model import Cell, Limits, Program, Verdict
from grader.session import toplevel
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


# Long enough for a checkpoint to follow it.
COMPUTE = "import time\nuntil = time.process_time() + 1.05\nwhile time.process_time() < until: pass"


@pytest.mark.parametrize("ending", ["os._exit(0)", "time.sleep(9)"])
def test_the_top_level_resumes_from_a_checkpoint_as_if_from_the_top(runner, ending, monkeypatch):
    program = notebook(
        "import os, random\nimport matplotlib.pyplot as plt\nlog = open('log', 'w', 1)",
        "seen = []\nprint('kept', file=log)",
        f"print('a')\nos.write(1, b'b')\nplt.plot([1])\n{COMPUTE}\nprint(random.random())",
        f"if True:\n    seen.append(0)\n    open('x', 'w')\n    print('lost')\n    {ending}\n1 / 0",
        f"{ending}\nprint(seen, os.listdir(), open('log').read(), random.random())",
    )
    boxes, open_box = [], runner.box
    monkeypatch.setattr(runner, "box", lambda *order: boxes.append(open_box(*order)) or boxes[-1])

    def page():
        with runner.start(program, limits=Limits(statement_cpu=1.5, wall_factor=1)) as session:
            return session.transcript(), session.failures

    resumed = page()
    assert (len(boxes), len(resumed[1])) == (1, 3)
    monkeypatch.setattr(runner, "box", lambda *order: replace(open_box(*order), forking=None))
    assert page() == resumed


def test_a_checkpoint_is_no_child_of_the_students(runner):
    with runner.start(notebook(COMPUTE, "import os", "os.wait()"), limits=QUICK) as session:
        assert "ChildProcessError" in str(session.failures[0].message)


def test_blocks_share_a_fork_only_for_a_function_that_is_known_to_be_stateless(runner):
    with runner.start(notebook(COUNTER, "def pure(): return 1\ndef new(): return 1")) as session:

        def shared(name, may_share=True):
            with session.apart(may_share=may_share) as block:
                assert session.call(name, []).value == 1
            return block.shared

        assert [shared(name) for name in ("count", "pure", "pure", "count")] == [0, 0, 1, 0]
        assert [shared("pure"), shared("new"), shared("pure", may_share=False)] == [0, 0, 0]


PURE = "def pure(x): return x"


def test_a_right_answer_with_a_quick_top_level_needs_one_process(runner, monkeypatch):
    monkeypatch.setattr(toplevel, "_WORTH_AN_UNLIKELY_COPY", 60)
    with runner.start(notebook(PURE)) as session:
        assert session.call("pure", [1]).value == 1
        for hidden in (2, 3):
            with session.apart(may_share=True):
                assert session.call("pure", [hidden]).value == hidden
        assert len(session._top.watch.box.processes()) == 1


def test_a_slow_top_level_is_parked_even_for_a_right_answer(runner):
    with runner.start(notebook(RUN, PURE, "import time\ntime.sleep(0.3)")) as session:
        run = session.read("run").value
        with session.apart(may_share=True):
            session.call("pure", [1])
        with session.apart():
            assert session.read("run").value == run


def test_no_copy_is_made_of_a_worker_that_saw_an_input_without_one(runner, monkeypatch):
    monkeypatch.setattr(toplevel, "_WORTH_AN_UNLIKELY_COPY", 60)
    with runner.start(notebook(COUNTER, PURE)) as session:
        with session.apart(may_share=True):
            assert step(session, "pure", "hidden").value == "hidden"
            assert step(session, "count").value == 1
            assert len(session._top.watch.box.processes()) == 1
        with session.apart():
            assert step(session, "count").value == 1
