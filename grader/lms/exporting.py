"""What an LMS is given to write its upload from, and what their files have in common."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.lms.base import Lms
from grader.lms.matching import Notices, User, plain_number
from grader.model import Grade, GraderError, Status
from grader.program.text import listed, words
from grader.rosters import Roster

_NUMBER = re.compile(r"'?(-?\d+([.,]\d*)?([eE][+-]?\d\d?)?)")

RenderPage = Callable[[Grade, str], bytes]
"""A grade's feedback page, under a team's name if one is given."""


@dataclass(frozen=True)
class Export:
    """The grades that may be sent, and the LMS's own table that they are to go into."""

    lms: Lms
    roster: Roster
    pairs: Sequence[tuple[User, Grade]]  # Each user's `id` is their key in the roster.
    titles: Sequence[str]  # What the LMS may call the assignment, the likeliest first.
    page: RenderPage | None  # None while feedback is held back.
    folder: Path  # Where the files will be.
    notices: Notices
    groups_known: bool  # The source or course.toml tells whether students worked in groups.

    def find_column(self, heading: re.Pattern[str]) -> int:
        """The assignment's column. `heading` fits any assignment's, with a `title` and an `id`."""
        table = self.roster.table
        matches = {n: m for n, h in enumerate(table.header) if (m := heading.fullmatch(h.strip()))}
        wanted = set(map(words, self.titles)) - {""}
        fits = [
            column
            for column, match in matches.items()
            if wanted & {*map(words, (match[0], match["title"], match.groupdict().get("id", "")))}
        ]
        if len(fits) != 1:
            raise GraderError(
                f"{table.path} has {len(fits) or 'no'} columns for “{self.titles[0]}”. Name the "
                "assignment with --column, by its title or id. There are: "
                f"{listed([match[0] for match in matches.values()], 40) or 'none'}."
            )
        return fits[0]


@dataclass(frozen=True)
class Upload:
    """What the instructor is to upload."""

    files: dict[str, bytes | None]  # By name. None: an earlier export's must not be left there.
    count: int  # Of grades.
    steps: list[str]


def users_in(roster: Roster) -> list[User]:
    """The roster's students, as the LMS lists them."""
    return [
        User(id=s.key, keys=(s.key,), name=s.name, ids=s.ids, group=s.group)
        for s in roster.students
    ]


def number_in(cell: str) -> float | None:
    """With either decimal mark. One that also groups its thousands could be misread."""
    found = _NUMBER.fullmatch(unicodedata.normalize("NFKC", cell).strip())
    return float(found[1].replace(",", ".")) if found else None


def may_replace(cell: str, grade: Grade, score: float, notices: Notices) -> bool:
    """Whether `score` may take the place of what the LMS holds. It never does so unannounced."""
    old = number_in(cell)
    if old is None or abs(old - score) < 0.00501:  # Downloads show two decimals.
        return True
    if grade.status is not Status.GRADED:
        notices.leave_out(grade, f"{grade.status}, but has {plain_number(old)} in the LMS")
        return False
    notices.notes.append(
        f"{grade.student.label}: {plain_number(score)} will replace {plain_number(old)}."
    )
    return True
