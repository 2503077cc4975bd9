import json
import os
import pickle

import pytest
from intake_support import (
    DOUBLE,
    HALVE,
    LIMITS,
    OUTLINE,
    STARTER,
    WORK,
    handed_in,
    ipynb,
    tarred,
    write,
    zipped,
)

from grader import intake
from grader.model import Cell, GraderError, Unreadable
from grader.program import reading
from grader.program.choosing import program_at, program_of
from grader.program.records import Files, SubmittedFile

NOTEBOOK = ipynb(WORK)
CELLS = (Cell("code", WORK),)


def chosen(**files):
    """Later files are newer. `a_py` stands for `a.py`."""
    by_path = {
        ".".join(name.rsplit("_", 1)): SubmittedFile(content.encode(), time)
        for time, (name, content) in enumerate(files.items())
    }
    return program_of(Files(by_path), OUTLINE)


@pytest.mark.parametrize(
    "name",
    ["hw (1).ipynb", "Cópia de hw.ipynb", "HW.IPYNB", "hw.ipynb.txt", "hw.ipynb.json", "hw.json"]
    + ["hw", "hw.py", "hw.ipynb (2)", "a/b/c/hw.ipynb"],
)
def test_a_notebook_is_found_under_any_name(tmp_path, name):
    program = handed_in(tmp_path, {name: NOTEBOOK})
    assert (program.cells, program.notebook, program.notes) == (CELLS, True, ())


@pytest.mark.parametrize("name", ["hw.py", "HW.PY", "hw.py.txt", "hw.txt", "hw", "hw.ipynb"])
def test_a_module_is_found_under_any_name(tmp_path, name):
    program = handed_in(tmp_path, {name: WORK})
    assert (program.cells, program.notebook) == (CELLS, False)


@pytest.mark.parametrize(
    "files",
    [
        {"hw.zip": zipped({"hw/hw.ipynb": NOTEBOOK, "__MACOSX/hw/._hw.ipynb": b"\0\5\26\7"})},
        {"hw.ZIP": zipped({"hw\\hw.ipynb": NOTEBOOK})},
        {"hw.ipynb": zipped({"hw.ipynb": NOTEBOOK})},
        {"hw.tar.gz": tarred({"./hw.ipynb": NOTEBOOK})},
        {"hw.tar.xz": tarred({"hw.ipynb": NOTEBOOK}, "w:xz")},
        {"hw.zip": zipped({"inner.tar": tarred({"hw.ipynb": NOTEBOOK}, "w")})},
        {"hw.ipynb": NOTEBOOK, ".ipynb_checkpoints/hw-checkpoint.ipynb": ipynb(WORK, "block = 1")},
        {"hw.ipynb": NOTEBOOK, "venv/lib/x.py": WORK, ".git/HEAD": "x", ".DS_Store": b"\0"},
    ],
)
def test_archives_are_opened_and_clutter_is_ignored(tmp_path, files):
    program = handed_in(tmp_path, files)
    assert (program.cells, program.files, program.notes) == (CELLS, {}, ())


@pytest.mark.parametrize("text", [WORK, NOTEBOOK], ids=["module", "notebook"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encoding_and_newlines_make_no_difference(tmp_path, text, encoding, newline):
    content = text.replace("\n", newline).encode(encoding)
    assert handed_in(tmp_path, {"lição.py": content}).cells == CELLS


def test_metadata_ids_kernel_and_outputs_play_no_part(tmp_path):
    cell = {"cell_type": "code", "id": "same", "source": WORK, "outputs": [{"x": float("nan")}]}
    raw = {"cell_type": "raw", "source": ["a\r\n", "\ud83d"]}
    tree = {"metadata": {"kernelspec": {"name": "ir"}}, "cells": [raw, cell, {}, cell]}
    cells = handed_in(tmp_path, {"hw.ipynb": json.dumps(tree)}).cells
    assert cells == (Cell("markdown", "a\n?"), *CELLS, Cell("code", ""), *CELLS)


def test_padding_after_a_module_is_dropped(tmp_path):
    assert handed_in(tmp_path, {"hw.py": WORK + "\0" * 4000}).cells == CELLS


def test_version_3_is_read(tmp_path):
    cells = [
        {"cell_type": "heading", "level": 2, "source": ["Title"], "metadata": {}},
        {"cell_type": "code", "input": WORK.splitlines(True), "language": "python", "outputs": []},
    ]
    tree = {"metadata": {"name": ""}, "nbformat": 3, "worksheets": [{"cells": cells}]}
    program = handed_in(tmp_path, {"hw.ipynb": json.dumps(tree)})
    assert program.cells == (Cell("markdown", "## Title"), *CELLS)


def test_an_exported_notebook_is_passed_on_unchanged(tmp_path):
    source = f"# In[1]:\n\nget_ipython().run_line_magic('matplotlib', 'inline')\n%time x\n{WORK}"
    assert handed_in(tmp_path, {"hw.py": source}).cells == (Cell("code", source),)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"hw.ipynb": NOTEBOOK[:-30]}, "cut short"),
        ({"hw.ipynb": NOTEBOOK.replace('"cell_type"', '<<<<<<< HEAD\n"cell_type"')}, "line 4"),
        ({"hw.ipynb": ""}, "empty"),
        ({"hw.py": " \n"}, "empty"),
        ({"hw.ipynb": ipynb()}, "empty"),
        ({"hw.pdf": "%PDF-1.7"}, "only: hw.pdf"),
        ({"hw.py": "%PDF-1.7"}, "neither"),
        ({"hw.py": b"\x89PNG\0\0\0\xff\1"}, "neither"),
        ({"hw.ipynb": "<!DOCTYPE html><p>"}, "neither"),
        ({"hw.ipynb": '{"cells": 3}'}, "neither"),
        ({"hw.ipynb": '{"cells":' + "[" * 100_000}, "neither|cut short"),
        ({"hw.ipynb": "https://example.org/my-notebook"}, "neither"),
        ({"notes.txt": "I could not do it."}, "only: notes.txt"),
        ({"hw.zip": zipped({"hw.py": WORK})[:-25]}, "damaged"),
        ({"hw.ipynb": NOTEBOOK[:-30], "hw.py": STARTER}, "cut short"),
        ({"hw.py": WORK + "\n" * 200_000}, "over 200000 lines"),
        ({"hw.ipynb": '{"cells":[' + "{}," * 10_000 + "{}]}"}, "over 10000 cells"),
        ({"hw.ipynb": '{"cells":[' + "{}," * 2_000_000 + "{}]}"}, "too many parts"),
        ({}, "no files"),
    ],
)
def test_what_cannot_be_run_is_unreadable_and_says_why(tmp_path, files, cause):
    with pytest.raises(Unreadable, match=cause):
        handed_in(tmp_path, files)


def test_a_damaged_file_beside_the_work_is_only_noted():
    program = chosen(hw_py=WORK, old_ipynb=NOTEBOOK[:-30])
    assert program.filename == "hw.py"
    assert "`old.ipynb` is cut short" in str(program.notes[0])


def test_the_choice_is_by_tasks_then_name_then_age_and_is_noted():
    assert chosen(mine_py=WORK, hw_py=DOUBLE).filename == "mine.py"
    assert chosen(hw_py=WORK, mine_py=WORK).filename == "hw.py"
    assert chosen(b_py=WORK, a_py=WORK).filename == "a.py"
    assert "`b.py` was graded, and not: a.py" in str(chosen(a_py=WORK, b_py=WORK).notes[0])


@pytest.mark.parametrize(
    "work",
    [
        DOUBLE,
        "%matplotlib inline\n!pip install x\n" + DOUBLE,
        "%%time\n" + DOUBLE,
        "print(“x”)\n" + DOUBLE,
        "def double(x):\n    return 2 − x\n",
        "try:\n    def double(x): return 2 * x\nexcept Exception:\n    pass\n",
        "def\xa0double(x):\n    return 2 * x\n",
        "double = lambda x: 2 * x",
        'block = {"a": True, "b": None}',
        DOUBLE + STARTER,
        "def doubel(x):\n    return 2 * x\n",
        "x = 1\n" * 50_000 + DOUBLE,
    ],
    ids=range(12),
)
def test_an_untouched_starter_never_wins(work):
    assert chosen(mine_py=work, hw_py=STARTER, hw_ipynb=ipynb(STARTER)).filename == "mine.py"
    assert chosen(mine_ipynb=ipynb(work), hw_py=STARTER).filename == "mine.ipynb"


def test_the_starters_helpers_and_other_stubs_are_not_taken_for_the_students_work():
    given = {
        "lab_ipynb": ipynb("import plots", STARTER),
        "plots_py": "import grid\ndef draw(x): return x",
        "part_py": "def double(x): ...",
        "grid_py": "def make(): return 1",
        "costs_py": "import numpy as np\ndef loss(x):\n    raise NotImplementedError",
    }
    assert chosen(**given).filename == "lab.ipynb"
    assert chosen(**given, mine_py="def doubel(x): return 2 * x").filename == "mine.py"


def test_a_copy_of_the_spec_never_wins():
    spec = 'block = true_false(points=1, statement="Which hold?", items={})'
    assert chosen(mine_py="def doubel(x): return x", spec_py=spec).filename == "mine.py"


@pytest.mark.parametrize("line", ["from hw import *", "from hw import double", "%run hw.py"])
def test_a_notebook_may_import_answers_from_a_sibling(line):
    program = chosen(main_ipynb=ipynb(line, HALVE), hw_py=DOUBLE)
    assert (program.filename, program.notes) == ("main.ipynb", ())
    assert program.files == {"hw.py": DOUBLE.encode()}


def test_stubs_that_hide_an_import_do_not_count():
    program = chosen(hw_py=WORK, hw_ipynb=ipynb("from hw import *", STARTER))
    assert program.filename == "hw.py"


def test_modules_that_import_each_other_are_chosen_among():
    a, b = "from b import *\n" + DOUBLE, "from a import *"
    assert chosen(b_py=b, a_py=a).filename == "a.py"


def test_siblings_are_placed_from_the_main_file(tmp_path):
    files = {
        "work/hw.py": "import helpers, shared\n" + WORK,
        "work/helpers (1).py": "é = 1".encode("cp1252"),
        "work/data/own.csv": "1,2",
        "work/report.pdf": "%PDF-",
        "shared.py": "s = 1",
    }
    program = handed_in(tmp_path, files)
    assert program.files == {
        "helpers (1).py": "é = 1".encode(),
        "helpers.py": "é = 1".encode(),
        "data/own.csv": b"1,2",
        "shared.py": b"s = 1",
    }
    assert program.notes == ()


def test_a_sibling_named_as_a_library_is_not_the_submission():
    assert chosen(mine_py=WORK, numpy_py="def array(x): return x", grader_py="x = 1").cells == CELLS


def test_zipped_data_stays_readable_as_a_zip(tmp_path):
    data = zipped({"own.csv": "1,2"})
    program = handed_in(tmp_path, {"hw.py": WORK, "data.zip": data})
    assert program.files == {"data.zip": data, "data/own.csv": b"1,2"}


def test_one_file_brings_only_the_modules_that_it_imports(tmp_path):
    files = {
        "hw.ipynb": ipynb("import numpy, a as b\nfrom grader import check", WORK),
        "a.py": "from pack.inner import x",
        "pack/inner.py": "import a",
        "grader.py": "",
        "hw.py": STARTER,
    }
    program = program_at(write(tmp_path, files) / "hw.ipynb", OUTLINE, LIMITS)
    assert set(program.files) == {"a.py", "pack/inner.py"}
    with pytest.raises(GraderError, match="no file"):
        program_at(tmp_path / "absent.py", OUTLINE, LIMITS)


def test_the_fingerprint_follows_content_and_order_but_not_times(tmp_path):
    def fingerprint(content, a, b):
        write(tmp_path, {"a.py": content, "b.py": WORK})
        for name, time in [("a.py", a), ("b.py", b)]:
            os.utime(tmp_path / name, (time, time))
        files = reading.read(intake.submission_at(tmp_path, LIMITS), LIMITS)
        return reading.fingerprint(pickle.loads(pickle.dumps(files)))

    assert fingerprint(WORK, 1, 2) == fingerprint(WORK, 50, 60)
    assert fingerprint(WORK, 1, 2) not in (fingerprint(DOUBLE, 1, 2), fingerprint(WORK, 2, 1))
