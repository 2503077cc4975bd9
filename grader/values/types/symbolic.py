"""SymPy's numbers and matrices."""

from typing import Any

from grader.values.base import ValueType, loaded
from grader.values.wire import Foreign, Writer


class Symbolic(ValueType):
    classes = ("sympy.MatrixBase", "sympy.Expr")

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        if isinstance(value, loaded("sympy.MatrixBase")):
            writer.value(value.tolist(), depth)
        elif value.is_number and value.is_real:
            writer.value(float(value), depth)
        else:
            writer.value(Foreign(type(value).__name__), depth)
