"""Time the gradebook, the report, the search for copies and marking on a large sample class.

python benchmarks/pages.py [--students 2000] [--markers 10] [--keep DIR]
"""

import argparse
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
from playwright.sync_api import sync_playwright

from grader.classroom.copied_work import current_pairs
from grader.classroom.publish import publish
from grader.gradebook import Gradebook, Judgement, basis_of
from grader.model import (
    Course,
    Excerpt,
    GroupResult,
    Outline,
    Output,
    Place,
    RanCell,
    Result,
    Status,
    Student,
    TaskOutline,
    TaskResult,
    Verdict,
)
from grader.pages.report import report

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from varied_answers import disguised, varied  # noqa: E402

ID = "sample"
MOVES, COPIES = 40, 10
OUTLINE = Outline(
    id=ID,
    title="A sample assignment",
    tasks=(
        *(
            TaskOutline(name=f"task_{n}", kind="function", points=3, statement="Return $A^+b$.")
            for n in range(1, 17)
        ),
        TaskOutline(
            name="derivation",
            kind="written",
            points=4,
            statement=r"Derive the normal equations from $\min_w \|y - Xw\|^2$.",
        ),
    ),
)
FAULTS = (Verdict.SIGN, Verdict.TRANSPOSED, Verdict.FACTOR, Verdict.NAN, Verdict.WRONG)

# From the key to the frame that shows the next answer.
TIME_A_MOVE = """(keys) => new Promise((done) => {
  const position = document.getElementById("position"), before = position.textContent;
  const start = performance.now();
  const watch = () => position.textContent === before
    ? requestAnimationFrame(watch) : done(performance.now() - start);
  for (const key of keys)
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
  watch();
})"""


def sample_task(name, rng):
    fault = rng.choice(FAULTS) if rng.random() < 0.25 else None
    verdicts = [
        fault if fault and n >= FAULTS.index(fault) % 3 else Verdict.PASSED for n in range(3)
    ]
    groups = tuple(
        GroupResult(
            name=shape,
            description=f"Systems that are {shape}.",
            points=float(verdict is Verdict.PASSED),
            max=1,
            verdict=verdict,
        )
        for shape, verdict in zip(("square", "tall", "wide"), verdicts, strict=True)
    )
    source = f"def {name}(A, b):\n    w{rng.randrange(99)} = A.T @ b\n    return solve(A.T @ A, w)"
    return TaskResult(
        name=name,
        points=sum(group.points for group in groups),
        max=3,
        verdict=fault or Verdict.PASSED,
        groups=groups,
        code=Excerpt(place=Place(cell=2), source=source),
        behaviour=f"{fault}{rng.randrange(3)}" if fault else "",
    )


def sample_submission(number):
    rng = random.Random(number)
    text = (
        rf"Let $f(w) = \|y - Xw\|^2$ (sample {number}). Its gradient vanishes at the minimum:"
        "\n\n$$\\nabla f = -2X^T(y - Xw) = 0,$$\n\nand so $X^TX\\hat w = X^Ty$."
    )
    tasks = [sample_task(task.name, rng) for task in OUTLINE.tasks[:-1]]
    written = TaskResult(name="derivation", points=0, max=4, verdict=Verdict.UNMARKED, text=text)
    plot = Output(kind="png", image=rng.randbytes(25_000))
    # 15 functions, under names of the student's own. The first few have a later one's.
    author = number + COPIES if number < COPIES else number
    parts = (disguised(varied(f"{author}-{part}"), number)[0] for part in range(3))
    cells = [RanCell(kind="code", source=source) for source in parts]
    transcript = (*cells, RanCell(kind="code", source="plt.show()", outputs=(plot,)))
    return Result(status=Status.GRADED, tasks=(*tasks, written)), transcript


@contextmanager
def timed(what):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{what:44}{1000 * wall:8.0f} ms  ({1000 * cpu:.0f} ms of CPU in this process)")


def time_the_gradebook(course, size):
    students = [Student(key=f"s{n:04}", name=f"Sample Student {n}") for n in range(size)]
    submissions = [sample_submission(n) for n in range(size)]
    with Gradebook(course.gradebook) as book:
        book.describe(OUTLINE)
        book.enrol(ID, [(student, None) for student in students])
        with timed(f"save {size} submissions"):
            for student, submission in zip(students, submissions, strict=True):
                book.save(ID, student.key, student.key, *submission)
        del submissions
        # Marking is slowest near its end: three in four are marked, in two steps each.
        with book.together(write=True):
            for key, stored in list(book.latest(ID).items())[: size * 3 // 4] * 2:
                basis = basis_of(stored, "derivation")
                mark = Judgement(task="derivation", student=key, points=3, max=4, basis=basis)
                book.record(ID, "mark on derivation", [mark])
        with timed("read all grades"):
            grades = book.grades(ID)
        latest = book.latest(ID)
        with timed("look for copied work"):
            pairs = current_pairs(book, ID, latest)
        copies = sum(int(pair.other[1:]) - int(pair.student[1:]) == COPIES for pair in pairs)
        print(f"  named: {copies} of the {COPIES} copies, and {len(pairs) - copies} other pairs")
        del latest
        with timed("publish, every page stale"):
            publish(course, ID, book)
        with timed("render the report"):
            report(OUTLINE, grades)
        del grades
        with timed("publish, nothing changed"):
            publish(course, ID, book)


def colleague(address, stop, times):
    """Marks an answer about every second, by the requests that the page would make."""
    origin, rng = "/".join(address.split("/")[:3]), random.Random(address)
    with httpx.Client(base_url=address, headers={"Origin": origin}, trust_env=False) as http:
        answer = http.post("open/derivation", json={"to": "unmarked"}, timeout=60).json()
        while not stop.wait(rng.uniform(0.5, 1.5)):
            start, handle = time.perf_counter(), answer["handle"]
            saved = http.post(f"answer/derivation/{handle}", json=answer["form"] | {"points": "2"})
            saved.raise_for_status()
            answer = http.post("open/derivation", json={"to": "unmarked", "start": handle}).json()
            times.append(1000 * (time.perf_counter() - start))


def show_times(what, times):
    nearly_all = statistics.quantiles(times, n=20)[-1]
    print(f"{what:44}{statistics.median(times):8.0f} ms  (19 in 20 within {nearly_all:.0f} ms)")


def time_the_pages(course, page, markers):
    with timed("open the report"):
        page.goto((course.results(ID) / "report.html").as_uri())
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    with timed("sort its table"):
        page.get_by_role("button", name="Total").click()
    names = [f"marker{n}" for n in range(markers)]
    command = [sys.executable, "-m", "grader", "review", ID, "--course", course.root]
    command += ["--markers", ",".join(names)]
    stop, theirs = threading.Event(), []
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as review,
        ThreadPoolExecutor(markers) as threads,
    ):
        try:
            own, *others = (review.stdout.readline().split()[1] for _ in names)
            with timed("open the marking page"):
                page.goto(f"{own}question/derivation")
                page.wait_for_selector("#answer .written")
            colleagues = [threads.submit(colleague, address, stop, theirs) for address in others]
            server = psutil.Process(review.pid)
            cpu = sum(server.cpu_times()[:2])
            for what, keys in (("next answer", ["Enter"]), ("mark, save, next", ["f", "Enter"])):
                times = []
                for _ in range(MOVES):
                    page.wait_for_timeout(200)
                    times.append(page.evaluate(TIME_A_MOVE, keys))
                show_times(f"{what}, in the browser", times)
            cpu = (sum(server.cpu_times()[:2]) - cpu) / (2 * len(theirs) + 3 * MOVES)
            stop.set()
            for running in colleagues:
                running.result()
            show_times(f"mark, save, next, for {len(others)} colleagues", theirs)
            print(f"{'CPU time of the server for a request':44}{1000 * cpu:8.1f} ms")
        finally:
            stop.set()
            review.terminate()
            review.communicate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=2000, help="at least 1000")
    parser.add_argument("--markers", type=int, default=10, help="at least 2")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the course")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        root = (args.keep or Path(scratch)).resolve()
        course = Course(root, root / "results")
        time_the_gradebook(course, args.students)
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        time_the_pages(course, browser.new_page(), args.markers)
        browser.close()


if __name__ == "__main__":
    main()
