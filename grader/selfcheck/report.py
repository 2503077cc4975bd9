"""Word a student's own check, so that passing the examples is never read as full marks."""

from __future__ import annotations

import re
import time
from dataclasses import dataclass
from textwrap import indent
from typing import TYPE_CHECKING

from grader.explain.diagnosis import Finding, diagnose
from grader.explain.templating import environment, plain
from grader.explain.text import finding_lines, note_lines
from grader.i18n import Language
from grader.kinds import kind_of
from grader.model import Message, Note, Status, TaskOutline, Verdict, msg
from grader.selfcheck.checkup import CheckedTask, Checkup, SavedFile, State

if TYPE_CHECKING:
    from jinja2 import Template

# Each state's sign, and its colour as a terminal's code.
_SIGNS = {
    State.PASSED: ("[ok]", "32"),
    State.FAILED: ("[XX]", "1;31"),
    State.BLANK: ("[  ]", "33"),
    State.FORM: ("[..]", "36"),
    State.UNCHECKED: ("[..]", "36"),
}
_MINUTES_IN_A_DAY = 24 * 60
_last_template: list[tuple[Language, Template]] = []


@dataclass(frozen=True)
class Row:
    """What is said of one task."""

    outline: TaskOutline
    state: State
    summary: Message
    finding: Finding | None
    notes: tuple[Note, ...]


def check_text(checkup: Checkup, language: Language, *, color: bool = False) -> str:
    """The whole report, for a terminal. `color` adds a terminal's escape codes."""

    def paint(text: str, colour: str) -> str:
        return f"\x1b[{colour}m{text}\x1b[0m" if color else text

    lines = [paint(language.text(checkup.outline.title), "1")]
    if checkup.saved:
        lines.append(plain(_source(checkup.saved), language))
    lines.append("")
    rows = _rows(checkup)
    width = max((len(row.outline.name) for row in rows), default=0)
    for row in rows:
        sign, colour = _SIGNS[row.state]
        title = paint(f"{sign} {row.outline.name:{width}}", colour)
        lines.append(f"{title}  {language(row.summary)}")
        details = finding_lines(row.outline, row.finding, language) if row.finding else []
        if details := details + note_lines(row.notes, language):
            lines += [indent("\n".join(details), "     "), ""]
    sections = [lines, note_lines(_other_notes(checkup), language)]
    if checkup.warnings:
        heading = paint(language(msg("Before you hand in")) + ":", "1;33")
        sections.append([heading, *note_lines(tuple(checkup.warnings), language)])
    verdict = paint(plain(_verdict(checkup), language), "1")
    sections.append([verdict, *(plain(said, language) for said in _coverage(checkup))])
    return "\n\n".join("\n".join(section).rstrip() for section in sections if section) + "\n"


def check_html(checkup: Checkup, language: Language) -> str:
    """The whole report, as a fragment whose styles reach nothing else in the notebook."""
    return _template(language).render(
        source=_source(checkup.saved) if checkup.saved else None,
        rows=_rows(checkup),
        notes=_other_notes(checkup),
        warnings=tuple(checkup.warnings),
        verdict=_verdict(checkup),
        coverage=_coverage(checkup),
    )


def task_text(task: CheckedTask, language: Language) -> str:
    """What is wrong with one task, with the example that shows it."""
    lines = finding_lines(task.outline, diagnose(task.result).main, language)
    return "\n".join(lines + note_lines(task.result.notes, language))


def closing_lines(checkup: Checkup, language: Language) -> list[str]:
    """All but the tasks, for pytest to print after them."""
    said = [_source(checkup.saved)] if checkup.saved else []
    notes = note_lines((*checkup.warnings, *_other_notes(checkup)), language)
    return notes + [plain(message, language) for message in said + _coverage(checkup)]


def _template(language: Language) -> Template:
    """Compiled once: that takes many times longer than a check."""
    if not _last_template or _last_template[0][0] != language:
        env = environment(None, language, typeset=False)
        _last_template[:] = [(language, env.get_template("feedback/selfcheck.html"))]
    return _last_template[0][1]


def _source(saved: SavedFile) -> Message:
    """A recent file is given its age too, since a server's clock may be in another time zone."""
    when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(saved.saved_at))
    minutes = max(0, int(time.time() - saved.saved_at) // 60)
    if minutes >= _MINUTES_IN_A_DAY:
        return msg(
            "Checked from a clean start: `{file}`, as saved on {time}.", file=saved.name, time=when
        )
    return msg(
        "Checked from a clean start: `{file}`, as saved {minutes} min ago ({time}).",
        file=saved.name,
        minutes=minutes,
        time=when,
    )


def _other_notes(checkup: Checkup) -> tuple[Note, ...]:
    """The notes on the file, but for those already given with a task."""
    given = [note for task in checkup.result.tasks for note in (task.cause, *task.notes)]
    return tuple(note for note in checkup.result.notes if note not in given)


def _rows(checkup: Checkup) -> list[Row]:
    broken = {task.name for task in checkup.result.tasks if task.verdict is not Verdict.PASSED}
    return [_row(task, broken) for task in checkup.tasks]


def _row(task: CheckedTask, broken: set[str]) -> Row:
    outline, result = task.outline, task.result
    failed = task.state is State.FAILED and not task.untouched
    finding = diagnose(result).main if failed else None
    notes = result.notes
    named = re.findall(r"\w+", result.code.source) if result.code else outline.uses
    used = [name for name in outline.uses if name in broken and name in named]
    if finding and finding.case and used:
        advice = msg("It may fail only because `{name}` does. Fix that first.", name=used[0])
        notes = (Note(message=advice), *notes)
    return Row(outline, task.state, _summary(task), finding, notes)


def _summary(task: CheckedTask) -> Message:
    if task.untouched:
        return msg("left blank")
    if kind_of(task.outline).by_hand:
        return msg("found; a person will mark it")
    if task.state is State.FORM:
        return msg("answered; whether it is right was not checked")
    if task.state is State.UNCHECKED:
        return msg("defined; it has no example to try")
    if examples := task.result.examples:
        passed = sum(example.verdict is Verdict.PASSED for example in examples)
        return msg("examples passed: {passed} of {total}", passed=passed, total=len(examples))
    return msg("needs fixing")


def _verdict(checkup: Checkup) -> Message:
    states = [task.state for task in checkup.tasks]
    if checkup.result.status is not Status.GRADED:
        return checkup.result.reason or msg("The check could not be run.")
    if checkup.failed:
        wrong = states.count(State.FAILED)
        return msg("Tasks to fix: {wrong} of {total}.", wrong=wrong, total=len(states))
    if not checkup.all_well:
        return msg("Not ready to hand in: read the warnings above.")
    if State.PASSED in states:
        return msg("Every example passed. This is not your grade.")
    return msg("This is not your grade.")


def _coverage(checkup: Checkup) -> list[Message]:
    """What the check did not cover."""
    tasks = checkup.tasks

    def names(state: State, *, by_hand: bool = False) -> str:
        return ", ".join(
            task.outline.name
            for task in tasks
            if task.state is state and kind_of(task.outline).by_hand == by_hand
        )

    said = []
    if any(kind_of(task.outline).takes_input for task in tasks):
        said.append(
            msg(
                "Only the public examples were tried. Grading also uses hidden cases, "
                "so code that passes here can still lose points."
            )
        )
    if listed := names(State.UNCHECKED):
        said.append(msg("Not tried, for lack of an example: {tasks}.", tasks=listed))
    if listed := names(State.FORM):
        said.append(msg("Checked for form only, not for being right: {tasks}.", tasks=listed))
    if listed := names(State.FORM, by_hand=True):
        said.append(msg("To be marked by a person: {tasks}.", tasks=listed))
    if listed := ", ".join(task.outline.name for task in tasks if task.untouched):
        said.append(msg("Left blank: {tasks}.", tasks=listed))
    if tasks and (others := len(checkup.outline.tasks) - len(tasks)):
        said.append(msg("Other tasks, not checked this time: {count}.", count=others))
    return said
