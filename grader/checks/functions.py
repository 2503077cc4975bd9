"""Call an author's function on an untrusted answer, and tell whose fault an exception is."""

import copy
import inspect
import traceback
import warnings
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from grader.checks import tables
from grader.checks.arrays import fitted, wrong_shape
from grader.checks.parts import keyed, split
from grader.model import AssignmentError, Comparison, Message, Verdict
from grader.model.folders import inside
from grader.model.time_limit import TimeLimit
from grader.values.base import Arguments, Array, type_for
from grader.values.mismatch import absent, defect_in, not_finite, wrong_type
from grader.values.walk import (
    entries,
    for_author,
    has_nan,
    holds_exact,
    inexact,
    is_table,
    largest,
    numbers,
)

# What plain wrong values can cause: a singular matrix, a zero norm, an index out of range.
_FROM_VALUES = (np.linalg.LinAlgError, ArithmeticError, LookupError)
# What no answer can cause.
_FROM_BUGS = (NameError, ImportError, MemoryError)
_VAGUE = (Verdict.WRONG, Verdict.SOME_ENTRIES)


@dataclass(frozen=True)
class Function:
    """`function(answer, ...)`, which takes `want` and the task's arguments by name."""

    function: Callable[..., Any]
    required: tuple[str, ...]
    optional_names: tuple[str, ...] | None  # None: it takes `**arguments`.
    # Where its file was loaded, which is beside the assignment's data. It is called there too.
    folder: Path = field(default_factory=Path.cwd, compare=False)

    @classmethod
    def of(cls, function: Callable[..., Any]) -> "Function":
        try:
            _, *rest = inspect.signature(function).parameters.values()
        except (TypeError, ValueError):
            raise AssignmentError(
                f"a check must be a function whose first parameter is the answer, not {function!r}."
            ) from None
        named = [p for p in rest if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
        required = tuple(p.name for p in named if p.default is p.empty)
        anything = any(p.kind is p.VAR_KEYWORD for p in rest)
        return cls(function, required, None if anything else tuple(p.name for p in named))

    @classmethod
    def optional(cls, function: Callable[..., Any] | None) -> "Function | None":
        return None if function is None else cls.of(function)

    @property
    def name(self) -> str:
        return str(getattr(self.function, "__name__", "function"))

    def ask(self, got: "Conformed", want: Any, arguments: Arguments) -> Any:
        """What it returns; or False if the answer, and not a bug, made it raise."""
        # A build's scratch folder may be gone by now.
        there = inside(self.folder) if self.folder.is_dir() else nullcontext()
        with there, TimeLimit(f"the check `{self.name}`", self._file):
            return self._ask(got, want, arguments)

    @property
    def _file(self) -> str:
        return str(getattr(getattr(self.function, "__code__", None), "co_filename", ""))

    def _ask(self, got: "Conformed", want: Any, arguments: Arguments) -> Any:
        try:
            return self._call(got.value, want, arguments)
        except AssertionError as error:
            # Only the author's own fixed words: numpy's assertions quote the expected value.
            fixed = getattr(getattr(self.function, "__code__", None), "co_consts", ())
            return str(error) if str(error) and str(error) in fixed else False
        except Exception as error:
            domain = isinstance(error, ValueError) and _raised_by_a_value(error)
            theirs = got.odd or domain or isinstance(error, _FROM_VALUES)
            if theirs and not isinstance(error, _FROM_BUGS) and self._copes(want, arguments):
                return False
            raise AssignmentError(f"the check `{self.name}` {self._failure(error)}") from None

    def _call(self, got: Any, want: Any, arguments: Arguments) -> Any:
        offered = {**arguments, "want": for_author(want)}
        names = offered if self.optional_names is None else self.optional_names
        given = {name: copy.deepcopy(offered[name]) for name in names if name in offered}
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            return self.function(copy.deepcopy(for_author(got)), **given)

    def _copes(self, want: Any, arguments: Arguments) -> bool:
        try:
            self._call(want, want, arguments)
        except Exception:
            return False
        return True

    def _failure(self, error: Exception) -> str:
        home = self._file
        own = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == home]
        where = f" at {home}, line {own[-1].lineno}" if own else ""
        return f"raised {type(error).__name__}{where}: {error}"


def _raised_by_a_value(error: ValueError) -> bool:
    """`math` and scipy use ValueError for a number out of range, as bugs do for much else."""
    return any(words in str(error) for words in ("math domain", "infs or NaNs", "float NaN"))


def said(reply: Any) -> Message | None:
    if isinstance(reply, str) and reply:
        return Message(reply)
    return reply if isinstance(reply, Message) else None


def explained(
    found: Comparison, explain: Function | None, got: Any, want: Any, arguments: Arguments
) -> Comparison:
    """A built-in's failure, in the author's words where they have any.

    Rounding breaks every property, and naming one would send the student the wrong way.
    """
    if explain is None or found.passed or found.verdict is Verdict.ROUNDED:
        return found
    answer = conformed(got, want)
    if isinstance(answer, Comparison) or not (text := said(explain.ask(answer, want, arguments))):
        return found
    verdict = Verdict.PROPERTY if found.verdict in _VAGUE else found.verdict
    return replace(found, verdict=verdict, message=text)


@dataclass(frozen=True)
class Conformed:
    """An answer in the reference's container."""

    value: Any
    notes: tuple[Message, ...] = ()
    odd: bool = False  # Unlike the reference's in length, type or size: a check may trip on it.


def conformed(got: Any, want: Any, any_shape: bool = False) -> Conformed | Comparison:
    if want is None:
        return Conformed(got, odd=got is not None)
    want = for_author(want)
    found = absent(got) or _conformed(got, want, any_shape)
    if isinstance(found, Comparison):
        return found
    if defect := defect_in(found.value):
        return defect
    if has_nan(found.value, or_infinity=True) and not has_nan(want, or_infinity=True):
        return not_finite()
    return found


def _conformed(got: Any, want: Any, any_shape: bool) -> Conformed | Comparison:
    if is_table(want):
        table = tables.like(got, want)
        if isinstance(table, Comparison):
            return table
        kinds = [[column.dtype for column in tables.columns(one)] for one in (table, want)]
        return Conformed(table, odd=table.shape != want.shape or kinds[0] != kinds[1])
    if isinstance(want, tuple | dict):
        return _parts(got, want, any_shape)
    if isinstance(want, list | set):
        items = list(got) if isinstance(got, set) and isinstance(want, set) else entries(got)
        if items is None:
            return wrong_type(got, want)
        if isinstance(want, set):
            plain = all(isinstance(item, str | int | float) for item in items)
            return Conformed(set(items) if plain or isinstance(got, set) else items, odd=True)
        flat = None if holds_exact(want) else numbers(want)
        if flat is not None and flat.ndim == 1:
            found = _array(items, flat, True)
            return (
                found
                if isinstance(found, Comparison)
                else replace(found, value=found.value.tolist())
            )
        return Conformed(items, odd=_texture(items) != _texture(want))
    if holds_exact(want) and not isinstance(want, np.ndarray):  # Floats would lose what it keeps.
        alike = type_for(type(got)) is type_for(type(want))
        number = (array := numbers(got)) is not None and not array.ndim
        return Conformed(got, odd=True) if alike or number else wrong_type(got, want)
    if (array := numbers(want)) is not None:
        found = _array(got, array, any_shape)
        if isinstance(found, Conformed) and not isinstance(want, np.ndarray):
            return replace(found, value=found.value.item())
        return found
    return (
        Conformed(got, odd=_texture(got) != _texture(want))
        if type(got) is type(want)
        else wrong_type(got, want)
    )


def _texture(value: Any) -> Any:
    """A value's types and shapes, without its content."""
    if isinstance(value, list | tuple | dict):
        return type(value), [_texture(part) for part in keyed(value).values()]
    return type(value), getattr(value, "shape", None)


def _parts(got: Any, want: Any, any_shape: bool) -> Conformed | Comparison:
    parts = split(got, want)
    if isinstance(parts, Comparison):
        return parts
    done = {}
    for key, right in keyed(want).items():
        found = conformed(parts[key], right, any_shape)
        if isinstance(found, Comparison):
            return found
        done[key] = found
    values = {key: part.value for key, part in done.items()}
    return Conformed(
        values if isinstance(want, dict) else tuple(values.values()),
        tuple(note for part in done.values() for note in part.notes)[:1],
        any(part.odd for part in done.values()),
    )


def _array(got: Any, want: Array, any_shape: bool) -> Conformed | Comparison:
    fit = fitted(got, want)
    if isinstance(fit, Comparison):
        array = numbers(got)
        if array is None or not any_shape:
            return fit
        if array.ndim != want.ndim:
            return wrong_shape(got, array.shape, want.shape)
        fit = array, ()
    array, notes = fit
    if array.dtype.kind == "c" and want.dtype.kind != "c" and not array.imag.any():
        array = array.real
    with np.errstate(all="ignore"):
        size = largest(array)
        if not want.size:  # An empty list has no type to go by.
            pass
        elif want.dtype.kind in "fc":
            array = inexact(array).astype(np.result_type(inexact(array), want))
        elif array.dtype.kind != "c" and ((cast := array.astype(want.dtype)) == array).all():
            array = cast
    odd = array.shape != want.shape or array.dtype.kind != want.dtype.kind or size > 1e100
    return Conformed(array, notes, odd)
