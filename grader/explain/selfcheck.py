"""Report a student's own check, so that passing the examples is never read as full marks."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import indent
from typing import TYPE_CHECKING, Literal

from msgspec.structs import replace

from grader.explain.diagnosis import Finding, diagnose
from grader.explain.templating import environment, plain
from grader.explain.text import finding_lines, note_lines
from grader.i18n import Language
from grader.model import (
    Kind,
    Message,
    Note,
    Outline,
    Result,
    Status,
    TaskOutline,
    TaskResult,
    Verdict,
    msg,
)

if TYPE_CHECKING:
    from jinja2 import Template

State = Literal["passed", "failed", "blank", "form", "unchecked"]

_SIGNS = {"passed": "[ok]", "failed": "[XX]", "blank": "[  ]", "form": "[..]", "unchecked": "[..]"}
_COLOURS = {"passed": "32", "failed": "1;31", "blank": "33", "form": "36", "unchecked": "36"}
_last_template: list[tuple[Language, Template]] = []


@dataclass(frozen=True)
class Row:
    outline: TaskOutline
    result: TaskResult
    state: State
    summary: Message
    finding: Finding | None


def task_state(task: TaskOutline, result: TaskResult) -> State:
    fine = result.verdict in (Verdict.PASSED, Verdict.UNMARKED)
    if task.kind is Kind.FUNCTION:
        return ("passed" if result.examples else "unchecked") if fine else "failed"
    if result.verdict in (Verdict.BLANK, Verdict.MISSING) and result.cause is None:
        return "blank"
    return "form" if fine else "failed"


def failed(outline: Outline, result: Result) -> bool:
    """Whether something is known to be wrong. A question left blank is only listed."""
    wrong = any(row.state == "failed" for row in _rows(outline, result))
    return wrong or result.status is not Status.GRADED


def task_text(task: TaskOutline, result: TaskResult, language: Language) -> str:
    """What is wrong with one task, with the example that shows it."""
    lines = finding_lines(task, diagnose(result).main, language)
    return "\n".join(lines + note_lines(result.notes, language))


def other_notes(result: Result) -> tuple[Note, ...]:
    """The notes on the file, but for those already given as the reason why a task failed."""
    causes = [task.cause for task in result.tasks]
    return tuple(note for note in result.notes if note not in causes)


def coverage(outline: Outline, result: Result, language: Language) -> list[str]:
    """What the check did not cover."""
    return [plain(message, language) for message in _coverage(outline, _rows(outline, result))]


def check_text(
    outline: Outline,
    result: Result,
    language: Language,
    *,
    warnings: Sequence[Note] = (),
    color: bool = False,
) -> str:
    def paint(text: str, colour: str) -> str:
        return f"\x1b[{colour}m{text}\x1b[0m" if color else text

    lines = [paint(language.text(outline.title), "1"), ""]
    rows = _rows(outline, result)
    width = max((len(row.outline.name) for row in rows), default=0)
    for row in rows:
        title = paint(f"{_SIGNS[row.state]} {row.outline.name:{width}}", _COLOURS[row.state])
        lines.append(f"{title}  {language(row.summary)}")
        details = finding_lines(row.outline, row.finding, language) if row.finding else []
        if details := details + note_lines(row.result.notes, language):
            lines += [indent("\n".join(details), "     "), ""]
    sections = [lines, note_lines(other_notes(result), language)]
    if warnings:
        heading = paint(language(msg("Before you hand in")) + ":", "1;33")
        sections.append([heading, *note_lines(tuple(warnings), language)])
    verdict = paint(plain(_verdict(result, rows), language), "1")
    sections.append([verdict, *coverage(outline, result, language)])
    return "\n\n".join("\n".join(section).rstrip() for section in sections if section) + "\n"


def check_html(
    outline: Outline, result: Result, language: Language, *, warnings: Sequence[Note] = ()
) -> str:
    """A fragment whose styles reach nothing else in the notebook."""
    rows = _rows(outline, result)
    return _template(language).render(
        rows=rows,
        notes=other_notes(result),
        warnings=tuple(warnings),
        verdict=_verdict(result, rows),
        coverage=_coverage(outline, rows),
    )


def _template(language: Language) -> Template:
    """Compiled once: that takes many times longer than a check."""
    if not _last_template or _last_template[0][0] != language:
        env = environment(None, language, typeset=False)
        _last_template[:] = [(language, env.get_template("feedback/selfcheck.html"))]
    return _last_template[0][1]


def _rows(outline: Outline, result: Result) -> list[Row]:
    results = {task.name: task for task in result.tasks}
    broken = {name for name, task in results.items() if task.verdict is not Verdict.PASSED}
    return [
        _row(task, results[task.name], broken) for task in outline.tasks if task.name in results
    ]


def _row(task: TaskOutline, result: TaskResult, broken: set[str]) -> Row:
    state = task_state(task, result)
    finding = diagnose(result).main if state == "failed" else None
    passed = sum(example.verdict is Verdict.PASSED for example in result.examples)
    if _is_blank(state, result):
        summary, finding = msg("left blank"), None
    elif task.kind is Kind.WRITTEN:
        summary = msg("found; a person will mark it")
    elif state == "form":
        summary = msg("answered; whether it is right was not checked")
    elif state == "unchecked":
        summary = msg("defined; it has no example to try")
    elif result.examples:
        total = len(result.examples)
        summary = msg("examples passed: {passed} of {total}", passed=passed, total=total)
    else:
        summary = msg("needs fixing")
    named = re.findall(r"\w+", result.code.source) if result.code else task.uses
    used = [name for name in task.uses if name in broken and name in named]
    if finding and finding.case and used:
        advice = msg("It may fail only because `{name}` does. Fix that first.", name=used[0])
        result = replace(result, notes=(Note(message=advice), *result.notes))
    return Row(task, result, state, summary, finding)


def _is_blank(state: State, result: TaskResult) -> bool:
    """A blank function is in the state "failed", as it fails its examples."""
    return state == "blank" or (result.verdict is Verdict.BLANK and not result.cause)


def _verdict(result: Result, rows: list[Row]) -> Message:
    if result.status is not Status.GRADED:
        return result.reason or msg("The check could not be run.")
    if wrong := sum(row.state == "failed" for row in rows):
        return msg("Tasks to fix: {wrong} of {total}.", wrong=wrong, total=len(rows))
    if any(row.state == "passed" for row in rows):
        return msg("Every example passed. This is not your grade.")
    return msg("This is not your grade.")


def _coverage(outline: Outline, rows: list[Row]) -> list[Message]:
    def names(state: State, *, written: bool = False) -> str:
        return ", ".join(
            row.outline.name
            for row in rows
            if row.state == state and written == (row.outline.kind is Kind.WRITTEN)
        )

    said = []
    if any(row.outline.kind is Kind.FUNCTION for row in rows):
        said.append(
            msg(
                "Only the public examples were tried. Grading also uses hidden cases, "
                "so code that passes here can still lose points."
            )
        )
    if listed := names("unchecked"):
        said.append(msg("Not tried, for lack of an example: {tasks}.", tasks=listed))
    if listed := names("form"):
        said.append(msg("Checked for form only, not for being right: {tasks}.", tasks=listed))
    if listed := names("form", written=True):
        said.append(msg("To be marked by a person: {tasks}.", tasks=listed))
    if listed := ", ".join(row.outline.name for row in rows if _is_blank(row.state, row.result)):
        said.append(msg("Left blank: {tasks}.", tasks=listed))
    if rows and (others := len(outline.tasks) - len(rows)):
        said.append(msg("Other tasks, not checked this time: {count}.", count=others))
    return said
