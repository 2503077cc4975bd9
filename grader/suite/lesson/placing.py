"""Find the cell in which each task is answered, and refuse a task whose answer is not marked."""

import ast
import re
from collections.abc import Mapping

from grader.kinds import Kind
from grader.model import AssignmentError
from grader.model.landmarks import headed
from grader.suite.lesson.code import Code, Definition
from grader.worker.statements import Statement

_DRAWS = re.compile(r"(?m)^[^#\n]*(?:plot\w*[.(]|\.(?:scatter|hist)\(|\b(?:plt|sns|ax\d?)\.)")
MARK_IT = (
    "Put it between `### BEGIN SOLUTION` and `### END SOLUTION`, or end its line with `# SOLUTION`."
)


def place_code(
    kinds: Mapping[str, Kind], cells: Mapping[int, Code], modules: Mapping[str, Code], file: str
) -> dict[str, int]:
    """Each task's cell, by number. A task that a person marks has one only if a marker names it."""
    places = {
        name: number
        for number, code in cells.items()
        for solution in code.solutions
        for name in solution.words
        if name in kinds
    }
    headings = ((name, number) for number, code in cells.items() for name in headed(code.source))
    places |= {name: number for name, number in headings if name in kinds}
    unplaced = {name: kind for name, kind in kinds.items() if name not in places}
    for name in (name for name, kind in unplaced.items() if kind.named):
        places[name] = _named(name, cells, modules, file)
    plots = [name for name, kind in unplaced.items() if kind.drawn]
    drawing = [number for number, code in cells.items() if _DRAWS.search(code.solution_text())]
    if len(drawing) < len(plots):
        raise AssignmentError(
            f"{file}: task {plots[-1]}: no solution draws it, so its code would reach the handout. "
            f"Put that between `### BEGIN SOLUTION {plots[-1]}` and `### END SOLUTION`."
        )
    if plots and len(drawing) > len(plots):
        raise AssignmentError(
            f"{file}: task {plots[0]}: the solutions of cells {', '.join(map(str, drawing))} all "
            f"draw. Name the task in its own: `### BEGIN SOLUTION {plots[0]}`."
        )
    return places | dict(zip(plots, drawing, strict=False))


def _named(name: str, cells: Mapping[int, Code], modules: Mapping[str, Code], file: str) -> int:
    sources = [*modules.values(), *cells.values()]
    setting = [
        (code, statement)
        for code in sources
        if name in code.source
        for statement in code.statements
        if name in statement.binds and not isinstance(statement.node, ast.Import | ast.ImportFrom)
    ]
    solving = [number for number, code in cells.items() if code.solves(name)]
    if not solving and not setting:
        raise AssignmentError(f"{file}: task {name}: `{name}` is not defined.")
    if exposed := _exposed(name, setting, any(code.solves(name) for code in sources)):
        code, statement = exposed
        raise AssignmentError(
            f"{code.where}, line {statement.line}: task {name}: its solution would reach the "
            f"handout. {MARK_IT} If this code is given, and the work is elsewhere, name the task "
            f"there: `### BEGIN SOLUTION {name}`."
        )
    if solving:
        return solving[-1]
    # It is written in a module, and checked where the notebook first has it.
    having = (n for n, code in cells.items() if any(name in s.binds for s in code.statements))
    return next(having, max(cells, default=0))


def _exposed(
    name: str, setting: list[tuple[Code, Statement]], solved: bool
) -> tuple[Code, Statement] | None:
    """The unmarked statement that gives the answer: the only one, the last `def`, or a copy."""
    unmarked = [(code, each) for code, each in setting if not code.is_solved(each)]
    if not unmarked:
        return None
    last_code, last = setting[-1]
    if not solved or (isinstance(last.node, Definition) and not last_code.is_solved(last)):
        return unmarked[-1]
    marked = [each.node for code, each in setting if each.node and code.is_solved(each)]
    answer = ast.dump(marked[-1]) if marked else None
    return next((p for p in unmarked if p[1].node and ast.dump(p[1].node) == answer), None)
