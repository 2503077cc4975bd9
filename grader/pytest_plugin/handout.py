"""`pytest` in a handout folder: one test for each task, on the file that the student worked in."""

from __future__ import annotations

import sys
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from grader.selfcheck.checkup import Checkup
    from grader.selfcheck.handout import Handout

_ABOUT = "selfcheck/*/about.json"
_CAVEAT = "gabarito-caveat"
_CLOSING = pytest.StashKey[list[tuple[str, list[str]]]]()


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(
    file_path: Path, parent: pytest.Collector
) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
    """A file named on the command line is checked, where pytest would import it for its tests."""
    others = yield
    root = parent.config.rootpath
    if file_path.match(_ABOUT) and file_path.parents[2] == root:
        return [Work.from_parent(parent, path=file_path)]
    named = parent.session.isinitpath(file_path) and file_path.suffix in (".ipynb", ".py")
    own_tests = file_path.match("test_*.py") or file_path.match("*_test.py")
    if named and not own_tests and any(root.glob(_ABOUT)):
        return [Work.from_parent(parent, path=file_path)]
    return others


def pytest_report_teststatus(report: Any) -> tuple[str, str, str] | None:
    """A value that only has the right form must not look like a right one."""
    caveat = dict(getattr(report, "user_properties", ())).get(_CAVEAT)
    if caveat and report.when == "call" and report.passed:
        return "passed", ".", f"PASSED ({caveat})"
    return None


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    for title, lines in config.stash.get(_CLOSING, []):
        terminalreporter.section(_legible(title), bold=True)
        terminalreporter.write_line(_legible("\n".join(lines)))


class Work(pytest.File):
    """A student's file, or a handout's `about.json` standing for whichever they worked in."""

    handout: Handout
    file: Path
    _outcome: Checkup | str | None = None

    def collect(self) -> Iterator[pytest.Item]:
        from grader.model import GraderError
        from grader.selfcheck.handout import handout_at, handout_for, say
        from grader.selfcheck.rehearsal import worked_in

        handout, named = None, self.path.suffix != ".json"
        try:
            handout = self.handout = handout_for(self.path) if named else handout_at(self.path)
            self.file = self.path if named else worked_in(handout)
            tasks = handout.outline.tasks
        except GraderError as error:
            raise self.CollectError(_legible(say(error.message, handout))) from None
        for task in tasks:
            nodeid = f"{self.nodeid if named else self.file.name}::{task.name}"
            yield TaskItem.from_parent(self, name=task.name, nodeid=nodeid)

    def checkup(self) -> Checkup:
        """One run serves the tests of all the tasks that were selected."""
        if self._outcome is None:
            self._outcome = self._rehearse()
        if isinstance(self._outcome, str):
            pytest.fail(_legible(self._outcome), pytrace=False)
        return self._outcome

    def _rehearse(self) -> Checkup | str:
        from grader.model import GraderError, msg
        from grader.selfcheck.handout import say
        from grader.selfcheck.rehearsal import check_saved
        from grader.selfcheck.report import closing_lines
        from grader.session.spawned import SpawnRunner

        selected = [item.name for item in self.session.items if item.parent is self]
        try:
            language = self.handout.language
            with SpawnRunner() as runner:
                checkup = check_saved(self.handout, self.file, runner, selected)
        except GraderError as error:
            return say(error.message, self.handout)
        title = language(msg("{file}: this is not your grade", file=self.file.name))
        self.config.stash.setdefault(_CLOSING, []).append((title, closing_lines(checkup, language)))
        return checkup


class TaskItem(pytest.Item):
    parent: Work

    def runtest(self) -> None:
        from grader.model import msg
        from grader.selfcheck.checkup import State
        from grader.selfcheck.report import task_text

        [task] = (task for task in self.parent.checkup().tasks if task.outline.name == self.name)
        language = self.parent.handout.language
        match task.state:
            case State.FAILED:
                pytest.fail(_legible(task_text(task, language)), pytrace=False)
            case State.BLANK:
                pytest.skip(_legible(language(msg("left blank"))))
            case State.FORM | State.UNCHECKED:
                self.user_properties.append((_CAVEAT, _legible(language(msg("form only")))))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.parent.file, 0, self.name


def _legible(text: str) -> str:
    from grader.selfcheck.terminal import legible

    return legible(text, sys.__stdout__ or sys.stdout)  # pytest has replaced `sys.stdout`.
