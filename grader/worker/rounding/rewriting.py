"""Rewrite a program's syntax tree, so that each arithmetic step goes through `Arithmetic`."""

import ast
import copy
from typing import Any, TypeVar

from grader.worker.rounding.steps import NAME, Arithmetic, current

Tree = TypeVar("Tree", bound=ast.AST)

_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow)
_COMPARISONS = {ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le"}
_COMPARISONS |= {ast.Gt: "gt", ast.GtE: "ge"}
_STEPS = (ast.BinOp, ast.Call, ast.Compare)
_LOOPS = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# Fields that hold no computation, or allow only some kinds of expression.
_LEFT_ALONE = ("annotation", "returns", "decorator_list", "pattern", "type_params", "bases")


def rewrite(tree: Tree) -> Tree:
    """A module or an expression, to run as `vary` chose. Lines keep their numbers.

    `a * b` becomes `steps.rounded(a * b) if steps.turns[0]() else a * b`.
    """
    if (steps := current()) is None:
        return tree
    rewritten: Tree = _Statements(steps).visit(copy.deepcopy(tree))
    return ast.fix_missing_locations(rewritten)


def _step(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(_member(name), list(arguments), [])


def _member(name: str) -> ast.expr:
    return ast.Attribute(ast.Name(NAME, ast.Load()), name, ast.Load())


class _Statements(ast.NodeTransformer):
    """Finds each whole expression, and makes it choose between its rounded and its plain form."""

    def __init__(self, steps: Arithmetic) -> None:
        self._steps = steps

    def generic_visit(self, node: Any) -> Any:
        if isinstance(node, ast.expr):
            return self.either(node)
        kept = {field: vars(node).pop(field) for field in _LEFT_ALONE if field in vars(node)}
        super().generic_visit(node)
        vars(node).update(kept)
        return node

    def either(self, plain: ast.expr) -> ast.expr:
        target = not isinstance(getattr(plain, "ctx", ast.Load()), ast.Load)
        if target or not any(isinstance(node, _STEPS) for node in ast.walk(plain)):
            return plain
        rounded: ast.expr = _Expressions(self).visit(copy.deepcopy(plain))
        if isinstance(plain, _LOOPS):  # What it repeats has turns of its own.
            return ast.copy_location(rounded, plain)
        return ast.copy_location(ast.IfExp(self._turn(), rounded, plain), plain)

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        if not isinstance(node.op, _ARITHMETIC):
            return self.generic_visit(node)
        if not isinstance(node.target, ast.Name):  # `a[f()]` must be evaluated only once.
            rounded = _step("rounded", _Expressions(self).visit(copy.deepcopy(node.value)))
            node.value = ast.IfExp(self._turn(), rounded, node.value)
            return node
        node.value = self.either(node.value)
        name = node.target.id
        update = ast.Assign(
            [ast.Name(name, ast.Store())], _step("updated", ast.Name(name, ast.Load()))
        )
        return [node, ast.copy_location(ast.If(self._turn(), [update], []), node)]

    def _turn(self) -> ast.expr:
        turns = ast.Subscript(
            _member("turns"), ast.Constant(self._steps.new_expression()), ast.Load()
        )
        return ast.Call(turns, [], [])


class _Expressions(ast.NodeTransformer):
    """Rounds every step of one expression."""

    def __init__(self, statements: _Statements) -> None:
        self._statements = statements

    def visit(self, node: Any) -> Any:
        if isinstance(node, _LOOPS):
            return ast.NodeTransformer.generic_visit(self._statements, node)
        return ast.copy_location(super().visit(node), node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.MatMult):
            return _step("product", node.left, node.right)
        if isinstance(node.op, ast.Sub):
            return _step("difference", node.left, node.right)
        return _step("rounded", node) if isinstance(node.op, _ARITHMETIC) else node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        if len(node.ops) > 1 or not (name := _COMPARISONS.get(type(node.ops[0]))):
            return node
        return _step("compared", ast.Constant(name), node.left, node.comparators[0])

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        # The call itself stays in the program's frame, which `super()` and `query` look into.
        node.func = _step("routine", node.func)
        return node
