"""One submission's whole job: the same here, on a Dask worker and on Gradescope."""

import hashlib
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import replace as replace_field

from msgspec.structs import replace

from grader.grading import grade_session, prepared
from grader.kinds import kind_of
from grader.model import (
    AssignmentError,
    CannotConfine,
    Flag,
    Message,
    Note,
    Program,
    Result,
    RunnerError,
    Status,
    Student,
    Suite,
    TaskResult,
    Transcript,
    Unreadable,
    Verdict,
    msg,
)
from grader.model.log import log_failure
from grader.model.time_limit import Overrun
from grader.program.choosing import program_of
from grader.program.enclosures import ForAPerson
from grader.program.records import Files
from grader.session.runner import Runner
from grader.suite import Build, personalise
from grader.worker.variant import normal_id


def run_job(
    built: Build,
    files: Files,
    students: Sequence[Student],
    runner: Runner,
    *,
    classmates: Collection[str] = (),
    earlier: Result | None = None,
) -> tuple[Result, Transcript]:
    """Our own failure comes back as an `error`. `classmates` holds the class's `ids_of`."""
    try:
        program = program_of(files, built.suite.assignment.outline)
        try:
            return _grade(built, program, students, runner, classmates, earlier)
        except RunnerError:  # The runner replaces what has died.
            return _grade(built, program, students, runner, classmates, earlier)
    except CannotConfine:
        raise
    except (Exception, SystemExit, Overrun) as error:  # The author's check may call `exit`.
        return not_graded(error, students), ()


def not_graded(error: BaseException, students: Sequence[Student]) -> Result:
    """The result of a job that raised `error`. Unless the files are at fault, it is logged."""
    if isinstance(error, Unreadable):
        awaits = isinstance(error, ForAPerson)
        return Result(status=Status.UNREADABLE, reason=error.message, awaits_person=awaits)
    log_failure(f"grading {', '.join(student.key for student in students)}", error)
    if isinstance(error, AssignmentError | RunnerError):
        return Result(status=Status.ERROR, reason=error.message)
    return Result(status=Status.ERROR, reason=Message(f"{type(error).__name__}: {error}"))


def ids_of(students: Sequence[Student]) -> list[str]:
    """The ids that these students may give to `student_seed`; the first is the roster's choice."""
    return [normal_id(id) for student in students for id in student.ids or [student.key]]


def digests(
    suite: Suite, students: Sequence[Student], claimed: str, classmates: Collection[str]
) -> dict[str, str]:
    """A stored task result stands while its digest is this. A variant also depends on who."""
    who = ""
    if suite.assignment.personal:
        who = hashlib.sha256(repr((ids_of(students), claimed in classmates)).encode()).hexdigest()
    return {name: key.digest + who for name, key in suite.keys.items()}


def _grade(
    built: Build,
    program: Program,
    students: Sequence[Student],
    runner: Runner,
    classmates: Collection[str],
    earlier: Result | None,
) -> tuple[Result, Transcript]:
    suite, own = built.suite, ids_of(students)
    limits, program = suite.assignment.limits, prepared(program, suite)
    with ExitStack() as stack:
        session = stack.enter_context(runner.start(program, suite.data, limits))
        claimed = session.claimed_id
        wrong_id = suite.assignment.personal and claimed not in own
        if suite.assignment.personal:
            suite = personalise(built, own[0] if wrong_id else claimed, runner)
            wanted = digests(suite, students, claimed, classmates)
            keys = {n: replace_field(key, digest=wanted[n]) for n, key in suite.keys.items()}
            suite = replace_field(suite, keys=keys)
        # A blank or mistyped id is put right. A classmate's is left to give their answers.
        if wrong_id and claimed not in classmates:
            session.close()
            session = stack.enter_context(
                runner.start(program, suite.data, limits, student_id=own[0])
            )
        result = grade_session(suite, session, program, runner=runner, earlier=earlier)
        transcript = session.transcript()
    if wrong_id:
        result = _with_wrong_id(result, suite, claimed, own[0], put_right=claimed not in classmates)
    return result, transcript


def _with_wrong_id(
    result: Result, suite: Suite, claimed: str, own: str, *, put_right: bool
) -> Result:
    message = msg(
        "`STUDENT_ID` is “{claimed}”, which is not your id. "
        "Your answers were compared with those for {own}.",
        claimed=claimed[:80],
        own=own,
    )
    tasks = tuple(
        replace(task, flags=tuple({*task.flags, Flag.WRONG_ID})) if task.variant else task
        for task in result.tasks
    )
    note = Note(message=message)
    if not put_right:  # It ran on a classmate's data, which is why its values are not right.
        personal = {task.name for task in suite.assignment.tasks if kind_of(task).personal}
        tasks = tuple(
            replace(task, cause=note) if task.name in personal and _wrong_value(task) else task
            for task in tasks
        )
    return replace(result, tasks=tasks, notes=(note, *result.notes), claimed_id=claimed)


def _wrong_value(task: TaskResult) -> bool:
    otherwise = (Verdict.PASSED, Verdict.BLANK, Verdict.MISSING, Verdict.NOTHING, Verdict.TYPE)
    return task.cause is None and task.verdict not in otherwise
