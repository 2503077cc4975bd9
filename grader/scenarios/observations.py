"""What a scenario saw, and the check that compares it with what it saw of the reference."""

import re
from dataclasses import dataclass, replace
from typing import Any

from msgspec import structs

from grader.checks import close, resembles
from grader.checks.parts import noise_of_parts
from grader.model import Check, Comparison, Expected, Message, Verdict, msg
from grader.scenarios.trail import Trail
from grader.values.base import Arguments
from grader.values.mismatch import PASSED
from grader.values.printer import Style

FAILED = ""
"""The key that says where the scenario's own code failed. No observation may have it as a label."""

_REPEAT = re.compile(r" \(\d+\)$")  # What tells apart the observations of one label.


def should_raise(exception: str) -> Message:
    return msg("It should have raised `{exception}` here.", exception=exception)


@dataclass(frozen=True)
class Seen:
    """How one observation was made."""

    check: Check
    steps: int  # How many had been taken.
    original: Any  # The value itself, of which the observation is a copy.


class Observations(dict[str, Any]):
    """The answer to a scenario: each observed value, by its label. Stored, it is a plain dict."""

    def __init__(self, trail: Trail) -> None:
        self.trail = trail
        self.seen: dict[str, Seen] = {}
        self.failure: Message | None = None  # Why the scenario's own code failed.

    def steps_to(self, label: str, style: Style) -> str:
        """The steps up to that observation, or to the end, as code."""
        if seen := self.seen.get(label):
            return self.trail.code(seen.steps, seen.original, style)
        return self.trail.code(len(self.trail.steps), None, style)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


@dataclass(frozen=True)
class AsObserved:
    """Each observation passes its own check, and no assertion fails."""

    of_a_mistake: bool = False  # The question is whether the answer is a known mistake's.

    def compare(self, got: Any, expected: Expected, arguments: Arguments) -> Comparison:
        return self.first_wrong(got, expected)[1]

    def first_wrong(self, got: Any, expected: Expected) -> tuple[str, Comparison]:
        """The label of the first observation to fail, if one does, and the verdict on all."""
        if not isinstance(got, dict):
            return FAILED, Comparison(Verdict.TYPE)
        want, margins = expected.value, []
        for label in (label for label in want if label in got and label != FAILED):
            right = Expected(want[label], (expected.noise or {}).get(label))
            found = self._compare_one(_check(got, label), got[label], right)
            if not found.passed:
                written = _REPEAT.sub("", label)
                text = found.message and structs.replace(found.message, label=written)
                verdict = Verdict.TYPE if found.verdict is Verdict.BLANK else found.verdict
                return label, replace(found, verdict=verdict, message=text, share=None)
            margins += [] if found.margin is None else [found.margin]
        if got.get(FAILED) != want.get(FAILED):
            return FAILED, Comparison(Verdict.PROPERTY, getattr(got, "failure", None))
        if got.keys() != want.keys():
            text = msg("The test took another course than it does with a right answer.")
            return FAILED, Comparison(Verdict.WRONG, text)
        return FAILED, Comparison(Verdict.PASSED, margin=max(margins, default=None))

    def noise(self, want: Any, others: list[Any], arguments: Arguments) -> Any:
        return noise_of_parts(want, others, {}, lambda label: _check(want, label))

    def form(self, got: Any) -> Comparison:
        return PASSED

    def _compare_one(self, check: Check, got: Any, right: Expected) -> Comparison:
        if not self.of_a_mistake:
            return check.compare(got, right, {})
        return PASSED if resembles(check, got, right, {}) else Comparison(Verdict.WRONG)


def _check(observations: Any, label: str) -> Check:
    seen = getattr(observations, "seen", {}).get(label)
    return seen.check if seen else close()
