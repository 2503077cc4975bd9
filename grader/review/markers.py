"""Who may mark, and the secret in each one's address."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.gradebook import Gradebook, MarkingStep
from grader.model import GraderError
from grader.program.text import fold, nfc

_NAME = re.compile(r"\w[\w.@' -]{0,39}")


@dataclass
class Marker:
    """One person at the review, with what lasts until it stops."""

    name: str  # Empty in a review with no named markers.
    token: str
    hide_names: bool = False
    # Each step that was undone, with the revisions that this left: a redo needs the same ones.
    undone: list[tuple[MarkingStep, list[int]]] = field(default_factory=list)


class Markers:
    """Those who are let in: `names`, or with none, one nameless marker for this run alone.

    A named marker's token is kept in the gradebook, so the address outlives a restart.
    """

    def __init__(self, book: Gradebook, id: str, names: Sequence[str], hide_names: bool) -> None:
        self._book, self._id = book, id
        with book.together(write=True):
            tokens = _tokens(book, id)
            names = [_spelt_as_before(name, tokens) for name in names]
            tokens = {name: secrets.token_urlsafe(24) for name in names} | tokens
            book.remember(id, "markers", tokens)
        tokens[""] = secrets.token_urlsafe(24)
        self.by_name = {name: Marker(name, tokens[name], hide_names) for name in names or [""]}

    def with_token(self, token: str) -> Marker | None:
        """The marker whose address this is, unless it has been withdrawn."""
        for marker in self.by_name.values():
            if secrets.compare_digest(marker.token.encode(), token.encode()):
                return marker if self.is_admitted(marker) else None
        return None

    def is_admitted(self, marker: Marker) -> bool:
        """Asked at each request, so that a withdrawal holds at once."""
        return not marker.name or _tokens(self._book, self._id).get(marker.name) == marker.token


def parse_names(text: str) -> list[str]:
    """The names in a comma-separated list: `parse_names("ana, bia")` is `["ana", "bia"]`."""
    names = [nfc(name.strip()) for name in re.split("[,;]", text) if name.strip()]
    if not names or not all(map(_NAME.fullmatch, names)):
        raise GraderError(
            f"{text!r} is not a list of markers. Write names of up to 40 letters, as in ana,bia."
        )
    if len({*map(fold, names)}) < len(names):
        raise GraderError(f"{text!r} names one marker twice. Give each a name of their own.")
    return names


def withdraw(book: Gradebook, id: str, names: Sequence[str]) -> None:
    """End these markers' addresses for good. Their marks stay."""
    with book.together(write=True):
        tokens = _tokens(book, id)
        for name in names:
            if tokens.pop(_spelt_as_before(name, tokens), None) is None:
                known = ", ".join(_tokens(book, id)) or "nobody"
                raise GraderError(f"{name} has no address for {id}. These have one: {known}.")
        book.remember(id, "markers", tokens)


def shown_name(name: str) -> str:
    """What the pages call the marker `name`, who may be the nameless one."""
    return name or "the instructor"


def _tokens(book: Gradebook, id: str) -> dict[str, str]:
    return book.recall(id, "markers", dict[str, str]) or {}


def _spelt_as_before(name: str, tokens: dict[str, str]) -> str:
    return next((known for known in tokens if fold(known) == fold(name)), name)
