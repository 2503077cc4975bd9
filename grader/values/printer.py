"""The one printer: write any value as Python, to paste, to read or to mention."""

from collections.abc import Collection, Iterable
from enum import Enum, auto
from itertools import islice
from typing import Any

from grader.values.base import Arguments, type_for
from grader.values.wire import Foreign

LONGEST = 12_000  # Characters of code that a student can be asked to paste.
_WIDTH = 72
_BRIEF_DEPTH = 3


class Style(Enum):
    EXACT = auto()  # Code that gives back the same value, bit for bit; or else Unwritable.
    READABLE = auto()  # Code for a statement: arrays to eight digits, and long values cut.
    BRIEF = auto()  # One short line, which need not be code.


_MOST_ITEMS = {Style.EXACT: LONGEST, Style.READABLE: 200, Style.BRIEF: 12}


class Unwritable(Exception):
    """The value is too large to paste, or is not data."""


class Printer:
    """Writes values in one `style`, and gathers the `imports` that the text needs.

    `Printer(Style.EXACT).show(np.ones(1))` is `"np.array([1.0])"`.
    """

    def __init__(self, style: Style) -> None:
        self.style = style
        self.imports: set[str] = set()
        self._left = LONGEST
        self._depth = 0

    def show(self, value: Any) -> str:
        """A value of any type. Lines after the first are indented as if it began a line."""
        self.spend(3)
        return type_for(type(value)).show(value, self)

    def preamble(self) -> list[str]:
        """What must run before the text: imports, and then the definitions that may use them."""
        return sorted(self.imports, key=lambda code: (code.startswith("def "), code))

    def spend(self, characters: int) -> None:
        """Give up early on a value that is too long to write exactly."""
        self._left -= characters
        if self._left < 0 and self.style is Style.EXACT:
            raise Unwritable

    def other(self, value: Any) -> str:
        """A value that no code gives back."""
        if self.style is Style.EXACT:
            raise Unwritable
        return shortened(repr(value), 100) if self.style is Style.BRIEF else repr(value)

    def items(self, start: str, items: Collection[Any], end: str, *, pairs: bool = False) -> str:
        """`items` between brackets; with `pairs`, each is a key and its value."""
        too_deep = self.style is Style.BRIEF and self._depth >= _BRIEF_DEPTH
        most = 0 if too_deep or self._left < 0 else _MOST_ITEMS[self.style]
        self._depth += 1
        texts = [self._pair(*item) if pairs else self.show(item) for item in islice(items, most)]
        self._depth -= 1
        if len(texts) < len(items):
            self.spend(LONGEST if self.style is Style.EXACT else 0)
            texts.append("...")
        return self.joined(start, texts, end)

    def joined(self, start: str, texts: list[str], end: str) -> str:
        """`texts` between brackets: one row of a matrix to a line, and long rows filled."""
        if self.style is Style.BRIEF:
            return start + ", ".join(texts) + end
        line = ", ".join(texts)
        if self.style is Style.READABLE and len(line) < _WIDTH and "\n" not in line:
            return start + line + end
        nested = any(text.endswith(("]", "])")) or "\n" in text for text in texts)
        lines: list[str] = []
        for text in texts:
            if lines and not nested and len(lines[-1]) + len(text) < _WIDTH:
                lines[-1] += f", {text}"
            else:
                lines.append(text)
        return hanging(start, ",\n".join(lines)) + end

    def _pair(self, key: Any, value: Any) -> str:
        return hanging(f"{self.show(key)}: ", self.show(value))


def pasted_call(name: str, arguments: Arguments) -> str:
    """Code that calls `name` on `arguments`, or Unwritable.

    It binds no name: that could hide a function's use of a global.
    """
    printer = Printer(Style.EXACT)
    lines = [
        f"{hanging('    ', printer.show(value))},  # {parameter}"
        for parameter, value in arguments.items()
    ]
    code = [*printer.preamble(), f"print({name}(", *lines, "))"]
    text = "\n".join(code) if arguments else f"print({name}())"
    if len(text) > LONGEST:
        raise Unwritable
    return text


def hanging(start: str, text: str) -> str:
    """`text` after `start`, with its later lines moved right to stay under its first."""
    return start + text.replace("\n", "\n" + " " * len(start))


def shortened(text: str, most: int) -> str:
    """`text`, with its middle left out if it is longer than `most`."""
    return text if len(text) <= most else f"{text[: most // 2 - 2]}...{text[1 - most // 2 :]}"


def listed(labels: Iterable[Any]) -> str:
    """The first few `labels`, short enough for a sentence."""
    first = list(islice(labels, 7))
    return ", ".join([*map(_label, first[:6]), *["…"] * (len(first) > 6)]).replace("`", "'")


def _label(label: Any) -> str:
    if isinstance(label, tuple) and not any(isinstance(part, tuple) for part in label[:7]):
        return f"({listed(label)})"
    if isinstance(label, str):
        return repr(label[:40])
    plain = label is None or isinstance(label, int | float)
    return repr(label)[:40] if plain else f"<{type_name(label)}>"


def type_name(value: Any) -> str:
    """The name of the class that `value` had where it was made."""
    return value.type_name.replace("`", "'") if isinstance(value, Foreign) else type(value).__name__
