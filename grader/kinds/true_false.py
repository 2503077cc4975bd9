"""A block of claims to judge true or false."""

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
from grader.kinds.settings import amount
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
from grader.values.walk import entries, length

_WORDS = {
    **dict.fromkeys(("true", "t", "verdadeiro", "verdadeira", "v", "yes", "sim", "1"), True),
    **dict.fromkeys(("false", "f", "falso", "falsa", "no", "não", "nao", "0"), False),
}


def true_false(
    *,
    points: float,
    statement: str | None = None,
    items: Mapping[str, str],
    by_item: bool = False,
    blank_penalty: float = 0,
) -> Declaration:
    """Claims to judge, answered as `name = {"a": True, "b": False}`.

    Args:
        points: What the whole block is worth.
        statement: Markdown, with maths between dollar signs. By default, the text above the
            task in `solution.ipynb`.
        items: Each claim, by its key.
        by_item: Each item earns its share. Otherwise the block is all or nothing.
        blank_penalty: With `by_item`, how much of an item's worth each blank takes off.

    Example:
        claims = true_false(points=2, statement="Judge.", items={"a": "P² = P", "b": "P = I"})
    """
    settings = {"items": items, "by_item": by_item, "blank_penalty": blank_penalty}
    return Declaration(TRUE_FALSE, points, statement, settings=settings)


class TrueFalseBlock(Kind):
    name = "true-false"

    def define(self, declared: Declaration, site: Site) -> Definition:
        items = texts_by_key(declared.settings["items"], "items", least=1)
        by_item = bool(declared.settings["by_item"])
        penalty = amount(declared.settings["blank_penalty"], "`blank_penalty`", zero=True)
        if penalty and not by_item:
            raise AssignmentError(
                "`blank_penalty` needs `by_item=True`: otherwise one blank loses the whole block."
            )
        blanks = ", ".join(f"{quoted(key)}: None" for key in items)
        return Definition(
            site.statement(declared.statement),
            f"{site.name} = {{{blanks}}}",
            TrueFalse(tuple(items), by_item, penalty),
            items=items,
        )

    def instruction(self, task: Task) -> Message:
        assert isinstance(task.check, TrueFalse)
        if not task.check.by_item:
            return msg(
                "Replace each `None` with `True` or `False`. The block is all or nothing: "
                "one wrong or blank item loses its points."
            )
        if task.check.blank_penalty:
            return msg(
                "Replace each `None` with `True` or `False`. Each item earns its share of the "
                "points, and a blank one takes points off."
            )
        return msg(
            "Replace each `None` with `True` or `False`. Each item earns its share of the points."
        )

    def guesses(self, task: TaskOutline) -> Iterator[tuple[str, Any]]:
        if len(task.items) > 2:  # Two claims may well both be true.
            for value in (True, False):
                yield f"{value} to every item", dict.fromkeys(task.items, value)


TRUE_FALSE = TrueFalseBlock()


@dataclass(frozen=True)
class TrueFalse(Keyed):
    by_item: bool = False
    blank_penalty: float = 0

    def compare(self, got: Any, expected: Expected, arguments: Arguments) -> Comparison:
        key, answers = self._key(expected.value), self._read(got)
        if isinstance(answers, Comparison):
            return answers
        right = [item for item in self.keys if answers[item] is key[item]]
        blank = [item for item in self.keys if answers[item] is None]
        if len(right) == len(self.keys):
            return PASSED
        earned = max(len(right) - self.blank_penalty * len(blank), 0) / len(self.keys)
        share = earned if self.by_item else None
        wrong = [item for item in self.keys if answers[item] is (not key[item])]
        if wrong:
            text = msg("These items are wrong: {items}.", items=", ".join(wrong))
            if blank:
                text = msg(
                    "These items are wrong: {items}. These are blank: {blank}.",
                    items=", ".join(wrong),
                    blank=", ".join(blank),
                )
            return Comparison(Verdict.WRONG, text, share=share)
        form = self.form(got)
        return Comparison(form.verdict, form.message, share=share)

    def form(self, got: Any) -> Comparison:
        answers = self._read(got)
        if isinstance(answers, Comparison):
            return answers
        if unclear := [item for item in self.keys if answers[item] is Ellipsis]:
            text = msg(
                "Answer these items with `True` or `False`: {items}.", items=", ".join(unclear)
            )
            return Comparison(Verdict.TYPE, text)
        blank = [item for item in self.keys if answers[item] is None]
        if len(blank) == len(self.keys):
            return UNANSWERED
        text = msg("These items are blank: {items}.", items=", ".join(blank))
        # Not BLANK, which is a whole task not yet tried.
        return Comparison(Verdict.TYPE, text) if blank else PASSED

    def _key(self, want: Any) -> dict[str, Any]:
        answers = self._read(want)
        if isinstance(answers, Comparison) or not self.form(want).passed:
            raise AssignmentError(f"the answer must give True or False for {listed(self.keys)}.")
        return answers

    def _read(self, got: Any) -> dict[str, Any] | Comparison:
        """By item: True, False, None if blank, or `...` if it cannot be read."""
        answers: dict[str, Any] = dict.fromkeys(self.keys)
        if is_blank(got):
            return answers
        if isinstance(got, str) and len(got) < 1000:
            words = re.findall(r"\w+", got)
            got = list(words[0]) if len(words) == 1 and spelling(got) not in _WORDS else words
        elif isinstance(got, bool):
            got = [got]
        if isinstance(got, dict):
            known = by_spelling(self.keys)
            for label, value in got.items():
                if (item := known.get(spelling(label))) is None:
                    text = msg(
                        "There is no item {item}. The items are {items}.",
                        item=listed([label]),
                        items=", ".join(self.keys),
                    )
                    return Comparison(Verdict.LABELS, text)
                # "a" may be left blank beside an answered "A"; two answers that differ are none.
                if (truth := _truth(value)) is not None:
                    answers[item] = truth if answers[item] in (None, truth) else Ellipsis
            return answers
        if length(got) == len(self.keys):
            return dict(zip(self.keys, map(_truth, entries(got) or ()), strict=True))
        example = ", ".join(f'"{item}": ...' for item in self.keys)
        text = msg("Give `True` or `False` for each item: `{example}`.", example=f"{{{example}}}")
        return Comparison(Verdict.TYPE, text)


def _truth(value: Any) -> Any:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    return None if is_blank(value) else _WORDS.get(spelling(value) or "", Ellipsis)
