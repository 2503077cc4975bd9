"""Grade the tasks that take no input: variables, questions, plots and written answers."""

import re

from grader.grading import notes
from grader.grading.trials import Attempt, ask, attempt, small
from grader.kinds import kind_of
from grader.model import (
    Case,
    Comparison,
    GroupResult,
    Key,
    Note,
    Shown,
    Task,
    TaskResult,
    Verdict,
    WrittenAnswer,
    msg,
)
from grader.session.base import Session
from grader.values.digest import fingerprint

_MOST_NAMED = 8

_DRAWS = re.compile(r"\b(plt|pylab|sns|fig\w*|ax\w*)\b[.\[]|\.(plot|scatter|hist|barh?)\b")


def grade_written(task: Task, key: Key, answer: WrittenAnswer | None) -> TaskResult:
    """An answer waits for a person. Only where there is none, in any file, is it a blank."""
    verdict, answer = Verdict.UNMARKED if answer else Verdict.BLANK, answer or WrittenAnswer()
    elsewhere = msg(
        "No answer was typed here, so your marker will look for it in: {names}.",
        names=", ".join(answer.enclosures[:_MOST_NAMED]),
    )
    return TaskResult(
        name=task.name,
        digest=key.digest,
        points=0,
        max=task.outline.points,
        verdict=verdict,
        text=answer.text,
        cells=answer.cells,
        attached=answer.attached,
        notes=(Note(message=elsewhere),) if answer.enclosures and not answer.text else (),
    )


def grade_value(session: Session, task: Task, key: Key, personal: bool) -> TaskResult:
    """With no group, as in a student's suite, only the answer's form is judged."""
    kind, maximum = kind_of(task), task.outline.points
    outcome = ask(session, task, Case("", {}))
    points, mistake, variant = 0.0, "", ""
    if key.groups:
        made = Attempt(task, key.groups[0].trials[0], outcome)
        comparison, mistake = made.comparison, next(iter(made.mistakes), "")
        share = float(comparison.passed) if comparison.share is None else comparison.share
        points = maximum * share
        if personal and kind.personal and kind.named:
            variant = fingerprint(made.trial.expected.value)
    elif outcome.verdict:
        comparison = Comparison(outcome.verdict, outcome.message)
    else:
        comparison = task.check.form(outcome.value)
    examples = [attempt(session, task, trial) for trial in key.examples]
    if not key.groups and comparison.passed:  # In a self-check, a public scenario may still fail.
        comparison = next((made.comparison for made in examples if not made.passed), comparison)
    verdict, hint, failed = comparison.verdict, key.hints.get(mistake, ""), not comparison.passed
    remarks = notes.on_definition(session, task, verdict) if kind.named else []
    cause = session.cause(task.name) if failed else None
    if kind.drawn and failed and (broken := _failed_drawing(session)):
        # Where some plot was drawn, the line may be another plot's, so it is only pointed out.
        cause, remarks = (broken, []) if verdict is Verdict.BLANK else (None, [broken])
    return TaskResult(
        name=task.name,
        digest=key.digest,
        points=points,
        max=maximum,
        verdict=verdict,
        groups=tuple(
            GroupResult(
                name=group.name,
                description=group.description,
                points=points,
                max=maximum,
                verdict=verdict,
                mistake=mistake,
                hint=hint,
            )
            for group in key.groups
        ),
        examples=tuple(made.shown() for made in examples),
        cause=cause,
        notes=(*remarks, *(Note(message=note) for note in comparison.notes)),
        code=session.excerpt(task.name),
        answer=Shown(
            verdict=verdict,
            message=comparison.message,
            hint=hint,
            got=b"" if outcome.verdict or kind.drawn else small(outcome.value),
        ),
        behaviour=(verdict if outcome.verdict or kind.drawn else fingerprint(outcome.value))
        if failed
        else "",
        variant=variant,
    )


def _failed_drawing(session: Session) -> Note | None:
    """The last failure on a line that draws. A plot has no name by which to trace its cause."""
    failures = reversed(session.failures)
    return next((note for note in failures if note.place and _DRAWS.search(note.place.code)), None)
