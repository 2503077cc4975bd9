"""Run a submission's cells and sibling modules, one top-level statement at a time."""

import __future__

import ast
import builtins
import functools
import inspect
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any, Literal

import grader
from grader.worker import peers, rounding, variant
from grader.worker.answers import seed, vary
from grader.worker.capture import capture
from grader.worker.channel import Channel
from grader.worker.faults import Code, folder_size, memory_spent
from grader.worker.protocol import (
    END,
    MAX_NAMES,
    Event,
    Fault,
    Load,
    Moment,
    Notice,
    Outputs,
    Paused,
    Run,
    Spot,
    TopLevelStep,
    clip,
)
from grader.worker.redirect import redirect_data
from grader.worker.reuse import Reuse
from grader.worker.siblings import Siblings
from grader.worker.statements import Statement, split

MAIN = ModuleType("__main__")
_FUTURE = __future__.annotations.compiler_flag
# Less time than this cannot fill the scratch folder.
_QUICK = 0.0005
# Seconds of CPU between checkpoints. One costs about 30 ms, with the page faults that follow it.
_WORTH_A_CHECKPOINT = 1.0


@functools.cache
def shell() -> Any:
    """Made on first use: a plain program run from cold never pays for IPython."""
    from grader.worker.shell import make_shell

    return make_shell(MAIN)


def _display(*values: Any, **options: Any) -> Any:
    from IPython.display import display

    shell()
    return display(*values, **options)


class Loader:
    """Runs the top level. At each pause it calls `serve`, which returns the order to go on.

    After the last cell, that can only be to take a longer program that begins with the same cells.
    """

    def __init__(self, request: Load, channel: Channel, serve: Callable[[], Run | Load]) -> None:
        self.code = Code(vars(MAIN))
        self._request = request
        self._channel = channel
        self._serve = serve
        self._order = Run([], [])
        self._paused = False
        self._checkpoint_due = self._slowest = 0.0
        self._steps: list[TopLevelStep] = []
        self._shown: dict[int, Any] = {}

    def load(self) -> None:
        """Run every cell, and then stay paused."""
        self._prepare()
        done: list[tuple[int, str]] = []
        while True:
            self._suit_program()
            self._pause(Moment(done[-1][0] if done else 0))
            for number, source in self._request.cells[len(done) :]:
                done.append((number, source))
                self._run_cell(number, source, len(done))
                if Moment(number) in self._order.stops:
                    self._pause(Moment(number))
            self._pause(END)

    def _run_cell(self, number: int, source: str, count: int) -> None:
        """`count` is its number among the code cells, as in `Out[count]`."""
        request = self._request
        filename = f"<cell {number}>" if request.notebook else request.filename
        cell = number if request.notebook else None
        self.code.register(filename, source, "", cell)
        echo = count if request.notebook and not source.rstrip().endswith(";") else None
        capture.cell = number
        if request.seeding:
            exec(request.seeding, vars(MAIN))
        self._run(source, filename, vars(MAIN), echo, number)
        if _open_figures():
            self._step(TopLevelStep(f"{filename}:figures", Spot(cell=cell)), _show_figures)
        capture.cell = 0
        if outputs := capture.take_for_page():
            self._send(Outputs(number, outputs))

    def _pause_if_wanted(self, moment: Moment, statement: Statement) -> None:
        threatened = self._reuse.threatened(statement, moment.cell)
        checkpoint = time.process_time() > self._checkpoint_due
        if threatened or checkpoint or moment in self._order.stops:
            self._pause(moment, threatened, checkpoint)

    def _pause(
        self, moment: Moment, threatened: tuple[str, ...] = (), checkpoint: bool = False
    ) -> None:
        claimed = clip(variant.claims[-1]) if variant.claims else ""
        self._send(Paused(moment, claimed, self._slowest, threatened, checkpoint))
        self._paused = True
        if isinstance(order := self._serve(), Load):
            self._request = order
        else:
            self._order = order
        self._paused = False
        self._checkpoint_due = time.process_time() + _WORTH_A_CHECKPOINT

    def _send(self, event: Event) -> None:
        if not self._paused:  # A call may still import a sibling, or read the data.
            self._channel.send(event)

    def _prepare(self) -> None:
        request = self._request
        capture.install(request.cell_output)
        capture.wants_images &= not request.variation.rounding  # Only its numbers are read.
        sys.modules["__main__"] = MAIN
        siblings = Siblings(self.code, self._import)
        sys.meta_path.insert(0, siblings)
        vars(MAIN).update(get_ipython=self._shell, exit=sys.exit, quit=sys.exit, Out=self._shown)
        if not request.notebook:
            MAIN.__file__ = os.path.abspath(request.filename)
            siblings.come_first(request.filename)
        vars(builtins)["display"] = _display
        if shell.cache_info().currsize:
            self._shell()
        # A `check()` left in the submission costs nothing.
        vars(grader)["check"] = lambda *args, **options: None
        peers.install()
        variant.imposed = request.student_id
        vary(request.variation)
        seed()

    def _suit_program(self) -> None:
        """What depends on more of the program than its first cells."""
        request = self._request
        sys.argv[:] = [request.filename]
        self._reuse = Reuse(request.answers, self.code)
        source = "".join(source for _, source in request.cells)
        if "matplotlib" in sys.modules or "matplotlib" in source:  # Ours records what is drawn.
            with suppress(ImportError):  # The submission's own import will say so.
                vars(import_module("matplotlib"))["use"] = lambda *args, **options: None
        if request.data:
            redirect_data(request.data, source, lambda path: self._notice("redirect", path))

    def _shell(self) -> Any:
        shell().on_install = lambda command: self._notice("install", command)
        return shell()

    def _notice(self, kind: Literal["install", "redirect"], detail: str) -> None:
        self._send(Notice(kind, clip(detail)))

    def _import(self, module: ModuleType) -> None:
        """Run a sibling as forgivingly as the main file."""
        filename = str(module.__file__)
        with open(filename, encoding="utf-8-sig", errors="replace") as file:
            source = file.read()
        relative = os.path.relpath(filename, self.code.folder)
        self.code.register(filename, source, relative, None)
        vars(module)["get_ipython"] = self._shell  # As a builtin, pandas would call it.
        self._run(source, filename, vars(module), None)
        if self._steps:  # The importing statement goes on.
            self._send(self._steps[-1])

    def _run(
        self, source: str, filename: str, scope: dict[str, Any], echo: int | None, cell: int = 0
    ) -> None:
        """`cell` is 0 for a sibling, inside which the top level never pauses."""
        label = filename.removeprefix(self.code.folder)
        statements: list[Statement] = []
        flags = [ast.PyCF_ALLOW_TOP_LEVEL_AWAIT]

        def parse() -> None:
            statements.extend(split(source, lambda text: self._shell().transform_cell(text)))

        def execute(statement: Statement) -> Fault | None:
            node = statement.node
            if node is None:
                assert statement.error
                return self.code.syntax_fault(statement.error, filename)
            shown = echo and statement is statements[-1] and isinstance(node, ast.Expr)
            tree: Any = ast.Expression(node.value) if shown else ast.Module([node], [])  # type: ignore[attr-defined]
            tree = rounding.rewrite(tree)
            rounding.begin(node)
            try:
                code = compile(tree, filename, "eval" if shown else "exec", flags[0], True)
            except SyntaxError as error:
                return self.code.syntax_fault(error, filename)
            flags[0] |= code.co_flags & _FUTURE
            try:
                value = eval(code, scope)
            except (NameError, AttributeError):
                if not isinstance(node, ast.FunctionDef):
                    raise
                # It may be only an annotation from a library that is not installed here.
                value = eval(compile(tree, filename, "exec", _FUTURE, True), scope)
            if code.co_flags & inspect.CO_COROUTINE:
                value = self._shell().loop_runner(value)
            if echo and value is not None:
                self._echo(value, echo)
            return None

        self._step(TopLevelStep(clip(f"{label}:parse"), self.code.spot(filename, 1)), parse)
        for index, statement in enumerate(statements):
            step = TopLevelStep(
                clip(f"{label}:{index}"),
                self.code.spot(filename, statement.line),
                statement.end,
                tuple(map(clip, statement.binds[:MAX_NAMES])),
                isinstance(statement.node, ast.FunctionDef),
            )
            if cell:
                self._pause_if_wanted(Moment(cell, index), statement)
            started = time.process_time()
            self._step(step, functools.partial(execute, statement))
            if not isinstance(statement.node, ast.Import | ast.ImportFrom):
                self._slowest = max(self._slowest, time.process_time() - started)

    def _step(self, step: TopLevelStep, work: Callable[[], Fault | None]) -> None:
        if step.key in self._order.skip:
            return
        self._send(step)
        self._steps.append(step)
        started = time.monotonic()
        try:
            fault = work()
        except BaseException as error:
            fault = self.code.fault(error)
        self._channel.end_if_stray()
        self._steps.pop()
        slow = time.monotonic() - started > _QUICK
        if slow and folder_size(self.code.folder) > self._request.scratch:
            fault = Fault(limit="scratch")
        elif step.end and not step.defines and memory_spent(self._request.memory):
            fault = Fault(limit="memory")
        if fault:
            capture.write("error", f"{fault.exception}: {fault.text}")
            self._send(fault)

    def _echo(self, value: Any, count: int) -> None:
        scope = vars(MAIN)
        if scope.get("_", "") is next(reversed(self._shown.values()), ""):
            scope.update(___=scope.get("__", ""), __=scope.get("_", ""), _=value)
        self._shown[count] = scope[f"_{count}"] = value
        if hasattr(type(value), "_repr_png_") or type(value).__name__ == "Figure":
            _display(value)
        else:
            capture.write("text", repr(value))


def _open_figures() -> bool:
    helpers = sys.modules.get("matplotlib._pylab_helpers")
    return bool(helpers and helpers.Gcf.figs)


def _show_figures() -> None:
    from grader.worker import backend

    backend.show()
