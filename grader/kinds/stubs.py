"""Turn a task's stub into the code that a student starts from."""

import ast
import builtins
import copy
import re
from types import FunctionType
from typing import Any

from grader.model import AssignmentError

_EMPTY_BODY = re.compile(r"pass|\.\.\.|raise NotImplementedError.*")


def starter(stub: FunctionType, tree: ast.Module, setup: str) -> tuple[str, tuple[str, ...]]:
    """The stub with no decorator and `...` for a body, and the names of its parameters."""
    node = _definition(stub, tree)
    signature = copy.deepcopy(node.args)
    if signature.vararg or signature.kwarg or signature.kwonlyargs:
        raise AssignmentError(
            "arguments are passed by position, so a stub takes no `*` or `**` parameters."
        )
    body = node.body[ast.get_docstring(node) is not None :]
    if not all(_EMPTY_BODY.fullmatch(ast.unparse(statement)) for statement in body):
        raise AssignmentError(
            "a stub holds only its docstring, since the spec is public. Move the code to"
            " solution.py."
        )
    known = {*re.findall(r"\w+", setup), *dir(builtins)}
    parameters = [*signature.posonlyargs, *signature.args]
    for parameter in parameters:
        parameter.annotation = _annotation(parameter.annotation, known)
    signature.defaults = [_literal(default) for default in stub.__defaults__ or ()]
    returns = _annotation(node.returns, known)
    arrow = f" -> {ast.unparse(returns)}" if returns else ""
    code = f"def {node.name}({ast.unparse(signature)}){arrow}:\n    ..."
    return code, tuple(parameter.arg for parameter in parameters)


def _definition(stub: FunctionType, tree: ast.Module) -> ast.FunctionDef:
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            first = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            if (node.name, first) == (stub.__name__, stub.__code__.co_firstlineno):
                return node
    raise AssignmentError("`@task` belongs on a plain `def` at the top level of the spec.")


def _annotation(node: ast.expr | None, known: set[str]) -> ast.expr | None:
    """Quote an annotation that would be a NameError in the starter."""
    if node and any(isinstance(part, ast.Name) and part.id not in known for part in ast.walk(node)):
        return ast.Constant(ast.unparse(node))
    return node


def _literal(default: Any) -> ast.expr:
    """A default by its value, since the spec's own names do not exist in the starter."""
    try:
        node = ast.parse(repr(default), mode="eval").body
        ast.literal_eval(node)
    except (SyntaxError, ValueError):
        raise AssignmentError(f"the default {default!r} must be a plain literal.") from None
    return node
