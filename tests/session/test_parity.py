"""Ordinary notebooks give the answers that they give in a real kernel driven by nbconvert."""

import textwrap

import nbformat
import pytest
from nbconvert.preprocessors import ExecutePreprocessor

from grader.model import Cell, Program

NOTEBOOKS = {
    "magics": [
        "%%time\nimport numpy as np\nt = np.arange(3)",
        "%time u = t * 2\n%timeit -n2 -r1 t.sum()\n%env COLOUR=blue\n%precision 3",
        "%%capture held\nprint('quiet')",
        "%%writefile mine.py\ndef twice(x):\n    return 2 * x",
        "word = 'hi'\nsaid = !echo {word}\n%run mine.py",
        "6 * 7",
        "import os, mine\ncolour = os.environ['COLOUR']",
        "answer = [u, held.stdout, list(said), _, colour, mine.twice(twice(1))]",
    ],
    "classes": [
        """
        from __future__ import annotations
        import copy, dataclasses, enum, functools, inspect, pickle, typing
        @dataclasses.dataclass(frozen=True, order=True)
        class Point:
            x: float
            next: Point | None = None
            count: typing.ClassVar[int] = 0
        class Pair(typing.NamedTuple):
            a: int
            b: int
        Colour = enum.Enum('Colour', 'RED GREEN')
        """,
        """
        def adder(n):
            return lambda x: x + n
        @functools.lru_cache
        def fib(n):
            return n if n < 2 else fib(n - 1) + fib(n - 2)
        """,
        """
        answer = [
            repr(pickle.loads(pickle.dumps(Point(1, Point(2))))), copy.deepcopy(Pair(1, 2)),
            Colour.GREEN.value, [adder(n)(1) for n in range(3)], fib(30), __name__,
            inspect.getsource(adder).strip(), '__file__' in globals(),
        ]
        """,
    ],
    "concurrency": [
        """
        import asyncio, multiprocessing, threading
        from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
        def square(x):
            return x * x
        """,
        "with multiprocessing.Pool(2) as pool:\n    a = pool.map(square, range(5))",
        "with ProcessPoolExecutor(2) as pool:\n    b = list(pool.map(square, range(5)))",
        "with ThreadPoolExecutor(3) as pool:\n    c = list(pool.map(square, range(5)))",
        """
        queue, shared = multiprocessing.Queue(), multiprocessing.Value('i', 1)
        def child():
            shared.value += 1
            queue.put('done')
        process = multiprocessing.Process(target=child)
        process.start()
        d = queue.get()
        process.join()
        """,
        "import joblib\ne = joblib.Parallel(2)(joblib.delayed(square)(n) for n in range(3))",
        "f = await asyncio.gather(asyncio.sleep(0, 1), asyncio.sleep(0, 2))",
        "answer = [a, b, c, d, shared.value, e, f]",
    ],
    "plots": [
        "%matplotlib inline\nimport matplotlib.pyplot as plt, numpy as np, seaborn as sns",
        "counts, edges, _bars = plt.hist(np.arange(10) ** 2, bins=3)\nplt.savefig('a.png')",
        "fresh = len(plt.gca().patches)\nplt.plot([1, 2], label='$x^2$')\nplt.legend()\nplt.show()",
        "axes = sns.scatterplot(x=[1, 2], y=[3, 4])\naxes.figure",
        "ax = plt.figure().add_subplot(projection='3d')\nax.scatter([1], [2], [3]);",
        "answer = [counts, edges, fresh, axes.get_xlim(), plt.imread('a.png').ndim]",
    ],
    "pandas and files": [
        "import pandas as pd, numpy as np, pathlib, shutil, sqlite3, tempfile, logging",
        "df = pd.DataFrame({'k': list('aba'), 'v': np.random.default_rng(1).normal(size=3)})\ndf",
        "df.to_csv('t.csv', index=False)\nshutil.copy2('t.csv', 'u.csv')",
        "pathlib.Path('v').touch()",
        "df.to_sql('t', db := sqlite3.connect('t.db'))\nlogging.warning('note')\ndf.describe()",
        "with tempfile.NamedTemporaryFile() as file:\n    np.save(file, np.eye(2))",
        """
        answer = [
            pd.read_csv('u.csv').groupby('k').v.agg(['mean', 'size']),
            pd.read_sql('select v from t', db),
            pathlib.Path('v').exists(), str(pd.Timestamp('2027-01-02', tz='America/Sao_Paulo')),
        ]
        """,
    ],
}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_answers_equal_a_real_kernels(runner, tmp_path, name):
    sources = [textwrap.dedent(source).strip() for source in NOTEBOOKS[name]]
    save = "from grader.values import wire\n"
    save += "with open('answer', 'wb') as f: f.write(wire.encode(answer))"
    document = nbformat.v4.new_notebook(
        cells=list(map(nbformat.v4.new_code_cell, [*sources, save]))
    )
    ExecutePreprocessor(timeout=120).preprocess(document, {"metadata": {"path": str(tmp_path)}})
    program = Program(
        filename="a.ipynb", notebook=True, cells=tuple(Cell("code", source) for source in sources)
    )
    with runner.start(program) as session:
        assert [str(failure.message) for failure in session.failures] == []
        assert session.read("answer").encoded == (tmp_path / "answer").read_bytes()
