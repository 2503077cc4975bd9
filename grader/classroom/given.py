"""The cells that the students were handed, above the first that they had to write in."""

import re
import zipfile
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from msgspec import json

from grader.model import Course
from grader.suite import Build


def with_given_cells(course: Course, built: Build) -> Build:
    """Read them from the handout, if one was built. Without them, grading is only slower."""
    outline = built.suite.assignment.outline
    names = "|".join(re.escape(task.name) for task in outline.tasks)
    answer = re.compile(rf"^(?:def |class )?(?:{names})\b", re.MULTILINE)
    with (
        suppress(OSError, KeyError, zipfile.BadZipFile),
        zipfile.ZipFile(course.results(outline.id) / "handout.zip") as handout,
    ):
        cells = json.decode(handout.read(f"{outline.id}.ipynb"))["cells"]
        code = ("".join(cell["source"]).rstrip() for cell in cells if cell["cell_type"] == "code")
        given = frozenset(takewhile(lambda source: not answer.search(source), code))
        return replace(built, suite=replace(built.suite, given=given))
    return built
