"""Time classes in which running code only once matters, beside another release of Gabarito.

    python benchmarks/reruns.py --beside /path/to/another/bin/grader

Whole commands are timed, from an empty gradebook, and every score is checked.
"""

import argparse
import csv
import sys
import tempfile
from pathlib import Path

import cohort
from cohort import cell
from peers import Timing, at_once, require


def spend(seconds: float, statement: str) -> str:
    """Code that repeats `statement` for so much CPU time, on any machine."""
    return (
        f"import time\nuntil = time.process_time() + {seconds}\n"
        f"while time.process_time() < until:\n    {statement}"
    )


SLOW_LOAD = cohort.LOAD + "\n" + spend(0.2, 'df = pd.read_csv("housing.csv")')
CRASH = "import ctypes\nctypes.string_at(0)"
CLASSES = {
    "100 notebooks whose given cell loads data for 0.2 s": (100, SLOW_LOAD, []),
    "1 notebook that computes for 3 s, then crashes twice": (
        1,
        cohort.LOAD,
        [spend(3, "np.linalg.svd(X, full_matrices=False)"), CRASH, CRASH],
    ),
}


def grade(grader: Path, count: int, setup: str, last_cells: list[str], jobs: int) -> Timing:
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        cohort.write_course(root, "ls", random_cases=True)
        spec = root / "assignments/ls/spec.py"
        spec.write_text(spec.read_text().replace(repr(cohort.LOAD), repr(setup)))
        exercises = (text for one in cohort.EXERCISES for text in (one.define(), one.visible))
        handout = [cell(source) for source in (setup, *exercises, *last_cells)]
        for number in range(count):
            cells = cohort.answered(handout, number, plot=False)
            cohort.write(root / f"class/{number:05}.ipynb", cohort.notebook(cells))
        at_once([[grader, "build", "ls"]], root)
        timing = at_once([[grader, "grade", "ls", "class", "--jobs", jobs]], root)
        with (root / "results/ls/grades.csv").open(encoding="utf-8-sig") as file:
            totals = [float(row["total"]) for row in csv.DictReader(file)]
        require(totals, [cohort.habit(number).our_score for number in range(count)], str(grader))
        return timing


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", type=Path, required=True, help="another release's `grader`")
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    graders = args.beside, Path(sys.executable).with_name("grader")
    for what, settings in CLASSES.items():
        theirs, ours = (grade(grader, *settings, args.jobs) for grader in graders)
        print(
            f"{what}: {ours.wall:.2f} s against {theirs.wall:.2f} s, "
            f"{theirs.wall / ours.wall:.1f} x; in CPU time, {theirs.cpu / ours.cpu:.1f} x"
        )
