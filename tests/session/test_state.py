"""No call changes a later one, and nothing passes from one block to another."""

import textwrap

import pytest
from msgspec.structs import replace

from grader.model import Limits, Program, Verdict
from grader.values import wire
from grader.worker.protocol import Call

UTIL = b"seen = []\ndef f():\n    seen.append(0)\n    return len(seen)"
FILES = {"lib/__init__.py": b"", "lib/util.py": UTIL, "util.py": UTIL}
PRELUDE = """\
import collections, functools, itertools, os
import numpy as np, pandas as pd
seen = []
def note(x=0):
    seen.append(x)
    return len(seen)
"""
# (the top level, an expression that has a memory)
MEMORIES = {
    "sibling": ("import util", "util.f()"),
    "package": ("import lib.util", "lib.util.f()"),
    "module passed on": ("import util\ndef use(m): return m.f()", "use(util)"),
    "getattr": ("import util", "getattr(util, 'f')()"),
    "frompyfunc": ("g = np.frompyfunc(note, 1, 1)", "g(0)"),
    "vectorize": ("g = np.vectorize(note, otypes=[int])", "g(0)"),
    "partial": ("g = functools.partial(note, 0)", "g()"),
    "wraps": ("g = functools.wraps(np.sum)(functools.partial(note))", "g()"),
    "bound method": ("g = itertools.count(1).__next__", "g()"),
    "generator": ("g = np.random.default_rng(0)", "g.random()"),
    "patched library": ("np.linalg.note = note", "np.linalg.note()"),
    "kept in a library": ("np.kept = []", "np.kept.append(0) or len(np.kept)"),
    "subclass of int": ("class N(int): pass\ng = N()\ng.note = note", "g.note()"),
    "named tuple": ("class T(tuple):\n    def m(self): return note()\ng = T()", "g.m()"),
    "open file": ("open('a', 'w').write('123')\ng = open('a', 'rb', 0)", "g.read(1)"),
    "file": ("", "(os.path.exists('a'), pd.Series([1]).to_pickle('a'))"),
}


@pytest.mark.parametrize("way", MEMORIES)
@pytest.mark.parametrize("wrapping", ["def f(): return {}", "h = lambda: {}\ndef f(): return h()"])
def test_calls_in_one_block_give_what_a_fork_for_each_would(runner, way, wrapping):
    setup, expression = MEMORIES[way]
    source = "\n".join([PRELUDE, setup, wrapping.format(expression)])
    with runner.start(replace(Program.module(source), files=FILES)) as session:
        with session.apart():
            alone = session.call("f", [])
        with session.apart():
            together = [session.call("f", []).value for _ in range(3)]
    assert (session.failures, alone.verdict, together) == ([], None, [alone.value] * 3)


# (the top level, how `put` leaves the byte 7, how `get` would find it)
ROUTES = {
    "global": ("kept = [0]", "kept[0] = 7", "kept[0]"),
    "new file": ("", "Path('n').write_text('7')", "len(list(Path().glob('n'))) * 7"),
    "data file": ("", "Path('data').write_text('7')", "int(Path('data').read_text())"),
    "deleted file": ("", "os.remove('data')", "0 if Path('data').exists() else 7"),
    "folder": ("os.mkdir('d')", "os.makedirs('d/a/b')", "len(os.listdir('d')) * 7"),
    "link": ("", "os.symlink('7', 'l')", "os.path.islink('l') * 7"),
    "offset": ("f = open('data', 'rb', 0)", "f.seek(7)", "f.tell()"),
    "open log": ("f = open('log', 'ab', 0)", "f.write(bytes(7))", "os.fstat(f.fileno()).st_size"),
    "nameless": (
        "f = tempfile.TemporaryFile(buffering=0)",
        "f.write(bytes(7))",
        "f.seek(0, 2)",
    ),
    "stdout": ("", "os.lseek(1, 7, 0)", "os.lseek(1, 0, 1)"),
    "fd 900": (
        "os.dup2(os.open('data', 0), 900)",
        "os.lseek(900, 7, 0)",
        "os.lseek(900, 0, 1)",
    ),
    "pipe": ("r, w = os.pipe()", "os.write(w, b'7')", "len(select.select([r], [], [], 0)[0]) * 7"),
    "shared memory": ("m = mmap.mmap(-1, 1)", "m[0] = 7", "m[0]"),
    "shared value": ("v = multiprocessing.Value('i')", "v.value = 7", "v.value"),
    "semaphore": ("s = multiprocessing.Semaphore(0)", "s.release()", "s.get_value() * 7"),
    "mapped file": (
        "import numpy\nm = numpy.memmap('data', mode='r')",
        "open('data', 'r+').write('7')",
        "int(chr(m[0]))",
    ),
    "thread": (
        "pool = futures.ThreadPoolExecutor(1)\nkept = []\npool.submit(int).result()",
        "pool.submit(kept.append, 7).result()",
        "pool.submit(sum, kept).result()",
    ),
    "process": (
        "kept = [0]\ndef swap(x):\n    kept.append(x)\n    return kept[-2]\n"
        "pool = multiprocessing.Pool(1)",
        "pool.apply(swap, [7])",
        "pool.apply(swap, [0])",
    ),
    "process left behind": (
        "def later():\n    if os.fork() == 0:\n        time.sleep(0.05)\n"
        "        Path('n').touch()\n        os._exit(0)",
        "later()",
        "time.sleep(0.15) or Path('n').exists() * 7",
    ),
    "signal": (
        "kept, first = [], os.getpid()\nsignal.signal(signal.SIGUSR1, lambda *_: kept.append(7))",
        "os.kill(first if os.getpid() == first else os.getppid(), signal.SIGUSR1)",
        "sum(kept)",
    ),
}
IMPORTS = """\
import mmap, multiprocessing, os, select, signal, tempfile, time
from concurrent import futures
from pathlib import Path
"""


@pytest.mark.parametrize("route", ROUTES)
def test_nothing_passes_from_one_block_to_the_next(runner, route):
    setup, put, get = ROUTES[route]
    source = f"{IMPORTS}{setup}\ndef get(): return {get}\ndef put():\n    {put}\n    return get()"
    with runner.start(Program.module(source), {"data": b"0"}) as session:
        for _ in range(2):  # From the first worker, and then from a fork of its copy.
            with session.apart():
                assert session.outcome(session.ask(Call("put", wire.encode([]), 2))).verdict is None
            with session.apart():
                assert session.call("get", []).value == 0


def forks(runner, top_level, body, limits=None):
    """`f`'s values in three blocks, and whether the top level ran only once."""
    source = "import os\nrun = os.urandom(8)\n" + textwrap.dedent(top_level)
    source += f"\ndef f():\n    return run, {body}"
    with runner.start(Program.module(source), limits=limits) as session:
        assert session.failures == []
        outcomes = []
        for _ in range(3):
            with session.apart():
                outcomes.append(session.call("f", []))
    assert [outcome.message for outcome in outcomes] == [None] * 3
    runs, values = zip(*(outcome.value for outcome in outcomes), strict=True)
    return list(values), len(set(runs)) == 1


def test_a_progress_bar_does_not_stop_forking(runner):
    pytest.importorskip("tqdm")
    top_level = "from tqdm import tqdm\nfor _ in tqdm(range(3)): pass"
    assert forks(runner, top_level, "sum(tqdm(range(3)))") == ([3] * 3, True)


@pytest.mark.parametrize(
    "top_level",
    [
        "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()",
        "import pandas as pd\nfrom IPython.display import display\ndisplay(pd.Series([1]))",
        "import numpy as np\nnp.savez('a', x=[1])\narchive = np.load('a.npz')",
        "from sklearn.linear_model import Ridge\nRidge().fit([[1], [2]], [1, 2])",
    ],
)
def test_the_usual_libraries_do_not_stop_forking(runner, top_level):
    assert forks(runner, top_level, "1") == ([1] * 3, True)


def test_a_file_left_open_goes_on_from_where_it_was(runner):
    top_level = "open('a', 'w').write('123')\nfile = open('a', 'rb', 0)\nfile.read(1)"
    assert forks(runner, top_level, "file.read()") == ([b"23"] * 3, True)


def test_a_database_left_open_can_be_written_in_each_block(runner):
    top_level = """
        import sqlite3
        base = sqlite3.connect("a.db", isolation_level=None)
        base.execute("create table t(x)")
        def add():
            base.execute("insert into t values (1)")
            return base.execute("select count(*) from t").fetchone()[0]
    """
    assert forks(runner, top_level, "add()") == ([1] * 3, True)


def test_a_link_in_place_of_a_file_is_not_followed_when_the_folder_is_put_back(runner, tmp_path):
    (outside := tmp_path / "outside").write_text("mine")
    source = """
        import os
        def swap(target):
            os.remove("data")
            os.symlink(target, "data")
        def read(): return open("data").read()
    """
    with runner.start(Program.module(textwrap.dedent(source)), {"data": b"0"}) as session:
        assert session.call("swap", [str(outside)]).verdict is None
        assert (session.call("read", []).value, outside.read_text()) == ("0", "mine")


def test_a_lock_made_at_top_level_still_reaches_a_calls_own_processes(runner):
    top_level = """
        import multiprocessing
        done = multiprocessing.Semaphore(0)
        def wait():
            multiprocessing.Process(target=done.release).start()
            return done.acquire(timeout=5)
    """
    assert forks(runner, top_level, "wait()") == ([True] * 3, True)


def test_running_the_top_level_again_is_never_charged(runner):
    top_level = """
        import threading, time
        threading.Thread(target=time.sleep, args=[9], daemon=True).start()
        while time.process_time() < 0.3: pass
        seen = []
    """
    source = textwrap.dedent(top_level) + "def f():\n    seen.append(0)\n    return len(seen)"
    with runner.start(Program.module(source), limits=Limits(submission_cpu=0.6)) as session:
        assert [session.call("f", []).value for _ in range(9)] == [1] * 9


def test_jax_at_top_level_does_not_hang_a_call(runner):
    pytest.importorskip("jax")
    top_level = "import jax.numpy as jnp\njnp.ones((300, 300)).sum().item()"
    values, _ = forks(runner, top_level, "(jnp.ones((300, 300)) @ jnp.ones(300)).max().item()")
    assert values == [300] * 3


def test_compiling_is_not_charged_to_a_call_but_running_is(runner):
    pytest.importorskip("numba")
    source = """
        import numba, numpy as np
        @numba.njit
        def f(n):
            x = np.sort(np.cumsum(np.ones(3)))[0]
            for _ in range(n):
                x = np.cos(x)
            return x
    """
    program = Program.module(textwrap.dedent(source))
    with runner.start(program, limits=Limits(call_cpu=0.05)) as session:
        assert session.call("f", [0]).value == 1
        assert session.call("f", [10**9]).verdict is Verdict.LIMIT
