"""What a solution's source says without being run."""

import ast
from collections.abc import Iterator

from grader.model import AssignmentError
from grader.selfcheck.parsing import as_python
from grader.suite.files import SourceFile
from grader.worker import bindings
from grader.worker.statements import split

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def parse(file: SourceFile) -> ast.Module:
    """A notebook is one module, with its magics as calls. Lines are those of `file.text`."""
    if file.cells:
        return ast.Module(list(_notebook_statements(file)), [])
    try:
        return ast.parse(file.text, file.name)
    except SyntaxError as error:
        raise AssignmentError(
            f"{file.name}, line {error.lineno}: SyntaxError: {error.msg}."
        ) from None


def _notebook_statements(file: SourceFile) -> Iterator[ast.stmt]:
    for number, above, source in file.code_cells:
        for statement in split(source, as_python):
            if statement.node:
                yield ast.increment_lineno(statement.node, above)
            elif (error := statement.error) and not file.cells[number - 1].may_fail:
                raise AssignmentError(
                    f"{file.name}, cell {number}, line {error.lineno}: SyntaxError: {error.msg}."
                )


def bound(node: ast.AST) -> set[str]:
    return set(bindings.bound(node))


def mentioned(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def needed(module: ast.Module, name: str) -> list[ast.stmt]:
    """The top-level statements that can bear on the value of `name`, erring towards more."""
    imports = [node for node in module.body if isinstance(node, ast.Import | ast.ImportFrom)]
    libraries = set().union(*map(bound, imports))
    showing = {"print", "display"}.union(
        *(bound(node) for node in imports if "matplotlib" in ast.unparse(node))
    )
    touched = [(node, _touched(node, libraries, showing)) for node in module.body]
    names = {name}
    while True:
        found = [node for node, changed in touched if names & changed]
        more = names.union(*map(_globals_in, found))
        if more == names:
            return found
        names = more


def behind(module: ast.Module, name: str) -> set[str]:
    """The other variables that can bear on the value of `name`."""
    code = (*_SCOPES, ast.Import, ast.ImportFrom)
    statements = (node for node in needed(module, name) if not isinstance(node, code))
    return set().union(*map(bound, statements)) - {name}


def _globals_in(node: ast.AST) -> set[str]:
    """The names that it mentions, less its functions' parameters."""
    match node:
        case ast.FunctionDef(args=signature, body=body):
            own = {part.arg for part in ast.iter_child_nodes(signature) if type(part) is ast.arg}
            outside = (part for part in ast.iter_child_nodes(node) if part not in body)
            return (set().union(*map(_globals_in, body)) - own).union(*map(mentioned, outside))
        case ast.ClassDef():
            return set().union(*map(_globals_in, ast.iter_child_nodes(node)))
    return mentioned(node)


def _touched(node: ast.stmt, libraries: set[str], showing: set[str]) -> set[str]:
    """The names that a statement binds, or whose values it may change in place."""
    if isinstance(node, _SCOPES):
        return bound(node)
    if isinstance(node, ast.Assign):
        return set().union(*map(mentioned, node.targets))
    if isinstance(node, ast.Expr) and mentioned(getattr(node.value, "func", node)) & showing:
        return set()
    return bound(node) | mentioned(node) - libraries
