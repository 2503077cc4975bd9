"""A student at work in real JupyterLab, in Chromium, with two handouts in one folder."""

import os
import re
import subprocess
import sys
import time

import pytest
from handouts import CENTRE, MEAN, answer, unpacked
from support import make_course

from grader import handout, suite

PLOT = "import matplotlib.pyplot as plt; plt.plot([0, 1, 2], heights)"
OTHER_SPEC = """
from grader import case, task

@task(points=1, examples=[case(x=2, y=4)])
def mean(x, y):
    "The mean of two numbers."
"""
LISTENING = re.compile(r"(http://127.0.0.1:\d+/lab)(\?token=\w+)\n")
PATIENCE = 180_000  # Milliseconds.
NOTEBOOK = "jupyterapp.shell.currentWidget"


class Lab:
    """Edits by keyboard, and runs and saves by the commands behind JupyterLab's menus."""

    def __init__(self, page):
        self.page = page

    def command(self, name):
        self.page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)

    def select(self, text):
        """The first code cell that holds `text`."""
        self.page.evaluate(
            f"""text => {{
                const notebook = {NOTEBOOK}.content;
                notebook.deselectAll();
                notebook.activeCellIndex = notebook.widgets.findIndex(
                    ({{model}}) => model.type == "code" && model.sharedModel.source.includes(text));
            }}""",
            text,
        )

    def retype(self, text, source):
        self.select(text)
        self.page.locator(".jp-Cell.jp-mod-active .cm-content").click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(source)

    def run(self, text):
        """Returns what the cell shows."""
        self.select(text)
        self.command("notebook:run-cell")
        script = f"{NOTEBOOK}.content.activeCell.model.outputs.toJSON()"
        outputs = self.page.evaluate(script)
        assert not [output for output in outputs if output["output_type"] == "error"]
        return "".join(output.get("data", {}).get("text/plain", "") for output in outputs)

    def save(self):
        self.command("docmanager:save")
        self.page.wait_for_function(f"!{NOTEBOOK}.context.model.dirty")

    def shown(self):
        return self.page.locator(".jp-Cell.jp-mod-active .gabarito").inner_text()


@pytest.fixture(scope="module")
def folder(tmp_path_factory, means_zip, runner):
    folder = unpacked(means_zip(), tmp_path_factory.mktemp("homework"))
    solution = "def mean(x, y): return (x + y) / 2"
    course = make_course(tmp_path_factory.mktemp("other"), "a", spec=OTHER_SPEC, solution=solution)
    unpacked(handout.write_handout(course, suite.ensure(course, "a", runner), None), folder)
    path = answer(folder / "means.ipynb", MEAN, CENTRE)
    text = path.read_text("utf-8").replace("# Draw the plot here.", PLOT)
    path.write_text(text.replace(r"STUDENT_ID = \"\"", "STUDENT_ID = 42"), "utf-8")
    return folder


@pytest.fixture(scope="module")
def address(folder, tmp_path_factory):
    home = tmp_path_factory.mktemp("jupyter")
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--expose-app-in-browser"),
        # These keep it from asking the internet for anything.
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        *("--LabApp.extension_manager=readonly", "--LabApp.news_url="),
    ]
    with (home / "log").open("w") as log:
        server = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options],
            cwd=folder,
            env={**os.environ, **dict.fromkeys(places, str(home))},
            stdout=log,
            stderr=log,
        )
    try:
        deadline = time.monotonic() + PATIENCE / 1000
        while not (said := LISTENING.search((home / "log").read_text())):
            assert server.poll() is None and time.monotonic() < deadline, (home / "log").read_text()
            time.sleep(0.2)
        yield f"{said[1]}/tree/means.ipynb{said[2]}"
    finally:
        server.terminate()
        server.wait()


@pytest.fixture(scope="module")
def opened(browser, address):
    page = browser.new_page(viewport={"width": 1200, "height": 1000})
    page.set_default_timeout(PATIENCE)
    page.goto(address)
    page.wait_for_function(f"window.{NOTEBOOK.replace('.', '?.')}?.sessionContext?.isReady")
    lab = Lab(page)
    for text in ("from grader import check", "STUDENT_ID = 42", "def mean", "def centre", PLOT):
        lab.run(text)
    yield lab
    page.close()


@pytest.fixture
def lab(opened):
    """A notebook that is right and saved. Each test leaves it so."""
    opened.save()
    return opened


def test_a_right_notebook_gets_the_all_clear_for_its_own_assignment(lab):
    assert "[ok] mean" in lab.run('check("mean")')
    lab.run("check()")
    assert "Every example passed" in lab.shown() and "means.ipynb, as saved" in lab.shown()


def test_a_plot_that_was_edited_and_not_run_is_not_vouched_for(lab):
    lab.retype(PLOT, PLOT.replace("[0, 1, 2], heights", "heights, [0, 1, 2]"))
    lab.save()
    for call in ('check("picture")', "check()"):
        said = lab.run(call)
        assert "changed or deleted since it ran" in said and "Not ready to hand in" in said
    lab.retype("plt.plot", f"{PLOT}; plt.close()")
    lab.run("plt.plot")
    lab.save()
    for call in ('check("picture")', "check()"):
        said = lab.run(call)
        assert "[..] picture" in said and "Not ready" not in said


def test_a_file_that_fails_from_a_clean_start_loses_its_ticks(lab):
    lab.retype("def mean", "table = {}\ndef mean(x): return table['f'](x)")
    lab.run("def mean")
    lab.retype("tallest = ...", "table['f'] = np.mean")
    lab.run("np.mean")
    lab.retype("np.mean", "tallest = ...")
    lab.save()
    assert "[ok] mean" in lab.run('check("mean")')
    said = lab.run("check()")
    assert "[XX] mean" in said and "`mean` works here, but not when means.ipynb" in said
    assert "Tasks to fix: 2 of 7" in lab.shown() and "Every example passed" not in lab.shown()
    lab.retype("def mean", MEAN)
    lab.run("def mean")


def test_a_deleted_plot_is_blank(lab):
    lab.select("plt.plot")
    lab.command("notebook:delete-cell")
    lab.save()
    for call in ('check("picture")', "check()"):
        assert "[  ] picture" in lab.run(call)
    lab.command("notebook:undo-cell-action")
    lab.run("plt.plot")
