"""The reference as a list of statements, from which shorter and mutated programs are made."""

import ast
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from msgspec import structs

from grader.audit.mutants import Mutant, mutants
from grader.model import Assignment, AssignmentError, Cell, Program
from grader.suite import syntax
from grader.suite.dependence import Dependence
from grader.suite.files import SourceFile
from grader.suite.sources import Sources
from grader.suite.task_digests import digest_of
from grader.worker.statements import first_line


@dataclass(frozen=True, eq=False)
class Statement:
    """One at the top level of the reference, or of a module beside it."""

    id: str  # Stays the same when other statements are edited, or when it moves down the file.
    path: str  # Of its module; "" in the main file.
    cell: int
    node: ast.stmt
    code: str
    mutants: list[Mutant]


class Reference:
    """Statements are known by their index. Modules' come first, and are never left out."""

    def __init__(self, sources: Sources, assignment: Assignment) -> None:
        self.sources = sources
        self.statements = list(_statements(sources, _given(assignment)))
        self.dependence = Dependence([each.node for each in self.statements])
        self.whole = frozenset(range(len(self.statements)))

    def cut(self, kept: Collection[int]) -> Sources:
        """With the other statements blanked out, so that each line keeps its number."""
        file = self.sources.solution
        main = [(at, each.node) for at, each in enumerate(self.statements) if not each.path]
        dropped = {line for _, node in main for line in _lines(node)}
        dropped -= {line for at, node in main if at in kept for line in _lines(node)}
        sources = {
            number: "\n".join(
                "" if line in dropped else text
                for line, text in enumerate(source.split("\n"), above + 1)
            )
            for number, above, source in file.code_cells
        }
        cells = tuple(
            replace(cell, source=sources.get(number, cell.source))
            for number, cell in enumerate(file.cells, 1)
        )
        return replace(
            self.sources, solution=SourceFile(file.name, "\n".join(sources.values()), cells)
        )

    def with_code(self, kept: Collection[int], at: int, code: str) -> Program:
        """The `kept` statements, with `code` in the place of the one `at`."""
        program = self.sources.reference
        lines: dict[tuple[str, int], list[str]] = {}
        for index, each in enumerate(self.statements):
            if index in kept or each.path:
                text = code if index == at else each.code
                lines.setdefault((each.path, each.cell), []).append(text)
        cells = tuple(
            Cell(cell.kind, "\n".join(lines.get(("", number), ())))
            for number, cell in enumerate(program.cells, 1)
        )
        files = dict(program.files)
        if path := self.statements[at].path:
            files[path] = "\n".join(lines[path, 1]).encode()
        return structs.replace(program, cells=cells, files=files)

    def sharing(self, kept: Collection[int], at: int, code: str, *, may_move: bool) -> Program:
        """As `with_code`, but all that can come before `code` is in given cells, which run once.

        With `may_move`, statements may change cells: a function or class that the top level
        never uses comes last.
        """
        changed, order = self.statements[at], sorted(kept)
        program = self.with_code(kept, at, code)
        if program.files or program.seeding:  # The runner shares nothing then.
            return program
        if may_move and self.dependence.may_come_last(at, kept):
            return _notebook(self.with_code(kept, at, changed.code).cells, (Cell("code", code),))
        drawing = set(self.dependence.drawing).intersection(kept)
        if program.notebook and (drawing or not may_move):  # These are found by their cell.
            return structs.replace(program, given=changed.cell - 1)
        split = min({at, *drawing})  # The end of a cell would close a figure that is half drawn.
        before = self.with_code([index for index in order if index < split], at, code)
        after = self.with_code([index for index in order if index >= split], at, code)
        return _notebook(before.cells, after.cells)


def _notebook(given: tuple[Cell, ...], own: tuple[Cell, ...]) -> Program:
    return Program(filename="solution.ipynb", notebook=True, cells=given + own, given=len(given))


def _statements(sources: Sources, given: set[str]) -> Iterator[Statement]:
    seen = Counter[tuple[str, str]]()
    for path, file in {**sources.modules, "": sources.solution}.items():
        changes: dict[int, list[Mutant]] = {}
        for mutant in mutants(file):
            changes.setdefault(mutant.statement, []).append(mutant)
        for index, node in enumerate(syntax.parse(file).body):
            code = ast.unparse(node)
            seen[path, code] += 1
            id, (cell, _) = digest_of([path, code, seen[path, code]]), file.cell_at(node.lineno)
            own = [] if code in given else changes.get(index, [])
            yield Statement(id, path, cell, node, code, own)


def _given(assignment: Assignment) -> set[str]:
    """The starter's statements. No student writes them, so a fault in one is nobody's."""
    found = set[str]()
    for source in assignment.starter_code:
        with suppress(AssignmentError):  # It holds a magic, or a blank that is not Python.
            found.update(map(ast.unparse, syntax.parse(SourceFile("", source)).body))
    return found


def _lines(node: ast.stmt) -> range:
    return range(first_line(node), (node.end_lineno or node.lineno) + 1)
