"""An assignment with every kind of task and a marker in each secret, and its handouts."""

import json
import shutil
import subprocess
import sys
from functools import cache

import pytest
from support import make_course

from grader import handout, suite

SPEC = r'''
"""Means

Averages of $x$.
"""
import numpy as np
from grader import case, choice, plot, task, true_false, variable, written

SETUP = """
import numpy as np
from grader import student_seed

STUDENT_ID = ""
heights = np.loadtxt("data/heights.txt") + student_seed(STUDENT_ID) % 7
"""

@task(points=2, examples=[case("three", x=np.array([1.0, 2.0, 6.0]))], forbid=["average"])
def mean(x):
    """Return the mean."""

@task(points=1, examples=[case(x=np.array([1.0, 2.0, 6.0]))], uses=["mean"])
def centre(x):
    """Subtract the mean."""

tallest = variable(points=1, statement="The greatest height.")
facts = true_false(points=1, statement="Which hold?", items={"a": "One.", "b": "Two."})
best = choice(points=1, statement="Choose.", options={"a": "This.", "b": "That."})
picture = plot(points=1, statement="Plot the heights.")
why = written(points=1.5, statement="Say why.")
'''
SOLUTION = """
import matplotlib.pyplot as plt
import numpy as np
from grader import student_seed

STUDENT_ID = ""
heights = np.loadtxt("data/heights.txt") + student_seed(STUDENT_ID) % 7

def mean(x):
    return np.sum(x) / len(x)  # SECRET-reference

def centre(x):
    return x - mean(x)

tallest = heights.max() + 0.123456789
facts = {"a": True, "b": False}
best = "b"
plt.plot(heights)
"""
HIDDEN = '''
import numpy as np
from grader import case, hidden, mistake

@hidden("mean")
def long(rng):
    """SECRET-description"""
    yield case("SECRET-label", x=np.array([987654.321, 1.0, 5.0]))
    yield case(x=rng.normal(size=9))

@mistake("mean", hint="SECRET-hint")
def only_sums_SECRET(x):
    return np.sum(x)
'''
PUBLIC_PO = """
msgid ""
msgstr "Content-Type: text/plain; charset=UTF-8\\n"

msgid "Means"
msgstr "Médias"

msgid "Return the mean."
msgstr "Devolva a média."

msgid "SECRET-hint"
msgstr "SECRET-translated-in-the-wrong-file"
"""
MEAN = "def mean(x):\n    return sum(x) / len(x)"
WRONG_MEAN = "def mean(x):\n    return sum(x)"
CENTRE = "def centre(x):\n    return x - mean(x)"


def means_course(root):
    course = make_course(root, "means", spec=SPEC, solution=SOLUTION, hidden=HIDDEN)
    for path, text in {
        course.public("means") / "data/data/heights.txt": "1.5\n1.75\n1.6\n",
        course.public("means") / "locale/pt_BR.po": PUBLIC_PO,
        course.secret("means") / "seed.txt": "SECRET-seed\n",
    }.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return course


@pytest.fixture(scope="session")
def means(tmp_path_factory, runner):
    """The course and its build."""
    course = means_course(tmp_path_factory.mktemp("means"))
    return course, suite.ensure(course, "means", runner)


@pytest.fixture(scope="session")
def means_zip(tmp_path_factory, means):
    @cache
    def in_language(lang=None):
        return shutil.copy(handout.write_handout(*means, lang), tmp_path_factory.mktemp("zip"))

    return in_language


def unpacked(archive, folder):
    shutil.unpack_archive(archive, folder)
    return folder


def answer(path, *answers):
    """Fill in a starter: each answer takes the place of the stub that it begins like."""

    def filled(source):
        for code in answers:
            head = code.partition("\n")[0]
            stub = f"{head}\n    ..." if head.startswith("def ") else f"{head.split()[0]} = ..."
            source = source.replace(stub, code)
        return source

    text = path.read_text("utf-8")
    if path.suffix == ".ipynb":
        notebook = json.loads(text)
        for cell in notebook["cells"]:
            cell["source"] = filled("".join(cell["source"]))
        path.write_text(json.dumps(notebook), "utf-8")
    else:
        path.write_text(filled(text), "utf-8")
    return path


def python(*args, cwd, executable=sys.executable, **options):
    options = {"capture_output": True, "encoding": "utf-8", "timeout": 600, **options}
    return subprocess.run([executable, *map(str, args)], cwd=cwd, **options)
