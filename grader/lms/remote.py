"""What `pull` and `push` need of an assignment in an LMS, whichever it is."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Protocol

from grader.lms.matching import User

PAGE_NAME = re.compile(r"feedback(-[0-9a-f]{8})?\.html")
Progress = Callable[[int, int], None]  # Done, and out of how many.


@dataclass(frozen=True)
class RemoteFile:
    """A file that the LMS lists, not yet downloaded."""

    path: str  # The student chose it: never use it as it is.
    url: str = ""
    size: int = 0
    modified: float = 0
    text: str = ""  # An answer typed into the LMS has this, and no url.


@dataclass(frozen=True)
class HandIn:
    """The attempt of one student's that counts."""

    files: tuple[RemoteFile, ...]
    submitted_at: datetime | None
    draft: bool = False
    file_ids: tuple[str, ...] = ()  # As in the LMS's download, if its names have any.


@dataclass(frozen=True)
class Delivery:
    """What one student is to get."""

    score: float
    comment: str  # Empty, as the page may be: what is there stays.
    page: bytes
    earlier: tuple[str, ...] = ()  # Comments that we sent before, and so may replace.
    penalised: bool = False  # The score is after our late penalty, so the LMS must not add its own.

    @cached_property
    def page_name(self) -> str:
        """Named for its content, so that the LMS itself shows whether it has arrived."""
        digest = hashlib.sha256(self.comment.encode() + self.page).hexdigest()
        return f"feedback-{digest[:8]}.html"


@dataclass(frozen=True)
class Recorded:
    """What the LMS holds for one student."""

    score: float | None
    delivered: bool  # The delivery's feedback is there.
    closed: str = ""  # Why no grade may be sent.
    deducted: float = 0  # By the LMS's own late policy.
    outdated: bool = False  # The score is for an earlier attempt, so even an equal one is sent.
    automatic: bool = False  # No person gave the score: it is the LMS's own, for missing work.
    hidden: str = ""  # Why the student cannot see it yet, and what to do.


class Remote(Protocol):
    """One assignment in an LMS, reached through its API."""

    url: str  # The assignment's page.

    @property
    def title(self) -> str:
        """The assignment's name there."""

    @property
    def due(self) -> datetime | None:
        """The deadline of those who have none of their own."""

    @property
    def hides_grades(self) -> str:
        """Why feedback would show a score that the LMS still hides; empty if it would not."""

    def caveats(self) -> list[str]:
        """What the instructor should know before a push, given the assignment's settings."""

    def maximum(self) -> float:
        """Raises GraderError if the assignment cannot take a number of points from us."""

    def users(self) -> list[User]:
        """Its students."""

    def own_deadlines(self) -> dict[str, datetime]:
        """By user id, for those with an extension or an override."""

    def work(self) -> dict[str, HandIn]:
        """By user id, for those who handed something in."""

    def download(self, file: RemoteFile, limit: int) -> bytes:
        """Raises Refused if it is over `limit` bytes."""

    def look(self, user: str, delivery: Delivery) -> Recorded:
        """Read afresh."""

    def send(self, user: str, delivery: Delivery) -> None:
        """Send whatever of the delivery the last `look` at this user found lacking."""

    def close(self) -> None:
        """Let go of the connection."""
