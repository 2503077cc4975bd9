"""A choice among options."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.kinds.base import Declaration, Definition, Kind, Site
from grader.kinds.options import (
    UNANSWERED,
    Keyed,
    by_spelling,
    is_blank,
    quoted,
    spelling,
    texts_by_key,
)
from grader.model import (
    AssignmentError,
    Comparison,
    Expected,
    Message,
    Task,
    TaskOutline,
    Verdict,
    msg,
)
from grader.values.base import Arguments
from grader.values.mismatch import PASSED
from grader.values.printer import listed


def choice(
    *,
    points: float,
    statement: str | None = None,
    options: Mapping[str, str] | Mapping[int, str],
    several: bool = False,
) -> Declaration:
    """One option to pick, answered as `name = "b"`.

    Args:
        points: What the task is worth.
        statement: Markdown, with maths between dollar signs. By default, the text above the
            task in `solution.ipynb`.
        options: Each option, by its letter or number.
        several: The answer is the list of all the right options, in any order. All or nothing.

    Example:
        rank = choice(points=1, statement="The rank is", options={"a": "one", "b": "two"})
    """
    settings = {"options": options, "several": several}
    return Declaration(CHOICE, points, statement, settings=settings)


class ChoiceQuestion(Kind):
    name = "choice"

    def define(self, declared: Declaration, site: Site) -> Definition:
        options = texts_by_key(declared.settings["options"], "options", least=2)
        statement = site.statement(declared.statement)
        check = Several if declared.settings["several"] else Choice
        return Definition(statement, f"{site.name} = ...", check(tuple(options)), items=options)

    def instruction(self, task: Task) -> Message:
        options = ", ".join(f"`{quoted(key)}`" for key in task.outline.items)
        if isinstance(task.check, Several):
            return msg(
                "Replace `...` with a list of all the right options, out of: {options}. "
                "The list earns all its points or none.",
                options=options,
            )
        return msg("Replace `...` with one option in quotes, out of: {options}.", options=options)

    def guesses(self, task: TaskOutline) -> Iterator[tuple[str, Any]]:
        yield "with every option", list(task.items)


CHOICE = ChoiceQuestion()


@dataclass(frozen=True)
class Choice(Keyed):
    def compare(self, got: Any, expected: Expected, arguments: Arguments) -> Comparison:
        key, picked = self._key(expected.value), self._picked(got)
        if picked is None:
            return self.form(got)
        text = msg("Option {option} is not the right one.", option=picked)
        return PASSED if picked == key else Comparison(Verdict.WRONG, text)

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
        got = got.tolist() if isinstance(got, np.ndarray) else got
        if isinstance(got, list | tuple | set) and len(got) == 1:
            (got,) = got
        return by_spelling(self.keys).get(spelling(got))


@dataclass(frozen=True)
class Several(Keyed):
    def compare(self, got: Any, expected: Expected, arguments: Arguments) -> Comparison:
        key, picked = self._key(expected.value), self._picked(got)
        if picked is None:
            return self.form(got)
        if picked == key:
            return PASSED
        if wrong := ", ".join(option for option in self.keys if option in picked - key):
            text = msg("These options are not right: {options}.", options=wrong)
            return Comparison(Verdict.WRONG, text)
        return Comparison(Verdict.WRONG, msg("A right option is missing from the list."))

    def form(self, got: Any) -> Comparison:
        if self._picked(got) is not None:
            return PASSED
        text = msg("Answer with a list out of {options}.", options=", ".join(map(repr, self.keys)))
        return UNANSWERED if is_blank(got) else Comparison(Verdict.TYPE, text)

    def _key(self, want: Any) -> set[str]:
        # If none were right, an empty list left as a placeholder would earn the points.
        if not (key := self._picked(want)):
            raise AssignmentError(f"the answer must list at least one of {listed(self.keys)}.")
        return key

    def _picked(self, got: Any) -> set[str] | None:
        """Reads `["a", "c"]`, `"a, c"`, `"ac"` and a lone `"a"`. None if it cannot be read."""
        known = by_spelling(self.keys)
        got = got.tolist() if isinstance(got, np.ndarray) else got
        if spelling(got) in known:
            got = [got]
        elif isinstance(got, str):
            words = re.findall(r"[^\s,;]+", got)
            letters = len(words) == 1 and all(len(key) == 1 for key in self.keys)
            got = list(words[0]) if letters else words or None
        if not isinstance(got, list | tuple | set | frozenset):
            return None
        typed = set(map(spelling, got))
        return {known[option] for option in typed} if typed <= known.keys() else None
