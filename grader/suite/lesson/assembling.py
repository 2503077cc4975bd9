"""Put the starter's cells and modules together, with each task's statement and stub."""

import ast
from collections.abc import Mapping, Sequence
from pathlib import Path

from grader.kinds import Kind
from grader.model import AssignmentError, Cell, Lesson, StarterCell, Taught
from grader.suite.files import SourceFile
from grader.suite.lesson import prose
from grader.suite.lesson.code import Code, Definition, statements_in
from grader.suite.lesson.given import given_code
from grader.suite.lesson.markers import marked_in
from grader.suite.lesson.placing import MARK_IT, place_code
from grader.suite.modules import imported_by


def lesson_of(
    notebook: SourceFile,
    modules: Mapping[str, SourceFile],
    folders: Sequence[Path],
    kinds: Mapping[str, Kind],
) -> Lesson:
    """Raises AssignmentError if the markers are unbalanced, or an answer is left outside them.

    Args:
        notebook: The reference.
        modules: Those that it imports from its folder, by path.
        folders: Where the pictures that it names by a path may be.
        kinds: Each task's kind, by its name, in the spec's order.
    """
    code, markdown = {}, {}
    for number, cell in enumerate(notebook.cells, 1):
        where = f"{notebook.name}, cell {number}"
        if cell.is_code:
            code[number] = Code(cell.source, where)
        else:
            markdown[number] = marked_in(cell.source, where, code=False)
        if cell.flagged and not (code[number].solutions if cell.is_code else markdown[number]):
            raise AssignmentError(
                f"{where}: its metadata calls it a solution, but only markers count. {MARK_IT}"
            )
    others = {path: Code(file.text, file.name) for path, file in modules.items()}
    places = place_code(kinds, code, others, notebook.name)
    by_hand = [name for name, kind in kinds.items() if kind.by_hand and name not in places]
    written = prose.place_written(by_hand, markdown, notebook.name)
    cells: list[StarterCell] = []
    for number, cell in enumerate(notebook.cells, 1):
        if not cell.is_code:
            cells += prose.starter_cells(cell, number, markdown[number], written, folders)
            continue
        tasks = tuple(name for name in kinds if places.get(name) == number)
        source, blank = code[number].starter(tasks), bool(code[number].solutions)
        if source.strip() or tasks:
            starter = Cell("code", source)
            cells.append(StarterCell(cell=starter, origin=number, blank=blank, tasks=tasks))
    given = _starter_modules(cells, others, kinds)
    return Lesson(
        cells=tuple(cells),
        taught={
            name: _taught(name, cells[: index + 1], given)
            for index, cell in enumerate(cells)
            for name in cell.tasks
        },
        modules=given,
        setup=given_code(cells, given, [*code.values(), *others.values()]),
    )


def _starter_modules(
    cells: list[StarterCell], modules: Mapping[str, Code], kinds: Mapping[str, Kind]
) -> dict[str, str]:
    """Those that the starter imports, less their solutions. The others stay secret."""
    starters = {path: code.starter(kinds) + "\n" for path, code in modules.items()}
    code = [each.cell.source for each in cells if each.cell.kind == "code"]
    needed = imported_by(code, starters.get)
    for path in needed:
        module = modules[path]
        if not module.solutions and not all(_is_plumbing(each.node) for each in module.statements):
            raise AssignmentError(
                f"{module.where}: the starter imports it, and none of it is marked as a solution. "
                "If students get it as it is, move it to the assignment's data/ folder. "
                "Otherwise mark its solutions, or the line that imports it."
            )
    return needed


def _is_plumbing(node: ast.stmt | None) -> bool:
    """As in most `__init__.py` files."""
    return isinstance(node, ast.Import | ast.ImportFrom) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    )


def _taught(name: str, cells: list[StarterCell], modules: Mapping[str, str]) -> Taught:
    """`cells` end with the task's own."""
    stub = docstring = ""
    for source in (*modules.values(), *(c.cell.source for c in cells if c.cell.kind == "code")):
        for each in statements_in(source) if name in source else ():
            if isinstance(each.node, Definition) and each.node.name == name:
                stub, docstring = ast.unparse(each.node), ast.get_docstring(each.node) or ""
    texts = (c.cell for c in reversed(cells) if c.cell.kind == "markdown" and not c.blank)
    above = next(texts, Cell("markdown", docstring))
    return Taught(statement=above.source, pictures=above.pictures, stub=stub)
