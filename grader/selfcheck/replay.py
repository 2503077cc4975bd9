"""A clean start where no process can be started, as in JupyterLite: a new namespace, in this one.

Unlike grading, it sets no limits and shares the modules that are already imported.
"""

import ast
import inspect
import io
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import grader
from grader import grading
from grader.model import Limits, Note, Program, Result
from grader.selfcheck import figures
from grader.selfcheck.handout import Handout
from grader.selfcheck.parsing import as_python
from grader.session import wording
from grader.session.live import LiveSession
from grader.worker.answers import seed
from grader.worker.entropy import streams_put_back
from grader.worker.faults import Code
from grader.worker.statements import Statement, split

# These set the kernel up, which has been done.
_SETS_UP = re.compile(r"\s*(!|%(pip|conda|matplotlib|load_ext|autoreload)\b)")


def replay(handout: Handout, program: Program, only: Collection[str]) -> Result:
    """Run `program` one statement at a time, and try the tasks in `only` on what it defines."""
    namespace: dict[str, Any] = {"__name__": "__main__"}
    if ipython := sys.modules.get("IPython"):
        namespace["get_ipython"] = ipython.get_ipython
    limits = handout.suite.assignment.limits
    with chdir(handout.root), _unseen():
        with figures.set_aside() as drawn:
            failures = list(_run(program, namespace, limits))
        session = _Replayed(namespace, limits, figures.described(drawn))
        session.failures = [note for _, note in failures]
        session.causes = {name: note for names, note in failures for name in names}
        return grading.grade_session(handout.suite, session, program, only=only)


class _Replayed(LiveSession):
    causes: dict[str, Note]

    def cause(self, name: str) -> Note | None:
        return None if self.description(name).defined else self.causes.get(name)


def _run(
    program: Program, namespace: dict[str, Any], limits: Limits
) -> Iterator[tuple[tuple[str, ...], Note]]:
    """Yields each failure, with the names that its statement would have set."""
    code = Code(namespace)
    for number, cell in enumerate(program.cells, 1):
        if cell.kind != "code":
            continue
        filename = f"<saved cell {number}>"
        code.register(filename, cell.source, "", number if program.notebook else None)
        figures.expect(cell.source)
        for statement in split(cell.source, as_python):
            if _SETS_UP.match(code.spot(filename, statement.line).code):
                continue
            try:
                _execute(statement, filename, namespace)
            except (Exception, SystemExit) as error:
                unparsed = isinstance(error, SyntaxError) and error is statement.error
                fault = code.syntax_fault(error, filename) if unparsed else code.fault(error)  # type: ignore[arg-type]
                message = wording.failure(fault, limits, limits.statement_cpu)
                yield statement.binds, Note(message=message, place=wording.place(fault.spot))


def _execute(statement: Statement, filename: str, namespace: dict[str, Any]) -> None:
    if statement.node is None:
        assert statement.error
        raise statement.error
    module = ast.Module([statement.node], [])
    compiled = compile(module, filename, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, True)
    # Nothing can be awaited from inside `check()`. In JupyterLite it is mostly an install.
    if not compiled.co_flags & inspect.CO_COROUTINE:
        exec(compiled, namespace)


@contextmanager
def _unseen() -> Iterator[None]:
    """Nothing is shown, `check` cells do nothing, and the random streams are put back."""
    with ExitStack() as stack:
        stack.enter_context(streams_put_back())
        seed()
        stack.callback(setattr, grader, "check", grader.check)
        vars(grader)["check"] = lambda *tasks: None
        if "IPython" in sys.modules:
            from IPython.utils.capture import capture_output

            stack.enter_context(capture_output())
        stack.enter_context(redirect_stdout(io.StringIO()))
        stack.enter_context(redirect_stderr(io.StringIO()))
        yield
