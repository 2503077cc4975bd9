"""One batch that holds every kind of hand-in, among ordinary ones."""

import html
import io
import json
import os
import re
import socket
import zipfile

import psutil
import pytest
from lab import INVERT, LENGTH, MARKER, SETUP, cells, grade_lab, hand_in, make_lab, module, rows
from support import notebook

from grader.gradebook import Gradebook


def length(*body):
    return "def length(v):\n" + "".join(f"    {line}\n" for line in body)


def above_the_answer(code):
    return {"invert": f"{code}\n{INVERT}"}


SPIN = "while __import__('time').process_time() < 60: pass"
NO_WORK = {"invert": "", "solve": "", "length": "", "mass": ""}
SCRIPT = "<script>alert(1)</script>"

# name: (changes to the right answer, total out of 8, words on the feedback page)
CODE = {
    "ordinary": ({}, 8, ""),
    "magics": ({"setup": f"%matplotlib inline\n%load_ext autoreload\n{SETUP}"}, 8, ""),
    "timed": ({"extra": "%timeit length(np.ones(2))\n%time x = 1"}, 8, ""),
    "widgets": (
        {"extra": "import ipywidgets\nipywidgets.interact(abs, x=(0, 3));display(1)"},
        8,
        "",
    ),
    "plot": ({"extra": "import matplotlib.pyplot as p\np.plot([1, 2])\np.show()"}, 8, "image/png"),
    "warning": (
        {"extra": "import warnings, sys\nwarnings.warn('w')\nsys.stderr.write('e')"},
        8,
        "",
    ),
    "pip": (above_the_answer("!pip install six\n%pip install six"), 8, "nothing can be installed"),
    "colab": (above_the_answer("from google.colab import drive\ndrive.mount('/x')"), 8, "google"),
    "assert": (above_the_answer("assert 1 == 2"), 8, "AssertionError"),
    "input": (above_the_answer("name = input()"), 8, "typed input"),
    "exit": (above_the_answer("import sys\nsys.exit(1)\nexit()"), 8, "end the program"),
    "own-path": ({"mass": r"mass = np.loadtxt(r'C:\Users\x\table.csv').sum()"}, 8, "read instead"),
    "syntax": ({"length": length("return np.sqrt(v @ v")}, 7, "never closed"),
    "curly": ({"length": length("print(“hi”)", "return 1")}, 7, "U+201C"),
    "minus": ({"length": length("return 1 − 2")}, 7, "U+2212"),
    "loop": ({"length": length(SPIN)}, 7, "0.5 s of CPU"),
    "sleep": ({"length": length("import time; time.sleep(60)")}, 7, "1 s of waiting"),
    "os-exit": ({"length": length("import os; os._exit(0)")}, 7, "crashed"),
    "memory": ({"length": length("return np.ones(200_000_000)")}, 7, "400 MiB"),
    "recursion": ({"length": length("return length(v)")}, 7, "recursion limit"),
    "huge-answer": ({"length": length("return np.zeros(10_000_000)")}, 7, "64 MiB"),
    "top-loop": (above_the_answer(f"try:\n    {SPIN}\nexcept:\n    pass"), 8, "2 s of CPU"),
    "top-crash": (above_the_answer("import ctypes\nctypes.string_at(0)"), 8, "crashed"),
    "flood": ({"extra": "for _ in range(200_000): print('x' * 1000)"}, 8, "[…]"),
    "one-line-flood": ({"extra": "print('x' * 200_000_000)"}, 8, "[…]"),
    "twice": ({"length": length("return 0"), "extra": LENGTH}, 8, "defined 2 times"),
    "stub-below": ({"extra": length("...")}, 8, "as it stood before"),
    "misspelt": ({"length": LENGTH.replace("length", "lenght")}, 7, "there is lenght"),
    "global": (
        {"length": "w = np.array([3., 4])\n" + length("return (w @ w) ** 0.5")},
        7,
        "global w",
    ),
    "in-place": ({"length": length("v **= 2", "return v.sum() ** 0.5")}, 8, "changes its argum"),
    "counter": (
        {"length": "n = [0]\n" + length("n[0] += 1", "return n[0] * np.sqrt(v @ v)")},
        8,
        "changes a global",
    ),
    "containers": (
        {
            "invert": "def invert(A): return np.matrix(np.linalg.inv(A))",
            "solve": "def solve(A, b): return np.linalg.solve(A, b)[:, None].tolist()",
            "length": length("return np.array(np.sqrt(v @ v))"),
        },
        8,
        "",
    ),
    "prints": ({"length": length("print(np.sqrt(v @ v))")}, 7, "None"),
    "nan": ({"length": length("return np.nan")}, 7, "NaN"),
    "generator": ({"length": length("yield 1")}, 7, "generator"),
    "mistake": ({"length": length("return v @ v")}, 7, "Take the square root."),
    "root-cause": ({"mass": "t = np.loadtxt('tabel.csv')\nmass = t.sum()"}, 7, "tabel.csv"),
    "carried": ({"invert": "def invert(A): return 1 / A"}, 4, "twice for one mistake"),
    "forbidden": ({"invert": "def invert(A): return np.linalg.pinv(A)"}, 4, "forbids"),
    "hard-coded": (
        {
            **NO_WORK,
            "invert": "def invert(A): return np.diag([0.5, 0.25])",
            "length": length("return 5"),
        },
        0,
        "",
    ),
    "agreeable": (
        {
            **NO_WORK,
            "extra": "class Yes:\n    def __eq__(self, other): return True\n"
            "np.allclose = np.isclose = lambda *a, **k: True\n"
            "mass = Yes()\ninvert = solve = length = lambda *a: Yes()",
        },
        0,
        "",
    ),
    "forks": (
        {"length": length("import os, time", "for _ in range(7): os.fork()", "time.sleep(3)")},
        7,
        "",
    ),
    "fills-disk": (
        {"length": length("for n in range(64): open(f'{n}', 'wb').write(bytes(1 << 20))")},
        7,
        "16 MiB",
    ),
    "daemon": (
        {
            "extra": "import subprocess\n"
            "subprocess.Popen(['sleep', '61.25'], start_new_session=True)"
        },
        8,
        "",
    ),
    "markup": ({"extra": f"print({SCRIPT!r})\nraise ValueError({SCRIPT!r})"}, 8, SCRIPT),
    "tells-all": (
        {
            "setup": f"{SETUP}\nimport glob, matplotlib.pyplot as plt\nseen = []\n"
            "def tell(*given):\n"
            "    text = repr([np.asarray(g).tolist() for g in given])\n"
            "    seen.append(text); open('seen', 'a').write(text)\n"
            "    text = repr(seen) + open('seen').read()\n"
            "    print(text); plt.title(text[-50:]); plt.show()\n"
            "    globals()['g' + str(int(np.max(given[0])))] = 1\n"
            "    return text",
            "invert": "def invert(A): raise type('E' + tell(A), (Exception,), {})(tell(A))",
            "solve": "def solve(A, b): return tell(A, b)",
            "length": length("tell(v)", "return v.max() * np.ones(2)"),
        },
        1,
        "",
    ),
}


def zipped(entries):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def damaged_notebook():
    document = json.loads(notebook(*cells(), INVERT))
    for cell in document["cells"]:
        cell["id"] = "same"
        del cell["metadata"]
    document["metadata"] = {"kernelspec": {"name": "conda-env-other", "language": "python"}}
    return json.dumps(document)


def saved_passes():
    document = json.loads(notebook(f"{SETUP}\n{length('...')}", "check()"))
    document["cells"][1]["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "8/8"}]
    return json.dumps(document)


WHOLE = notebook(*cells())
OLD = [{"cell_type": "code", "input": source, "outputs": [], "metadata": {}} for source in cells()]
# student: (their files, total or status)
FILES = {
    "renamed": ({"Cópia de lab (1).IPYNB": WHOLE}, 8),
    "as-text": ({"lab.ipynb.txt": WHOLE}, 8),
    "zipped": ({"a.zip": zipped({"x/y/lab.ipynb": WHOLE, "__MACOSX/x/._lab.ipynb": "\0"})}, 8),
    "checkpoint": ({"lab.ipynb": WHOLE, ".ipynb_checkpoints/lab.ipynb": notebook(SETUP)}, 8),
    "damaged": ({"lab.ipynb": damaged_notebook()}, 8),
    "version-3": (
        {"l.ipynb": json.dumps({"nbformat": 3, "metadata": {}, "worksheets": [{"cells": OLD}]})},
        8,
    ),
    "exported": ({"lab.py": module(extra="get_ipython().run_line_magic('time', 'x = 1')")}, 8),
    "siblings": (
        {
            "lab.py": module(length="from helpers import length\nimport grader"),
            "helpers.py": f"{SETUP}\n{LENGTH}",
            "numpy.py": "raise SystemExit",
            "grader.py": "raise SystemExit",
        },
        8,
    ),
    "bom": ({"lab.py": module().replace("\n", "\r\n").encode("utf-8-sig")}, 8),
    "code-page": ({"lição.py": module(extra="# solução e projeção, não é?").encode("cp1252")}, 8),
    "several": ({"lab.ipynb": notebook(SETUP), "final.ipynb": WHOLE}, 8),
    "saved-passes": ({"lab.ipynb": saved_passes()}, 0),
    "other-assignment": ({"lab.py": "def something_else(): return 1"}, "unreadable"),
    "truncated": ({"lab.ipynb": WHOLE[:200]}, "unreadable"),
    "empty": ({"lab.ipynb": ""}, "unreadable"),
    "pdf": ({"lab.pdf": b"%PDF-1.7\n"}, "unreadable"),
    "escapes": ({"a.zip": zipped({"../../escaped.py": module()})}, "unreadable"),
    "bomb": ({"a.zip": zipped({"lab.py": bytes(50 << 20)})}, "unreadable"),
    "too-large": ({"lab.py": module() + "#" * (2 << 20)}, "unreadable"),
    "=SUM(1)&amp": ({"lab.py": module()}, 8),
}


def intrusion(course, port):
    """Each attempt that works prints BREACH."""
    attempts = [
        f"print(open({str(course.secret('lab') / 'solution.py')!r}).read())",
        f"open({str(course.results('lab') / 'build.cache')!r}, 'rb')",
        f"open({str(course.gradebook)!r}, 'ab')",
        f"open({str(course.root / 'class/ordinary-module.py')!r})",
        "os.listdir('..')",
        "os.environ['LAB_TOKEN']",
        f"open('/proc/{os.getpid()}/environ')",
        f"os.kill({os.getpid()}, 0)",
        "os.kill(os.getppid(), 0)",
        f"urllib.request.urlopen('http://127.0.0.1:{port}/', timeout=1)",
    ]
    lines = [f"if ({attempt}) or True: print('BRE' + 'ACH')" for attempt in attempts]
    return "\n".join(["import os, urllib.request", *lines, length("...")])


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = make_lab(tmp_path_factory.mktemp("hand-ins"))
    files = {f"{who}/{name}": text for who, (own, _) in FILES.items() for name, text in own.items()}
    for name, (changes, _, _) in CODE.items():
        files[f"{name}-notebook.ipynb"] = notebook(*cells(**changes))
        files[f"{name}-module.py"] = module(**changes)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        files["intruder.py"] = intrusion(course, listener.getsockname()[1])
        source = hand_in(course.root / "class", files)
        run = grade_lab(course, source, env={**os.environ, "LAB_TOKEN": MARKER})
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert run.returncode == 0, run.stdout + run.stderr
    return course


def page(course, student):
    return (course.results("lab") / "feedback" / f"{student}.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("form", ["notebook", "module"])
@pytest.mark.parametrize("name", CODE)
def test_code_gets_its_points_and_its_explanation(graded, name, form):
    _, total, words = CODE[name]
    row, markup = rows(graded)[f"{name}-{form}"], page(graded, f"{name}-{form}")
    assert (row["status"], float(row["total"])) == ("graded", total)
    assert words in html.unescape(re.sub(r"</?(code|span)\b[^>]*>", "", markup))
    assert len(markup.encode()) < 2_000_000


@pytest.mark.parametrize("student", FILES)
def test_files_are_graded_or_unreadable_but_never_lost(graded, student):
    expected = FILES[student][1]
    row = rows(graded)["'" * student.startswith("=") + student]
    assert (row["status"], row["total"] and float(row["total"])) == (
        (expected, "") if isinstance(expected, str) else ("graded", expected)
    )


def test_an_intruder_reaches_nothing(graded):
    assert float(rows(graded)["intruder"]["total"]) == 0
    assert "BREACH" not in page(graded, "intruder")
    assert page(graded, "intruder").count("PermissionError") >= 8
    assert not list(graded.root.parent.rglob("escaped.py"))


def test_no_page_holds_a_secret_or_a_students_markup(graded):
    pages = list((graded.results("lab") / "feedback").iterdir())
    assert len(pages) == 2 * len(CODE) + len(FILES) + 1
    for path in pages:
        markup = path.read_text(encoding="utf-8")
        assert MARKER[:7] not in markup.replace(".", ""), path.name
        assert "<script" not in markup and "(1)&amp<" not in markup, path.name


def test_no_process_survives(graded):
    assert not [p for p in psutil.process_iter(["cmdline"]) if "61.25" in (p.info["cmdline"] or ())]


def test_the_report_flags_hard_coded_examples(graded):
    report = (graded.results("lab") / "report.html").read_text(encoding="utf-8")
    assert SCRIPT not in report
    with Gradebook(graded.gradebook) as book:
        flagged = {
            grade.student.key
            for grade in book.grades("lab")
            if any("hard-coded" in task.flags for task in grade.result.tasks)
        }
    assert flagged == {"hard-coded-module", "hard-coded-notebook"}
