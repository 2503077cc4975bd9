"""The floor: a class's libraries imported once, and each student's code run once in a fork.

    python floor.py SUBMISSIONS DATA JOBS

It saves each plot, as a notebook would, and does nothing else: no sandbox, no cases and no pages.
Lines of IPython's own syntax are left out. It prints the seconds that followed its warm-up.
"""

import ast
import gc
import io
import json
import os
import re
import shutil
import signal
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MPLBACKEND="agg")

MAGIC = re.compile(r"^([ \t]*)[%!].*", re.MULTILINE)
STATEMENT_SECONDS = 20  # Gabarito's default, so that a hang costs both the same.


def cells_of(submission: Path) -> list[str]:
    """The code of a notebook or a script, or of all those in a student's folder."""
    if submission.is_dir():
        files = sorted(submission.rglob("*.ipynb")) or sorted(submission.rglob("*.py"))
        return [cell for file in files for cell in cells_of(file)]
    if submission.suffix == ".py":
        return [submission.read_text(errors="replace")]
    cells = json.loads(submission.read_bytes())["cells"]
    code = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    return [MAGIC.sub(r"\1pass", source) for source in code]


def execute(source: str, scope: dict) -> None:
    """A statement that fails does not stop the next."""
    with suppress(SyntaxError):
        for statement in ast.parse(source).body:
            signal.alarm(STATEMENT_SECONDS)
            with suppress(Exception, SystemExit):
                exec(compile(ast.Module([statement], []), "<cell>", "exec"), scope)
            signal.alarm(0)


def save_plots(*args: object, **options: object) -> None:
    if plt := sys.modules.get("matplotlib.pyplot"):
        for number in plt.get_fignums():
            with suppress(Exception):
                plt.figure(number).savefig(io.BytesIO())
        plt.close("all")


def warm(programs: list[list[str]]) -> None:
    lines = {line for cells in programs for cell in cells for line in cell.splitlines()}
    for line in sorted(lines):
        if line.startswith(("import ", "from ")):
            execute(line, {})
    if plt := sys.modules.get("matplotlib.pyplot"):
        plt.show = save_plots
        if any("plt." in line for line in lines):
            plt.plot([1, 2])
            save_plots()
    gc.freeze()


def run(submission: Path, cells: list[str], folder: str, data: Path) -> None:
    for source in (data, submission):
        if source.is_dir():
            shutil.copytree(source, folder, dirs_exist_ok=True)
    os.chdir(folder)
    sys.path.insert(0, folder)
    scope = {"__name__": "__main__"}
    for cell in cells:
        execute(cell, scope)
        save_plots()


def time_out(*frame: object) -> None:
    raise TimeoutError


def main(submissions: Path, data: Path, jobs: int) -> float:
    programs = {path: cells_of(path) for path in sorted(submissions.iterdir())}
    signal.signal(signal.SIGALRM, time_out)
    warm(list(programs.values()))
    started = time.perf_counter()
    with tempfile.TemporaryDirectory() as root:
        for number, (path, cells) in enumerate(programs.items()):
            if number >= jobs:
                os.wait()
            if os.fork() == 0:
                try:
                    run(path, cells, tempfile.mkdtemp(dir=root), data)
                finally:
                    os._exit(0)
        for _ in range(min(jobs, len(programs))):
            os.wait()
    return time.perf_counter() - started


if __name__ == "__main__":
    gc.set_threshold(50_000)  # As Gabarito does while it imports.
    sys.stdout = sys.stderr = io.StringIO()
    seconds = main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), int(sys.argv[3]))
    print(seconds, file=sys.__stdout__, flush=True)
    os._exit(0)  # Unloading the libraries is no part of the floor.
