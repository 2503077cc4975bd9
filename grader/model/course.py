"""Where a course keeps its files."""

from dataclasses import dataclass
from pathlib import Path

PULLED = ".pulled.json"
"""In a folder that `grader pull` wrote: what it has fetched so far."""
NOT_DOWNLOADED = "NOT-DOWNLOADED.txt"
"""In such a folder, it stands in for a submission that could not be fetched, and says why."""


@dataclass(frozen=True)
class Course:
    root: Path
    out: Path

    def public(self, id: str) -> Path:
        return self.root / "assignments" / id

    def secret(self, id: str) -> Path:
        return self.root / "solutions" / id

    def results(self, id: str) -> Path:
        return self.out / id

    @property
    def gradebook(self) -> Path:
        return self.out / "gradebook.sqlite"

    @property
    def log(self) -> Path:
        return self.out / "grader.log"

    @property
    def templates(self) -> Path:
        return self.root / "templates"

    @property
    def settings(self) -> Path:
        return self.root / "course.toml"

    def ids(self) -> list[str]:
        return sorted(spec.parent.name for spec in self.root.glob("assignments/*/spec.py"))
