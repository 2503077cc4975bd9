"""Put one case to a submission, and judge what comes back."""

import functools
import sys
import weakref
from dataclasses import dataclass
from typing import Any

from grader.checks import resembles
from grader.model import Case, Comparison, Kind, Message, Shown, Task, Trial, Verdict
from grader.session.base import Outcome, Relay, Session
from grader.values import wire

_MOST_SHOWN = 128 << 10
_ENCODED: weakref.WeakKeyDictionary[Case, bytes] = weakref.WeakKeyDictionary()


def judge(task: Task, trial: Trial, value: Any) -> Comparison:
    return task.check.compare(value, trial.expected, trial.case.arguments)


@dataclass(frozen=True)
class Attempt:
    task: Task
    trial: Trial
    outcome: Outcome

    @functools.cached_property
    def comparison(self) -> Comparison:
        """Judged only when asked: most practice cases never are."""
        if self.outcome.verdict:
            return Comparison(self.outcome.verdict, self.outcome.message)
        return judge(self.task, self.trial, self.outcome.value)

    @property
    def passed(self) -> bool:
        return self.comparison.passed

    @functools.cached_property
    def mistakes(self) -> list[str]:
        """The declared mistakes that give this very answer."""
        if self.outcome.verdict is Verdict.RAISED:
            return [
                n for n, raised in self.trial.raises.items() if raised == self.outcome.exception
            ]
        if self.passed or self.outcome.verdict:
            return []
        value, arguments = self.outcome.value, self.trial.case.arguments
        return [
            name
            for name, answer in self.trial.mistakes.items()
            if resembles(self.task.check, value, answer, arguments)
        ]

    def shown(self, hint: str = "") -> Shown:
        """Everything about a public case. Never call this on a hidden one."""
        label, comparison, outcome = self.trial.case.label, self.comparison, self.outcome
        if self.passed:
            return Shown(label=label, verdict=Verdict.PASSED)
        return Shown(
            label=label,
            verdict=comparison.verdict,
            message=comparison.message,
            hint=hint,
            arguments=small(self.trial.case.arguments),
            expected=small(self.trial.expected.value),
            got=b"" if outcome.verdict else small(outcome.value),
            wrong=b"" if comparison.wrong is None else small(comparison.wrong),
            place=outcome.place,
            output=outcome.output,
        )

    def fixed_reason(self, literals: frozenset[str]) -> Message | None:
        """The message, only if it is made of our words or the author's, and nothing returned."""
        message = self.comparison.message
        if self.outcome.verdict in (Verdict.LIMIT, Verdict.CRASHED, Verdict.FORBIDDEN):
            return message
        return message if message and not message.values and message.text in literals else None


def small(value: Any) -> bytes:
    try:
        return wire.encode(value, _MOST_SHOWN)
    except wire.TooLarge:
        return b""


def attempt(
    session: Session,
    task: Task,
    trial: Trial,
    relay: Relay | None = None,
) -> Attempt:
    if trial.case not in _ENCODED:  # A whole class is sent the same bytes.
        _ENCODED[trial.case] = wire.encode(list(trial.case.arguments.values()), sys.maxsize)
    limits = session.limits
    outcome = session.call(
        task.name,
        _ENCODED[trial.case],
        cpu=max(limits.call_cpu, limits.reference_factor * trial.cpu),
        forbid=task.outline.forbid,
        relay=relay,
    )
    return Attempt(task, trial, outcome)


def read(session: Session, task: Task) -> Outcome:
    return session.figures() if task.outline.kind is Kind.PLOT else session.read(task.name)
