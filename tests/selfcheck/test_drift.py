import pytest

from grader.selfcheck.drift import History, Run

STUB = "def f(x):\n    ..."
F = "def f(x):\n    return g(x) * k"
G = "def g(x):\n    return x"
G2 = "def g(x):\n    return -x"


def drift(ran, saved, task="f"):
    runs = [run if isinstance(run, Run) else Run(run) for run in ran]
    cells = None if saved is None else dict(enumerate(saved, 1))
    return History(runs, cells, [STUB, "v = ..."]).drift(task)


@pytest.mark.parametrize(
    ("ran", "saved"),
    [
        ([F, G, "k = 1"], ["k = 1", G, F]),  # A function's names are needed only when it is called.
        ([F, G, "k = 1"], [F + "  # Done.", G, "k  =  1"]),
        ([F, G2, G, "k = 1", "k = 1"], [F, G, "k = 1"]),
        ([F, G, "k = 1", "unused = 2"], [F, G, "k = 1"]),
        ([F, G, "k = 1"], [F, G, "%time k = 1"]),
        ([F, G, "k = 1"], [F, "from helpers import *"]),
        ([F, G, "k = 1"], [F, "%run helpers.py"]),
        ([F, G, "k = 1", "k += 1"], [F, G, "k = 1\nk += 1"]),
        ([F, G, "for k in range(3): print(k)"], [F, G, "for k in range(3): print(k)"]),
        ([F, G, "k = 1"], None),
        ([], [STUB]),
    ],
)
def test_a_sound_notebook_gets_no_warning(ran, saved):
    found = drift(ran, saved)
    assert (found.warnings, found.unsaved) == ([], False)


@pytest.mark.parametrize(
    ("ran", "saved"),
    [
        ([F, G], [STUB]),
        ([F, G], []),
        ([F, G, G2], [F, G]),
        ([STUB, F, G], [STUB, G]),
        (["def f(x:", F, G], ["def f(x:", G]),
    ],
)
def test_work_that_is_only_unsaved_gets_no_warning(ran, saved):
    found = drift(ran, saved)
    assert (found.warnings, found.unsaved) == ([], True)


@pytest.mark.parametrize(
    ("task", "ran", "saved", "said", "cell"),
    [
        ("f", [G, F], [F], "No cell defines `g`", None),
        ("f", [Run(G, current=False), F], None, "No cell defines `g`", None),
        ("f", [Run(G, current=False), F], [STUB, G], "No cell defines `g`", None),
        ("f", [Run(F, saved_since=True)], [], "No cell defines `f`", None),
        ("f", ["import os", "k = os.sep", F], ["k = os.sep", F], "No cell defines `os`", None),
        ("f", [G, F], [G2, F], "version of `g` has not run", 1),
        ("f", [G, F], [G, F, "def f(x:"], "`f` has a syntax error", 3),
        ("f", ["def f(x:"], ["def f(x:"], "`f` has a syntax error", 1),
        ("f", [G, Run(F, current=False), "def f(x:"], None, "`f` has a syntax error", None),
        ("f", [], [G, F], "defines `f` has not run", 2),
        ("f", [G2, G, F], [G, F, G2], "another version of `g`", 3),
        ("f", [G, F], [G, F, STUB], "another version of `f`", 3),
        ("f", [G, Run(G2, saved_since=True), F], [G, F], "another version of `g`", 1),
        ("v", [G, "v = g(1)"], ["v = g(1)", G], "out of order", 2),
        ("v", [G, F, "k = 1", "v = f(1)"], [G, F, "v = f(1)", "k = 1"], "needs `k` before", 4),
        ("v", [G, "v = g(1)", G2], [G2, "v = g(1)"], "another version of `g`", 1),
        ("v", ["k = 1", "k += 1", "k += 1", "v = k"], ["k = 1", "k += 1", "v = k"], "`k`", 1),
    ],
)
def test_what_would_differ_is_named_and_placed(task, ran, saved, said, cell):
    [warning] = drift(ran, saved, task).warnings
    assert said in str(warning.message)
    assert (warning.place and warning.place.cell) == cell
