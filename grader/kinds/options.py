"""What choices and true/false blocks share: keys, read the ways that students type them."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.kinds.settings import prose
from grader.model import AssignmentError, Comparison, Verdict, msg
from grader.values.base import Arguments
from grader.values.printer import listed

UNANSWERED = Comparison(Verdict.BLANK, msg("This question is not answered yet."))
_NUMBERED = frozenset(range(-999, 1000))


def spelling(text: Any) -> str | None:
    """`"(A) "`, `"a)"` and `"a"` are one answer; so are `1`, `1.0` and `"1"`."""
    number = isinstance(text, int | float | np.integer) and not isinstance(text, bool)
    if number and text in _NUMBERED:
        return str(int(text))
    return text.strip(" \t\n\xa0()[].").casefold() if isinstance(text, str) else None


def is_blank(value: Any) -> bool:
    return value is None or value is Ellipsis or spelling(value) in ("", "?", "…")


def by_spelling(keys: tuple[str, ...]) -> dict[str | None, str]:
    known = {spelling(key): key for key in keys}
    if len(known) < len(keys) or "" in known:
        raise AssignmentError(f"the keys {listed(keys)} must differ by more than case or brackets.")
    return known


@dataclass(frozen=True)
class Keyed(ABC):
    """The check of an answer that is given by these keys."""

    keys: tuple[str, ...]

    def __post_init__(self) -> None:
        by_spelling(self.keys)

    def noise(self, want: Any, others: list[Any], arguments: Arguments) -> None:
        """There is no round-off to measure, but the build learns here of an unfit reference."""
        self._key(want)

    @abstractmethod
    def _key(self, want: Any) -> Any:
        """The reference's answer, read as a student's is. Raises AssignmentError if it cannot."""


def texts_by_key(given: Any, what: str, least: int) -> dict[str, str]:
    """Validate the author's options or items."""
    if not isinstance(given, Mapping) or not all(map(spelling, given)):
        example = '{"a": "...", "b": "..."}'
        raise AssignmentError(f"`{what}` must be a dict by letter or by number: {example}.")
    if len(given) < least:
        raise AssignmentError(f"`{what}` needs at least {least}.")
    return {str(key): prose(text, f"the text of {key!r}") for key, text in given.items()}


def quoted(key: str) -> str:
    return json.dumps(key, ensure_ascii=False)
