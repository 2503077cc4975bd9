"""What the autograder needs of an LMS that runs it in a container, whichever it is."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from grader.model import Outline, Result, Student, TaskResult


class Host(Protocol):
    """The container's limits and files. `root` is the folder that the LMS sets up in it."""

    memory: int  # Bytes, unless the instructor raises it.
    timeouts: tuple[int, ...]  # The minutes that can be chosen, the default first.
    scripts: tuple[str, ...]  # In `templates/<LMS>/`. They go at the top of the zip.

    def steps(self, outline: Outline, minutes: int, memory: int) -> list[str]:
        """How the instructor sets up an assignment that needs these limits."""

    def submission(self, root: Path) -> Path:
        """The folder of the student's files."""

    def submitters(self, root: Path) -> list[Student]:
        """Who handed them in. Never empty."""

    def write_unscored(self, root: Path, text: str) -> None:
        """Show `text`, and give no score."""

    def write_scored(
        self,
        root: Path,
        outline: Outline,
        result: Result,
        text: str,
        explain: Callable[[TaskResult], str],
    ) -> None:
        """Give each task its points, with what `explain` says of it."""
