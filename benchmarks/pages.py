"""Time the gradebook, the report and the marking page on a large sample class.

python benchmarks/pages.py [--students 2000] [--keep DIR]
"""

import argparse
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from grader.classroom.publish import publish
from grader.gradebook import Gradebook, Judgement, basis_of
from grader.model import (
    Course,
    Excerpt,
    GroupResult,
    Kind,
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

ID = "sample"
OUTLINE = Outline(
    id=ID,
    title="A sample assignment",
    tasks=(
        *(
            TaskOutline(name=f"task_{n}", kind=Kind.FUNCTION, points=3, statement="Return $A^+b$.")
            for n in range(1, 17)
        ),
        TaskOutline(
            name="derivation",
            kind=Kind.WRITTEN,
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
    cells = [RanCell(kind="code", source=task.code.source) for task in tasks]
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
        # Marking is slowest near its end: nine in ten are marked, in two steps each.
        with book.together(write=True):
            for key, stored in list(book.latest(ID).items())[: size * 9 // 10] * 2:
                basis = basis_of(stored, "derivation")
                mark = Judgement(task="derivation", student=key, points=3, max=4, basis=basis)
                book.record(ID, "mark on derivation", [mark])
        with timed("read all grades"):
            grades = book.grades(ID)
        with timed("publish, every page stale"):
            publish(course, ID, book)
        with timed("render the report"):
            report(OUTLINE, grades)
        del grades
        with timed("publish, nothing changed"):
            publish(course, ID, book)


def time_the_pages(course, page):
    with timed("open the report"):
        page.goto((course.results(ID) / "report.html").as_uri())
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    with timed("sort its table"):
        page.get_by_role("button", name="Total").click()
    command = [sys.executable, "-m", "grader", "review", ID, "--course", course.root]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as review:
        try:
            address = review.stdout.readline().split()[1]
            with timed("open the marking page"):
                page.goto(f"{address}question/derivation")
                page.wait_for_selector("#answer .written")
            moves = min(40, int(page.inner_text("#left").split()[0]) // 2 - 1)
            for what, keys in (("next answer", ["j"]), ("mark, save, next answer", ["f", "j"])):
                times = [page.evaluate(TIME_A_MOVE, keys) for _ in range(moves)]
                print(f"{what:44}{statistics.median(times):8.0f} ms  (worst {max(times):.0f} ms)")
        finally:
            review.terminate()
            review.communicate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=2000, help="at least 50")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the course")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        root = (args.keep or Path(scratch)).resolve()
        course = Course(root, root / "results")
        time_the_gradebook(course, args.students)
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        time_the_pages(course, browser.new_page())
        browser.close()


if __name__ == "__main__":
    main()
