"""Remarks on how an answer was written, made only from what was seen before any hidden input."""

import ast
from collections.abc import Sequence

from grader.kinds import kind_of
from grader.model import Excerpt, Note, Task, Verdict, msg
from grader.session.base import Session


def on_definition(session: Session, task: Task, verdict: Verdict) -> list[Note]:
    name = task.name
    definition = session.definition(name)
    if definition is None:
        near = session.description(name).near
        if not near or session.cause(name):
            return []
        excerpt = session.excerpt(near)
        message = msg(
            "There is no `{name}`, but there is `{near}`. Check the spelling.", name=name, near=near
        )
        return [Note(message=message, place=excerpt.place if excerpt else None)]
    if session.spoilt_by:
        message = msg(
            "This line changes `{name}`, or something that it uses. "
            "Your answer was graded as it stood before.",
            name=name,
        )
        return [Note(message=message, place=session.spoilt_by)]
    notes = []
    if definition.replaced and verdict is not Verdict.PASSED and kind_of(task).takes_input:
        message = msg(
            "This line replaces your function `{name}`, which was therefore not graded.", name=name
        )
        notes.append(Note(message=message, place=definition.replaced))
    if len(definition.places) > 1:
        count = len(definition.places)
        message = (
            msg(
                "The empty `{name}` here replaces your answer above it. Delete this one.", name=name
            )
            if verdict is Verdict.BLANK
            else msg(
                "`{name}` is defined {count} times. The last one was graded.",
                name=name,
                count=count,
            )
        )
        notes.append(Note(message=message, place=definition.places[-1]))
    if definition.reads and verdict is not Verdict.PASSED:
        reads, unused = (", ".join(names[:5]) for names in (definition.reads, definition.unused))
        message = (
            msg(
                "It reads the global `{reads}` and never its parameter `{unused}`, "
                "so it ignores what it is given.",
                reads=reads,
                unused=unused,
            )
            if unused
            else msg("It reads the global `{reads}`. Use only its parameters.", reads=reads)
        )
        notes.append(
            Note(message=message, place=definition.places[-1] if definition.places else None)
        )
    return notes


def on_changes(arguments: bool, state: bool) -> list[Note]:
    messages = []
    if arguments:
        messages.append(
            msg("It changes its arguments. That cost nothing here, but work on a copy.")
        )
    if state:
        messages.append(msg("It changes a global. Each case was run from a clean start."))
    return [Note(message=message) for message in messages]


def on_carrying(names: Sequence[str]) -> Note:
    message = msg(
        "This failed only because of `{names}`. It was tried again with a right version "
        "in place, so you do not lose points twice for one mistake.",
        names=", ".join(names),
    )
    return Note(message=message)


def is_starter(code: Excerpt | None, task: Task) -> bool:
    """Whether the answer is still the code that was given, whatever its comments and layout."""
    try:
        return code is not None and _tree(code.source) == _tree(task.starter)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


def _tree(source: str) -> str:
    return ast.dump(ast.parse(source))
