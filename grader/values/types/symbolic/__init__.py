"""SymPy's expressions and matrices, judged by equivalence.

They travel as trees of names and numbers (`tree`). The judge never imports SymPy: it works both
trees out at the same points (`evaluate`), and compares what they give (`equivalence`).
"""

from typing import Any

import numpy as np

from grader.model import Comparison
from grader.values.base import Array, Close, ValueType
from grader.values.digest import gist
from grader.values.printer import Printer, Style, shortened
from grader.values.types.symbolic import equivalence, text, tree
from grader.values.types.symbolic.tree import Expression
from grader.values.wire import Reader, Writer


class Symbolic(ValueType):
    classes = (Expression, "sympy.Basic", "sympy.MatrixBase")
    tags = b"y"
    exact = True

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        expression = tree.of(value)
        if unknown := tree.unbuildable(expression):
            writer.changes(f"SymPy's {unknown} is not among what can be sent")
        writer.items(b"y", tree.flattened(expression), depth)

    def read(self, tag: bytes, reader: Reader, depth: int) -> Any:
        expression = tree.unflattened(reader.items(depth))
        return tree.simplest(expression) if reader.plain else _native(expression)

    def numbers(self, value: Any) -> Array | None:
        return equivalence.as_floats(tree.of(value))

    def entries(self, value: Any) -> list[Any] | None:
        matrix = tree.of(value)
        if matrix.name != "Matrix":
            return None
        items = list(map(tree.simplest, matrix.arguments))
        rows, columns, _ = matrix.data
        if 1 in (rows, columns):
            return items
        return [items[row * columns : (row + 1) * columns] for row in range(rows)]

    def compare(self, got: Any, want: Any, close: Close) -> Comparison | None:
        return equivalence.compare(got, tree.of(want), close)

    def defect(self, value: Any) -> Comparison | None:
        return equivalence.defect(tree.of(value))

    def for_author(self, value: Any) -> Any:
        expression = tree.of(value)
        numbers = equivalence.as_floats(expression) if expression.name == "Matrix" else None
        return _native(expression) if numbers is None else numbers.tolist()

    def show(self, value: Any, printer: Printer) -> str:
        if printer.style is not Style.EXACT:
            shown = text.readable(tree.of(value))
            return shortened(shown, 400) if printer.style is Style.BRIEF else shown
        printer.imports.add("import sympy as sp")
        return (
            printer.other(value) if tree.unbuildable(tree.of(value)) else text.code(tree.of(value))
        )

    def gist(self, value: Any) -> Any:
        if (numbers := self.numbers(value)) is not None:
            return gist(numbers)
        samples = equivalence.samples(tree.of(value))
        return [gist(np.array(sample, complex)) for sample in samples] or text.readable(
            tree.of(value)
        )


def _native(expression: Expression) -> Any:
    """SymPy's own object; but not of a number so large that even printing it would never end."""
    if tree.unbuildable(expression) or equivalence.is_too_large(expression):
        return expression
    return tree.to_sympy(expression)
