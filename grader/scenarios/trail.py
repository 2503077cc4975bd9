"""The steps that a scenario took, and the same steps as code for a student to paste."""

import re
import sys
from dataclasses import dataclass
from textwrap import indent
from types import CodeType, FrameType
from typing import Any

from grader.scenarios.standins import is_stand_in
from grader.values import wire
from grader.values.packing import parcel
from grader.values.printer import Printer, Style, Unwritable, hanging
from grader.values.types.parcels import Parcel

_MOST_LINES = 30  # Of steps that a student can be asked to follow.
_MOST_KEPT = 32 << 20  # Bytes of operands. Later steps are counted, and cannot be shown.
_SYMBOLS = (
    "add + sub - mul * matmul @ truediv / floordiv // mod % pow ** lshift << rshift >> and & or | "
    "xor ^"
)
_BINARY = dict(zip(_SYMBOLS.split()[::2], _SYMBOLS.split()[1::2], strict=True))
_FORMS = {
    **{f"__{name}__": f"{{0}} {symbol} {{1}}" for name, symbol in _BINARY.items()},
    "eq": "{0} == {1}",
    "lt": "{0} < {1}",
    "le": "{0} <= {1}",
    "gt": "{0} > {1}",
    "ge": "{0} >= {1}",
    "neg": "-{0}",
    "pos": "+{0}",
    "invert": "~{0}",
    "getitem": "{0}[{1}]",
    "contains": "{1} in {0}",
    "array": "{0}.__array__()",
    "data": "{0}",
    "copy": "copy.copy({0})",
    "deepcopy": "copy.deepcopy({0})",
}
_STATEMENTS = {
    **{f"__i{name}__": f"{{0}} {symbol}= {{1}}" for name, symbol in _BINARY.items()},
    "setitem": "{0}[{1}] = {2}",
    "delitem": "del {0}[{1}]",
}
# These change nothing.
_UNSHOWN = ("hash", "bool", "source", "signature", "dir", "names", "globals_read")
_UNWRITABLE = ("overwrite", "seed", "bind", "unbind")  # Pasted, they would harm the notebook.


@dataclass(slots=True)
class Taken:
    operation: str
    about: str
    operands: bytes
    given: tuple[Any, ...] = ()  # The operands themselves, which may have changed since.
    result: Any = None
    gave_object: bool = False
    raised: bool = False
    caller: tuple[CodeType | None, int] = (None, 0)  # The code that took it, and the offset there.


def _caller() -> tuple[CodeType | None, int]:
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return (frame.f_code, frame.f_lasti) if frame else (None, 0)


class Trail:
    def __init__(self) -> None:
        self.steps: list[Taken] = []
        self.objects: dict[int, Any] = {}  # Stand-ins and the scenario's own objects, by number.
        self._kept = 0

    def add(self, operation: str, about: str, operands: bytes, given: tuple[Any, ...]) -> Taken:
        self._kept += len(operands)
        keep = self._kept <= _MOST_KEPT
        kept = (operands, given) if keep else (b"", ())
        self.steps.append(Taken(operation, about, *kept, caller=_caller()))
        return self.steps[-1]

    def plain_sites(self) -> frozenset[str]:
        """The operations that gave nothing but data, each with the name that it was done to."""
        returned = [step for step in self.steps if not step.raised]
        sites = {f"{step.operation} {step.about}" for step in returned}
        return frozenset(sites - {f"{s.operation} {s.about}" for s in returned if s.gave_object})

    def inputs(self) -> list[Any]:
        """All that was sent, as data."""
        return [self._operands(step, lambda number: None) for step in self.steps if step.operands]

    def code(self, count: int, watched: Any, style: Style) -> str:
        """The first `count` steps, printing `watched`. Unwritable if `style` cannot be met."""
        writer = _Writer(self, style, watched)
        steps = [step for step in self.steps[:count] if step.operation not in _UNSHOWN]
        lines = [line for step in steps if (line := writer.line(step, step is steps[-1]))]
        if len(lines) > _MOST_LINES:
            writer.refuse()
            lines[_MOST_LINES // 2 : -_MOST_LINES // 2] = ["..."]
        return "\n".join([*writer.printer.preamble(), *lines])

    def _operands(self, step: Taken, named: Any) -> Any:
        return wire.decode(step.operands, sys.maxsize, lambda number, _: named(number))


class _Writer:
    def __init__(self, trail: Trail, style: Style, watched: Any) -> None:
        self.printer = Printer(style)
        self._trail, self._watched = trail, watched
        self._names: dict[int, str] = {}  # The code for each object, by `id`.
        self._variables = 0

    def refuse(self) -> None:
        if self.printer.style is Style.EXACT:
            raise Unwritable

    def line(self, step: Taken, last: bool) -> str:
        if not step.operands or step.operation in _UNWRITABLE:
            self.refuse()
            return ""
        args, options = self._trail._operands(step, self._parcel)
        texts = list(map(self.printer.show, args))
        before = after = ""
        for at, given in enumerate(step.given[1:] if step.operation == "call" else (), 1):
            if given is self._watched and not isinstance(args[at], Parcel | int | float | None):
                before, after = hanging("argument = ", texts[at]) + "\n", "\nprint(argument)"
                texts[at] = "argument"
        if step.operation in _STATEMENTS:
            return _STATEMENTS[step.operation].format(*texts)
        if step.operation == "replace":
            return hanging(f"{self._names.get(id(step.result), '...')}[{texts[1]}] = ", texts[2])
        if step.operation == "setattr":
            return hanging(f"{texts[0]}.{args[1]} = ", texts[2])
        expression = self._expression(step, args, texts, options)
        if step.raised:
            guarded = f"try:\n{indent(expression, '    ')}\nexcept Exception:\n    pass"
            return expression if last else guarded
        return before + self._statement(step, expression, last and not after) + after

    def _expression(self, step: Taken, args: Any, texts: list[str], options: Any) -> str:
        if step.operation == "lookup":
            return str(args[0])
        if step.operation == "getattr":
            return f"{texts[0]}.{args[1]}"
        if step.operation in ("copy", "deepcopy"):
            self.printer.imports.add("import copy")
        if step.operation in _FORMS:
            return _FORMS[step.operation].format(*texts)
        function = texts.pop(0) if step.operation == "call" else step.operation
        texts += [hanging(f"{name}=", self.printer.show(value)) for name, value in options.items()]
        return self.printer.joined(f"{function}(", texts, ")")

    def _statement(self, step: Taken, expression: str, last: bool) -> str:
        result, fetches = step.result, step.operation in ("lookup", "getattr")
        if fetches:
            self._names[id(result)] = expression
        if not is_stand_in(result):
            if last or (result is self._watched and result is not None):
                return hanging("print(", expression) + ")"
            return "" if fetches else expression
        if fetches:
            return ""
        if id(result) in self._names:
            return expression
        self._variables += 1  # The number keeps the name apart from the student's own.
        stem = re.sub(r"\W", "", type(result).__name__.lower())
        name = self._names[id(result)] = f"{stem}_{self._variables}"
        return hanging(f"{name} = ", expression)

    def _parcel(self, number: int) -> Parcel:
        thing = self._trail.objects[number]
        if is_stand_in(thing):
            return Parcel(self._names.get(id(thing), f"<{type(thing).__name__}>"))
        try:
            return parcel(thing)
        except TypeError:  # A callback that holds a stand-in.
            return Parcel("<function>")
