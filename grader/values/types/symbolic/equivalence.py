"""Decide whether two expressions are equivalent and, if they are not, say how they differ.

Different formulas agree only on a set of measure zero, so agreement to 30 digits at random points
is as good as a proof. Unlike `simplify`, it always ends, and never misses an identity.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from grader.model import AssignmentError, Comparison, Message, Verdict, msg
from grader.values.base import Array, Close
from grader.values.mismatch import PASSED, absent, not_finite
from grader.values.printer import listed, type_name
from grader.values.types.exact import NOT_EXACT
from grader.values.types.symbolic import evaluate as ev
from grader.values.types.symbolic import tree
from grader.values.types.symbolic.points import (
    AGREEING,
    DIGITS,
    FEWEST,
    SUMS,
    SYMBOLS,
    defined,
    domain_of,
    first_value,
    has,
    is_real,
    measured,
    symbols_in,
    thresholds,
    value_at,
)
from grader.values.types.symbolic.tree import Expression
from grader.values.walk import numbers

_MOST_DIGITS = 600  # Beyond, a special function takes a noticeable time.
_SETS = ("Interval", "Union")

TOO_LARGE = Comparison(
    Verdict.LIMIT,
    msg(
        "The expression is too large to check. It may have 10,000 parts, 150 levels of nesting,"
        " and numbers of 10,000 digits. Simplify it."
    ),
)
_DIFFERENT = Comparison(Verdict.WRONG, msg("The expression is not equivalent to the right one."))


def compare(got: Any, want: Expression, close: Close) -> Comparison | None:
    """The verdict on `got`; None if it is a matter of floats, which `close` compares."""
    if (fault := defect(want)) and fault.message:
        reason = fault.message.text.format(**fault.message.values)
        raise AssignmentError(f"the reference's answer cannot be compared. {reason}")
    if missing := absent(got):
        return missing
    answer, right = tree.from_answer(got), as_floats(want)
    if right is not None and (answer is None or has(answer, "Float") or has(want, "Float")):
        return None
    if answer is None:
        text = msg(
            "The answer is of type `{got}`, but a SymPy expression was expected.",
            got=type_name(got),
        )
        return Comparison(Verdict.TYPE, text)
    if answer == want:
        return PASSED
    found = _examined(tree.flattened(answer), tree.flattened(want))
    if isinstance(found, Comparison):
        return found
    if has(answer, "Float") or has(want, "Float"):  # 0.1 is not 1/10, so allow for round-off.
        pairs = [(_floats(pair.got), _floats(pair.want)) for pair in found if pair.wrong.any()]
        if all(close(*pair).passed for pair in pairs):
            return PASSED
    if right is not None and (theirs := numbers(got)) is not None:
        verdict = close(theirs, right)
        return Comparison(Verdict.IMPRECISE, NOT_EXACT) if verdict.passed else verdict
    return _diagnosis(found, answer, want)


def defect(expression: Expression) -> Comparison | None:
    """Why `expression` can be compared with nothing, if that is so."""
    for node in expression.nodes():
        if node is not tree.TOO_LARGE and not _evaluable(node):
            return _unevaluated(node.name)
    if expression.name in ("And", "Or", "Not", "FiniteSet", "Tuple"):
        return _unevaluated(expression.name)
    return TOO_LARGE if is_too_large(expression) else None


def is_too_large(expression: Expression) -> bool:
    """Whether `expression` is past a limit at every point."""
    return expression == tree.TOO_LARGE or first_value(tree.flattened(expression)) is tree.TOO_LARGE


def as_floats(expression: Expression) -> Array | None:
    """The value of an expression that has no symbols."""
    if has(expression, *SYMBOLS, *_SETS, *tree.RELATIONS) or defect(expression):
        return None
    value = first_value(tree.flattened(expression))
    return None if value is None else _floats(value)


def samples(expression: Expression) -> list[Array]:
    """Its values at the first few points, which equivalent expressions share."""
    try:
        found = () if defect(expression) else defined(measured(expression), ev.Budget())
        return [_floats(value) for _, value in islice(found, FEWEST)]
    except ev.OutOfSteps:
        return []


def _evaluable(node: Expression) -> bool:
    if node.name == "Derivative":  # Only that of an unknown function is as far as one can go.
        return bool(node.arguments) and node.arguments[0].name == "Function"
    if node.name in SUMS and any(has(limit, "Infinity") for limit in node.arguments[1:]):
        return False
    return node.name in tree.EVALUABLE and ("commutative", False) not in node.assumptions


def _unevaluated(name: str) -> Comparison:
    if name == tree.TOO_LARGE.name:
        return TOO_LARGE
    text = msg(
        "The expression holds `{name}`, which cannot be compared. Work it out, as `.doit()` does,"
        " or write it with elementary functions.",
        name=name.replace("`", "'"),
    )
    return Comparison(Verdict.TYPE, text)


def _floats(value: Array) -> Array:
    array = value.astype(complex)
    # Identities such as Euler's leave an imaginary part that is only round-off.
    with np.errstate(all="ignore"):
        real = not (np.abs(array.imag) > AGREEING * np.abs(array.real)).any()
    return array.real.copy() if real else array


def _form(expression: Expression) -> str:
    """What two expressions must share to be compared: both are equations, or sets, or neither."""
    if expression.name in _SETS:
        return "set"
    return tree.RELATIONS.get(expression.name, "").replace("<", ">")


@dataclass(frozen=True)
class _Pair:
    """Both expressions' values at one point."""

    got: Array
    want: Array
    wrong: Array


@lru_cache(maxsize=256)  # A class gives few different answers.
def _examined(got_records: tuple[Any, ...], records: tuple[Any, ...]) -> Comparison | list[_Pair]:
    """A verdict, or else the values of two expressions that differ."""
    got, want = tree.unflattened(got_records), tree.unflattened(records)
    if fault := defect(got):
        return fault
    if restated := next((name for name in SUMS if has(got, name) > has(want, *SUMS)), ""):
        return _unevaluated(restated)
    if _form(got) != _form(want):
        text = msg(
            "The answer is the wrong kind of thing. Was an expression, an equation, an inequality"
            " or an interval asked for?"
        )
        return Comparison(Verdict.TYPE, text)
    try:
        found = _pairs(got, want, records, ev.Budget())
    except ev.OutOfSteps:
        return TOO_LARGE
    if isinstance(found, Comparison) or any(pair.wrong.any() for pair in found):
        return found
    return PASSED


def _pairs(
    answer: Expression, right: Expression, records: tuple[Any, ...], steps: ev.Budget
) -> Comparison | list[_Pair]:
    got, want, form = measured(answer), measured(right), _form(right)
    domain, real = domain_of(records)
    pairs: list[_Pair] = []
    why, base = None, None
    for point, ours in [*domain, *thresholds(got, want, steps)]:
        theirs = value_at(got, point, steps)
        if isinstance(theirs, ev.Undefined):
            why = theirs
            continue
        if not (theirs == theirs).all():
            return not_finite()
        if theirs.shape != ours.shape and not theirs.size == ours.size == 1:
            return _wrong_shape(theirs, ours)
        # log(x*y) is log(x) + log(y) wherever both are real, and that is what is meant.
        if real and not is_real(theirs):
            continue
        theirs = theirs.reshape(ours.shape)
        if form not in ("", "set"):  # Both sides of an equation may be multiplied by a constant.
            base = base or _factor(theirs, ours)
            theirs = _over(theirs, (abs(base) if ">" in form else base) if base else 1)
        wrong = _differing(theirs, ours)
        if wrong.any() and not form:
            round_off = _only_round_off(got, want, point, theirs - ours, steps)
            if round_off is None:
                continue
            wrong &= ~round_off
        pairs.append(_Pair(theirs, ours, np.asarray(wrong)))
    if len(pairs) >= min(FEWEST, len(domain)):
        return pairs
    if isinstance(why, ev.Singular):
        return Comparison(Verdict.WRONG, msg("The expression inverts a matrix that is singular."))
    return TOO_LARGE if isinstance(why, ev.Huge) else _other_symbols(answer, right) or _DIFFERENT


def _differing(got: Any, want: Any) -> Array:
    pairs = zip(np.ravel(got), np.ravel(want), strict=True)
    same = [a == b or abs(a - b) < AGREEING * abs(b) for a, b in pairs]
    return ~np.array(same, bool).reshape(np.shape(want))


def _only_round_off(
    got: Expression, want: Expression, point: ev.Point, gap: Any, steps: ev.Budget
) -> Array | None:
    """Where terms cancel, the gap is not small beside the value; but more digits shrink it.

    A term can vanish wholly beside another, so the digits must span all the sizes that were met.
    None if that takes too many.
    """
    digits, steps.highest, steps.lowest = 2 * DIGITS, 0, 0
    for _ in range(2):
        try:
            theirs, ours = (ev.evaluate(side, point, digits, steps) for side in (got, want))
        except ev.Undefined:
            return None
        gaps = zip(theirs.flat, ours.flat, np.ravel(gap), strict=True)
        shrunk = np.array([a == b or abs(a - b) < AGREEING * abs(before) for a, b, before in gaps])
        span = (steps.highest - steps.lowest) * math.log10(2)
        if shrunk.all() or span < DIGITS or digits > 2 * DIGITS:
            break
        digits = 100 * math.ceil(span / 100) + 2 * DIGITS
        if digits > _MOST_DIGITS:
            return None
    return shrunk.reshape(np.shape(gap))


def _factor(got: Array, want: Array) -> Any:
    """What `want` must be multiplied by to give `got`, if anything does; else zero."""
    peak = max(range(want.size), key=lambda at: abs(want.flat[at]), default=None)
    return got.flat[peak] / want.flat[peak] if peak is not None and want.flat[peak] else 0


def _over(values: Array, divisor: Any) -> Array:
    return np.array([entry / divisor for entry in values.flat], object).reshape(values.shape)


def _wrong_shape(got: Array, want: Array) -> Comparison:
    if got.ndim == 2 and got.shape == want.shape[::-1]:
        text = msg("The answer is transposed: its rows should be its columns.")
        return Comparison(Verdict.TRANSPOSED, text)
    if want.size == 1:
        return Comparison(Verdict.SHAPE, msg("The answer is a matrix, but a scalar was expected."))
    if got.size == 1:
        return Comparison(Verdict.SHAPE, msg("The answer is a scalar, but a matrix was expected."))
    return Comparison(Verdict.SHAPE, msg("The matrix has the wrong number of rows or columns."))


def _other_symbols(got: Expression, want: Expression) -> Comparison | None:
    indices = {
        limit.arguments[0].data
        for node in got.nodes()
        if node.name in SUMS
        for limit in node.arguments[1:]
        if limit.arguments
    }
    if extra := sorted(symbols_in(got).keys() - symbols_in(want).keys() - indices):
        text = msg("The answer should not depend on {names}.", names=listed(extra))
        return Comparison(Verdict.WRONG, text)
    return None


def _diagnosis(pairs: list[_Pair], got: Expression, want: Expression) -> Comparison:
    theirs = np.concatenate([pair.got.ravel() for pair in pairs])
    ours = np.concatenate([pair.want.ravel() for pair in pairs])

    def is_(candidate: Any) -> bool:
        return not _differing(candidate, ours).any()

    found: tuple[Verdict, Message] | None = None
    factor, varies = _factor(theirs, ours), has(want, *SYMBOLS)
    square = all(pair.got.ndim == 2 and len(pair.got) == len(pair.got.T) for pair in pairs)
    if is_(-theirs):
        found = Verdict.SIGN, msg("The sign is wrong: the answer is the negative of the right one.")
    elif varies and factor and not factor.imag and is_(_over(theirs, factor)):
        text = msg(
            "The answer is {factor} times the right one: check its constants.",
            factor=f"{float(factor.real):.6g}",
        )
        found = Verdict.FACTOR, text
    elif square and is_(np.concatenate([pair.got.T.ravel() for pair in pairs])):
        found = Verdict.TRANSPOSED, msg("The answer is transposed: its rows should be its columns.")
    elif varies and is_(theirs - (theirs[0] - ours[0])):
        found = Verdict.WRONG, msg("The answer differs from the right one by a constant.")
    if found:
        return Comparison(*found)
    if extra := _other_symbols(got, want):
        return extra
    wrong = np.any([pair.wrong for pair in pairs], axis=0) if want.name == "Matrix" else None
    if wrong is not None and wrong.size > 1 == wrong.sum():
        text = msg("Only the entry at `{at}` is wrong.", at=np.argwhere(wrong)[0].tolist())
        return Comparison(Verdict.SOME_ENTRIES, text)
    if any(not pair.wrong.any() for pair in pairs):
        text = msg("The expression is right for some values of its symbols, but not for all.")
        return Comparison(Verdict.WRONG, text)
    return _DIFFERENT
