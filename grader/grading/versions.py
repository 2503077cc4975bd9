"""Choose which version of an answer is graded, where a notebook used its name more than once.

An answer that was right at its place counts, and so does one that was mended further down. But
nobody gains by writing down several guesses.
"""

import functools
from typing import Any

import numpy as np

from grader.grading.functions import FunctionRun
from grader.grading.mistakes import is_telling
from grader.grading.trials import Attempt, ask
from grader.kinds import kind_of
from grader.model import Case, Key, Suite, Task, TaskResult, Verdict
from grader.session.base import Outcome, Relay, Session

_NO_ANSWER = (Verdict.MISSING, Verdict.BLANK, Verdict.TYPE, Verdict.LABELS, Verdict.SHAPE)
_MOST_HANGS = 2  # Each costs a whole time limit, and the other tasks need theirs.


def version_of_value(session: Session, task: Task, key: Key) -> Session:
    """The session as it stood when it held the value that counts. A tie goes to the latest."""
    versions = [session, *session.earlier(task.name)]
    if len(versions) == 1:
        return session
    found = functools.cache(lambda version: ask(version, task, Case("", {})))
    want = key.groups[0].trials[0].expected.value if key.groups else None
    if task.outline.items or not key.groups or _is_truth(want):
        # So few answers are possible that only the last may count, whatever the key says.
        answered = (version for version in versions if _is_an_answer(task, found(version), want))
        return next(answered, session)

    def merit(version: Session) -> tuple[float, bool]:
        comparison = Attempt(task, key.groups[0].trials[0], found(version)).comparison
        return comparison.share or float(comparison.passed), comparison.verdict not in _NO_ANSWER

    if merit(session)[0] == 1:
        return session
    if not is_telling(want):  # A count or a label can be guessed: only the first, or the last.
        given = [version for version in versions if found(version).value is not None]
        versions = [session, *given[-1:]]
    return max(versions, key=merit)


def _is_an_answer(task: Task, outcome: Outcome, want: Any) -> bool:
    """Whether the value has the form of an answer, even of an unfinished one."""
    if outcome.verdict:
        return False
    if _is_truth(want):
        return _is_truth(outcome.value)
    form = task.check.form(outcome.value)
    return form.passed or (isinstance(outcome.value, dict) and form.verdict is not Verdict.BLANK)


def _is_truth(value: Any) -> bool:
    return isinstance(value, bool | np.bool_)


class FunctionVersions:
    """Grades the last version of a function and, unless that is right, the earlier ones too.

    Like a `FunctionRun`, making one runs all that may be shown.
    """

    def __init__(self, session: Session, task: Task, suite: Suite) -> None:
        self._session, self._task, self._suite = session, task, suite
        self._last = self._run(session)
        self.costly = self._last.costly
        doubtful = session.earlier(task.name) and self._last.public_share < 1
        self._earlier = self._earlier_runs() if doubtful else None

    def finish(self, relay: Relay | None = None) -> TaskResult:
        """The result of the best version. A tie goes to the latest that is an attempt at all."""
        results = {self._last: self._last.finish(relay)}
        if results[self._last].verdict is Verdict.PASSED or not self._session.earlier(
            self._task.name
        ):
            return results[self._last]
        # Versions that are first run after a hidden input may count, but have nothing shown.
        late = self._earlier is None
        for run in self._earlier_runs() if self._earlier is None else self._earlier:
            result = run.finish(relay)
            if result.verdict is Verdict.PASSED:
                return result
            if not late:
                results[run] = result
        best = max(results, key=lambda run: (results[run].points, run.public_share, run.attempted))
        return results[best]

    def _earlier_runs(self) -> list[FunctionRun]:
        """Those that do no worse on the public cases than the last, latest first."""
        runs: list[FunctionRun] = []
        versions = self._session.earlier(self._task.name)
        # A value that scenarios judge may be one that can be guessed.
        for version in versions if kind_of(self._task).takes_input else versions[-1:]:
            if sum(run.costly for run in runs) < _MOST_HANGS:
                runs.append(self._run(version))
        least = self._last.public_share
        return [run for run in runs if run.public_share >= least and not run.costly]

    def _run(self, session: Session) -> FunctionRun:
        suite, task = self._suite, self._task
        key = suite.keys[task.name]
        return FunctionRun(session, task, key, suite.assignment.literals, suite.sealed)
