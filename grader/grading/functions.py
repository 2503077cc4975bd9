"""Grade code in two phases: first all that may be shown, then the hidden groups."""

import builtins
from dataclasses import replace

from grader.checks import jitter
from grader.grading import notes
from grader.grading.mistakes import best_fit, is_telling
from grader.grading.trials import Attempt, SealedAttempt, attempt
from grader.model import (
    Case,
    Flag,
    Group,
    GroupResult,
    Key,
    Note,
    Task,
    TaskResult,
    Trial,
    Verdict,
)
from grader.session.base import Outcome, Relay, Session
from grader.values.digest import fingerprint

_BUILT_IN_EXCEPTIONS = {
    name
    for name, kind in vars(builtins).items()
    if isinstance(kind, type) and issubclass(kind, BaseException)
}
_ABSENT = (Verdict.MISSING, Verdict.BLANK)


class CodeRun:
    """One version of a function, a class, or a variable that scenarios judge.

    Making one runs the public phase. Once a hidden input is out, nothing new may be shown.
    """

    def __init__(
        self, session: Session, task: Task, key: Key, literals: frozenset[str], sealed: bool = False
    ) -> None:
        self._session, self._task, self._key, self._literals = session, task, key, literals
        self._sealed = sealed
        self.costly = False  # It hung or crashed, so it is spared the rest of the practice.
        self._attempts: list[Attempt] = []
        session.description(task.name)
        self._absence: Verdict | None = None  # A call found no function to run, whatever its input.
        self._examples = [self._public(trial) for trial in key.examples]
        self._practice = {
            group.name: [self._public(trial) for trial in group.practice if not self.costly]
            for group in key.groups
        }
        # A fork costs as much as 20 small calls, so groups that are likely to pass try to save it.
        self.promising = all(made.passed for made in self._shown)
        self._may_share = self.promising and not sealed

    @property
    def _shown(self) -> list[Attempt]:
        return [*self._examples, *(made for run in self._practice.values() for made in run)]

    @property
    def public_share(self) -> float:
        """The share of its examples and practice cases that it passes."""
        public = self._shown
        return sum(made.passed for made in public) / len(public) if public else 0

    @property
    def attempted(self) -> bool:
        """Whether the name holds a function that the student wrote, and not only the stub."""
        description = self._session.description(self._task.name)
        return description.own and not description.blank

    def _public(self, trial: Trial) -> Attempt:
        made = attempt(self._session, self._task, trial)
        self.costly |= made.costly
        if made.outcome.verdict in _ABSENT and not trial.case.script:
            self._absence = made.outcome.verdict
        return made

    def finish(self, relay: Relay | None = None) -> TaskResult:
        """Run the hidden groups; then, with a relay, those that failed once more."""
        key, name = self._key, self._task.name
        runs = [self._hidden(group) for group in key.groups]
        graded = list(key.groups)
        if not graded and key.examples:
            share = self._task.outline.points / len(key.examples)
            graded = [Group("", "", share, (trial,)) for trial in key.examples]
            runs = [[example] for example in self._examples]
        carried = False
        for index, group in enumerate(graded):
            if relay and runs[index][-1].comparison.verdict not in (Verdict.PASSED, *_ABSENT):
                again = self._hidden(group, relay)
                if again[-1].passed and relay.used:
                    runs[index], carried = again, True
        public = self._shown
        self._attempts = [*public, *(made for run in runs for made in run if not self._sealed)]
        if self._sealed and relay:  # Which of its runs passed, and what it called, is not told.
            relay.used.update(relay.functions)
            carried = all(run[-1].passed for run in runs) and not all(m.passed for m in public)
        groups = [self._group(group, run) for group, run in zip(graded, runs, strict=True)]
        failed = [run[-1] for run in runs if not run[-1].passed]
        verdict = failed[0].comparison.verdict if failed else Verdict.PASSED
        if not graded:  # A student's suite for a task with no example: there is no evidence.
            verdict = self._presence()
        code = self._session.excerpt(name)
        untouched = verdict is not Verdict.PASSED and notes.is_starter(code, self._task)
        verdict = Verdict.BLANK if untouched else verdict
        maximum = self._task.outline.points
        seen = [*self._examples, *(made for run in runs for made in run)]
        remarks = notes.on_definition(self._session, self._task, verdict)
        remarks += notes.on_changes(
            any(made.outcome.changed_arguments for made in seen),
            any(made.outcome.changed_state for made in seen),
        )
        fixed = {note.text: note for made in seen for note in made.comparison.notes}
        remarks += [Note(message=note) for note in fixed.values() if not note.values]
        if carried and relay:
            remarks.insert(0, notes.on_carrying(sorted(relay.used)))
        flags = {
            Flag.CARRIED: carried,
            Flag.FORBIDDEN: any(made.outcome.verdict is Verdict.FORBIDDEN for made in failed),
            Flag.HARD_CODED: len(failed) == len(runs) and self._hard_coded(failed),
        }
        return TaskResult(
            name=name,
            digest=key.digest,
            points=maximum if graded and not failed else sum(group.points for group in groups),
            max=maximum,
            verdict=verdict,
            examples=()
            if carried and not failed
            else tuple(made.shown(self._hint(made)) for made in self._examples),
            groups=tuple(groups) if key.groups else (),
            cause=None if verdict is Verdict.PASSED else self._cause(public),
            notes=tuple(remarks),
            code=code,
            flags=tuple(flag for flag, raised in flags.items() if raised),
            behaviour=self._behaviour(runs) if failed else "",
        )

    def _presence(self) -> Verdict:
        description = self._session.description(self._task.name)
        if not description.defined:
            return Verdict.MISSING
        return Verdict.BLANK if description.blank else Verdict.PASSED

    def _hidden(self, group: Group, relay: Relay | None = None) -> list[Attempt]:
        """A group is all or nothing, so it ends at its first failure."""
        first = group.trials[0]
        if self._absence and not first.case.script:
            run = [Attempt(self._task, first, Outcome(self._absence))]
        else:
            run = self._run_apart(group, relay)
        if self._sealed:
            presence = self._presence()
            failure = Verdict.WRONG if presence is Verdict.PASSED else presence
            verdict = Verdict.PASSED if run[-1].passed else failure
            return [SealedAttempt(self._task, first, Outcome(verdict))]
        return run

    def _run_apart(self, group: Group, relay: Relay | None) -> list[Attempt]:
        run = []
        with self._session.apart(may_share=self._may_share and not relay) as block:
            for trial in group.trials:
                run.append(attempt(self._session, self._task, trial, relay))
                if not run[-1].passed:
                    self._may_share = False
                    break
        if block.shared and not run[-1].passed:  # A failure is told of, so it must be its own.
            return self._run_apart(group, relay)
        return run

    def _group(self, group: Group, run: list[Attempt]) -> GroupResult:
        last, points = run[-1], group.points
        about = {"name": group.name, "description": group.description, "max": points}
        if last.passed:
            return GroupResult(**about, points=points, verdict=Verdict.PASSED)  # type: ignore[arg-type]
        verdict = last.comparison.verdict
        failing = [made for made in self._practice.get(group.name, ()) if not made.passed]
        mistake = best_fit(last, self._attempts)
        practice = failing[0] if failing and verdict not in _ABSENT else None
        exception = last.outcome.exception if verdict is Verdict.RAISED else ""
        return GroupResult(
            **about,  # type: ignore[arg-type]
            points=0,
            verdict=verdict,
            exception=exception
            if exception in _BUILT_IN_EXCEPTIONS | self._task.round_off_errors
            else "",
            reason=last.fixed_reason(self._literals),
            mistake=mistake,
            hint=self._key.hints.get(mistake, ""),
            practice=practice.shown(self._hint(practice)) if practice else None,
        )

    def _hint(self, made: Attempt) -> str:
        return self._key.hints.get(best_fit(made, self._attempts), "")

    def _behaviour(self, runs: list[list[Attempt]]) -> str:
        """Equal for answers that fail the same groups, the first of them in the same way."""
        run = next(run for run in runs if not run[-1].passed)
        last, failing = run[-1], [not other[-1].passed for other in runs]
        if self._unstable(last):  # Its value is round-off, which differs between equal mistakes.
            return fingerprint([failing, "unstable"])
        answer = fingerprint(last.outcome.value)
        return fingerprint(
            [failing, len(run), last.outcome.verdict, last.outcome.exception, answer]
        )

    def _unstable(self, made: Attempt) -> bool:
        outcome, trial = made.outcome, made.trial
        if outcome.verdict:
            return outcome.exception in self._task.round_off_errors
        if made.comparison.verdict in (Verdict.NAN, Verdict.IMPRECISE):
            return True
        if made.comparison.verdict is not Verdict.WRONG or not is_telling(outcome.value):
            return False
        arguments = jitter(trial.case.arguments, seed=1)
        if arguments is None:
            return False
        with self._session.apart(may_share=not self._sealed):  # Only the instructor sees this.
            again = attempt(self._session, self._task, replace(trial, case=Case("", arguments)))
        return fingerprint(again.outcome.value) != fingerprint(outcome.value)

    def _cause(self, public: list[Attempt]) -> Note | None:
        missed = [made.outcome.missed for made in public if made.outcome.missed]
        return next(filter(None, map(self._session.cause, [self._task.name, *missed])), None)

    def _hard_coded(self, failed: list[Attempt]) -> bool:
        """Right on every example, yet on new inputs it gives nothing, or an example's answer."""
        if not (self._key.groups and self._examples and all(e.passed for e in self._examples)):
            return False
        if any(made.trial.case.script for made in failed):  # It may well observe nothing.
            return False
        if self._session.description(self._task.name).unused:  # It reads a global by mistake.
            return False
        known = {fingerprint(example.outcome.value) for example in self._examples}
        return all(
            made.outcome.exception == "KeyError"
            or (
                not made.outcome.verdict
                and (made.outcome.value is None or fingerprint(made.outcome.value) in known)
                and not made.mistakes
            )
            for made in failed
        )
