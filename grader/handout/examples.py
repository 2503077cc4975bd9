"""An example as a statement shows it: the call, and a right answer, to eight digits."""

import ast
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.explain.bounds import clip
from grader.model import Script, Trial
from grader.values.printer import Printer, Style, hanging
from grader.values.walk import mapped

_WIDTH = 80
_LONGEST = 2000


@dataclass(frozen=True)
class Example:
    label: str
    call: str
    answer: str


def example(name: str, trial: Trial) -> Example:
    if script := trial.case.script:
        observed = (_text(mapped(_tidy, value)) for value in trial.expected.value.values())
        return Example(trial.case.label, _body(script), clip("\n".join(observed), _LONGEST))
    arguments = [hanging(f"{key}=", _text(value)) for key, value in trial.case.arguments.items()]
    answer = _text(mapped(_tidy, trial.expected.value))
    return Example(trial.case.label, _bracketed(f"{name}(", arguments, ")"), answer)


def _body(script: Script) -> str:
    """A public scenario's code, with the student's names as they would write them."""
    [node, *_] = (
        node
        for node in ast.walk(ast.parse(script.source))
        if isinstance(node, ast.FunctionDef) and node.name == script.name
    )
    body = node.body[ast.get_docstring(node) is not None :]
    as_student = _AsStudent(node.args.args[0].arg)
    return "\n".join(ast.unparse(as_student.visit(line)) for line in body)


class _AsStudent(ast.NodeTransformer):
    """Writes `f` for `student.f`, and prints what is observed."""

    def __init__(self, student: str) -> None:
        self._student = student

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if getattr(node.value, "id", "") == self._student:
            return ast.Name(node.attr)
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if ast.unparse(node.func) in ("observe", "grader.observe") and node.args[1:]:
            node = ast.Call(ast.Name("print"), [node.args[1]], [])
        return self.generic_visit(node)


def _text(value: Any) -> str:
    return clip(Printer(Style.READABLE).show(value), _LONGEST)


def _tidy(value: Any) -> Any:
    """Round-off would show as 0.30000000000000004, or as 1e-17 where the answer is zero."""
    match value:
        case float():
            return float(f"{value:.8g}")
        case np.ndarray() if value.dtype.kind == "f":
            size = np.abs(value[np.isfinite(value)]).max(initial=0)
            return np.where(np.abs(value) <= 1e-14 * size, 0.0, value)
    return value


def _bracketed(start: str, parts: list[str], end: str) -> str:
    line = start + ", ".join(parts) + end
    if len(line) <= _WIDTH and "\n" not in line:
        return line
    return "\n".join([start, *(hanging("    ", f"{part},") for part in parts), end])
