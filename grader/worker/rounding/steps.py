"""What a rewritten program calls at each of its steps."""

import ast
import builtins
import functools
import itertools
import math
import operator
import sys
from collections.abc import Callable
from contextlib import suppress
from types import GeneratorType
from typing import Any

import numpy as np

from grader.worker.rounding.choices import choosing_otherwise
from grader.worker.rounding.errors import Errors, each_array
from grader.worker.rounding.routines import Rounds, how_it_rounds, owner_of

NAME = "_gabarito_steps"  # The builtin under which a rewritten program finds its `Arithmetic`.
# An expression is rounded this many times in a row, then at gaps that double after as many
# more. A loop of a million turns is rounded in 800 of them, and runs near its own speed.
_IN_A_ROW = 64
# Numbers this many eps apart count as equal: more than the errors of `_IN_A_ROW` steps add up to.
# It is no power of two, on which a loop that halves would land.
_TIE = 200
_EPS = sys.float_info.epsilon
# Options with which a routine writes into its arguments, which must then be the real ones.
_IN_PLACE = ("out", "inplace", "overwrite", "copy")


class Arithmetic:
    """The steps of one run. With no `errors`, routines make their other choices instead."""

    def __init__(self, errors: Errors | None, given: str = "") -> None:
        self.errors = errors
        self._given = set()
        with suppress(SyntaxError):
            self._given = set(map(ast.dump, ast.parse(given).body))
        self._paused = False
        self.turns: list[Callable[[], bool]] = []  # For each expression: is it rounded this time?

    def new_expression(self) -> int:
        """Its position in `turns`."""
        self.turns.append(self._schedule())
        return len(self.turns) - 1

    def restart(self) -> None:
        """Forget how often each expression has run."""
        self.turns[:] = [self._schedule() for _ in self.turns]
        self._paused = False

    def begin(self, statement: ast.stmt) -> None:
        """Pause for a given statement, and so for every function that it calls."""
        if self._given and ast.dump(statement) in self._given:
            self.turns[:] = [itertools.repeat(False).__next__] * len(self.turns)
            self._paused = True
        elif self._paused:
            self.restart()

    def _schedule(self) -> Callable[[], bool]:
        if self.errors is None:
            return itertools.repeat(True).__next__
        gaps = (2**doublings - 1 for doublings in itertools.count() for _ in range(_IN_A_ROW))
        runs = (run for gap in gaps for run in ((True,), itertools.repeat(False, gap)))
        return itertools.chain.from_iterable(runs).__next__

    def rounded(self, value: Any) -> Any:
        """An operator's result. Lists and tuples were only joined or repeated."""
        if self.errors is None or isinstance(value, list | tuple):
            return value
        return self.errors.rounded(value)

    def updated(self, value: Any) -> Any:
        """The result of `+=` and its like. An array stays the same object."""
        if type(value) is not np.ndarray:
            return self.rounded(value) if np.isscalar(value) else value
        value[...] = self.rounded(value)
        return value

    def difference(self, left: Any, right: Any) -> Any:
        """`left - right`. It has no digit if only round-off parts them, even if both are given."""
        result = self.rounded(left - right)
        if self.errors and _holds_floats(result):
            with suppress(TypeError, ValueError), np.errstate(all="ignore"):
                terms = abs(left) + abs(right)
                if np.any(tied := (abs(result) < self._tie * terms) & (result != 0)):
                    return self.errors.summed(result, terms * tied, 1)
        return result

    def product(self, left: Any, right: Any) -> Any:
        """`left @ right`."""
        return self._sum(operator.matmul, left, right) if self.errors else left @ right

    def compared(self, name: str, left: Any, right: Any) -> Any:
        """`operator.name(left, right)`, with numbers that only round-off parts taken as equal."""
        result = getattr(operator, name)(left, right)
        if self.errors is None or not (_holds_floats(left) or _holds_floats(right)):
            return result
        with suppress(TypeError, ValueError), np.errstate(all="ignore"):
            tied = abs(left - right) < self._tie * abs(left)
            if np.any(tied):
                return result | tied if name in ("eq", "le", "ge") else result ^ (result & tied)
        return result

    def routine(self, function: Any) -> Any:
        """What to call in place of `function`: itself, unless it is a numerical library's."""
        if self.errors is None:
            return choosing_otherwise(function)
        rounds = how_it_rounds(function)
        if rounds is Rounds.NEVER:
            return function
        return functools.partial(self._call, self.errors, rounds, function)

    @property
    def _tie(self) -> float:
        return _TIE * _EPS * (self.errors.scale if self.errors else 0)

    def _call(
        self, errors: Errors, rounds: Rounds, function: Any, /, *args: Any, **options: Any
    ) -> Any:
        writes = isinstance(function, np.ufunc) and len(args) > function.nin
        if writes or any(name.startswith(_IN_PLACE) for name in options):
            return function(*args, **options)
        args = tuple(list(arg) if _is_lazy(arg) else arg for arg in args)
        # A moved input may be outside the routine's domain, as 1 + eps is for `acos`.
        with suppress(ValueError, TypeError):
            return self._moved_call(errors, rounds, function, args, options)
        return function(*args, **options)

    def _moved_call(
        self, errors: Errors, rounds: Rounds, function: Any, args: Any, options: dict[str, Any]
    ) -> Any:
        if _holds_numbers(owner := owner_of(function)):  # `x.sum()` is `sum(x)`.
            function, args = getattr(type(owner), function.__name__), (owner, *args)
        match rounds:
            case Rounds.SUM:
                return self._sum(function, *args, **options)
            case Rounds.WHOLE:
                return function(*(each_array(arg, self._snapped) for arg in args), **options)
            case Rounds.RANGE:
                return errors.rounded(self._range(*args, **options))
            case Rounds.GROUPS:
                return function(errors.rounded(args[0]), *args[1:], **options)
            case Rounds.SOLVER | Rounds.SPECTRAL:
                move = errors.given if rounds is Rounds.SOLVER else errors.blurred
                return errors.solved(function(*map(move, args), **options))
            case Rounds.BOTH:
                args = tuple(map(errors.rounded, args))
        return errors.rounded(function(*args, **options))

    def _sum(self, function: Any, /, *args: Any, **options: Any) -> Any:
        assert self.errors
        total = function(*args, **options)
        if not _holds_floats(total) or not np.size(total):
            return total
        if not any(_holds_numbers(arg) or isinstance(arg, list | tuple) for arg in args):
            return self.errors.rounded(total)  # The terms are out of sight, as in a `groupby`.
        sizes = [_size(arg) for arg in args]
        count = len(args[0]) if isinstance(args[0], list | tuple) else np.size(args[0])
        try:
            with np.errstate(all="ignore"):
                terms = function(*sizes, **options)
        except (TypeError, ValueError):
            return self.errors.rounded(total)
        return self.errors.summed(total, terms, count / (np.shape(total) or (1,))[0])

    def _snapped(self, array: Any) -> Any:
        nearest = np.rint(array)
        return np.where(np.abs(array - nearest) < self._tie * np.abs(array), nearest, array)

    def _range(self, *args: Any, **options: Any) -> Any:
        if len(args) == 3 and any(isinstance(arg, float) for arg in args):
            start, stop, step = args
            count = math.ceil(self._snapped(np.float64((stop - start) / step)))
            args = start, start + (count - 0.5) * step, step
        return np.arange(*args, **options)


def vary(seed: int, scale: float = 1, other_choices: bool = False, given: str = "") -> None:
    """Choose how the programs that `rewrite` is given from now on will run.

    Their steps are rounded by errors that `seed` decides, `scale` times the usual size. With
    `other_choices`, none is, and routines such as `eig` give another right answer. With neither
    (a seed of 0), `rewrite` changes nothing. The statements of the source `given` run as they are.

        vary(seed=1)
        exec(compile(rewrite(ast.parse("x = 0.1 * 3")), "", "exec"))
    """
    steps = (
        Arithmetic(Errors(seed, scale) if seed else None, given) if seed or other_choices else None
    )
    vars(builtins)[NAME] = steps


def current() -> Arithmetic | None:
    """What `vary` chose."""
    return vars(builtins).get(NAME)


def begin(statement: ast.stmt) -> None:
    """Call before each top-level statement runs, once it has been rewritten."""
    if steps := current():
        steps.begin(statement)


def restart() -> None:
    """Call before each question, so that its answer does not depend on the earlier ones."""
    if steps := current():
        steps.restart()


def _is_lazy(value: Any) -> bool:
    """Numbers that can be read only once."""
    return isinstance(value, GeneratorType | map | filter)


def _holds_numbers(value: Any) -> bool:
    """An array or a table."""
    return isinstance(value, np.ndarray) or hasattr(type(value), "to_numpy")


def _holds_floats(value: Any) -> bool:
    if isinstance(value, float | complex):
        return True
    if not hasattr(type(value), "dtype"):
        return _holds_numbers(value)  # A DataFrame may.
    return getattr(value.dtype, "kind", "") in ("f", "c")


def _size(value: Any) -> Any:
    """An argument of a sum, with every term made positive. Whole numbers alone name axes."""
    if isinstance(value, list):
        return [abs(part) if isinstance(part, int) else _size(part) for part in value]
    if isinstance(value, tuple):
        return tuple(map(_size, value))
    with suppress(TypeError):  # A table that holds text too.
        if isinstance(value, float | complex) or hasattr(value, "shape"):
            return abs(value)
    return value
