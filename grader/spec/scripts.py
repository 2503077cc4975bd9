"""Turn a function marked `@scenario` into a case that can be stored and played."""

import ast
import inspect
import pickle
import re

from grader.kinds import kind_of
from grader.kinds.settings import accepts
from grader.model import AssignmentError, Case, Script, TaskOutline
from grader.spec.cell_text import parse_test
from grader.spec.source import Marked, Source

_TESTS = re.compile(r"observe|run_test|assert.*|raises|warns|fail")


def scenario_case(marked: Marked, task: TaskOutline, source: Source, *, public: bool) -> Case:
    """The case for seed 0."""
    from grader.spec.pickling import pickled  # Most assignments never pay for cloudpickle.

    if not kind_of(task).has_scenarios:
        raise AssignmentError(f"a {task.kind} task cannot have a `@scenario`.")
    if isinstance(marked.value, type) or not accepts(marked.value, 2):
        raise AssignmentError(f"a scenario takes two arguments: `def {marked.name}(student, rng)`.")
    nodes = _reached(marked.value.__name__, source.tree)
    if not any(map(_can_fail, nodes)):
        raise AssignmentError("it tests nothing. Use `observe(...)`, `assert` or `pytest.raises`.")
    try:
        function = pickled(marked.value)
    except (TypeError, pickle.PicklingError) as error:
        raise AssignmentError(f"it uses a global that cannot be copied: {error}.") from None
    nodes += [inner for node in nodes for inner in _code_run_by(node)]
    texts = (node.value for node in nodes if isinstance(node, ast.Constant))
    literals = frozenset(text for text in texts if isinstance(text, str))
    reads = _read_from(next(iter(inspect.signature(marked.value).parameters)), nodes)
    script = Script(marked.name, function, source.filename, source.text, literals, public, reads)
    return Case("", {}, script)


def _reached(name: str, tree: ast.Module) -> list[ast.AST]:
    """The code of the function, and of the file's other functions that it names."""
    defined: dict[str, list[ast.AST]] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            defined.setdefault(node.name, []).append(node)
    nodes: list[ast.AST] = []
    names = [name]
    for name in names:
        for definition in defined.pop(name, ()):
            inner = list(ast.walk(definition))
            nodes += inner
            names += (node.id for node in inner if isinstance(node, ast.Name))
    return nodes


def _read_from(student: str, nodes: list[ast.AST]) -> tuple[str, ...]:
    """The attributes that the code takes of the variable with this name."""
    attributes = (node for node in nodes if isinstance(node, ast.Attribute))
    return tuple(sorted({a.attr for a in attributes if getattr(a.value, "id", "") == student}))


def _code_run_by(node: ast.AST) -> list[ast.AST]:
    """That of the text which a call of `run_test` is given."""
    match node:
        case ast.Call(func=ast.Name("run_test"), args=[_, ast.Constant(str(text))]):
            try:
                return list(ast.walk(parse_test(text)))
            except SyntaxError as error:
                raise AssignmentError(f"its test is not Python: {error}.") from None
    return []


def _can_fail(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return bool(_TESTS.fullmatch(name))
    return isinstance(node, ast.Assert | ast.Raise)
