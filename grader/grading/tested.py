"""Grade a question by its tests: first the public ones, then the hidden."""

import math

from grader.grading.together import Together
from grader.grading.trials import Attempt, SealedAttempt
from grader.model import Excerpt, Group, GroupResult, Note, Suite, Task, TaskResult, Verdict
from grader.session.base import Outcome, Relay, Session
from grader.values.digest import fingerprint


class TestsRun:
    """Like a `CodeRun`, making one runs all that may be shown."""

    def __init__(self, session: Session, task: Task, suite: Suite, together: Together) -> None:
        self._session, self._task, self._suite = session, task, suite
        self._key, self._together = suite.keys[task.name], together
        self._examples = [together.attempt(task, trial) for trial in self._key.examples]
        self.costly = any(made.costly for made in self._examples)
        self.promising = all(made.passed for made in self._examples)

    def finish(self, relay: Relay | None = None) -> TaskResult:
        """Run the hidden tests. No error is carried forward, so `relay` is not used."""
        task, public = self._task, [*self._public_groups()]
        runs = [*public, *((group, self._hidden(group)) for group in self._key.groups)]
        groups = [self._result(group, made) for group, made in runs]
        failed = [group for group in groups if group.verdict is not Verdict.PASSED]
        verdicts = [group.verdict for group in failed]
        if not groups:  # As in a self-check whose public tests carry no points.
            verdicts = [made.comparison.verdict for made in self._examples if not made.passed]
        verdict = next(iter(verdicts), Verdict.PASSED)
        if runs and all(made.outcome.missed and not made.outcome.exception for _, made in runs):
            # Where not even the question is there, this may be another assignment's file.
            verdict = Verdict.RAISED if task.name in self._session.tested_at else Verdict.MISSING
        earned = math.fsum(group.points for group in groups)
        return TaskResult(
            name=task.name,
            digest=self._key.digest,
            points=task.outline.points if groups and not failed else earned,
            max=task.outline.points,
            verdict=verdict,
            examples=tuple(made.shown() for made in self._examples),
            groups=tuple(groups) if self._key.groups else (),
            cause=self._cause() if verdicts else None,
            code=self._code(),
            behaviour=fingerprint([str(group.verdict) for group in groups]) if failed else "",
        )

    def _public_groups(self) -> list[tuple[Group, Attempt]]:
        """Public tests share, by weight, the points that the hidden ones leave."""
        left = self._task.outline.points - math.fsum(group.points for group in self._key.groups)
        scripts = [(made, made.trial.case.script) for made in self._examples]
        weighed = [(made, script) for made, script in scripts if script and script.weight]
        total = math.fsum(script.weight for _, script in weighed)
        return [
            (Group(script.name, made.trial.case.label, left * script.weight / total, ()), made)
            for made, script in weighed
        ]

    def _hidden(self, group: Group) -> Attempt:
        made = self._together.attempt(self._task, group.trials[0])
        if self._suite.sealed and not made.passed:
            return SealedAttempt(self._task, made.trial, Outcome(Verdict.WRONG))
        return made

    def _result(self, group: Group, made: Attempt) -> GroupResult:
        credit = made.outcome.credit if made.passed else 0
        verdict = Verdict.WRONG if made.passed and credit < 1 else made.comparison.verdict
        is_public = not group.trials
        literals = self._suite.assignment.literals
        reason = made.comparison.message if is_public else made.fixed_reason(literals)
        return GroupResult(
            name=group.name,
            description=group.description,
            points=group.points * credit,
            max=group.points,
            verdict=verdict,
            reason=None if made.passed else reason,
        )

    def _cause(self) -> Note | None:
        missed = [made.outcome.missed for made in self._examples if made.outcome.missed]
        return next(filter(None, map(self._session.cause, missed)), None)

    def _code(self) -> Excerpt | None:
        """Of the names that the public tests read, the one that was set last above them."""
        trails = [
            made.outcome.value.trail for made in self._examples if made.outcome.value is not None
        ]
        names = {step.about for t in trails for step in t.steps if step.operation == "lookup"}
        place = self._session.tested_at.get(self._task.name, math.inf)
        excerpts = filter(None, map(self._session.excerpt, sorted(names)))
        above = [code for code in excerpts if (code.place.cell or 0) <= place]
        return max(above, key=lambda code: (code.place.cell or 0, code.place.line), default=None)
