"""A digest for each task, of all in the assignment's files that can change its verdict.

It is made from what the author wrote and never from a computed number, so it is the same on
every machine and Python. Comments, layout and the tasks' statements are left out.
"""

import ast
import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from grader.model import AssignmentError, Outline
from grader.suite import syntax
from grader.suite.files import SourceFile
from grader.suite.lesson.code import Code
from grader.suite.sources import Sources

_LENGTH = 32
_SETTINGS = {"LIMITS", "SETUP", "SEEDING"}  # What Gabarito itself reads from these files.
_FIND_ANY_NAME = {"globals", "vars", "eval", "exec", "__dict__"}
_WITH_DOCSTRING = (ast.Module, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class _Statement:
    """One at the top level of one of the assignment's files."""

    digest: str
    mentions: frozenset[str]
    serves: frozenset[str]  # It counts only where one of these names does. If none: everywhere.


def task_digests(sources: Sources, outline: Outline, opened: Mapping[str, str]) -> dict[str, str]:
    """By task's name. `opened` has a digest of each other file that the author's code read.

    When in doubt a statement counts for every task: that costs a regrade, never a stale grade.
    """
    tasks = {task.name for task in outline.tasks}
    statements = [each for file in sources.code for each in _statements(file, sources, tasks)]
    shared = digest_of([sources.seed, data_digest(sources), [*filter(None, opened.values())]])
    if sources.solution.cells:
        shared = digest_of([shared, _cell_layout(sources.solution)])
    return {
        name: digest_of([name, shared, _reached(statements, {name, *outline.needs(name)})])
        for name in (task.name for task in outline.tasks)
    }


def parts_of(digest: str) -> tuple[str, str]:
    """A key's or a result's digest begins with its task's, and goes on with the software's."""
    return digest[:_LENGTH], digest[_LENGTH : 2 * _LENGTH]


def data_digest(sources: Sources) -> str:
    """Of the names and contents of the files in `data/`."""
    files = sorted(sources.data.items())
    return digest_of([(name, hashlib.sha256(content).digest()) for name, content in files])


def digest_of(value: object) -> str:
    """Of a value whose `repr` shows all of it: `digest_of(["seed", 1])`."""
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:_LENGTH]


def _cell_layout(notebook: SourceFile) -> list[Any]:
    """Where cells end and solutions are marked: that decides what is given, and whose a plot is."""
    cells = (Code(source, notebook.name) for _, _, source in notebook.code_cells)
    return [
        ([code.is_solved(each) for each in code.statements], [s.words for s in code.solutions])
        for code in cells
        if code.statements
    ]


def _reached(statements: list[_Statement], tasks: set[str]) -> list[str]:
    """The digests of the statements that count for these tasks, in the files' order."""
    names = tasks | set(map(_testing, tasks)) | _SETTINGS
    while True:
        reached = [each for each in statements if not each.serves or each.serves & names]
        further = names.union(*(each.mentions for each in reached))
        if further & _FIND_ANY_NAME:
            return [each.digest for each in statements]
        if further == names:
            return [each.digest for each in reached]
        names = further


def _statements(file: SourceFile, sources: Sources, tasks: set[str]) -> Iterator[_Statement]:
    try:
        module = syntax.parse(file)
    except (AssignmentError, ValueError):  # The build names the fault.
        yield _Statement(digest_of(file.text), frozenset(_FIND_ANY_NAME), frozenset())
        return
    is_spec = file is sources.spec
    if file is not sources.hidden:  # Its docstrings are stored in results, as groups' descriptions.
        _remove_prose(module, statements_too=is_spec)
    # A spec's tasks may share one random stream, and each draw then shifts all that follow.
    # What a module defines may be imported under any name.
    shared = (is_spec and "random" in file.text) or file in sources.modules.values()
    for node in module.body:
        serves = set() if shared else _serves(node, tasks, is_spec)
        mentions = set(_mentions(node))
        if is_spec:  # There, a task's name means its declaration.
            mentions |= set(map(_testing, mentions & tasks))
        yield _Statement(digest_of(_plain(node)), frozenset(mentions), frozenset(serves))


def _testing(task: str) -> str:
    """The name served by a task's declaration and cases. Code that calls its answer needs none."""
    return f"task {task}"


def _remove_prose(module: ast.Module, *, statements_too: bool) -> None:
    for node in ast.walk(module):
        if isinstance(node, _WITH_DOCSTRING) and ast.get_docstring(node, clean=False) is not None:
            del node.body[0]
        elif statements_too and isinstance(node, ast.keyword) and node.arg == "statement":
            node.value = ast.Constant("")


def _serves(node: ast.stmt, tasks: set[str], is_spec: bool) -> set[str]:
    """The names that a statement defines, or writes cases for, if it does nothing else."""
    match node:
        case ast.FunctionDef() | ast.ClassDef() if node.name in tasks and is_spec:
            return {_testing(node.name)}
        case ast.FunctionDef(decorator_list=decorators):
            marked = {_marked_task(decorator) for decorator in decorators}
            plain = marked <= tasks and not _calls(node.args)
            return {node.name, *map(_testing, marked)} if plain else set()
        case ast.Assign(targets=[ast.Name(name)]) if name in tasks and is_spec:
            return {_testing(name)}
        case ast.Assign(targets=[ast.Name(name)], value=value) if not _calls(value):
            return {name}
    return set()


def _marked_task(decorator: ast.expr) -> str:
    """The task that a decorator such as `@hidden("solve")` names, or else ""."""
    match decorator:
        case ast.Call(args=[ast.Constant(str(task)), *_]):
            return task
    return ""


def _calls(node: ast.AST) -> bool:
    return any(isinstance(each, ast.Call | ast.NamedExpr) for each in ast.walk(node))


def _mentions(node: ast.AST) -> Iterator[str]:
    for each in ast.walk(node):
        match each:
            case ast.Name(name) | ast.Attribute(attr=name) | ast.arg(name):
                yield name
            case ast.Constant(str(text)):  # It may be a task's name, or code.
                yield from re.findall(r"\w+", text)


def _plain(node: Any) -> Any:
    """A syntax tree as lists. Unlike `ast.dump`, it omits the empty fields that Pythons add."""
    if isinstance(node, list):
        return [_plain(each) for each in node]
    if isinstance(node, ast.JoinedStr):  # Python 3.12 puts empty texts between an f-string's parts.
        node = ast.JoinedStr([part for part in node.values if getattr(part, "value", None) != ""])
    if not isinstance(node, ast.AST):
        return hex(node) if type(node) is int else node  # Python refuses to print a huge decimal.
    fields = [(name, value) for name, value in ast.iter_fields(node) if value not in (None, [])]
    return [type(node).__name__, *((name, _plain(value)) for name, value in fields)]
