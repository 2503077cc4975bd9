"""Time the peers, the floor and Gabarito in one run, then each command on small and large inputs.

Whole commands are timed, with the sandbox on and feedback and report written. Every score is
checked. Run it on an idle machine: `make bench`, or `make bench ARGS="--only class"`.
"""

import argparse
import base64
import compileall
import csv
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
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
_LOOK_SECONDS = 0.25  # Measuring memory more often would slow the run that is being timed.


def say(what: str, timing: Timing, count: int = 1, extra: str = "") -> None:
    each = f"{1000 * timing.wall / count:7.1f} ms wall {1000 * timing.cpu / count:7.1f} ms CPU each"
    print(f"{what:<52} {timing.wall:7.2f} s  {each if count > 1 else ''}  {extra}", flush=True)


class Bench:
    def __init__(self, root: Path, peers: Peers, jobs: int, size: int) -> None:
        self.root, self.peers, self.jobs, self.size = root, peers, jobs, size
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
        floor = self.floor(source)
        say(f"nbgrader, {what}", theirs, count)
        ratios = f"{theirs.wall / ours.wall:.1f} x nbgrader's throughput"
        if count > 1:
            ratios += f"; {ours.wall / floor:.2f} x the floor's {floor:.2f} s"
        say(f"Gabarito, {what}", ours, count, ratios)
        same = self.grade(source, "same")
        say("  with exactly the peers' cases", same, count, f"{theirs.wall / same.wall:.1f} x")
        moved = self.grade(source, "imported")
        say("  with nbgrader's tests, imported", moved, count, f"{theirs.wall / moved.wall:.1f} x")

    def measure_class(self) -> None:
        self.beside_nbgrader(f"{self.size} notebooks", range(self.size))

    def measure_plain(self) -> None:
        self.beside_nbgrader("the half with no plot", range(0, self.size, 2))

    def measure_steps(self) -> None:
        for what, first in (("no plot", 0), ("a plot", 1)):
            source = self.folder(self.notebooks(range(first, self.size // 2, 2)))
            print(f"ms by step, {what}:", steps(self.course, source, self.root / what))

    def measure_small(self) -> None:
        self.beside_nbgrader(f"{self.size // 2} notebooks", range(self.size // 2))
        self.beside_nbgrader("1 notebook", range(1))
        say("otter-grader, 20 notebooks, no HTML", self.peers.otter(20, self.jobs), 20)

    def measure_scale(self) -> None:
        small, count = self.grade(self.folder(self.notebooks(range(self.size)))), 10 * self.size
        source = self.folder(self.notebooks(range(count)))
        large, peak = with_peak_memory(lambda: self.grade(source))
        ratio = f"{large.wall / small.wall:.1f} x the time of {self.size}; {peak} MiB at the peak"
        say(f"{count} notebooks", large, count, ratio)
        say(f"{count} notebooks, nothing changed", self.grader("grade", "ls", source))

    def afresh(self, command: str, id: str) -> Timing:
        """Build or audit, with nothing kept from the last time."""
        (self.out / id / f"{command}.cache").unlink(missing_ok=True)
        return self.grader(command, id)

    def measure_commands(self) -> None:
        texts = self.notebooks(range(self.size))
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
            f"{self.size} notebooks, nothing changed": grade,
            f"export {self.size} to Moodle": ("export", "ls", "--to", "moodle"),
            "grader --help": ("--help",),
        }.items():
            say(what, median(lambda command=command: self.grader(*command)))
        say("build projections", median(lambda: self.afresh("build", "projections")))
        for id in ("projections", "pseudoinverse"):
            self.grader("build", id)
            say(f"audit {id}", self.afresh("audit", id))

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
        plain = range(0, self.size, 2)
        modules = {
            n: "\n\n".join(
                one["source"]
                for one in cohort.answered(self.handout, n, plot=False)
                if one["cell_type"] == "code"
            )
            for n in plain
        }
        say(f"{len(plain)} modules", self.grade(self.folder(modules, "py")), len(plain))
        heavy = cell("import scipy.linalg, scipy.stats, seaborn\nfrom sklearn import linear_model")
        source = self.folder(self.notebooks(plain, heavy))
        say("As many that import scipy, scikit-learn and seaborn", self.grade(source), len(plain))
        picture = base64.b64encode(np.random.default_rng(0).bytes(15 << 20)).decode()
        saved = {"output_type": "display_data", "metadata": {}, "data": {"image/png": picture}}
        few = self.size // 5
        source = self.folder(self.notebooks(plain[:few], {**cell("pass"), "outputs": [saved]}))
        say(f"{few} notebooks of 20 MB", self.grade(source), few)
        self.measure_large_arrays(few)
        for id in ("projections", "pseudoinverse"):
            samples = [
                p for p in sorted((REPOSITORY / "samples" / id).iterdir()) if "hang" not in p.name
            ]
            source = Path(tempfile.mkdtemp(dir=self.root))
            for n in range(self.size):
                sample = samples[n % len(samples)]
                shutil.copy(sample, source / f"{n}{sample.suffix}")
            self.grader("build", id)
            say(f"{self.size} samples of {id}", self.grade(source, id), self.size)

    def measure_large_arrays(self, count: int) -> None:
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
        source = self.folder(dict.fromkeys(range(count), answer), "py")
        say(f"{count} that take and return a 32 MB array", self.grade(source, "large"), count)


def with_peak_memory(run) -> tuple[Timing, int]:
    """Also the MiB of all our processes together, workers too. Shared pages count once."""
    peak = 0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(run)
        while wait([running], _LOOK_SECONDS).not_done:
            total = 0
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    total += process.memory_full_info().pss
            peak = max(peak, total)
    return running.result(), peak >> 20


if __name__ == "__main__":
    parts = ["class", "plain", "steps", "small", "scale", "commands", "student", "inputs"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, required=True, help="the folder with nbgrader in it")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--size", type=int, default=200, help="of the class; the rest follows it")
    args = parser.parse_args()
    compileall.compile_dir(REPOSITORY / "grader", quiet=1)  # As pip does, and did for the peers.
    with tempfile.TemporaryDirectory() as temporary:
        bench = Bench(Path(temporary), Peers(args.peers, Path(temporary)), args.jobs, args.size)
        for part in args.only:
            getattr(bench, f"measure_{part}")()
