"""Which tasks a file answers, judged without running it, through magics and syntax errors."""

import ast
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import grader
from grader.kinds import kind_of
from grader.model import Outline, Program
from grader.model.landmarks import with_places
from grader.worker.bindings import bindings

_LONGEST = 256 << 10  # Characters of code that are parsed. A syntax tree takes 100 times as much.
_RUN = re.compile(r"^[ \t]*%run +(?:-\w +)*['\"]?(?:\./)?(\w+)(?:\.py)?\b.*", re.M)
_MAGIC = re.compile(r"^([ \t]*)[%!]{1,2}[A-Za-z].*", re.M)
_STATEMENT = re.compile(r"^(?=(?:def|class|import|from)\s|\w+ *=)", re.M)
_BINDS_UNSEEN = re.compile(r"import\s*\*|%run")
_NAME = re.compile(r"def\s+(\w+)|(\w+) *=")
_IMPORT = re.compile(
    r"^[ \t]*(?:from +\.?([\w.]+) +import|import +([\w., ]+))|[;] *import +(\w+)", re.M
)
_DRAWS = re.compile(r"^[^#\n]*\.(\w*plot|scatter|hist|bar|imshow)\(", re.M)


@dataclass
class Survey:
    answered: set[str] = field(default_factory=set)  # By its last definition.
    attempted: set[str] = field(default_factory=set)  # By any definition.
    stubs: set[str] = field(default_factory=set)


def code_of(program: Program) -> str:
    return "\n".join(cell.source for cell in program.cells if cell.kind == "code")


def imported(code: str) -> set[str]:
    """The top-level names of the modules that `code` imports or runs."""
    clauses = ",".join("".join(groups) for groups in _IMPORT.findall(code)).split(",")
    return {re.split(r"[. ]", c.strip())[0] for c in clauses if c.strip()} | {*_RUN.findall(code)}


def is_python(code: str) -> bool:
    return len(code) <= _LONGEST and _parsed(_without_magics(code)) is not None


def has_a_function(code: str) -> bool:
    """Whether `code` holds a `def` that is more than a stub."""
    if len(code) > _LONGEST or not (tree := _parsed(_without_magics(code))):
        return "def " in code
    return any(isinstance(n, ast.FunctionDef) and not _is_filler(n) for n in ast.walk(tree))


def survey(program: Program, outline: Outline, sibling: Callable[[str], set[str]]) -> Survey:
    """`sibling` gives the tasks answered by the module of a name."""
    tasks = {task.name for task in outline.tasks if not kind_of(task).by_hand}
    starters = {task.name: task.starter for task in outline.tasks}
    found = Survey()
    code = code_of(program)
    for cell in program.cells:
        if cell.kind != "code" or not _may_bind(cell.source, tasks):
            continue
        for name, real in _bindings(cell.source, starters, sibling, parse=len(code) <= _LONGEST):
            if name in tasks and real:
                found.answered.add(name)
                found.attempted.add(name)
            elif name in tasks:
                found.answered.discard(name)
                found.stubs.add(name)
    if placed := {task.name: task.landmark for task in outline.tasks if task.landmark}:
        found.attempted |= with_places(program, placed).tested_at.keys()
    plots = {task.name for task in outline.tasks if kind_of(task).drawn}
    if plots and _DRAWS.search(code):
        found.answered |= plots
    return found


def _may_bind(source: str, names: set[str]) -> bool:
    """Far quicker than a parse, which most cells and helper modules are spared."""
    return any(name in source for name in names) or bool(_BINDS_UNSEEN.search(source))


def _without_magics(code: str) -> str:
    return _MAGIC.sub(r"\1pass", _RUN.sub(r"from \1 import *", code))


def _parsed(code: str) -> ast.Module | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(code)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def _bindings(
    source: str, starters: Mapping[str, str], sibling: Callable[[str], set[str]], parse: bool
) -> Iterator[tuple[str, bool]]:
    """Each name that is bound at top level, in order, and whether to more than a placeholder."""
    source = _without_magics(source)
    if parse and (tree := _parsed(source)):
        yield from _bound(tree, starters, sibling)
        return
    for piece in _STATEMENT.split(source):
        if parse and (tree := _parsed(piece)):
            yield from _bound(tree, starters, sibling)
        elif name := _NAME.match(piece):  # Starters parse, so this is the student's own work.
            yield name[1] or name[2], True


def _bound(
    tree: ast.Module, starters: Mapping[str, str], sibling: Callable[[str], set[str]]
) -> Iterator[tuple[str, bool]]:
    for name, statement in bindings(tree):
        match statement:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield name, not (_is_filler(statement) or _is_given(statement, starters.get(name)))
            case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                yield name, not _is_placeholder(value)
            case ast.ImportFrom(module=str(module)) if name == "*":
                yield from ((theirs, True) for theirs in sibling(module))
            case ast.ImportFrom(module=str(module), names=aliases):
                if name in sibling(module) or any(alias.asname == name for alias in aliases):
                    yield name, True


def _is_given(
    definition: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, starter: str | None
) -> bool:
    """Whether it is still the code of the task's `starter`, or is the stub in the spec itself."""
    if any(map(_declares_a_task, definition.decorator_list)):
        return True
    given = _parsed(starter) if starter else None
    with suppress(RecursionError):
        return given is not None and ast.dump(definition) in map(ast.dump, given.body)
    return False


def _declares_a_task(value: ast.expr) -> bool:
    """As in the handout's copy of the spec: `variable(points=1)`, `@task(points=2)`."""
    match value:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), keywords=keywords):
            return name in grader.__all__ and any(word.arg == "points" for word in keywords)
    return False


def _is_filler(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return all(map(_is_filler, statement.body))
        case ast.Raise(exc=ast.Name(id=name) | ast.Call(func=ast.Name(id=name))):
            return name == "NotImplementedError"
    return False


def _is_placeholder(value: ast.expr) -> bool:
    match value:
        case ast.Constant(value=constant):
            return constant in (..., None, "")
        case ast.Dict(values=values):
            return all(map(_is_placeholder, values))
        case ast.Call():
            return _declares_a_task(value)
    return False
