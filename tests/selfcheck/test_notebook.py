"""`check()` in a real kernel."""

import sys
import time

import nbformat
import pytest
from handouts import CENTRE, MEAN, WRONG_MEAN, answer
from nbclient import NotebookClient

SETUP = "from grader import check\nimport numpy as np"


def execute(path, *before):
    """Run the notebook, after cells that it does not hold; return each check's outputs."""
    document = nbformat.read(path, 4)
    document.cells[:0] = map(nbformat.v4.new_code_cell, before)
    NotebookClient(document, timeout=300, resources={"metadata": {"path": path.parent}}).execute()
    return {cell.source: cell.outputs for cell in document.cells if cell.source.startswith("check")}


def test_a_student_fails_fixes_and_passes(folder):
    path = answer(folder / "means.ipynb", WRONG_MEAN)
    [shown] = execute(path)['check("mean")']
    assert "[XX] mean" in shown.data["text/plain"] and "<style" in shown.data["text/html"]
    assert "`STUDENT_ID` is blank" in shown.data["text/plain"]

    answer(path, CENTRE, "tallest = heights.max()")
    text = path.read_text()
    for old, new in {
        "return sum(x)": "return sum(x) / len(x)",
        r"STUDENT_ID = \"\"": "STUDENT_ID = 42",
        "# Draw the plot here.": "import matplotlib.pyplot as plt; plt.plot(heights); plt.show()",
        "**[why]** ...": "**[why]** Because.",
    }.items():
        assert old in text
        text = text.replace(old, new)
    path.write_text(text)
    said = {source: outputs[0].data["text/plain"] for source, outputs in execute(path).items()}
    assert "[ok] mean" in said['check("mean")'] and "hidden cases" in said['check("mean")']
    assert "[..] picture" in said['check("picture")'] and "[..] why" in said['check("why")']
    assert "Every example passed" in said["check()"]
    assert "Left blank: facts, best." in said["check()"]
    assert not [text for text in said.values() if "Note" in text]


def test_on_colab_the_first_cell_unpacks_and_installs(means_zip, folder, tmp_path):
    """With stand-ins for Colab's upload and for pip."""
    archive = means_zip()
    (tmp_path / "content").mkdir()
    path = answer((folder / "means.ipynb").rename(tmp_path / "content/means.ipynb"), MEAN)
    work = path.read_bytes()
    colab = f"""
import sys, types
sys.modules["grader"] = None
upload = lambda: {{{str(archive)!r}: b""}}
sys.modules["google.colab"] = types.SimpleNamespace(files=types.SimpleNamespace(upload=upload))
def pip(line):
    assert line.endswith("-r requirements.txt") and open(next(open("requirements.txt"))[:-1])
    del sys.modules["grader"]
get_ipython().register_magic_function(pip)
"""
    assert "[ok] mean" in execute(path, colab)['check("mean")'][0].data["text/plain"]
    assert path.read_bytes() == work


def test_variables_and_random_streams_are_left_as_they_were(lab):
    lab.run(
        "import pickle, random\n"
        "rng, table, log, calls = np.random.default_rng(1), np.zeros(2), {'x': []}, 0\n"
        "def state():\n"
        "    streams = random.getstate(), np.random.get_state(), rng.bit_generator.state\n"
        "    return repr((streams, table, log, calls, 'leaked' in globals()))\n"
        "def mean(x):\n"
        "    global calls, leaked\n"
        "    calls = leaked = calls + 1\n"
        "    table[:] = random.random(), np.random.rand()\n"
        "    log['x'].append(rng.normal())\n"
        "    return x.mean()"
    )
    before = lab.run("state()")
    assert "[ok] mean" in lab.run("check('mean')")
    assert lab.run("state()") == before


def test_a_wrong_name_gets_a_suggestion_and_no_traceback(lab):
    assert "Did you mean `centre`?" in lab.run("check('center')")
    assert 'as in `check("mean")`' in lab.run("check(3.0)")
    assert "[ok] mean" in lab.run(f"{MEAN}\ncheck(mean)")


def test_a_deleted_cell_is_noticed_before_any_save(lab):
    lab.run("size = len", cellId="a")
    lab.run("def mean(x): return sum(x) / size(x)", cellId="b")
    assert "size" not in lab.run("check('mean')")
    said = lab.run("check('mean')", deletedCells=["a"])
    assert "[ok] mean" in said and "No cell defines `size`" in said


def test_an_edit_that_was_not_run_is_noticed(lab):
    lab.run("print('mine')")
    lab.run(MEAN)
    lab.save("print('mine')", WRONG_MEAN)
    assert "version of `mean` has not run here" in lab.run("check('mean')")


def test_stubs_that_are_still_in_the_saved_file_raise_no_alarm(lab):
    lab.run("print('mine')")
    lab.save("print('mine')", "def mean(x):\n    ...", CENTRE)
    lab.run(f"{MEAN}\n{CENTRE}")
    said = lab.run("check('centre')")
    assert "[ok] centre" in said and "`mean`" not in said
    assert "read from mine.ipynb: save" in lab.run("check('why')")


def test_checking_everything_rehearses_the_saved_file(lab):
    cells = [SETUP, "table = {}", "def mean(x): return table['f'](x)"]
    cells.append("tallest = np.random.default_rng().random()")
    for cell in [*cells, "table['f'] = np.mean"]:
        lab.run(cell)
    assert "saved file was not found" in lab.run("check()")
    lab.save(*cells[:2])
    lab.run("\n".join(cells[2:]))
    assert "mine.ipynb does not hold your latest `mean, tallest`" in lab.run("check()")
    lab.save(*cells)
    said = lab.run("check()")
    assert "`mean` works here, but not when mine.ipynb" in said and "KeyError" in said
    assert "`tallest` gets another value" in said
    assert "[XX] mean" in said and "`mine.ipynb`, as saved" in said and "Every example" not in said


def test_several_tasks_can_be_named(lab):
    lab.run(f"{MEAN}\n{CENTRE}")
    for call in ("check('mean', 'centre')", "check(['mean', centre])"):
        said = lab.run(call)
        assert "[ok] mean" in said and "[ok] centre" in said and "this time: 5" in said


def test_a_closed_plot_counts(lab):
    lab.run("import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.close()")
    assert "[..] picture" in lab.run("check('picture')")


@pytest.mark.parametrize(
    ("saved", "said"),
    [
        (["y = [1, 4]", "plt.plot([0, 1], y)"], ""),
        (["y = [1, 4]", "plt.plot(y, [0, 1])"], "has been changed or deleted since it ran"),
        (["y = [1, 4]"], "has been changed or deleted since it ran"),
        (["y = [1, 5]", "plt.plot([0, 1], y)"], "This version of `y` has not run"),
    ],
)
def test_a_plot_is_compared_with_its_cell_in_the_saved_file(lab, saved, said):
    start = "import matplotlib.pyplot as plt"
    for cell in (start, "y = [1, 4]", "plt.plot([0, 1], y)"):
        lab.run(cell)
    time.sleep(0.02)  # A file's time is coarser than the clock.
    lab.save(start, *saved)
    found = lab.run("check('picture')")
    assert said in found and found.count("Note:") == 1 + bool(said)  # One is for the blank id.


def test_the_handout_is_still_found_after_a_change_of_folder(lab):
    code = f"import contextlib\nwith contextlib.chdir({sys.prefix!r}): check('mean')"
    lab.run(MEAN)
    assert "[ok] mean" in lab.run(code)
