"""The answers of many calls to a random function, as one value."""

import copy
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.values.base import ValueType, is_data_class
from grader.values.digest import gist
from grader.values.printer import Printer, Style
from grader.values.walk import leaves, numbers
from grader.values.wire import LIMIT, Reader, TooLarge, WireError, Writer, decode, encode

_SHOWN = 4
_GENERATORS: dict[type, Callable[[], Any]] = {
    np.random.Generator: np.random.default_rng,
    np.random.RandomState: np.random.RandomState,
    random.Random: random.Random,
}


@dataclass(frozen=True, eq=False)
class Draws:
    """`items` is an array with one draw to a row, or a list where they are not numbers alike."""

    items: Any


def repeated(function: Callable[..., Any], count: int) -> Callable[..., Any]:
    """A function that gives the Draws of `count` calls; `function` itself for fewer than two."""
    return function if count < 2 else lambda *arguments: drawn(function, arguments, count)


def drawn(function: Callable[..., Any], arguments: Sequence[Any], count: int) -> Draws:
    """Call `function` `count` times, each time on fresh copies of the data in `arguments`.

    A generator among them is replaced by a new one for all the calls. With its own state, the
    student's draws would depend on the reference's, and the test assumes that they do not.
    """
    shared = {
        id(leaf): _GENERATORS[type(leaf)]() if type(leaf) in _GENERATORS else leaf
        for leaf in leaves(list(arguments))
        if not is_data_class(type(leaf))
    }
    items, left = [], LIMIT
    for _ in range(count):
        # Copied at once, since a function may fill and return the same array each time.
        answer = encode(function(*copy.deepcopy(arguments, dict(shared))))
        if (left := left - len(answer)) < 0:
            raise TooLarge("the draws are too large")
        items.append(decode(answer, plain=True))
    stacked = numbers(items)
    return Draws(items if stacked is None else stacked)


class RandomDraws(ValueType):
    classes = (Draws,)
    tags = b"r"

    def write(self, value: Draws, writer: Writer, depth: int) -> None:
        writer.items(b"r", (value.items,), depth)

    def read(self, tag: bytes, reader: Reader, depth: int) -> Draws:
        [items] = reader.items(depth)
        if not isinstance(items, list | np.ndarray) or not len(items):
            raise WireError("not draws")
        return Draws(items)

    def parts(self, value: Draws) -> tuple[Any]:
        return (value.items,)

    def rebuilt(self, value: Draws, parts: list[Any]) -> Draws:
        return Draws(parts[0])

    def show(self, value: Draws, printer: Printer) -> str:
        if printer.style is Style.EXACT:
            return printer.other(value)
        first = list(value.items[:_SHOWN])
        if printer.style is Style.READABLE:
            return "\n".join([*map(printer.show, first), "..."])
        return " | ".join([*(printer.show(_rounded(item)) for item in first), "..."])

    def gist(self, value: Draws) -> Any:
        """One mistake gives other draws in each spelling, so only their mean and spread count."""
        if not isinstance(value.items, np.ndarray) or value.items.dtype.kind not in "biuf":
            return gist(value.items[0])
        with np.errstate(all="ignore"):
            spread = float(value.items.std())
            # In steps of a fifth of the spread, which is many times their sampling error.
            steps = (value.items.mean() / spread, np.log(spread)) if spread else (0, 0)
            return value.items.shape, (np.round(5 * np.array(steps)) + 0).tolist()


def _rounded(item: Any) -> Any:
    if isinstance(item, np.ndarray | np.floating) and item.dtype.kind == "f" and item.size <= 12:
        return np.vectorize(lambda entry: float(f"{entry:.3g}"), otypes=[float])(item).tolist()
    return item
