"""Run one scenario against one submission."""

import io
import linecache
import pickle
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from grader.checks import as_check, close
from grader.kinds.settings import CheckLike
from grader.model import AssignmentError, GraderError, Message, Script, Task, Verdict, msg
from grader.model.folders import inside
from grader.model.time_limit import TimeLimit
from grader.scenarios.link import Ended, Link
from grader.scenarios.observations import FAILED, Observations, Seen, should_raise
from grader.scenarios.seeding import Seeding
from grader.scenarios.standins import Submission, as_data, is_stand_in
from grader.session.base import Outcome, Relay, Session
from grader.spec.surroundings import seeded
from grader.values import wire
from grader.values.packing import remember_source
from grader.values.walk import mapped

MOST_OBSERVATIONS = 1000  # As many as a group may have cases.
_CPU = 60  # Seconds of our own. The limit on steps must come first, as that is the student's fault.
_LONGEST_REASON = 300
# No answer can cause these in a scenario that the reference passes: the machine has.
_OUR_OWN = (GraderError, ImportError, MemoryError, OSError)


@dataclass
class Playing:
    """The scenario that is running."""

    script: Script
    link: Link
    observations: Observations
    credit: float = 1


_PLAYING: ContextVar[Playing | None] = ContextVar("playing", default=None)
_SHARING = ContextVar("sharing", default=False)


@contextmanager
def in_one_process(session: Session, *, promising: bool) -> Iterator[None]:
    """Scenarios that are played in this block follow one another, at the submission's end.

    If they are `promising`, nothing is likely to be asked there afterwards.
    """
    token = _SHARING.set(True)
    try:
        with session.apart(may_share=promising):
            yield
    finally:
        _SHARING.reset(token)


def playing(caller: str) -> Playing:
    """Raises AssignmentError, naming the function `caller`, outside a scenario."""
    if (current := _PLAYING.get()) is None:
        raise AssignmentError(f"`{caller}` belongs inside a `@scenario`.")
    return current


def observe(label: str, value: Any, check: CheckLike = None) -> None:
    """In a scenario: `value` must be what the reference gave at this point.

    Args:
        label: What the value is, for the student. A label may be used again, as in a loop.
        value: Data from the submission, or computed from it.
        check: How it is judged; `close()` by default, with a tolerance that the build measures.

    Example:
        observe("predictions", model.predict(np.eye(2)))
    """
    observations = playing("observe").observations
    if not isinstance(label, str) or label == FAILED:
        raise AssignmentError('`observe` takes a label first, as in `observe("slope", slope)`.')
    if len(observations) == MOST_OBSERVATIONS:
        raise OverflowError(f"a scenario makes at most {MOST_OBSERVATIONS} observations")
    key, number = label, 1
    while key in observations:
        number += 1
        key = f"{label} ({number})"
    data = mapped(lambda leaf: as_data(leaf) if is_stand_in(leaf) else leaf, value)
    observations[key] = wire.as_answer(data)
    judged_by = close() if check is None else as_check(check)
    observations.seen[key] = Seen(judged_by, len(observations.trail.steps), value)


def play(session: Session, task: Task, script: Script, cpu: float, relay: Relay | None) -> Outcome:
    """The outcome's value is the observations, also those made before a failure."""
    remember_source(script.file, script.source)
    outcome = _play_once(session, task, script, cpu, relay)
    # One crash may be a kill from outside.
    if outcome.verdict is Verdict.CRASHED and not _SHARING.get():
        return _play_once(session, task, script, cpu, relay)
    return outcome


def _play_once(
    session: Session, task: Task, script: Script, cpu: float, relay: Relay | None
) -> Outcome:
    seeding = Seeding()
    link = Link(session, task, script.plain, cpu, relay, seeding)
    observations = Observations(link.trail)
    current = Playing(script, link, observations)
    token = _PLAYING.set(current)
    try:
        with (
            nullcontext() if _SHARING.get() else session.apart(at=session.tested_at.get(task.name)),
            inside(task.folder),
            seeded(script.seed),
            seeding.watching(),
            redirect_stdout(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
            TimeLimit(f"{script.file}: the scenario {script.name}", script.file, _CPU, waits=True),
        ):
            outcome = _run(script, task, link, observations)
    finally:
        _PLAYING.reset(token)
    if link.broken_by:
        raise link.broken_by
    outcome = replace(link.ended or outcome, credit=current.credit)
    return replace(outcome, value=observations, cpu=link.cpu, output=link.output)


def _run(script: Script, task: Task, link: Link, observations: Observations) -> Outcome:
    function = pickle.loads(script.function)  # Afresh, so that no state passes between students.
    student = Submission(link)
    try:
        if script.mistake:
            right = getattr(student, task.name)
            setattr(student, task.name, link.step("derive", pickle.loads(script.mistake), right))
        function(student, np.random.default_rng(script.seed))
    except Ended:
        pass
    except BaseException as error:
        if outcome := link.failure(error):
            return outcome
        if not (isinstance(error, Exception) or _is_pytests(error)):
            raise
        if isinstance(error, _OUR_OWN):
            text = error if isinstance(error, GraderError) else repr(error)
            where = f"{script.file}: task {task.name}, scenario {script.name}"
            raise AssignmentError(f"{where}: {text}") from error
        observations[FAILED], observations.failure = _explain(error, script)
    return Outcome()


def _is_pytests(error: BaseException) -> bool:
    """pytest's own failures are not Exceptions."""
    return type(error).__name__ == "Failed"


def _explain(error: BaseException, script: Script) -> tuple[str, Message]:
    """Where the scenario's own code failed, and what to tell the student."""
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == script.file] or [0]
    where = f"line {lines[-1]}"
    try:
        text = " ".join(str(error).split())[:_LONGEST_REASON].replace("`", "'")
    except (Exception, Ended):  # Its message is one of the submission's objects.
        text = ""
    said = error.args[0] if error.args else None
    if type(said) is str and said in script.literals and not isinstance(error, KeyError):
        return where, Message(said)
    if _is_pytests(error) and text.startswith("DID NOT RAISE"):
        name = text.strip("'>").replace("'", " ").split()[-1].rpartition(".")[2]
        return where, should_raise(name)
    if not isinstance(error, AssertionError):
        return where, msg("The test could not use what your code gave it: {text}", text=text)
    if text:
        return where, msg("A test of the result failed: {text}", text=text)
    if script.public:  # A hidden scenario's line may hold the very formula that is asked for.
        line = linecache.getline(script.file, lines[-1]).strip().replace("`", "'")
        return where, msg("This does not hold: `{line}`", line=line)
    return where, msg("The answer does not have the property that the statement asks for.")
