"""Which global names a top-level statement binds, judged without running it."""

import ast
from collections.abc import Iterator


def bound(node: ast.AST) -> list[str]:
    """The names, in order: `["a", "b"]` for `a, b = f(c)`, and `["*"]` for a star import."""
    return [name for name, _ in bindings(node)]


def bindings(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """Each name, with the innermost statement that binds it."""
    pending = [(node, node)]  # Not recursion: an expression may be thousands of levels deep.
    while pending:
        node, statement = pending.pop()
        statement = node if isinstance(node, ast.stmt) else statement
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield node.name, statement
            case ast.alias():
                yield node.asname or node.name.partition(".")[0], statement
            case ast.Name(ctx=ast.Store()):
                yield node.id, statement
            case ast.MatchAs(name=str(name), pattern=None):
                yield name, statement
            case ast.Lambda() | ast.comprehension() | ast.AnnAssign(value=None):
                pass  # Their names are their own, or are only declared.
            case _:
                children = list(ast.iter_child_nodes(node))
                pending += ((child, statement) for child in reversed(children))


def root(node: ast.expr) -> str:
    """`a` for `a.b[0].c`, and "" for what does not begin with a name."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Starred):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
