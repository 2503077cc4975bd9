"""Run nbgrader and otter-grader on the cohort, as their own manuals do."""

import csv
import json
import os
import resource
import shutil
import subprocess
import tempfile
import textwrap
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cohort
from cohort import EXERCISES, cell

Files = dict[str, bytes]  # One student's, by name.


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float  # Of every descendant that was waited for.

    def __add__(self, other: "Timing") -> "Timing":
        return Timing(self.wall + other.wall, self.cpu + other.cpu)


def at_once(commands: list[list], cwd: Path, env: dict | None = None) -> Timing:
    """Run the commands side by side, and fail if any does."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        running = [
            subprocess.Popen(list(map(str, c)), cwd=cwd, env=env, **streams) for c in commands
        ]
        if any([process.wait() for process in running]):  # noqa: C419
            log.seek(0)
            raise SystemExit(f"{commands} failed:\n{log.read()[-3000:]}")
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return Timing(wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def median(run, repeats: int = 3) -> Timing:
    return sorted((run() for _ in range(repeats)), key=lambda timing: timing.wall)[repeats // 2]


def require(scores: list[float], expected: list[int], who: str) -> None:
    if scores != expected:
        raise SystemExit(f"{who} gave {scores}, not {expected}")


class Peers:
    def __init__(self, programs: Path, root: Path) -> None:
        self.programs, self.root = programs.absolute(), root
        folders = ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR")
        self.env = {
            **os.environ,
            **{name: str(root / name) for name in folders},
            "PATH": f"{self.programs}{os.pathsep}{os.environ['PATH']}",
            "OPENBLAS_NUM_THREADS": "1",
            "OMP_NUM_THREADS": "1",
        }

    def _run(self, cwd: Path, *commands: list) -> Timing:
        return at_once([[self.programs / name, *rest] for name, *rest in commands], cwd, self.env)

    @cached_property
    def handout(self) -> list[dict]:
        """The cells of the cohort's assignment, as nbgrader hands it out."""

        def tagged(source: str, name: str, *, test: bool = False, answer: bool = False) -> dict:
            role = {"grade": test, "solution": answer, "locked": not answer, "task": False}
            points = {"points": 1} if test else {}
            return cell(source, nbgrader={**role, **points, "grade_id": name, "schema_version": 3})

        def between(mark: str, text: str) -> str:
            return f"### BEGIN {mark}\n{text}\n### END {mark}"

        cells = [tagged(cohort.LOAD, "setup")]
        for one in EXERCISES:
            cells.append(cell(f"Write `{one.name}`.", "markdown"))
            cells.append(tagged(one.define(between("SOLUTION", one.answer)), one.name, answer=True))
            cells.append(tagged(one.visible, f"{one.name}_visible", test=True))
            cells.append(
                tagged(between("HIDDEN TESTS", one.hidden), f"{one.name}_hidden", test=True)
            )
        course, data = self.root / "nbgrader", self.root / "table"
        cohort.write_table(data)
        self._generate(course, cohort.notebook(cells), data)
        return json.loads((course / "release/ls/ls.ipynb").read_text())["cells"]

    def _generate(self, course: Path, source: str, data: Path) -> None:
        cohort.write(course / "source/ls/ls.ipynb", source)
        if data.is_dir():
            shutil.copytree(data, course / "source/ls", dirs_exist_ok=True)
        settings = f"c.CourseDirectory.course_id = 'la'\nc.Exchange.root = {str(self.root)!r}\n"
        cohort.write(course / "nbgrader_config.py", "c = get_config()\n" + settings)
        self._run(course, ["nbgrader", "generate_assignment", "ls"])

    def _autograde(self, course: Path, handed_in: list[Files], jobs: int) -> tuple[Timing, list]:
        """Autograde and write feedback. With no parallel mode, `jobs` copies share the class."""
        names = [f"part{index % jobs}-{index}" for index in range(len(handed_in))]
        for name, files in zip(names, handed_in, strict=True):
            folder = course / "submitted" / name / "ls"
            folder.mkdir(parents=True)
            for file, content in files.items():
                (folder / file).write_bytes(content)
        autograde, feedback = (
            self._run(
                course, *(["nbgrader", step, "ls", f"--student=part{j}-*"] for j in range(jobs))
            )
            for step in ("autograde", "generate_feedback")
        )
        self._run(course, ["nbgrader", "export"])
        with (course / "grades.csv").open() as file:
            scores = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
        return autograde + feedback, [scores[name] for name in names]

    def nbgrader(self, notebooks: dict[int, str], jobs: int) -> Timing:
        """On the cohort's notebooks, by their students' numbers."""
        course = Path(tempfile.mkdtemp(dir=self.root)) / "course"
        shutil.copytree(self.root / "nbgrader", course)
        handed_in = [{"ls.ipynb": text.encode()} for text in notebooks.values()]
        timing, scores = self._autograde(course, handed_in, jobs)
        require(scores, [cohort.habit(number).peer_score for number in notebooks], "nbgrader")
        return timing

    def nbgrader_on(self, source: str, data: Path, handed_in: list[Files], jobs: int) -> Timing:
        """On any assignment, given the text of its source notebook and its folder of data."""
        course = Path(tempfile.mkdtemp(dir=self.root))
        self._generate(course, source, data)
        return self._autograde(course, handed_in, jobs)[0]

    def validate(self, text: str) -> Timing:
        folder = self.root / "validate"
        cohort.write(folder / "ls.ipynb", text)
        cohort.write_table(folder)
        return self._run(folder, ["nbgrader", "validate", "ls.ipynb"])

    def otter(self, count: int, jobs: int) -> Timing:
        """Through its API in long-lived processes, which is its quickest way. It writes no HTML."""
        folder = self.root / "otter"
        cohort.write(folder / "ls.ipynb", cohort.notebook(_otter_master()))
        cohort.write_table(folder)
        self._run(folder, ["otter", "assign", "ls.ipynb", "dist"])
        handout = json.loads((folder / "dist/student/ls.ipynb").read_text())
        for number in range(count):
            cells = cohort.answered(handout["cells"], number, plot=number % 2 == 1)
            text = json.loads(cohort.notebook(cells)) | {"metadata": handout["metadata"]}
            cohort.write(folder / f"{number}/ls.ipynb", json.dumps(text))
        [archive] = (folder / "dist/autograder").glob("*.zip")
        script = (
            "import pathlib, sys, otter.api\n"
            "for student in sys.argv[2:]:\n"
            "    got = otter.api.grade_submission(f'{student}/ls.ipynb', sys.argv[1], quiet=True)\n"
            "    pathlib.Path(student, 'score').write_text(str(got.total))\n"
        )
        shares = (["python", "-c", script, archive, *range(j, count, jobs)] for j in range(jobs))
        timing = self._run(folder, *shares)
        scores = [float((folder / f"{number}/score").read_text()) for number in range(count)]
        require(scores, [cohort.habit(number).peer_score for number in range(count)], "otter")
        return timing


def _otter_master() -> list[dict]:
    def block(name: str, *cells: dict, settings: str = "") -> list[dict]:
        return [cell(f"# BEGIN {name}{settings}", "raw"), *cells, cell(f"# END {name}", "raw")]

    def test(name: str, code: str, hidden: bool) -> dict:
        names = ", ".join(["np", name, *(["X", "y"] if "X" in code else [])])
        config = f'""" # BEGIN TEST CONFIG\npoints: 1\nhidden: {hidden}\n""" # END TEST CONFIG'
        call = f"test_{'hidden' if hidden else 'visible'}({names})"
        body = textwrap.indent(code, "    ")
        return cell(f"{config}\ndef {call}:\n{body}\n{call}  # IGNORE")

    settings = "name: ls\nfiles: [housing.csv]\nexport_cell: false\ngenerate: true\n"
    settings += "tests: {ok_format: false, files: true}"
    cells = [cell(f"# ASSIGNMENT CONFIG\n{settings}", "raw"), cell(cohort.LOAD)]
    for one in EXERCISES:
        cells += block(
            "QUESTION",
            cell(f"Write `{one.name}`.", "markdown"),
            *block("SOLUTION", cell(one.define(f"# BEGIN SOLUTION\n{one.answer}\n# END SOLUTION"))),
            *block("TESTS", test(one.name, one.visible, False), test(one.name, one.hidden, True)),
            settings=f"\nname: {one.name}\npoints: 2",
        )
    return cells
