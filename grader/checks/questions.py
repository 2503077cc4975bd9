"""True/false blocks and choices, read the ways that students type them."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.checks.values import PASSED, Arguments, entries, length, listed
from grader.model import AssignmentError, Comparison, Expected, Verdict, msg

_WORDS = {
    **dict.fromkeys(("true", "t", "verdadeiro", "verdadeira", "v", "yes", "sim", "1"), True),
    **dict.fromkeys(("false", "f", "falso", "falsa", "no", "não", "nao", "0"), False),
}
_BLANK = Comparison(Verdict.BLANK, msg("This question is not answered yet."))


def _plain(text: Any) -> str | None:
    """`"(A) "`, `"a)"` and `"a"` are one answer; so are `1` and `"1"`."""
    if isinstance(text, int | np.integer) and not isinstance(text, bool) and abs(int(text)) < 1000:
        return str(text)
    return text.strip(" \t\n\xa0()[].").casefold() if isinstance(text, str) else None


def _blank(value: Any) -> bool:
    return value is None or value is Ellipsis or _plain(value) in ("", "?", "…")


def _by_plain(keys: tuple[str, ...]) -> dict[str | None, str]:
    known = {_plain(key): key for key in keys}
    if len(known) < len(keys) or "" in known:
        raise AssignmentError(f"the keys {listed(keys)} must differ by more than case or brackets.")
    return known


@dataclass(frozen=True)
class TrueFalse:
    keys: tuple[str, ...]
    by_item: bool = False
    blank_penalty: float = 0

    def __post_init__(self) -> None:
        _by_plain(self.keys)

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

    def noise(self, want: Any, others: list[Any], arguments: Arguments) -> None:
        self._key(want)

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
            return _BLANK
        text = msg("These items are blank: {items}.", items=", ".join(blank))
        return Comparison(Verdict.BLANK, text) if blank else PASSED

    def _key(self, want: Any) -> dict[str, Any]:
        answers = self._read(want)
        if isinstance(answers, Comparison) or not self.form(want).passed:
            raise AssignmentError(f"the answer must give True or False for {listed(self.keys)}.")
        return answers

    def _read(self, got: Any) -> dict[str, Any] | Comparison:
        """By item: True, False, None if blank, or `...` if it cannot be read."""
        answers: dict[str, Any] = dict.fromkeys(self.keys)
        if _blank(got):
            return answers
        if isinstance(got, str) and len(got) < 1000:
            words = re.findall(r"\w+", got)
            got = list(words[0]) if len(words) == 1 and _plain(got) not in _WORDS else words
        elif isinstance(got, bool):
            got = [got]
        if isinstance(got, dict):
            known = _by_plain(self.keys)
            for label, value in got.items():
                if (item := known.get(_plain(label))) is None:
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
    return None if _blank(value) else _WORDS.get(_plain(value) or "", Ellipsis)


@dataclass(frozen=True)
class Choice:
    keys: tuple[str, ...]

    def __post_init__(self) -> None:
        _by_plain(self.keys)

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
        return _BLANK if _blank(got) else Comparison(Verdict.TYPE, text)

    def _key(self, want: Any) -> str:
        if (key := self._picked(want)) is None:
            raise AssignmentError(f"the answer must be one of {listed(self.keys)}.")
        return key

    def _picked(self, got: Any) -> str | None:
        if isinstance(got, list | tuple | set) and len(got) == 1:
            (got,) = got
        return _by_plain(self.keys).get(_plain(got))
