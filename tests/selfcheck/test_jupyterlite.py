"""`check()` with nothing installed, in JupyterLite's kernel under Pyodide, run by Node."""

import json
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from handouts import answer, unpacked
from support import REPOSITORY

from grader import handout, suite
from grader.handout.students_half import IN_A_NOTEBOOK

PYODIDE = REPOSITORY / ".venv/pyodide"
LINE = "def project_onto_line(b, y):\n    return b * (b @ y) / (b @ b)"
GRADIENT = "def gradient(X, y, w):\n    return scale['two'] * X.T @ (X @ w - y)\nscale = {}"


@pytest.fixture(scope="module")
def report(shipped, runner, tmp_path_factory):
    """The student's `gradient` works only thanks to a cell that the saved notebook lacks."""
    if not (shutil.which("node") and (PYODIDE / ".ready").exists()):
        pytest.skip("Pyodide is not set up: install npm, then run `make test`")
    archive = handout.write_handout(shipped, suite.ensure(shipped, "projections", runner), "pt-BR")
    folder = unpacked(archive, tmp_path_factory.mktemp("drive"))
    saved = json.loads(answer(folder / "projections.ipynb", LINE, GRADIENT).read_text("utf-8"))
    code = [cell["source"] for cell in saved["cells"] if cell["cell_type"] == "code"]
    cells = [source for source in code if not source.startswith("check(")]
    cells += ["scale['two'] = 2", "check('project_onto_line', 'gradient')", "check()"]
    (folder / "cells.json").write_text(json.dumps(cells))
    mounts = {PYODIDE / "libraries": "/wasm", sysconfig.get_path("purelib"): "/pure"}
    command = [
        *("node", Path(__file__).with_name("lite.mjs")),
        PYODIDE / "node_modules/pyodide/pyodide.mjs",
        *(f"{real}={place}" for real, place in (*mounts.items(), (folder, "/drive"))),
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr[-3000:]
    found = json.loads((folder / "report.json").read_text())
    assert found["errors"] == []
    return found


def test_the_first_cell_finds_the_engine_and_names_what_it_needs(report):
    assert report["engine"].startswith("/lib/python")
    assert set(IN_A_NOTEBOOK) <= set(report["asked_for"])
    assert not {"babel", "markdown_it", "nbformat", "psutil", "pytest"} & set(report["modules"])


def test_named_tasks_are_checked_in_the_kernel(report):
    shown = report["shown"][0]
    assert (
        "[ok] project_onto_line" in shown["text/plain"] and "[ok] gradient" in shown["text/plain"]
    )
    assert "exemplos que passaram" in shown["text/html"]


def test_the_saved_file_is_run_in_a_clean_namespace(report):
    [_, said] = (shown["text/plain"] for shown in report["shown"])
    assert "[ok] project_onto_line" in said and "[XX] gradient" in said and "KeyError" in said
    assert "`gradient` funciona aqui, mas não quando projections.ipynb" in said
