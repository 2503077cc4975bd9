"""The form of a variable's answer, as far as its statement tells it.

A form is a pattern: a value shaped like the reference's, with ones for its numbers. The task's own
check compares an answer with it, so a self-check refuses only what grading would refuse too.
A handout is public, so a pattern holds no shape or label that the statement does not give: the
shape of a basis, say, is half of the answer.
"""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.checks import close
from grader.checks.structure import Close
from grader.model import Comparison, Expected, Verdict
from grader.values.walk import is_frame, is_table, numbers

Form = tuple[Any, list[str]]
"""A pattern, and the verdicts of a comparison with it that hold for the real answer too."""

_TYPE: list[str] = [Verdict.TYPE.value]
_SHAPE = [*_TYPE, Verdict.SHAPE.value, Verdict.TRANSPOSED.value]
_LABELS = [*_TYPE, Verdict.LABELS.value]
_WRITTEN_SHAPE = re.compile(r"\(\s*\d+\s*,[\d, ]*\)")


@dataclass(frozen=True)
class CloseWithForm(Close):
    """`close()`, for a variable whose form is public."""

    told: Form = (None, [])

    def form(self, got: Any) -> Comparison:
        pattern, verdicts = self.told
        if not (found := super().form(got)).passed:
            return found
        misfit = close(strict_shape=self.strict_shape).compare(got, Expected(pattern), {})
        return Comparison(misfit.verdict, misfit.message) if misfit.verdict in verdicts else found


def told_form(answer: Any, statement: str, setup: str) -> Form | None:
    """The form of the reference's `answer`; None if nothing may be said of it.

    >>> told_form(np.array([0.3, 7.0]), "Give a vector of shape `(2,)`.", "")
    (array([1., 1.]), ['type', 'shape', 'transposed'])
    """
    if isinstance(answer, float):
        return 1.0, _SHAPE
    if is_table(answer):
        return _table_form(answer, _label_sets(statement, setup))
    if isinstance(answer, dict) and _all_floats(answer.values()):
        told = set(answer) in _label_sets(statement, setup)
        return (dict.fromkeys(sorted(answer), 1.0), _LABELS) if told else None
    if isinstance(answer, tuple):
        pair = len(answer) == 2 and _all_floats(answer) and re.search(r"\ba pair\b", statement)
        return ((1.0, 1.0), _SHAPE) if pair else None
    if not isinstance(answer, np.ndarray) or answer.dtype.kind not in "fiuc":
        return None
    written = _WRITTEN_SHAPE.findall(statement)
    if {tuple(map(int, re.findall(r"\d+", shape))) for shape in written} == {answer.shape}:
        return np.ones(answer.shape), _SHAPE
    return np.ones(2), _TYPE


def _table_form(answer: Any, label_sets: list[set[Any]]) -> Form | None:
    """Labels are sorted, since their order may be the answer."""
    import pandas as pd

    if answer.index.nlevels > 1 or numbers(answer) is None:
        return None
    rows = answer.index.tolist()
    columns = answer.columns.tolist() if is_frame(answer) else []
    together = {*rows, *columns} in label_sets
    columns_told = not columns or together or set(columns) in label_sets
    rows_told = columns_told and answer.index.is_unique and (together or set(rows) in label_sets)
    # With no rows, any answer differs in shape before its rows' labels are looked at.
    index = pd.Index(sorted(rows) if rows_told else [], name=answer.index.name)
    if is_frame(answer):
        pattern = pd.DataFrame(1.0, index, sorted(columns) if columns_told else ["value"])
    else:
        pattern = pd.Series(1.0, index)
    return pattern, [*_SHAPE, *_LABELS] if rows_told else _LABELS if columns_told else _TYPE


def _label_sets(statement: str, setup: str) -> list[set[Any]]:
    """Labels that the statement gives: all its quoted texts, all its code, or a list that it names.

    Only whole sets count. A few of them might be a selection that the student is asked to make.
    """
    quoted = {text for _, text in re.findall(r"""(?<!\w)(["'])([^"'\n]+)\1""", statement)}
    code = set(re.findall(r"`(\w+)`", statement))
    found = [quoted, code]
    for name in code:
        if listed := re.search(rf"(?m)^{name} *= *(\[[^\]]*\])", setup):
            with suppress(ValueError, SyntaxError):
                labels = ast.literal_eval(listed[1])
                found += [set(labels)] if all(isinstance(one, str) for one in labels) else []
    return [labels for labels in found if labels]


def _all_floats(values: Any) -> bool:
    return all(isinstance(value, float) for value in values)
