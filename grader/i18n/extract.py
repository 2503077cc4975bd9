"""Find the texts that a student may read, in Python source and in templates."""

import ast
from collections.abc import Iterator
from pathlib import Path

from grader.model import Assignment


def message_calls(tree: ast.AST, function: str = "msg") -> list[tuple[str, ast.Call]]:
    """Each call of `function` whose first argument is a literal text, in the source's order."""
    found = [
        (text, node)
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and node.args
        if getattr(node.func, "id", getattr(node.func, "attr", "")) == function
        for text in _literals(node.args[0])
    ]
    return sorted(found, key=lambda pair: (pair[1].lineno, pair[1].col_offset))


def assignment_texts(assignment: Assignment) -> list[str]:
    """What a starter shows of a spec."""
    texts = [assignment.outline.title, assignment.outline.intro]
    for task in assignment.tasks:
        texts += [task.outline.statement, *task.outline.items.values()]
        texts += [example.label for example in task.examples]
    cells = (each.cell for each in assignment.lesson.cells) if assignment.lesson else ()
    texts += [cell.source for cell in cells if cell.kind == "markdown" and cell.source]
    return texts


def author_texts(source: str) -> list[str]:
    """An author's messages, labels and assertions, and the sentences that their checks return."""
    tree = ast.parse(source)
    called = [text for name in ("msg", "case", "observe") for text, _ in message_calls(tree, name)]
    asserts = (node for node in ast.walk(tree) if isinstance(node, ast.Assert))
    asserted = [text for node in asserts for text in _literals(node.msg)]
    returned = [
        text
        for node in ast.walk(tree)
        if isinstance(node, ast.Return | ast.Lambda)
        for text in _literals(node.value if isinstance(node, ast.Return) else node.body)
        if " " in text  # A single word is more likely an answer.
    ]
    return called + asserted + returned


def engine_texts(package: Path, templates: Path) -> list[str]:
    from jinja2 import Environment
    from jinja2.ext import extract_from_ast

    texts = [
        text
        for path in sorted(package.rglob("*.py"))
        for text, _ in message_calls(ast.parse(path.read_bytes()))
    ]
    for path in sorted(templates.rglob("*.*")):
        if path.suffix != ".pyc" and "_(" in (source := path.read_text("utf-8")):
            calls = extract_from_ast(Environment().parse(source), ["_"], babel_style=False)
            texts += [strings[0] for _, _, strings in calls if strings and strings[0]]
    return list(dict.fromkeys(texts))


def _literals(node: ast.AST | None) -> Iterator[str]:
    match node:
        case ast.Constant(value=str(text)):
            yield text
        case ast.IfExp(body=body, orelse=otherwise):
            yield from _literals(body)
            yield from _literals(otherwise)
        case ast.BoolOp(values=values):
            for value in values:
                yield from _literals(value)
