"""The closed set of things that can be said about an answer, and what a check returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Protocol, runtime_checkable

from grader.model.messages import Message


class Verdict(StrEnum):
    """Carries no data, so it is safe to show for a hidden case."""

    PASSED = "passed"
    UNMARKED = "unmarked"  # A written answer that waits for a person.
    # No value came back.
    MISSING = "missing"  # The name is not defined.
    BLANK = "blank"  # Still the starter's stub or placeholder.
    RAISED = "raised"
    CRASHED = "crashed"
    LIMIT = "limit"
    FORBIDDEN = "forbidden"
    # A value came back; in the order in which checks look.
    NOTHING = "nothing"  # None.
    TYPE = "type"
    SHAPE = "shape"
    TRANSPOSED = "transposed"
    LABELS = "labels"
    NAN = "nan"
    SIGN = "sign"
    FACTOR = "factor"
    REORDERED = "reordered"
    SWAPPED = "swapped"
    ROUNDED = "rounded"
    TRUNCATED = "truncated"
    IMPRECISE = "imprecise"  # Near, but with more round-off than a sound method has.
    SOME_ENTRIES = "some-entries"
    PROPERTY = "property"  # Fails the author's property or check function.
    WRONG = "wrong"


@dataclass(frozen=True)
class Expected:
    """The reference's answer to one case, and how far from it another may be (see `calibrate`)."""

    value: Any
    noise: Any = None  # Each entry's tolerance, in a dict for each container.
    doubt: float = 0  # If round-off decides the answer: by what share of its size it moves.


@dataclass(frozen=True)
class Comparison:
    """What a check found. `message` may quote values: it is never shown for a hidden case."""

    verdict: Verdict
    message: Message | None = None
    notes: tuple[Message, ...] = ()  # Fixed texts with no values, so always safe to show.
    margin: float | None = None  # Worst error over its tolerance: at most 1 passes.
    wrong: Any = None  # Boolean array in the expected shape: the entries that are off.
    share: float | None = None  # Partial credit from 0 to 1 (true/false by item).

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASSED


@runtime_checkable
class Check(Protocol):
    """Pure comparison of values that came over the wire."""

    def compare(self, got: Any, expected: Expected, arguments: Mapping[str, Any]) -> Comparison:
        """Judge `got`. Raises AssignmentError only when the author's own code is at fault."""

    def noise(self, want: Any, others: list[Any], arguments: Mapping[str, Any]) -> Any:
        """Line `others` up with `want`: `Samples` for each array of floats, in nested dicts."""

    def form(self, got: Any) -> Comparison:
        """Judge what can be judged with no expected value, for a student's self-check."""
