"""Put one case to a submission, and judge what comes back."""

import functools
from dataclasses import dataclass
from typing import Any

from msgspec import structs

from grader.checks import draws_for, resembles
from grader.grading.pictures import picture_of
from grader.kinds import kind_of
from grader.model import (
    AssignmentError,
    Case,
    Check,
    Comparison,
    Message,
    Shown,
    Task,
    Trial,
    Verdict,
    msg,
)
from grader.model.drawing import Drawing
from grader.scenarios import play
from grader.scenarios.observations import FAILED, AsObserved, Observations, should_raise
from grader.session.base import Outcome, Relay, Session
from grader.values import wire
from grader.values.printer import Style, Unwritable

_MOST_SHOWN = 128 << 10
# The draws of a case share this many calls' CPU: 2.5 ms each by default, enough for a plain loop.
_CALLS_FOR_DRAWS = 5


def check_for(task: Task, case: Case) -> Check:
    """What judges the answers to this case."""
    return AsObserved() if case.script else task.check


def judge(task: Task, trial: Trial, value: Any) -> Comparison:
    return check_for(task, trial.case).compare(value, trial.expected, trial.case.arguments)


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

    @property
    def costly(self) -> bool:
        """Whether it hung or crashed, which takes a whole time limit or a new worker."""
        return self.outcome.verdict in (Verdict.LIMIT, Verdict.CRASHED)

    @functools.cached_property
    def mistakes(self) -> list[str]:
        """The declared mistakes that give this very answer."""
        if self.outcome.verdict is Verdict.RAISED:
            return [
                n for n, raised in self.trial.raises.items() if raised == self.outcome.exception
            ]
        if self.passed or self.outcome.verdict:
            return []
        value, case = self.outcome.value, self.trial.case
        check = AsObserved(of_a_mistake=True) if case.script else self.task.check
        return [
            name
            for name, answer in self.trial.mistakes.items()
            if resembles(check, value, answer, case.arguments)
        ]

    def shown(self, hint: str = "") -> Shown:
        """Everything about a public case. Never call this on a hidden one."""
        label, comparison, outcome = self.trial.case.label, self.comparison, self.outcome
        if self.passed:
            return Shown(label=label, verdict=Verdict.PASSED)
        shown = Shown(
            label=label,
            verdict=comparison.verdict,
            message=comparison.message,
            hint=hint,
            wrong=b"" if comparison.wrong is None else small(comparison.wrong),
            place=outcome.place,
            output=outcome.output,
        )
        if isinstance(outcome.value, Observations):
            return self._with_steps(shown, outcome.value)
        return structs.replace(
            shown,
            arguments=small(self.trial.case.arguments),
            expected=small(self.trial.expected.value),
            got=b"" if outcome.verdict else small(outcome.value),
            drawing=None if outcome.verdict else self._drawing(),
        )

    def _drawing(self) -> Drawing | None:
        try:
            return picture_of(self.task, self.trial, self.outcome.value)
        except AssignmentError:  # No grade waits for a picture.
            return None

    def _with_steps(self, shown: Shown, observations: Observations) -> Shown:
        """A scenario is shown up to its failure, with the observation that failed if one did."""
        label = FAILED
        if not self.outcome.verdict:
            label, _ = AsObserved().first_wrong(observations, self.trial.expected)
        if label != FAILED:
            expected, got = self.trial.expected.value[label], observations[label]
            shown = structs.replace(shown, expected=small(expected), got=small(got))
        try:
            return structs.replace(shown, code=observations.steps_to(label, Style.EXACT))
        except Unwritable:
            return structs.replace(shown, sketch=observations.steps_to(label, Style.BRIEF))

    def fixed_reason(self, literals: frozenset[str]) -> Message | None:
        """The message, only if it is made of our words or the author's, and nothing returned."""
        message = self.comparison.message
        if self.outcome.verdict in (Verdict.LIMIT, Verdict.CRASHED, Verdict.FORBIDDEN):
            return message
        if message and (script := self.trial.case.script):
            literals |= script.literals
            if message.text == should_raise("").text:  # The exception is the author's choice.
                return message
            # A label may have been made from hidden values.
            if message.label not in literals:
                message = structs.replace(message, label="", about="")
        return message if message and not message.values and message.text in literals else None


class SealedAttempt(Attempt):
    """Stands for a whole hidden group, of which it keeps only whether it passed."""

    def fixed_reason(self, literals: frozenset[str]) -> Message | None:
        if self.outcome.verdict is not Verdict.WRONG:
            return None
        return msg("It fails a hidden case: a wrong answer, an error or too much time or memory.")


def small(value: Any) -> bytes:
    try:
        return wire.encode(value, _MOST_SHOWN)
    except wire.TooLarge:
        return b""


def ask(
    session: Session, task: Task, case: Case, cpu: float = 0, relay: Relay | None = None
) -> Outcome:
    """The one way in which a build, a grading, an audit and a self-check get an answer."""
    cpu = cpu or session.limits.call_cpu
    if case.script:
        return play(session, task, case.script, cpu, relay)
    return kind_of(task).ask(session, task, case, cpu, relay)


def attempt(session: Session, task: Task, trial: Trial, relay: Relay | None = None) -> Attempt:
    limits = session.limits
    calls = _CALLS_FOR_DRAWS if draws_for(check_for(task, trial.case)) > 1 else 1
    cpu = max(calls * limits.call_cpu, limits.reference_factor * trial.cpu)
    return Attempt(task, trial, ask(session, task, trial.case, cpu, relay))
