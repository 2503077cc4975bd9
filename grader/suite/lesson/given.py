"""Find the starter's code that rests on no solution.

It gives every student the very same numbers, so its round-off must not widen a tolerance.
"""

import ast
from collections.abc import Iterable, Mapping, Sequence

from grader.model import StarterCell
from grader.suite.lesson.code import Code, changed_by, statements_in
from grader.suite.modules import imported_by
from grader.suite.syntax import mentioned
from grader.worker.statements import Statement


def given_code(
    cells: Sequence[StarterCell], modules: Mapping[str, str], reference: Iterable[Code]
) -> str:
    """Those statements as one module. `modules` are the starter's, and `reference` all the code."""
    above: list[Statement] = []  # Before any of the student's own code can have run.
    below: list[Statement] = []
    libraries: set[str] = set()  # `plt.plot(x)` in a solution does not make `plt` the student's.
    theirs = set[str]().union(*(code.solved for code in reference))
    begun = False
    for each in (each for each in cells if each.cell.kind == "code"):
        begun |= each.blank or bool(each.tasks)
        for statement in statements_in(each.cell.source):
            if not isinstance(statement.node, ast.Import | ast.ImportFrom):
                (below if begun else above).append(statement)
            elif imported_by([ast.unparse(statement.node)], modules.get):
                theirs.update(statement.binds)
                begun = True
            else:
                libraries.update(statement.binds)
                above.append(statement)
    free = {each: mentioned(each.node).union(each.binds) - libraries for each in below if each.node}
    while reached := [each for each, names in free.items() if not names.isdisjoint(theirs)]:
        for statement in reached:
            theirs |= changed_by(statement)
            del free[statement]
    return "\n".join(ast.unparse(each.node) for each in (*above, *free) if each.node)
