"""Text for people, kept untranslated until it is shown, and the errors that carry it."""

import re

from msgspec import Struct

_SUBSCRIPT = re.compile(r"\[(?:(\d{1,9})|(.+?))\](?=\[|$)")


class Message(Struct, frozen=True, omit_defaults=True):
    """An English gettext id with `{placeholders}`, and their values as plain text."""

    text: str
    values: dict[str, str] = {}
    about: str = ""  # The part of an answer that it speaks of, as code: `[1]`, `['mean']`.
    label: str = ""  # The author's name for that answer, in a scenario. It is translated too.

    def __str__(self) -> str:
        return "".join(f"{place}: " for place in self.places()) + self.fill(self.text)

    def fill(self, template: str) -> str:
        """Put the values into `template`: this message's text, or a translation of it."""
        return template.format_map(self.values) if self.values else template

    def places(self) -> list["Message"]:
        """`label` and `about` in words, outermost first. Each goes before the text and a colon."""
        steps = _SUBSCRIPT.findall(self.about) or [("", self.about)] * bool(self.about)
        return [Message(self.label)] * bool(self.label) + [
            msg("In part {number}", number=int(position) + 1)
            if position
            else msg("In `{name}`", name=key.strip("'\""))
            for position, key in steps
        ]


def msg(text: str, /, **values: object) -> Message:
    """Make a message, which is translated when it is shown.

    Args:
        text: English, with `{placeholders}`. A literal, so that catalogues can be extracted.
        values: One for each placeholder. A message that has any is not shown for a hidden case.

    Example:
        msg("Row {n} is off.", n=3)
    """
    return Message(text, {name: str(value) for name, value in values.items()})


class GraderError(Exception):
    """Something a user can put right. Shown as one message, with no traceback."""

    def __init__(self, message: Message | str) -> None:
        super().__init__(message)
        self.message = Message(message) if isinstance(message, str) else message


class AssignmentError(GraderError):
    """The assignment is at fault: its spec, reference, cases or checks."""


class Unreadable(GraderError):
    """A submission holds nothing that can be run."""


class CannotConfine(GraderError):
    """No submission can be run safely here, so it is not one submission's failure."""


class RunnerError(GraderError):
    """Our machinery failed. The grade is withheld, never zeroed."""
