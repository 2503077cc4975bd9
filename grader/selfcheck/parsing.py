"""A cell's top-level statements, with the global names that each sets and reads."""

import ast
import dis
import functools
import warnings
from dataclasses import dataclass

from grader.worker.reach import codes
from grader.worker.statements import Statement, split


@dataclass(frozen=True)
class ParsedStatement:
    line: int
    code: str  # Its first line.
    key: str  # Equal for the same code, whatever its layout and comments.
    binds: frozenset[str]
    reads: frozenset[str] = frozenset()  # As it runs.
    defers: frozenset[str] = frozenset()  # When what it defines is called.
    opaque: bool = False  # A star import or `%run` may set any name.
    broken: bool = False  # A syntax error.

    def may_bind(self, name: str) -> bool:
        return self.opaque or name in self.binds or (self._magic and name in self.key)

    @property
    def _magic(self) -> bool:
        return "get_ipython" in self.reads


@functools.lru_cache(maxsize=4096)
def statements_of(source: str) -> tuple[ParsedStatement, ...]:
    lines = source.split("\n")
    with warnings.catch_warnings(action="ignore"):  # The student saw them when the cell ran.
        return tuple(_parsed(statement, lines) for statement in split(source, as_python))


def as_python(source: str) -> str:
    """A cell with its magics written as calls."""
    from IPython.core.inputtransformer2 import TransformerManager

    return str(TransformerManager().transform_cell(source))


def _parsed(statement: Statement, lines: list[str]) -> ParsedStatement:
    node, line = statement.node, statement.line
    text = lines[line - 1 : statement.end] or [""]
    broken = ParsedStatement(
        line, text[0], "\n".join(text), frozenset(statement.binds), broken=True
    )
    if node is None:
        return broken
    try:
        top = compile(ast.Module([node], []), "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, True)
    except (SyntaxError, ValueError, RecursionError):
        return broken
    binds, reads, defers = set(statement.binds), set[str](), set[str]()
    for code in codes(top):
        for instruction in dis.get_instructions(code):
            if instruction.opname == "STORE_GLOBAL":  # In a function, once that is called.
                binds.add(instruction.argval)
            elif instruction.opname in ("LOAD_NAME", "LOAD_GLOBAL") and code is top:
                reads.add(instruction.argval)
            elif instruction.opname == "LOAD_GLOBAL":
                defers.add(instruction.argval)
    # A loop may read what it has just set; an assignment reads the former value.
    assigns = isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign)
    reads -= binds.difference(statement.binds) if assigns else binds
    key = ast.dump(node)
    opaque = "*" in binds or ("get_ipython" in reads and "Constant(value='run')" in key)
    return ParsedStatement(
        line, text[0], key, frozenset(binds), frozenset(reads), frozenset(defers), opaque
    )
