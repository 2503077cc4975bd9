import os
import shutil
import subprocess
import sys

import pytest
from support import REPOSITORY

from grader import suite
from grader.model import Course


@pytest.fixture(scope="session")
def housing_csv():
    if not (path := os.environ.get("GABARITO_HOUSING_CSV")):
        pytest.skip("set GABARITO_HOUSING_CSV to a CSV of California Housing")
    return path


@pytest.fixture(scope="session")
def housing(housing_csv, tmp_path_factory):
    """A course that holds `housing` alone, with its data put in by the documented step."""
    root = tmp_path_factory.mktemp("housing")
    for folder in ("assignments/housing", "solutions/housing"):
        shutil.copytree(REPOSITORY / folder, root / folder)
    script = root / "assignments/housing/get_data.py"
    done = subprocess.run([sys.executable, script, housing_csv], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return Course(root, root / "results")


@pytest.fixture
def built(request, runner):
    """Builds a shipped assignment by its id."""

    def ensure(id):
        course = request.getfixturevalue("housing" if id == "housing" else "shipped")
        return suite.ensure(course, id, runner)

    return ensure
