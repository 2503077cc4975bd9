"""Send a test's patches of a library to the submission's copy, for which they are meant.

On our copy, `np.linalg.solve = None` would not stop the submission, and would outlast the test.
"""

import ast
import sys
from types import ModuleType
from typing import Any

from grader.scenarios.link import Link
from grader.scenarios.standins import Submission

OWNER = "__owner__"
"""Under this name a rewritten test finds `owner`."""

_CAPTURED_HERE = ("stdout", "stderr")  # What the submission prints is printed again out here.


def owner(link: Link, target: Any, attribute: str) -> Any:
    """Whose `attribute` to replace, when a test names `target`: an object, or a dotted name."""
    if isinstance(target, ModuleType) and sys.modules.get(target.__name__) is target:
        target = target.__name__
    if type(target) is not str:
        return target
    if target == "sys" and attribute in _CAPTURED_HERE:
        return sys
    first, *rest = target.split(".")
    found: Any = Submission(link)
    if first not in ("__main__", "builtins"):
        found = found.__import__(first)
    for name in rest:
        found = getattr(found, name)
    return found


class Patches(ast.NodeTransformer):
    """Puts `owner` around whatever has an attribute set, deleted or patched."""

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load) and not _is_self(node.value):
            node.value = _owned(node.value, ast.Constant(node.attr))
        return node

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        match ast.unparse(node.func).removeprefix("unittest.").removeprefix("mock."), node.args:
            case "patch", [ast.Constant(str(dotted)), *rest] if "." in dotted:
                target, _, name = map(ast.Constant, dotted.rpartition("."))
                node.func = ast.Attribute(node.func, "object", ast.Load())
                node.args = [_owned(target, name), name, *rest]
            case "patch.object" | "setattr" | "delattr", [target, name, *rest]:
                node.args = [_owned(target, name), name, *rest]
        return node


def _is_self(node: ast.expr) -> bool:
    """A test's own class may be sent to the submission, where there is no `owner`."""
    return isinstance(node, ast.Name) and node.id == "self"


def _owned(target: ast.expr, attribute: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(OWNER, ast.Load()), [target, attribute], [])
