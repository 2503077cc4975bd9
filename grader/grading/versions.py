"""Choose which version of an answer is graded, where a notebook used its name more than once.

An answer that was right at its place counts, and so does one that was mended further down. But
nobody gains by writing down several guesses.
"""

import functools
from itertools import takewhile
from typing import Any

import numpy as np

from grader.grading.functions import CodeRun
from grader.grading.mistakes import is_telling
from grader.grading.trials import Attempt, ask
from grader.kinds import kind_of
from grader.model import Case, Key, Suite, Task, TaskResult, Verdict
from grader.session.base import Outcome, Relay, Session

_NO_ANSWER = (Verdict.MISSING, Verdict.BLANK, Verdict.TYPE, Verdict.LABELS, Verdict.SHAPE)
_MOST_HANGS = 2  # Each costs a whole time limit, and the other tasks need theirs.


def version_of_value(session: Session, task: Task, key: Key) -> Session:
    """The session as it stood when it held the value that counts. A tie goes to the latest."""
    versions = versions_of_value(session, task, key)
    if len(versions) == 1:
        return versions[0]

    @functools.cache
    def merit(version: Session) -> tuple[float, bool]:
        comparison = Attempt(task, key.groups[0].trials[0], _read(version, task)).comparison
        return comparison.share or float(comparison.passed), comparison.verdict not in _NO_ANSWER

    return session if merit(session)[0] == 1 else max(versions, key=merit)


def versions_of_value(session: Session, task: Task, key: Key) -> list[Session]:
    """Those of which the best counts, latest first."""
    earlier = session.earlier(task.name)
    if not earlier:
        return [session]
    want = key.groups[0].trials[0].expected.value if key.groups else None
    if task.outline.items or not key.groups or _is_truth(want):
        # So few answers are possible that only the last may count, whatever the key says.
        versions = (session, *earlier)
        return [next((v for v in versions if _is_an_answer(task, _read(v, task), want)), session)]
    # A count or a label can be guessed, so it gets only one more try.
    return [session, *(earlier if is_telling(want) else _at_its_place(earlier, task))]


def _read(version: Session, task: Task) -> Outcome:
    return ask(version, task, Case("", {}))


def _at_its_place(earlier: list[Session], task: Task) -> list[Session]:
    """At most one: the last from the first cell that gave a value, or in a module the first."""
    given = [version for version in earlier if _read(version, task).value is not None]
    cells = [code.place.cell if (code := v.excerpt(task.name)) else None for v in given]
    if not given or cells[-1] is None:
        return given[-1:]
    return [given[cells.index(cells[-1])]]


def _of_a_played_value(session: Session, task: Task, key: Key) -> list[Session]:
    """The last value before anything else that its scenarios read changed, and the first value.

    No more, since it may be one to guess.
    """
    own = session.earlier(task.name)
    last_change = own[0].spoilt_by if own else None
    every = session.earlier(task.name, *key.reads)
    since = list(takewhile(lambda version: version.spoilt_by != last_change, every))
    return [*since[-1:], *_at_its_place(own, task)]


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


class CodeVersions:
    """Grades the last version of some code and, unless that is right, the earlier ones too.

    Like a `CodeRun`, making one runs all that may be shown.
    """

    def __init__(self, session: Session, task: Task, suite: Suite) -> None:
        self._task, self._suite = task, suite
        self._last = self._run(session)
        self.costly, self.promising = self._last.costly, self._last.promising
        if kind_of(task).takes_input:
            self._versions = session.earlier(task.name, *suite.keys[task.name].reads)
        else:
            self._versions = _of_a_played_value(session, task, suite.keys[task.name])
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

    def _earlier_runs(self) -> list[CodeRun]:
        """Those that do no worse on the public cases than the last, latest first."""
        runs: list[CodeRun] = []
        for version in self._versions:
            if sum(run.costly for run in runs) < _MOST_HANGS:
                runs.append(self._run(version))
        least = self._last.public_share
        return [run for run in runs if run.public_share >= least and not run.costly]

    def _run(self, session: Session) -> CodeRun:
        suite, task = self._suite, self._task
        key = suite.keys[task.name]
        return CodeRun(session, task, key, suite.assignment.literals, suite.sealed)
