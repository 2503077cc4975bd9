"""Run the text of a notebook's test cell as a scenario's steps."""

import ast
import io
import numbers
import re
from collections.abc import Collection
from contextlib import nullcontext, redirect_stdout
from functools import lru_cache, partial
from types import CodeType
from typing import NamedTuple

import numpy as np

from grader.scenarios.names import Names
from grader.scenarios.patches import OWNER, Patches, owner
from grader.scenarios.playing import observe, playing
from grader.scenarios.standins import Submission
from grader.spec.cell_text import parse_test, visible_part
from grader.worker.bindings import bound

# NumPy 2 shows `np.True_` and `np.float64(0.5)` where NumPy 1 showed the bare value.
_NUMPY_SCALAR = re.compile(r"np\.(True|False)_|np\.(?:u?int|float|complex|str_)\d*\(([^()]*)\)")


class _Statement(NamedTuple):
    code: CodeType
    source: str


def run_test(
    student: Submission,
    text: str,
    *,
    helpers: str = "",
    shared: Collection[str] = (),
    shows: str | None = None,
    out_of: float | None = None,
    hint: str = "",
) -> None:
    """In a scenario: run a test written for a notebook. Its free names are the submission's.

    Args:
        student: The scenario's.
        text: The test's code. It may call `observe`.
        helpers: Code to run first. What it imports or defines, no submission can replace.
        shared: Names that the submission's functions must see when a hidden test sets them, and
            built-in names that it is asked to define.
        shows: What the test must print and display, as in a doctest.
        out_of: If the last line gives a number, the scenario earns that many out of these points.
        hint: Told to a student who fails the test.

    Example:
        run_test(student, "assert_allclose(mean([1, 2]), 1.5)", helpers=NUMPY_TESTING)
    """
    current = playing("run_test")
    script = current.script
    public = text if script.public else visible_part(text) if "HIDDEN TEST" in text else ""
    names = Names(current.link, shared, _bound_by(public))
    names.update({"observe": observe, OWNER: partial(owner, current.link)})
    printed, value = io.StringIO(), None
    try:
        for statement in _compiled(helpers, script.file, script.source):
            eval(statement.code, names)
        names.sharing = True
        capturing = nullcontext() if shows is None else redirect_stdout(printed)
        with capturing, np.errstate(), np.printoptions():  # A test may change NumPy's settings.
            for statement in _compiled(text, script.file, script.source):
                value = eval(statement.code, names)
                if shows is not None and value is not None:
                    print(repr(value))
        if shows is not None:
            _require_shown(shows, printed.getvalue(), statement.source if script.public else "")
    except NameError as error:
        raise names.missing.get(error.name or "", error) from None
    except AssertionError as error:
        error.args = (hint,) if hint else error.args
        raise
    if out_of and isinstance(value, numbers.Real) and not isinstance(value, bool):
        current.credit *= float(value) / out_of if 0 <= float(value) < out_of else 1


def _require_shown(want: str, got: str, line: str) -> None:
    from doctest import OutputChecker

    want, got = (_NUMPY_SCALAR.sub(r"\1\2", text).strip() + "\n" for text in (want, got))
    if not OutputChecker().check_output(want, got, 0):
        raise AssertionError(f"{line} gives {got.strip()}, not {want}" if line else "")


@lru_cache(maxsize=1024)
def _bound_by(text: str) -> frozenset[str]:
    try:
        return frozenset(bound(parse_test(text)))
    except SyntaxError:  # The hidden lines were all of a block.
        return frozenset()


@lru_cache(maxsize=1024)
def _compiled(text: str, file: str, source: str) -> list[_Statement]:
    """Its lines are numbered as in the author's `file`, whose text is `source`."""
    tree = Patches().visit(parse_test(text))
    above = source.count("\n", 0, max(source.find(text), 0))
    statements = []
    for node in ast.increment_lineno(ast.fix_missing_locations(tree), above).body:
        if isinstance(node, ast.Expr):
            code = compile(ast.Expression(node.value), file, "eval")
        else:
            code = compile(ast.Module([node], []), file, "exec")
        statements.append(_Statement(code, ast.unparse(node)))
    return statements
