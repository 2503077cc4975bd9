"""The floor: a warm fork that only runs each notebook's code and saves its plot.

Usage: floor.py FOLDER JOBS, in a folder that holds the data. Prints seconds, warm-up left out.
"""

import gc
import io
import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MPLBACKEND="agg")


def run(path: Path) -> None:
    scope: dict = {}
    for cell in json.loads(path.read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            with suppress(Exception):
                exec("".join(cell["source"]), scope)


def in_fork(work, *arguments) -> int:
    if (pid := os.fork()) == 0:
        work(*arguments)
        os._exit(0)
    return pid


def one_by_one(paths: list[Path]) -> None:
    for path in paths:
        os.waitpid(in_fork(run, path), 0)


if __name__ == "__main__":
    import matplotlib.pyplot as plt

    plt.show = lambda: (plt.savefig(io.BytesIO()), plt.close())
    notebooks, jobs = sorted(Path(sys.argv[1]).iterdir()), int(sys.argv[2])
    for path in notebooks[:2]:
        run(path)
    gc.freeze()
    started = time.perf_counter()
    lanes = [
        notebooks[j * len(notebooks) // jobs : (j + 1) * len(notebooks) // jobs]
        for j in range(jobs)
    ]
    for pid in [in_fork(one_by_one, lane) for lane in lanes]:
        os.waitpid(pid, 0)
    print(time.perf_counter() - started)
