"""A choice among options."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from grader.checks.values import PASSED, Arguments, listed
from grader.kinds.base import Declaration, Definition, Kind, Site
from grader.kinds.options import UNANSWERED, by_spelling, is_blank, quoted, spelling, texts_by_key
from grader.kinds.settings import prose
from grader.model import (
    AssignmentError,
    Comparison,
    Expected,
    Message,
    Task,
    Verdict,
    msg,
)


def choice(*, points: float, statement: str, options: Mapping[str, str]) -> Declaration:
    """One option to pick, answered as `name = "b"`.

    Args:
        points: What the task is worth.
        statement: Markdown, with maths between dollar signs.
        options: Each option, by its key.

    Example:
        rank = choice(points=1, statement="The rank is", options={"a": "one", "b": "two"})
    """
    return Declaration(CHOICE, points, statement, settings={"options": options})


class ChoiceQuestion(Kind):
    name = "choice"

    def define(self, declared: Declaration, site: Site) -> Definition:
        options = texts_by_key(declared.settings["options"], "options", least=2)
        statement = prose(declared.statement, "`statement`")
        return Definition(statement, f"{site.name} = ...", Choice(tuple(options)), items=options)

    def instruction(self, task: Task) -> Message:
        options = ", ".join(f"`{quoted(key)}`" for key in task.outline.items)
        return msg("Replace `...` with one option in quotes, out of: {options}.", options=options)


CHOICE = ChoiceQuestion()


@dataclass(frozen=True)
class Choice:
    keys: tuple[str, ...]

    def __post_init__(self) -> None:
        by_spelling(self.keys)

    def compare(self, got: Any, expected: Expected, arguments: Arguments) -> Comparison:
        key, picked = self._key(expected.value), self._picked(got)
        if picked is None:
            return self.form(got)
        text = msg("Option {option} is not the right one.", option=picked)
        return PASSED if picked == key else Comparison(Verdict.WRONG, text)

    def noise(self, want: Any, others: list[Any], arguments: Arguments) -> None:
        self._key(want)

    def form(self, got: Any) -> Comparison:
        if self._picked(got) is not None:
            return PASSED
        text = msg("Answer with exactly one of {options}.", options=", ".join(map(repr, self.keys)))
        return UNANSWERED if is_blank(got) else Comparison(Verdict.TYPE, text)

    def _key(self, want: Any) -> str:
        if (key := self._picked(want)) is None:
            raise AssignmentError(f"the answer must be one of {listed(self.keys)}.")
        return key

    def _picked(self, got: Any) -> str | None:
        if isinstance(got, list | tuple | set) and len(got) == 1:
            (got,) = got
        return by_spelling(self.keys).get(spelling(got))
