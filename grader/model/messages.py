"""Text for people, kept untranslated until it is shown, and the errors that carry it."""

from msgspec import Struct


class Message(Struct, frozen=True, omit_defaults=True):
    """An English gettext id with `{placeholders}`, and their values as plain text."""

    text: str
    values: dict[str, str] = {}
    about: str = ""  # The part of an answer that it speaks of, as code: `[1]`, `['mean']`.

    def __str__(self) -> str:
        return self.fill(self.text)

    def fill(self, template: str) -> str:
        """Put the values into `template`: this message's text, or a translation of it."""
        text = template.format_map(self.values) if self.values else template
        return f"`{self.about}`: {text}" if self.about else text


def msg(text: str, /, **values: object) -> Message:
    """Make a message. `text` must be a literal, so that catalogues can be extracted."""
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
