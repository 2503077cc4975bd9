"""What a handout installs: only the students' half, which needs nothing of the rest."""

import ast
import io
import re
import sys
import tomllib
import zipfile
from importlib import metadata

import pytest
from handouts import unpacked
from support import REPOSITORY

from grader.handout import students_half, students_wheel
from grader.handout.requirements import assignment_libraries, with_least_version

# Imported only where the student's own code or editor has already brought the library.
WITH_THEIR_LIBRARY = {"IPython", "traitlets", "matplotlib", "PIL", "pandas", "scipy", "sympy"}


@pytest.fixture(scope="module")
def wheel():
    archive = zipfile.ZipFile(io.BytesIO(students_wheel()[1]))
    return {name: archive.read(name) for name in archive.namelist()}


def imports_at_top_level(source):
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))


def test_the_packages_are_the_layers_from_selfcheck_down():
    """So import-linter keeps each of them from importing the instructor's half."""
    settings = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))
    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    names = re.findall(r"\w+", " ".join(layers))
    assert set(names[names.index("selfcheck") :]) == students_half.PACKAGES


def test_nothing_of_the_instructors_is_in_the_wheel(wheel):
    for part in ("gradebook", "confine", "suite", "lms", "review", "templates/report", "cli/grade"):
        assert not [name for name in wheel if name.startswith(f"grader/{part}")]
    assert "grader/locale/pt_BR.json" in wheel and "grader/locale/pt_BR.po" not in wheel


def test_the_wheel_holds_or_requires_all_that_it_imports(wheel):
    owners = metadata.packages_distributions()
    required = {*students_half.DISTRIBUTIONS, "markupsafe"}  # The last comes with Jinja.
    lacking = []
    for path in (name for name in wheel if name.endswith(".py")):
        for module in imports_at_top_level(wheel[path]):
            top, place = module.partition(".")[0], module.replace(".", "/")
            if top == "grader":
                files = (f"{place}.py", f"{place}/__init__.py")
                found = all(file in wheel for file in files if (REPOSITORY / file).exists())
            else:
                names = {name.lower().replace("_", "-") for name in owners.get(top, ())}
                found = top in sys.stdlib_module_names | WITH_THEIR_LIBRARY or names & required
            lacking += [] if found else [(path, module)]
    assert lacking == []


def test_each_requirement_keeps_its_least_version(wheel):
    [text] = (content.decode() for name, content in wheel.items() if name.endswith("/METADATA"))
    required = re.findall(r"Requires-Dist: ([\w-]+)>=", text)
    assert required == list(students_half.DISTRIBUTIONS)


def test_the_assignments_libraries_are_required_by_their_distributions_names():
    code = "import os, sympy as sp\nfrom sklearn.metrics import r2_score\nimport helpers, grader"
    assert assignment_libraries([code]) == {"sklearn": ["scikit-learn"], "sympy": ["sympy"]}
    assert "matplotlib" in assignment_libraries(["import pandas\ntable.plot()"])
    assert with_least_version("scikit-learn") == "scikit-learn"


def test_the_handout_asks_for_the_references_libraries(means_zip, tmp_path):
    folder = unpacked(means_zip(), tmp_path)
    lines = (folder / "requirements.txt").read_text().splitlines()
    assert [re.split("[>=]", line)[0] for line in lines[1:]] == ["matplotlib", "numpy"]
    assert r"[\"grader\", \"matplotlib\", \"numpy\"]" in (folder / "means.ipynb").read_text("utf-8")
    assert "matplotlib numpy -r requirements.txt" in (folder / "means.ipynb").read_text("utf-8")
