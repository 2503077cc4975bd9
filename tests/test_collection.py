import re

import pytest
from support import COLLECTED, REPOSITORY


def test_every_file_of_tests_is_collected(pytestconfig):
    """pytest passes in silence over a folder called `build`, or a file that is misnamed."""
    if pytestconfig.args_source is not pytest.Config.ArgsSource.TESTPATHS:
        pytest.skip("only a run of the whole suite can tell")
    files = set((REPOSITORY / "tests").rglob("*.py"))
    files.discard(REPOSITORY / "tests/wine/commands.py")  # Only `make wine` runs it.
    with_tests = {
        f for f in files if re.search(r"^(def test_|class Test)", f.read_text("utf-8"), re.M)
    }
    assert with_tests - pytestconfig.stash[COLLECTED] == set()
