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
    path: str  # The student chose it: never use it as it is.
    url: str = ""
    size: int = 0
    modified: float = 0
    text: str = ""  # An answer typed into the LMS has this, and no url.


@dataclass(frozen=True)
class Work:
    files: tuple[RemoteFile, ...]
    submitted_at: datetime | None
    draft: bool = False


@dataclass(frozen=True)
class Parcel:
    """What one student is to get."""

    score: float
    comment: str
    page: bytes
    earlier: tuple[str, ...] = ()  # Comments that we sent before, and so may replace.

    @cached_property
    def page_name(self) -> str:
        """Named for its content, so that the LMS itself shows whether it has arrived."""
        digest = hashlib.sha256(self.comment.encode() + self.page).hexdigest()
        return f"feedback-{digest[:8]}.html"


@dataclass(frozen=True)
class Recorded:
    """What the LMS holds for one student."""

    score: float | None
    delivered: bool  # The parcel's feedback is there.
    closed: str = ""  # Why no grade may be sent.
    deducted: float = 0  # By the LMS's own late policy.


class Remote(Protocol):
    """One assignment in an LMS, reached through its API."""

    url: str  # The assignment's page.

    @property
    def title(self) -> str: ...

    def maximum(self) -> float:
        """Raises GraderError if the assignment cannot take a number of points from us."""

    def people(self) -> list[User]: ...

    def work(self) -> dict[str, Work]:
        """By user id, for those who handed something in."""

    def download(self, file: RemoteFile, limit: int) -> bytes: ...

    def look(self, user: str, parcel: Parcel) -> Recorded:
        """Read afresh."""

    def send(self, user: str, parcel: Parcel) -> None:
        """Send whatever of the parcel the last `look` at this user found lacking."""

    def close(self) -> None: ...
