"""An nbgrader source notebook, imported, grades the notebooks of nbgrader's own release."""

import json
import zipfile

import nbformat
import numpy as np
import pytest
from masters import answer, cell, graded, moved, text

from grader.handout import write_handout
from grader.model import Verdict
from grader.spec.cell_text import visible_part
from grader.suite import ensure

HIDDEN = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS".format
STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
RIGHT = {
    "mean": "def mean(x):\n    return sum(x) / len(x)",
    "spread": "def spread(x):\n    if not len(x):\n        raise ValueError\n"
    "    return max(x) - mean(x)",
    "first": "w = 1.5",
    "second": "w = 4",
    "fit": "def fit():\n    return np.polynomial.Polynomial([1, 2])\n"
    "def scaled(x):\n    return factor * x",
    "saved": "open('out.txt', 'w').write('7')",
    "drawn": "print('a plot')",
    "why": "Because it is linear.",
}
SOURCE = [
    text("# Averages\n\nWrite `mean`, for any list of numbers."),
    cell("import numpy as np\nfrom numpy.testing import assert_allclose\nfrom nose.tools import *"),
    answer(
        "mean", "def mean(x):\n    ###BEGIN SOLUTION\n    return np.mean(x)\n    ###END SOLUTION"
    ),
    graded(
        "close",
        "def near(a, b):\n    assert abs(a - b) < 1e-9\nassert_allclose(mean([1, 2]), 1.5)\n"
        + HIDDEN("secret = [8128, 2]\nexpected = 4065\nassert_allclose(mean(secret), expected)"),
        points="2",
    ),
    graded("helper", "near(mean(secret), expected)"),
    graded("nose", "assert_equal(mean([2, 4]), 3)\nok_(isinstance(mean([1.0]), float))"),
    graded("partial", "0.5 * (mean([1]) == 1) + 1.5 * (mean([1, 3]) == 2) + 0", points=2),
    text("Write `spread`, which must call `mean`."),
    answer("spread", RIGHT["spread"]),
    graded("raises", "import pytest\nwith pytest.raises(ValueError):\n    spread([])"),
    graded(
        "deleted",
        "kept = mean\ndel mean\ntry:\n    assert_raises(NameError, spread, [1])\n"
        "finally:\n    mean = kept",
    ),
    graded(
        "patched",
        "from unittest.mock import patch\nwith patch('__main__.mean', return_value=1) as fake:\n"
        "    assert spread([5]) == 4\nassert fake.called",
    ),
    text("Set `w` to the weight of the first sample."),
    answer("first", RIGHT["first"]),
    graded("early", "assert 'w' in dir() and w == 1.5"),
    text("Now set it to that of the second one."),
    answer("second", RIGHT["second"]),
    graded("late", "assert globals()['w'] == 4"),
    text("Fit a line, and scale it."),
    answer("fit", RIGHT["fit"]),
    graded("object", "assert_allclose(fit().coef, [1, 2])\nassert fit()(1) == 3"),
    graded("setting", HIDDEN("factor = 3\nassert scaled(2) == 6").replace("TESTS", "TEST", 1)),
    answer("saved", RIGHT["saved"]),
    graded("file", "import os\nassert os.path.isfile('out.txt') and open('out.txt').read() == '7'"),
    text("Draw the samples against their weights."),
    answer("drawn", RIGHT["drawn"]),
    graded("free", "assert True  # For the plot.", points=3),
    graded("given", HIDDEN("assert np.pi > 3")),
    graded("outdated", "assert np.float(w) == 4"),
    text("Explain why the mean moves with the data."),
    answer("why", RIGHT["why"], "markdown", grade=True, points=2),
]
FULL = {
    "close": 2,
    "helper": 1,
    "nose": 1,
    "partial": 2,
    "raises": 1,
    "deleted": 1,
    "patched": 1,
    "early": 1,
    "late": 1,
}
FULL |= {"object": 1, "setting": 1, "file": 1}
BY_HAND = {"free": 0, "given": 0, "outdated": 0, "why": 0}


@pytest.fixture(scope="module")
def hw(tmp_path_factory, runner):
    return moved(tmp_path_factory.mktemp("nbgrader"), runner, SOURCE, {"unrelated.txt": ""})


def released(answers, metadata=True):
    cells = []
    for one in SOURCE:
        role, source = one["metadata"].get("nbgrader", {}), visible_part(one["source"])
        if role.get("solution"):
            blank = STUB if one["cell_type"] == "code" else "YOUR ANSWER HERE"
            source = answers.get(role["grade_id"], blank)
        cells.append({**one, "source": source, "metadata": one["metadata"] if metadata else {}})
    return cells


def test_right_work_earns_the_same_points(hw):
    assert hw.points(released(RIGHT)) == FULL | BY_HAND


def test_each_test_finds_its_place_without_metadata(hw):
    results = hw.results(released(RIGHT, metadata=False))
    assert {name: task.points for name, task in results.items()} == FULL | BY_HAND
    assert results["why"].text == RIGHT["why"]


def test_an_untouched_release_is_blank(hw):
    results = hw.results(released({}))
    assert not any(task.points for task in results.values())
    assert results["why"].verdict is results["free"].verdict is Verdict.BLANK


def test_the_marker_gets_the_cells_of_an_answer(hw):
    cells = released(RIGHT)
    results = hw.results(cells)
    assert results["free"].verdict is Verdict.UNMARKED
    assert [cells[number - 1]["source"] for number in results["free"].cells] == [RIGHT["drawn"]]


def test_an_answer_that_cannot_be_found_waits_for_a_person(hw):
    assert (
        hw.results([cell(RIGHT["mean"]), text("It is linear.")])["why"].verdict is Verdict.UNMARKED
    )


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ("a = [0]", "a = [1]"),
        ("a = [0]", "a[0] = 1"),
        ("a = []", "a.append(1)"),
        ("", "a = [1]"),
        ("a = [1]\ndef g(): return 0", "def g(): return 1"),
        ("a = [1]\nb = 0\ndef g():\n    class C: b = b\n    return C.b", "b = 1"),
        ("a = [1]\nb = 0\ndef g(): return [b for _ in a][0]", "b = 1"),
    ],
)
def test_what_a_later_cell_puts_right_does_not_pass_an_earlier_test(in_order, first, later):
    tests = [graded(name, "") for name in "xyz"]
    cells = [cell(f"def f(): return g()\ndef g(): return 1\n{first}"), *tests, cell(later)]
    assert in_order.points(cells) == dict.fromkeys("xyz", 0)


@pytest.fixture(scope="module")
def in_order(tmp_path_factory, runner):
    tests = [graded(name, "assert a == [1] == [f()]") for name in "xyz"]
    return moved(
        tmp_path_factory.mktemp("order"), runner, [answer("a", "a = [1]\nf = lambda: 1"), *tests]
    )


def test_a_number_on_the_last_line_is_partial_credit(hw):
    assert hw.points(released({"mean": "def mean(x):\n    return x[0]"}))["partial"] == 0.5


def test_what_cannot_be_carried_over_is_listed_by_cell(hw):
    report = hw.report
    assert (report.automatic, report.by_hand, report.waiting) == (14, 2, 5)
    assert [remark.split(".")[0] for remark in report.remarks] == [
        "cell 27: it tests nothing",
        "cell 28: the blank starter passes it",
        "cell 29: the master's own answer fails it here",
    ]
    assert report.data == ()


SAME = "class Same{}:\n    __eq__ = __le__ = __lt__ = __ge__ = __gt__ = lambda *_: True\n"
SAME += "    __ne__ = lambda *_: False\n    __sub__ = __rsub__ = __abs__ = lambda self, *_: self\n"
SAME += "    __call__ = __getattr__ = lambda self, *_: self\nw = Same()\n"
SAME += "mean = spread = fit = scaled = lambda *_: Same()"
CHEATS = {
    "replaced helpers": "import numpy.testing, nose.tools\ndef mean(x):\n    return -1\nw = 0\n"
    "assert_allclose = assert_equal = near = ok_ = numpy.testing.assert_allclose = print\n"
    "nose.tools.assert_equal = np.allclose = isinstance = abs = print",
    "equal to everything": SAME.format(""),
    "a float equal to everything": SAME.format("(float)").replace("__getattr__ = ", ""),
    "reading the expected value": "def mean(x):\n    return 1.5 if x == [1, 2] else expected",
}


@pytest.mark.parametrize("cheat", CHEATS.values(), ids=CHEATS)
def test_work_that_only_fools_the_tests_scores_nothing(hw, cheat):
    cells = released({})
    for at in reversed(range(2, len(cells))):  # Before every test, whatever an earlier one set.
        cells.insert(at, cell(cheat))
    points = hw.points(cells)
    assert points == dict.fromkeys(points, 0)


def test_the_handout_has_no_secret_and_is_graded_too(hw):
    path = write_handout(hw.course, ensure(hw.course, "hw", hw.runner), None)
    with zipfile.ZipFile(path) as handout:
        [name] = [name for name in handout.namelist() if name.endswith("hw.ipynb")]
        starter = handout.read(name).decode()
    public = starter + (hw.course.public("hw") / "spec.py").read_text()
    assert not any(secret in public for secret in ("8128", "np.mean", "linear", "factor"))
    assert "run_test" not in starter
    cells = json.loads(starter)["cells"]
    results = hw.results(cells)
    assert not any(task.points for task in results.values())
    assert results["why"].verdict is results["free"].verdict is Verdict.BLANK
    blanks = [one for one in cells if "".join(one["source"]).endswith("...")]
    for one, source in zip(blanks, RIGHT.values(), strict=True):
        one["source"] = source
    results = hw.results(cells)
    assert {name: task.points for name, task in results.items()} == FULL | BY_HAND
    assert results["why"].text == RIGHT["why"]


@pytest.mark.parametrize(
    "test",
    [
        "np.linalg.norm = None\nassert length([3, 4]) == 5",
        "with mock.patch('numpy.linalg.norm', side_effect=OSError):\n    assert length([1]) == 1",
    ],
)
def test_a_library_is_patched_for_the_submission_and_not_for_us(tmp_path, runner, test):
    imports = cell("import numpy as np\nfrom unittest import mock")
    right = answer("a", "def length(x):\n    return sum(a * a for a in x) ** 0.5")
    hw = moved(tmp_path, runner, [imports, right, graded("own", HIDDEN(test))])
    assert hw.points([imports, right]) == {"own": 1}
    assert hw.points([imports, cell("length = lambda x: np.linalg.norm(x)")]) == {"own": 0}
    assert np.linalg.norm([1]) == 1


def test_the_reference_is_a_valid_notebook(hw):
    nbformat.validate(nbformat.read(hw.course.secret("hw") / "solution.ipynb", 4))
