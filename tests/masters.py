"""Notebooks as nbgrader and otter-grader write them, and a way to import one and grade with it."""

import json
from dataclasses import dataclass

from grader.grading import grade
from grader.importers import Imported, import_assignments
from grader.model import Course, Suite
from grader.program.choosing import program_of
from grader.program.records import Files, SubmittedFile
from grader.session.runner import Runner
from grader.suite import ensure


def cell(source, kind="code", shows="", **metadata):
    outputs = [{"output_type": "execute_result", "data": {"text/plain": shows}}] if shows else []
    return {"cell_type": kind, "source": source, "metadata": metadata, "outputs": outputs}


def text(source):
    return cell(source, "markdown")


def answer(id, source, kind="code", **role):
    return cell(source, kind, nbgrader={"grade_id": id, "solution": True, **role})


def graded(id, source, points=1):
    return cell(source, nbgrader={"grade_id": id, "grade": True, "points": points})


def block(name, *cells, settings=""):
    return [cell(f"# BEGIN {name}\n{settings}", "raw"), *cells, cell(f"# END {name}", "raw")]


def notebook(cells, **fields):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, **fields})


@dataclass
class Moved:
    course: Course
    report: Imported
    suite: Suite
    runner: Runner

    def results(self, cells):
        files = Files({"hw.ipynb": SubmittedFile(notebook(cells).encode())})
        program = program_of(files, self.suite.assignment.outline)
        return {task.name: task for task in grade(self.suite, program, self.runner)[0].tasks}

    def points(self, cells):
        return {name: task.points for name, task in self.results(cells).items()}


def moved(folder, runner, cells, files=None):
    """Import the notebook `cells`, which has `files` beside it."""
    (folder / "source").mkdir()
    for name, content in {"hw.ipynb": notebook(cells), **(files or {})}.items():
        (folder / "source" / name).write_text(content)
    course = Course(folder / "course", folder / "results")
    [report] = import_assignments(course, "hw", folder / "source/hw.ipynb", runner)
    assert not report.refusal
    return Moved(course, report, ensure(course, "hw", runner).suite, runner)
