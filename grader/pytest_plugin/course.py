"""`pytest` in a course folder: one test for each assignment, which builds and audits it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("gabarito").addoption(
        "--grader-no-sandbox",
        action="store_true",
        help="audit a course's assignments without confining their solutions",
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.name != "spec.py" or file_path.parent.parent.name != "assignments":
        return None
    if not (file_path.parents[2] / "solutions").is_dir() or b"grader" not in file_path.read_bytes():
        return None
    return Spec.from_parent(parent, path=file_path)


class Spec(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield AuditItem.from_parent(self, name="audit")


class AuditItem(pytest.Item):
    def runtest(self) -> None:
        from grader import audit, suite
        from grader.confine import open_runner
        from grader.model import Course, GraderError

        root = self.path.parents[2]
        course = Course(root, root / "results")
        sandbox = not self.config.getoption("grader_no_sandbox")
        try:
            with open_runner(sandbox=sandbox, secrets=(root,), own_code=True) as runner:
                found = audit.audit(suite.ensure(course, self.path.parent.name, runner), runner)
        except GraderError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if found.holes:
            pytest.fail(audit.render(found), pytrace=False)

    def repr_failure(self, excinfo: Any, style: Any = None) -> Any:
        if isinstance(excinfo.value, pytest.fail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, f"audit of {self.path.parent.name}"
