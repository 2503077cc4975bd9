"""Where one submission's time goes: each step of a lane, run alone on an idle machine."""

import statistics
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

from grader import intake
from grader.confine import open_runner
from grader.gradebook import Gradebook, settle
from grader.grading import grade_session
from grader.model import Course, Program
from grader.pages.feedback import Pages
from grader.program import reading
from grader.program.choosing import program_of
from grader.suite import ensure


def steps(root: Path, source: Path, out: Path) -> dict[str, float]:
    """Median milliseconds, by step."""
    times = defaultdict(list)

    @contextmanager
    def timed(step: str):
        started = time.perf_counter()
        yield
        times[step].append(1000 * (time.perf_counter() - started))

    course = Course(root, out)
    with open_runner() as runner, Gradebook(course.gradebook) as book:
        suite = ensure(course, "ls", runner).suite
        outline, limits = suite.assignment.outline, suite.assignment.limits
        pages = Pages.of(course, outline, None)
        book.describe(outline)
        for submission in intake.find(source, limits).submissions:
            with timed("read"):
                program = program_of(reading.read(submission, limits), outline)
            with timed("start (an empty program)"):
                empty = runner.start(Program.module(""), suite.data)
            empty.close()
            with timed("start and top level"):
                session = runner.start(program, suite.data)
            with timed("calls and comparison"):
                result = grade_session(suite, session, program)
            with timed("end"):
                session.close()
            [student], transcript = submission.students, session.transcript()
            with timed("page"):
                pages.write(out / "feedback", settle(outline, student, result), transcript)
            with timed("save"):
                book.save("ls", student.key, "", result, transcript)
    return {step: round(statistics.median(values), 1) for step, values in times.items()}
