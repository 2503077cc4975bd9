import textwrap

import pytest
from support import make_course

from grader.grading import grade
from grader.model import Program
from grader.suite import ensure

IMPORTS = "import numpy as np\nimport pytest\nfrom grader import *\n"


@pytest.fixture(scope="session")
def build(runner, tmp_path_factory):
    def built(spec, solution, hidden):
        course = make_course(
            tmp_path_factory.mktemp("course"),
            "hw",
            spec='"""Homework"""\n' + IMPORTS + textwrap.dedent(spec),
            solution="import numpy as np\n" + textwrap.dedent(solution),
            hidden=IMPORTS + textwrap.dedent(hidden),
        )
        (course.secret("hw") / "seed.txt").write_text("a fixed seed")
        return ensure(course, "hw", runner)

    return built


@pytest.fixture(scope="session")
def result(runner):
    def of_task(built, name, code):
        program = Program.module("import numpy as np\n" + textwrap.dedent(code))
        [task] = grade(built.suite, program, runner, only=[name])[0].tasks
        return task

    return of_task
