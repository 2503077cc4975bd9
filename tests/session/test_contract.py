"""What every runner promises. Each test runs against the fork server and the spawned runner."""

import random
import textwrap
import wave

import numpy as np
import pytest

from grader.confine import open_runner
from grader.model import MIB, Cell, Limits, Program, Verdict
from grader.values.wire import Foreign

QUICK = Limits(call_cpu=0.3, statement_cpu=1.5, wall_factor=2)


@pytest.fixture(scope="module", params=["forked", "spawned"])
def start(request):
    spawn = request.param == "spawned"
    with open_runner(sandbox=not spawn, spawn=spawn) as runner:

        def started(*sources, data=None, limits=QUICK, files=None):
            cells = tuple(Cell("code", textwrap.dedent(source).strip()) for source in sources)
            program = Program(filename="hw.ipynb", notebook=True, cells=cells, files=files or {})
            return runner.start(program, data, limits)

        yield started


def said(notes):
    return [(note.place.cell, note.place.line, str(note.message)) for note in notes]


def test_answers_are_found_by_name(start):
    with start(
        "x = 3\nempty = ...",
        "def double(v): return 2 * v\ndef stub(v):\n    '''Doc.'''\n    ...",
        "def lazy(): yield 1\ndef todo():\n    raise NotImplementedError('later')",
    ) as session:
        assert session.read("x").value == 3
        assert session.call("double", [np.eye(2)]).value.tolist() == [[2, 0], [0, 2]]
        assert session.call("lazy", []).value == Foreign("generator")
        assert session.read("empty").verdict is Verdict.BLANK
        assert session.call("stub", [1]).verdict is Verdict.BLANK
        assert session.call("todo", []).verdict is Verdict.BLANK
        assert session.call("absent", []).verdict is Verdict.MISSING


def test_a_failing_statement_costs_only_itself(start):
    with start(
        "import not_installed, math\nassert False\ninput()\nimport sys\nsys.exit()\na = 1",
        "def broken(:\n    pass\ndef fine():\n    return '''\ntext\n'''\nb = 2 − 1\nc = math.e",
    ) as session:
        assert [place[:2] for place in said(session.failures)] == [
            *((1, line) for line in (1, 2, 3, 5)),
            *((2, line) for line in (1, 7)),
        ]
        assert "U+2212" in str(session.cause("b").message)
        assert session.read("a").value == 1
        assert session.read("c").value == np.e
        assert session.call("fine", []).value == "\ntext\n"


def test_a_lost_name_points_at_the_first_failure(start):
    with start("raw = open('nowhere.txt')", "rows = list(raw)", "total = len(rows)") as session:
        assert session.cause("total").place.cell == 1


def test_an_error_is_placed_in_the_students_code(start):
    with start(
        "import numpy as np", "def f(A):\n    B = A\n    return np.linalg.inv(B)"
    ) as session:
        outcome = session.call("f", [np.zeros((2, 2))])
    assert (outcome.exception, outcome.place.cell, outcome.place.line) == ("LinAlgError", 2, 3)


@pytest.mark.parametrize(
    "making",
    [
        "np.empty(50)",
        "np.empty_like(a)",
        "np.ndarray(50)",
        "np.divide(1, a, where=a > 9)",
        "ThreadPoolExecutor().submit(lambda: [np.full(50, 7.0)[0], np.empty(50)][1]).result()",
    ],
)
def test_an_entry_that_was_never_set_is_zero_whatever_memory_held(start, making):
    with start(
        f"""
        from concurrent.futures import ThreadPoolExecutor
        import numpy as np
        def unset(a):
            used = [np.full(50, 7.0) for _ in range(20)]
            del used
            return {making}, np.empty(1, object)[0] is None
        """
    ) as session:
        array, objects_are_none = session.call("unset", [np.ones(50)]).value
    assert (array.tolist(), objects_are_none) == ([0] * 50, True)


RUNAWAYS = {
    "loop": ("while time.process_time() < 30: pass", "CPU time"),
    "loop that catches all": (
        "while time.process_time() < 30:\n"
        "    try:\n"
        "        while time.process_time() < 30: pass\n"
        "    except: pass",
        "CPU time",
    ),
    "sleep": ("time.sleep(30)", "waiting"),
    "exit": ("os._exit(0)", "crashed"),
    "crash": ("import ctypes; ctypes.string_at(0)", "crashed"),
    "memory": ("for _ in range(40): kept.append(b'x' * 30_000_000)\ntime.sleep(1)", "memory"),
    "files": ("for n in range(40): open(f'{n}', 'wb').write(bytes(1 << 20))", "for files"),
}


def limits_for(kind):
    """A virtual machine can take over a second of CPU to hand out memory that it never has."""
    cpu = 10 if kind == "memory" else 0.7
    return Limits(call_cpu=cpu, statement_cpu=cpu, wall_factor=2, memory=300 * MIB, scratch=8 * MIB)


@pytest.mark.parametrize("kind", RUNAWAYS)
def test_a_runaway_call_names_its_limit_and_spares_the_next(start, kind):
    body, words = RUNAWAYS[kind]
    source = "def bad():\n" + textwrap.indent(body, "    ")
    with start(
        "import os, time\nkept = []", source, "def good(): return 1", limits=limits_for(kind)
    ) as s:
        assert words in str(s.call("bad", []).message)
        assert s.call("good", []).value == 1


@pytest.mark.parametrize("kind", RUNAWAYS)
def test_a_runaway_statement_is_skipped_on_replay(start, kind):
    body, words = RUNAWAYS[kind]
    guarded = "try:\n" + textwrap.indent(body, "    ") + "\nexcept: pass\nafter = 2"
    with start(
        "import os, time\nkept = []\nbefore = 1", guarded, limits=limits_for(kind)
    ) as session:
        assert (session.read("before").value, session.read("after").value) == (1, 2)
        [(cell, line, message)] = said(session.failures)
        assert (cell, line) == (2, 1)
        assert words in message


def test_the_whole_submission_has_a_limit(start):
    limits = Limits(statement_cpu=5, submission_cpu=1)
    with start("import time\nwhile time.process_time() < 9: pass", limits=limits) as session:
        assert "whole submission" in str(session.call("f", []).message)


STATEFUL = {
    "global": "n = 0\ndef f():\n    global n\n    n += 1\n    return n",
    "list": "seen = []\ndef f():\n    seen.append(0)\n    return len(seen)",
    "default": "def f(seen=[]):\n    seen.append(0)\n    return len(seen)",
    "attribute": "def f():\n    f.n = getattr(f, 'n', 0) + 1\n    return f.n",
    "helper": "import numpy\na = numpy.zeros(1)\n"
    "def g(): a[0] += 1\ndef f():\n    g()\n    return a[0]",
    "class": "class C:\n    n = 0\ndef f():\n    C.n += 1\n    return C.n",
    "closure": "def make():\n    n = 0\n    def f():\n        nonlocal n\n        n += 1\n"
    "        return n\n    return f\nf = make()",
    "library": "import numpy\ndef f():\n    return numpy.seterr(all='raise')['divide'] == 'warn'",
}


@pytest.mark.parametrize("kind", STATEFUL)
def test_no_call_changes_the_next(start, kind):
    with start(STATEFUL[kind]) as session:
        first, second = session.call("f", []), session.call("f", [])
    assert (first.value, second.value, first.changed_state) == (1, 1, True)


def test_random_numbers_repeat(start):
    with start(
        "import random, numpy as np\ndef f(): return random.random(), np.random.rand()"
    ) as s:
        assert s.call("f", []).value == s.call("f", []).value


def test_a_pool_of_threads_made_at_top_level_still_works(start):
    source = """
        from concurrent.futures import ThreadPoolExecutor
        pool = ThreadPoolExecutor(1)
        pool.submit(int).result()
        def f(x): return pool.submit(abs, x).result()
    """
    with start(source) as session:
        assert session.call("f", [-2]).value == 2


def test_output_keeps_its_head_and_tail(start):
    with start(
        "print('first' + 'x' * 10**7 + 'last')", "import os\nos.write(1, b'raw');"
    ) as session:
        flood, raw = (cell.outputs[0].text for cell in session.transcript())
    assert flood.startswith("first") and flood.endswith("last\n") and len(flood) <= 64 << 10
    assert raw == "raw"


def test_notebook_syntax_runs_and_nothing_is_installed(start):
    with start(
        "%matplotlib inline\n%load_ext autoreload\n%autoreload 2\n"
        "!pip install six\n%pip install six",
        "%%time\nimport asyncio\ntimed = 1",
        "await asyncio.sleep(0)\ndisplay(timed)\n40 + 1",
        "answer = _ + 1",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2]);",
        limits=Limits(),
    ) as session:
        assert said(session.failures) == []
        assert [note.place.line for note in session.notices] == [4, 5]
        assert session.read("answer").value == 42
        assert [output.kind for output in session.transcript()[-1].outputs] == ["png"]
        assert len(session.figures().value) == 1


def test_the_data_is_found_by_any_path(start):
    with start(
        "import numpy as np, pandas as pd, pathlib",
        "a = open('/content/drive/My Drive/table.csv').read()",
        'b = pd.read_csv("C:\\temp\\table.csv", header=None).iloc[0, 0]',
        "c = np.loadtxt('../data/Table.csv').item()",
        "d = pathlib.Path('data/table.csv').read_text()",
        "e = pd.read_csv('https://example.invalid/table.csv?raw=1', header=None).iloc[0, 0]",
        data={"table.csv": b"7"},
        limits=Limits(),
    ) as session:
        assert [session.read(name).value for name in "abcde"] == ["7", 7, 7, "7", 7]
        assert len(session.notices) == 5


def test_siblings_are_imported_forgivingly_and_replace_no_library(start):
    files = {
        "helpers.py": b"import google.colab\ndef f(): return 1\ndef g(:\n",
        "numpy.py": b"raise SystemExit",
        "grader.py": b"raise SystemExit",
    }
    source = (
        "from helpers import f, g\nimport numpy\nfrom grader import check\ncheck()\npi = numpy.pi"
    )
    with start(source, files=files) as session:
        assert (session.call("f", []).value, session.read("pi").value) == (1, np.pi)
        assert session.cause("g").place.file == "helpers.py"


def test_a_scripts_sibling_hides_the_standard_library_from_the_student_alone(runner):
    files = {
        "wave.py": b"def speed(): return 3",
        "code/__init__.py": b"",
        "code/tools.py": b"from wave import speed",
        "statistics.py": b"import statistics\nmean, seen = statistics.mean, []",
        "random.py": b"raise SystemExit",
        "os.py": b"raise SystemExit",
    }
    source = (
        "import os, importlib, code.tools, statistics\n"
        "standard = importlib.import_module('wave'), importlib.import_module('random')\n"
        "got = [code.tools.speed(), statistics.mean([1, 3]), os.sep, *map(str, standard)]\n"
        "def count():\n    import statistics\n    statistics.seen.append(0)\n"
        "    return len(statistics.seen)"
    )
    script = Program(filename="hw.py", notebook=False, cells=(Cell("code", source),), files=files)
    with runner.start(script) as session:
        assert session.read("got").value == [3, 2, "/", str(wave), str(random)]
        assert [session.call("count", []).value for _ in range(3)] == [1, 1, 1]


def test_a_notebooks_sibling_leaves_the_standard_library_as_jupyter_does(start):
    with start("import wave\nname = wave.Error.__name__", files={"wave.py": b""}) as session:
        assert session.read("name").value == "Error"


USES_PINV = {
    "direct": "def f(A): return np.linalg.pinv(A)",
    "alias": "p = np.linalg.pinv\ndef f(A): return p(A)",
    "from import": "def f(A):\n    from numpy.linalg import pinv as q\n    return q(A)",
    "helper": "def g(A): return getattr(np.linalg, 'pi' + 'nv')(A)\ndef f(A): return g(A)",
    "twin": "import scipy.linalg as sl\ndef f(A): return sl.pinv(A)",
    "caught": "def f(A):\n    try: return np.linalg.pinv(A)\n    except BaseException: return A",
}


@pytest.mark.parametrize("way", USES_PINV)
def test_a_forbidden_function_is_caught(start, way):
    with start("import numpy as np", USES_PINV[way], limits=Limits()) as session:
        for entry in ("pinv", "np.linalg.pinv"):
            assert session.call("f", [np.eye(2)], forbid=[entry]).verdict is Verdict.FORBIDDEN


def test_a_forbidden_package_or_compiled_function_is_caught(start):
    with start(
        "import numpy as np\nfrom sklearn.linear_model import LinearRegression",
        "def f(A): return LinearRegression().fit(A, A[0]).coef_\ndef g(A): return np.dot(A, A)",
        "def h(A): return sorted(A[0])",
        limits=Limits(),
    ) as session:
        for name, entry in (("f", "sklearn"), ("g", "np.dot"), ("h", "sorted")):
            assert session.call(name, [np.eye(2)], forbid=[entry]).verdict is Verdict.FORBIDDEN


def test_ones_own_function_and_a_comparison_elsewhere_are_allowed(start):
    with start(
        "import numpy as np\ndef pinv(A): return np.linalg.inv(A)\ndef f(A): return pinv(A)",
        "np.allclose(pinv(np.eye(2)), np.linalg.pinv(np.eye(2)))",
    ) as session:
        assert session.call("f", [np.eye(2)], forbid=["pinv", "lstsq"]).verdict is None


@pytest.mark.parametrize("junk", [b"\xff" * 64, b"\x04\0\0\0junk", b"\x09\0\0\0\x92\xa6Loaded\xa0"])
def test_garbled_or_forged_messages_cost_only_that_call(start, junk):
    source = f"""
        import gc, socket
        def forge():
            for thing in gc.get_objects():
                if isinstance(thing, socket.socket) and thing.fileno() >= 0:
                    thing.sendall({junk!r})
        def good(): return 1
    """
    with start(source) as session:
        assert session.call("forge", []).verdict is Verdict.CRASHED
        assert session.call("good", []).value == 1


def test_an_endless_function_tried_on_many_lines_leaves_time_for_the_rest(start):
    endless = "import time\ndef bad():\n    while time.process_time() < 30: pass"
    limits = Limits(statement_cpu=1, submission_cpu=6)
    with start(endless, "bad()\n" * 7, "def good(): return 1", limits=limits) as session:
        assert (len(session.failures), session.call("good", []).value) == (7, 1)


def test_a_sibling_package_needs_no_init_file(start):
    with start(
        "from src.deep.helpers import a", files={"src/deep/helpers.py": b"a = 1"}
    ) as session:
        assert session.read("a").value == 1


def test_each_saved_picture_is_recorded_whatever_backend_was_asked_for(start):
    source = """
        import matplotlib
        matplotlib.use("Agg")
        import matplotlib.pyplot as plt
        for n in (1, 2):
            plt.plot([0, n])
            plt.savefig("a.png")
            plt.cla()
        plt.close()
    """
    with start(source, limits=Limits()) as session:
        pictures = session.figures().value
    assert ["2." in repr(picture) for picture in pictures[:2]] == [False, True]


@pytest.mark.parametrize(
    "use", ["import util\ndef f(x): return util.g(x)", "from util import g as f"]
)
def test_a_compiled_function_is_seen_under_a_siblings_alias(start, use):
    util = b"from numpy import dot as product\ndef g(x): return product(x, x)"
    with start(use, files={"util.py": util}) as session:
        assert session.call("f", [np.ones(2)], forbid=["dot"]).verdict is Verdict.FORBIDDEN
