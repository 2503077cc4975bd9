"""Small builders that many tests share."""

import json
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from grader.model import Course

REPOSITORY = Path(__file__).resolve().parents[1]
COLLECTED = pytest.StashKey[set]()  # The test files that pytest has taken up.


def run_grader(*args, cwd=None, **options):
    command = [sys.executable, "-m", "grader", *map(str, args)]
    options = {"capture_output": True, "text": True, "timeout": 600, **options}
    return subprocess.run(command, cwd=cwd, **options)


def make_course(root, id, *, spec, solution, hidden=""):
    course = Course(root, root / "results")
    for path, text in {
        course.public(id) / "spec.py": spec,
        course.secret(id) / "solution.py": solution,
        course.secret(id) / "hidden.py": hidden,
    }.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return course


def notebook(*code_cells):
    cells = [
        {
            "cell_type": "code",
            "id": f"cell-{number}",
            "execution_count": None,
            "metadata": {},
            "outputs": [],
            "source": textwrap.dedent(source).strip("\n"),
        }
        for number, source in enumerate(code_cells)
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})
