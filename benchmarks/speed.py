"""Time the peers, the floor and Gabarito in one run, then each command on small and large inputs.

Whole commands are timed, with the sandbox on and feedback and report written. Every score is
checked. Run it on an idle machine: `make bench`, or `make bench ARGS="--only class"`.
"""

import argparse
import base64
import compileall
import csv
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import cohort
import numpy as np
import psutil
from cohort import cell
from peers import Peers, Timing, at_once, median, require
from steps import steps

REPOSITORY = Path(__file__).resolve().parents[1]
GRADER = Path(sys.executable).with_name("grader")
REPEATS = 3


def say(what: str, timing: Timing, count: int = 1, extra: str = "") -> None:
    each = f"{1000 * timing.wall / count:7.1f} ms wall {1000 * timing.cpu / count:7.1f} ms CPU each"
    print(f"{what:<52} {timing.wall:7.2f} s  {each if count > 1 else ''}  {extra}", flush=True)


class Bench:
    def __init__(self, root: Path, peers: Peers, jobs: int) -> None:
        self.root, self.peers, self.jobs = root, peers, jobs
        self.course, self.out = root / "course", root / "course/results"
        self.handout = peers.handout
        cohort.write_course(self.course, "ls", random_cases=True)
        cohort.write_course(self.course, "same", random_cases=False)
        for folder in ("assignments", "solutions"):
            shutil.copytree(REPOSITORY / folder, self.course / folder, dirs_exist_ok=True)
        self.grader("build", "ls")
        self.grader("build", "same")
        self.grader("import", "imported", peers.root / "nbgrader/source/ls")
        self.grader("build", "imported")

    def grader(self, *arguments: object, cwd: Path | None = None) -> Timing:
        return at_once([[GRADER, *arguments]], cwd or self.course)

    def notebooks(self, numbers, *extra: dict) -> dict[int, str]:
        return {
            n: cohort.notebook([*cohort.answered(self.handout, n, plot=n % 2 == 1), *extra])
            for n in numbers
        }

    def folder(self, texts: dict[int, str], suffix: str = "ipynb") -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.root))
        for number, text in texts.items():
            cohort.write(folder / f"{number:05}.{suffix}", text)
        return folder

    def grade(self, source: Path, id: str = "ls", *options: object) -> Timing:
        """From an empty gradebook. The assignment is built, as the peers' is generated."""
        for path in self.out.glob("gradebook.sqlite*"):
            path.unlink()
        shutil.rmtree(self.out / id / "feedback", ignore_errors=True)
        timing = self.grader("grade", id, source, "--jobs", self.jobs, *options)
        with (self.out / id / "grades.csv").open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        if id in ("ls", "same", "imported"):
            habits = [cohort.habit(int(row["student"])) for row in rows]
            expected = [h.peer_score if id == "imported" else h.our_score for h in habits]
            require([float(row["total"]) for row in rows], expected, "Gabarito")
        require([len(list((self.out / id / "feedback").iterdir()))], [len(rows)], "The pages")
        return timing

    def floor(self, source: Path) -> float:
        script, data = Path(__file__).with_name("floor.py"), self.course / "assignments/ls/data"
        command = [sys.executable, script, source, data, str(self.jobs)]
        return float(subprocess.check_output(command))

    def beside_nbgrader(self, what: str, numbers: range) -> None:
        texts = self.notebooks(numbers)
        source, count = self.folder(texts), len(texts)
        theirs = self.peers.nbgrader(texts, min(self.jobs, count))
        ours = median(lambda: self.grade(source))
        floor = statistics.median(self.floor(source) for _ in range(REPEATS))
        say(f"nbgrader, {what}", theirs, count)
        ratios = f"{theirs.wall / ours.wall:.1f} x nbgrader's throughput"
        if count > 1:
            ratios += f"; {ours.wall / floor:.2f} x the floor's {floor:.2f} s"
        say(f"Gabarito, {what}", ours, count, ratios)
        same = median(lambda: self.grade(source, "same"))
        say("  with exactly the peers' cases", same, count, f"{theirs.wall / same.wall:.1f} x")
        moved = median(lambda: self.grade(source, "imported"))
        say("  with nbgrader's tests, imported", moved, count, f"{theirs.wall / moved.wall:.1f} x")

    def measure_class(self) -> None:
        self.beside_nbgrader("200 notebooks", range(200))
        self.beside_nbgrader("the 100 with no plot", range(0, 200, 2))

    def measure_steps(self) -> None:
        for what, first in (("no plot", 0), ("a plot", 1)):
            source = self.folder(self.notebooks(range(first, 100, 2)))
            print(f"ms by step, {what}:", steps(self.course, source, self.root / what))

    def measure_small(self) -> None:
        self.beside_nbgrader("100 notebooks", range(100))
        self.beside_nbgrader("1 notebook", range(1))
        say("otter-grader, 20 notebooks, no HTML", self.peers.otter(20, self.jobs), 20)

    def measure_scale(self) -> None:
        small = self.grade(self.folder(self.notebooks(range(200))))
        source = self.folder(self.notebooks(range(2000)))
        large = self.grade(source)
        say("2,000 notebooks", large, 2000, f"{large.wall / small.wall:.1f} x the time of 200")
        say("2,000 notebooks, nothing changed", self.grader("grade", "ls", source))
        print(f"2,000 notebooks: {peak_memory(lambda: self.grade(source))} MiB at the peak")

    def measure_commands(self) -> None:
        texts = self.notebooks(range(200))
        source = self.root / "moodle"
        rows = ["Identifier,Full name,Status,Grade,Maximum grade,Last modified (grade)"]
        for n, text in texts.items():
            cohort.write(source / f"Sample {n}_{n + 1000}_assignsubmission_file/ls.ipynb", text)
            rows.append(f"Participant {n + 1000},Sample {n},Submitted for grading,,10.00,-")
        cohort.write(roster := self.root / "worksheet.csv", "\n".join(rows))
        for path in self.out.glob("gradebook.sqlite*"):
            path.unlink()
        grade = ("grade", "ls", source, "--roster", roster)
        self.grader(*grade)
        for what, command in {
            "200 notebooks, nothing changed": grade,
            "export 200 to Moodle": ("export", "ls", "--to", "moodle"),
            "grader --help": ("--help",),
            "build projections": ("build", "projections"),
        }.items():
            say(what, median(lambda command=command: self.grader(*command)))
        for id in ("projections", "pseudoinverse"):
            say(f"audit {id}", self.grader("audit", id))

    def measure_student(self) -> None:
        handout, text = self.out / "ls/handout", self.notebooks([0])[0]
        cohort.write(handout / "mine.ipynb", text)
        theirs = median(lambda: self.peers.validate(text))
        ours = median(lambda: self.grader("check", "mine.ipynb", cwd=handout))
        say("nbgrader validate", theirs)
        say("grader check", ours, extra=f"{ours.wall / theirs.wall:.2f} of its time")
        import nbclient
        import nbformat

        timed = (
            "import statistics, timeit\nfrom grader import check\ncheck('pinv')\n"
            "times = timeit.repeat(lambda: check('pinv'), number=1, repeat=21)"
        )
        extra = cell(timed), cell("print(1000 * statistics.median(times))")
        live = nbformat.reads(self.notebooks([0], *extra)[0], 4)
        nbclient.execute(live, cwd=handout)
        print(f"check('pinv') in a running kernel: {float(live.cells[-1].outputs[0].text):.1f} ms")

    def measure_inputs(self) -> None:
        plain = range(0, 200, 2)
        modules = {
            n: "\n\n".join(
                one["source"]
                for one in cohort.answered(self.handout, n, plot=False)
                if one["cell_type"] == "code"
            )
            for n in plain
        }
        say("100 modules", self.grade(self.folder(modules, "py")), 100)
        heavy = cell("import scipy.linalg, scipy.stats, seaborn\nfrom sklearn import linear_model")
        source = self.folder(self.notebooks(plain, heavy))
        say("100 that import scipy, scikit-learn and seaborn", self.grade(source), 100)
        picture = base64.b64encode(np.random.default_rng(0).bytes(15 << 20)).decode()
        saved = {"output_type": "display_data", "metadata": {}, "data": {"image/png": picture}}
        source = self.folder(self.notebooks(plain[:40], {**cell("pass"), "outputs": [saved]}))
        say("40 notebooks of 20 MB", self.grade(source), 40)
        self.measure_large_arrays()
        for id in ("projections", "pseudoinverse"):
            samples = [
                p for p in sorted((REPOSITORY / "samples" / id).iterdir()) if "hang" not in p.name
            ]
            source = Path(tempfile.mkdtemp(dir=self.root))
            for n in range(200):
                sample = samples[n % len(samples)]
                shutil.copy(sample, source / f"{n}{sample.suffix}")
            self.grader("build", id)
            say(f"200 samples of {id}", self.grade(source, id), 200)

    def measure_large_arrays(self) -> None:
        answer = "def centre(X):\n    return X - X.mean(axis=0)\n"
        for path, text in {
            "assignments/large/spec.py": '"""Large"""\nfrom grader import task\n'
            '@task(points=1)\ndef centre(X):\n    """Centre the columns."""\n',
            "solutions/large/solution.py": answer,
            "solutions/large/hidden.py": "from grader import case, hidden\n"
            '@hidden("centre")\ndef big(rng):\n    """32 MB each way."""\n'
            "    yield case(X=rng.normal(size=(2000, 2000)))\n",
        }.items():
            cohort.write(self.course / path, text)
        say("build with a 32 MB array", self.grader("build", "large"))
        source = self.folder(dict.fromkeys(range(40), answer), "py")
        say("40 that take and return a 32 MB array", self.grade(source, "large"), 40)


def peak_memory(run) -> int:
    """Of all our processes together, workers too, in MiB. Shared pages count once."""
    thread, peak = threading.Thread(target=run), 0
    thread.start()
    while thread.is_alive():
        total = 0
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
        peak = max(peak, total)
        thread.join(0.1)
    return peak >> 20


if __name__ == "__main__":
    parts = ["class", "steps", "small", "scale", "commands", "student", "inputs"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, required=True, help="the folder with nbgrader in it")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    compileall.compile_dir(REPOSITORY / "grader", quiet=1)  # As pip does, and did for the peers.
    with tempfile.TemporaryDirectory() as temporary:
        bench = Bench(Path(temporary), Peers(args.peers, Path(temporary)), args.jobs)
        for part in args.only:
            getattr(bench, f"measure_{part}")()
