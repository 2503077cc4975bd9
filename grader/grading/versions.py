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
    if not is_telling(want):  # A count or a label can be guessed: only one more try.
        given = [version for version in versions[1:] if found(version).value is not None]
        versions = [session, *_at_its_place(given, task.name)]
    return max(versions, key=merit)


def _at_its_place(earlier: list[Session], name: str) -> list[Session]:
    """At most one: the last from the first cell that set the name, or in a module the first."""
    cells = [code.place.cell if (code := version.excerpt(name)) else None for version in earlier]
    if not earlier or cells[-1] is None:
        return earlier[-1:]
    return [earlier[cells.index(cells[-1])]]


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
        self._task, self._suite = task, suite
        self._last = self._run(session)
        self.costly = self._last.costly
        self._versions = session.earlier(task.name)
        if not kind_of(task).takes_input:  # A value that scenarios judge may be one to guess.
            self._versions = _at_its_place(self._versions, task.name)
        doubtful = self._versions and self._last.public_share < 1
        self._earlier = self._earlier_runs() if doubtful else None

    def finish(self, relay: Relay | None = None) -> TaskResult:
        """The result of the best version. A tie goes to the latest that is an attempt at all."""
        results = {self._last: (last := self._last.finish(relay))}
        if last.verdict is Verdict.PASSED or not self._versions:
            return last
        # Any that is first run now has to pass every public case, so none of those is shown.
        for run in self._earlier_runs() if self._earlier is None else self._earlier:
            results[run] = run.finish(relay)
            if results[run].verdict is Verdict.PASSED:
                break
        best = max(results, key=lambda run: (results[run].points, run.public_share, run.attempted))
        return results[best]

    def _earlier_runs(self) -> list[FunctionRun]:
        """Those that do no worse on the public cases than the last, latest first."""
        runs: list[FunctionRun] = []
        for version in self._versions:
            if sum(run.costly for run in runs) < _MOST_HANGS:
                runs.append(self._run(version))
        least = self._last.public_share
        return [run for run in runs if run.public_share >= least and not run.costly]

    def _run(self, session: Session) -> FunctionRun:
        suite, task = self._suite, self._task
        key = suite.keys[task.name]
        return FunctionRun(session, task, key, suite.assignment.literals, suite.sealed)
