import shutil
import signal

import pytest
from support import COLLECTED, REPOSITORY

from grader.confine import open_runner
from grader.model import Course

# A background job ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_pycollect_makemodule(module_path, parent):
    parent.config.stash.setdefault(COLLECTED, set()).add(module_path)


@pytest.fixture(scope="session")
def runner():
    with open_runner(secrets=[REPOSITORY / "solutions"]) as opened:
        yield opened


@pytest.fixture(scope="session")
def shipped(tmp_path_factory):
    """A copy of this repository's course, with fixed seeds."""
    root = tmp_path_factory.mktemp("shipped")
    for folder in ("assignments", "solutions"):
        shutil.copytree(REPOSITORY / folder, root / folder)
    course = Course(root, root / "results")
    for id in course.ids():
        (course.secret(id) / "seed.txt").write_text("0123456789abcdef" * 2 + "\n")
    return course


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=quiet)
        yield chromium
        chromium.close()
