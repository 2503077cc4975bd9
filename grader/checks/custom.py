"""Checks that authors put together: their own functions, and one check for each part."""

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

import numpy as np

from grader.checks.distribution import same_distribution
from grader.checks.equivalent import any_order, up_to_scale, up_to_sign
from grader.checks.functions import Function, conformed, said
from grader.checks.parts import compare_parts, keyed, noise_of_parts
from grader.checks.plots import same_points
from grader.checks.spans import SameSpan, same_span
from grader.checks.structure import Close, close
from grader.model import AssignmentError, Check, Comparison, Expected, Verdict, msg
from grader.values.base import Arguments
from grader.values.mismatch import well_formed
from grader.values.printer import listed, type_name
from grader.values.walk import foreign_in

_FACTORIES = (close, same_span, up_to_sign, up_to_scale, any_order, same_points, same_distribution)


def as_check(check: Any) -> Check:
    """A check, from whatever an author may write after `check=`."""
    if any(check is factory for factory in _FACTORIES):
        raise AssignmentError(f"call the check: write `{check.__name__}()`.")
    return check if isinstance(check, Check) else satisfies(check)


def needs(check: object) -> set[str]:
    """The task's arguments that the author's functions inside a check ask for."""
    if isinstance(check, Function):
        return {*check.required} - {"want"}
    if isinstance(check, dict):
        return set().union(*map(needs, check.values()))
    if is_dataclass(check):
        return set().union(*(needs(getattr(check, field.name)) for field in fields(check)))
    return set()


def is_explicit(check: object) -> bool:
    """Whether the author gave `check`, or any part of it, a tolerance of their own."""
    if isinstance(check, dict):
        return any(map(is_explicit, check.values()))
    if not is_dataclass(check):
        return False
    settings = {field.name: getattr(check, field.name) for field in fields(check)}
    given = (settings.get(name) for name in ("rtol", "atol", "tolerance"))
    return any(isinstance(value, int | float) for value in given) or is_explicit(settings)


def resembles(check: Check, got: Any, mistake: Expected, arguments: Arguments) -> bool:
    """Whether `got` is a known mistake's answer.

    A property cannot say: a mistake's own answer fails it, like every other wrong answer.
    """
    if isinstance(check, Each):
        check = Each({key: _by_value(part) for key, part in check.checks.items()})
    return _by_value(check).compare(got, mistake, arguments).passed


def _by_value(check: Check) -> Check:
    if isinstance(check, Close | SameSpan) and check.explain:
        return replace(check, explain=None)
    return Close() if isinstance(check, Satisfies) else check


def satisfies(function: Callable[..., Any], *, any_shape: bool = False) -> "Satisfies":
    """Right when `function(answer, ...)` says so.

    Args:
        function: Takes the answer, then by name `want` and any of the task's arguments. It gives
            True, False, or a text that says what is wrong.
        any_shape: An array need not have the reference's shape.

    Example:
        check=satisfies(lambda x, A: np.allclose(A @ x, 0), any_shape=True)
    """
    return Satisfies(Function.of(function), any_shape)


@dataclass(frozen=True)
class Satisfies:
    function: Function
    any_shape: bool = False

    def compare(self, got: Any, expected: Expected, arguments: Arguments) -> Comparison:
        answer = conformed(got, expected.value, self.any_shape)
        if isinstance(answer, Comparison):
            return answer
        reply = self.function.ask(answer, expected.value, arguments)
        if text := said(reply):
            return Comparison(Verdict.PROPERTY, text)
        if not isinstance(reply, bool | np.bool_):
            raise AssignmentError(
                f"the check `{self.function.name}` returned {listed([reply])}. On every path it"
                " must return True, False, or a text that says what is wrong."
            )
        if reply:
            return Comparison(Verdict.PASSED, notes=answer.notes)
        text = msg("The answer does not have the property that the statement asks for.")
        return Comparison(Verdict.PROPERTY, text)

    def noise(self, want: Any, others: list[Any], arguments: Arguments) -> Any:
        # Only `resembles` uses it. Right answers need not be near each other, so none is measured.
        if foreign := foreign_in(want):
            raise AssignmentError(f"the answer holds a {foreign.type_name}, which is not data.")
        return None

    def form(self, got: Any) -> Comparison:
        return well_formed(got)


def each(*by_position: Any, **by_key: Any) -> "Each":
    """One check for each part of a tuple, or for each key of a dict.

    Args:
        by_position: For a tuple: its parts' checks, in order.
        by_key: For a dict: each key's check.

    Example:
        check=each(close(), up_to_sign())  # For `return values, vectors`.
    """
    if bool(by_position) == bool(by_key):
        raise AssignmentError("`each` takes checks by position (a tuple) or by name (a dict).")
    return Each({key: as_check(check) for key, check in keyed(by_key or by_position).items()})


@dataclass(frozen=True)
class Each:
    checks: dict[Any, Check]

    def compare(self, got: Any, expected: Expected, arguments: Arguments) -> Comparison:
        self._fit(expected.value)
        return compare_parts(got, expected, arguments, self.checks.__getitem__)

    def noise(self, want: Any, others: list[Any], arguments: Arguments) -> Any:
        self._fit(want)
        return noise_of_parts(want, others, arguments, self.checks.__getitem__)

    def form(self, got: Any) -> Comparison:
        return well_formed(got)

    def _fit(self, want: Any) -> None:
        if not isinstance(want, tuple | list | dict) or keyed(want).keys() != self.checks.keys():
            raise AssignmentError(
                f"`each` has checks for the parts {listed(self.checks)}, but the reference's"
                f" {type_name(want)} does not have exactly those."
            )
