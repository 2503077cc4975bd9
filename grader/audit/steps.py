"""Find the wrong answers that a scenario's `assert`s accept, and the `observe` that catches each.

Each step of a scenario gave the reference a value, whether or not the scenario looked at it.
"""

import ast
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from grader.checks import close
from grader.model import AssignmentError, Case, Expected, Script, Task, Trial
from grader.scenarios import observe
from grader.scenarios.observations import Observations
from grader.scenarios.standins import handle_of, is_stand_in
from grader.scenarios.trail import Taken
from grader.suite.freedom import check_allowing
from grader.suite.methods import RESEEDED, ROUNDED, Running
from grader.values import walk, wire
from grader.values.packing import is_data
from grader.values.printer import Printer, Style, Unwritable

# Relative differences. Right methods agree within the first, and the second is no round-off.
_STEADY, _WRONG = 1e-6, 1e-3
_FETCHES = ("call", "lookup", "getattr", "getitem", "next", "data", "array")
_MOST_WATCHED = 200  # A scenario's later steps are mostly turns of one loop.
_LONGEST_CALL = 200  # Characters of a call that an author would paste.
_UNKNOWN = object()


@dataclass(frozen=True)
class Watched:
    """A value that a scenario gets and does not observe, and on which right methods agree."""

    step: int
    value: Any
    label: str
    code: str  # The scenario's own expression for it.


@dataclass(frozen=True)
class Route:
    """How one scenario went with the reference."""

    scenario: str
    sites: list[tuple[str, str]]  # Each step's operation, and what it was done to.
    watched: list[Watched]

    def departure(self, observations: Observations) -> str:
        """Words for the first value that clearly differs in another run, or else ""."""
        for watched, got in self._values(observations):
            if not _alike(got, watched.value, _WRONG):
                wrong, right = (Printer(Style.BRIEF).show(each) for each in (got, watched.value))
                gives = f"{wrong}, not {right}" if wrong != right else "other entries"
                return (
                    f"in scenario {self.scenario}, `{watched.code}` gives {gives}.\n"
                    f'Add there: observe("{watched.label}", {watched.code})'
                    + _if_free(got, watched.value)
                )
        return ""

    def agreed_with(self, observations: Observations) -> "Route":
        """Without the values that differ in this other right run."""
        pairs = self._values(observations)
        moved = {each.step for each, got in pairs if not _alike(got, each.value, _STEADY)}
        return replace(self, watched=[each for each in self.watched if each.step not in moved])

    def _values(self, observations: Observations) -> Iterator[tuple[Watched, Any]]:
        """As far as the other run took the same steps."""
        steps = observations.trail.steps
        pairs = enumerate(zip(map(_site, steps), self.sites, strict=False))
        same = next((at for at, (theirs, ours) in pairs if theirs != ours), len(steps))
        for watched in self.watched:
            if watched.step < same and (got := _value(steps[watched.step])) is not _UNKNOWN:
                yield watched, got


def route_of(trial: Trial, task: Task, methods: list[Running]) -> Route:
    """`methods` are the right ones, beginning with the reference."""
    script, reference = trial.case.script, methods[0]
    assert script
    observations = reference.ask(task, trial.case).value
    watched = list(islice(_unobserved(observations, script), _MOST_WATCHED))
    route = Route(script.name, list(map(_site, observations.trail.steps)), watched)
    runs = [(reference, each) for each in (RESEEDED, *ROUNDED[:2])] + [(m, None) for m in methods]
    for method, variation in runs:
        if route.watched:
            route = route.agreed_with(method.ask(task, trial.case, variation).value)
    return route


def data_of(observations: Observations) -> list[Any]:
    """All that went each way. If it is the same on two seeds, the scenario draws nothing."""
    values = ((step.operands, _value(step)) for step in observations.trail.steps)
    return [(sent, None if got is _UNKNOWN else got) for sent, got in values]


@dataclass(frozen=True)
class Call:
    """One that a scenario made, by name and on nothing but data."""

    script: Script
    function: str
    arguments: dict[str, Any]  # Those given by position are under "0", "1" and so on.

    def as_scenario(self) -> Case:
        """A scenario that makes only this call, and observes its value."""
        function = pickle.dumps(partial(_observe_call, self.function, *self._split()))
        return Case("", {}, replace(self.script, function=function, plain=frozenset()))

    def code(self) -> str:
        """As its scenario would write it; "" if it is too long to paste."""
        printer, (args, options) = Printer(Style.EXACT), self._split()
        try:
            texts = [*map(printer.show, args)]
            texts += [f"{name}={printer.show(value)}" for name, value in options.items()]
        except Unwritable:
            return ""
        code = " ".join(f"student.{self.function}({', '.join(texts)})".split())
        return code if len(code) <= _LONGEST_CALL else ""

    def _split(self) -> tuple[list[Any], dict[str, Any]]:
        options = {name: value for name, value in self.arguments.items() if not name.isdigit()}
        return [value for name, value in self.arguments.items() if name.isdigit()], options


def calls_in(observations: Observations, script: Script) -> Iterator[Call]:
    """Those that gave data which the scenario does not observe."""
    steps = observations.trail.steps
    named = {id(step.result): step.about for step in steps if step.operation == "lookup"}
    for watched in _unobserved(observations, script):
        step = steps[watched.step]
        if step.operation == "call" and step.operands and id(step.given[0]) in named:
            (_, *args), options = wire.decode(step.operands, sys.maxsize, lambda *_: _UNKNOWN)
            arguments = {str(at): value for at, value in enumerate(args)} | options
            if arguments and all(map(is_data, walk.leaves(arguments))):
                yield Call(script, named[id(step.given[0])], arguments)


def _if_free(got: Any, want: Any) -> str:
    """The asserts may have been written to leave an order or a sign free."""
    allowing = check_allowing(got, want)
    return f"\nIf this answer is right too, give it check={allowing}." if allowing else ""


def _observe_call(function: str, args: Any, options: Any, student: Any, rng: Any) -> None:
    observe(function, getattr(student, function)(*args, **options))


def _unobserved(observations: Observations, script: Script) -> Iterator[Watched]:
    observed = {id(seen.original) for seen in observations.seen.values()}
    for at, step in enumerate(observations.trail.steps):
        if step.about.startswith("_") or id(step.result) in observed or step.result is None:
            continue
        if (value := _value(step)) is not _UNKNOWN and (code := _expression(step, script)):
            subject: Any = step.given[0] if step.given else None
            name = step.about or (handle_of(subject).name if is_stand_in(subject) else "")
            yield Watched(at, value, name or "value", code)


def _site(step: Taken) -> tuple[str, str]:
    return step.operation, step.about


def _value(step: Taken) -> Any:
    if step.operation not in _FETCHES or step.raised or step.gave_object:
        return _UNKNOWN
    with suppress(wire.WireError, wire.TooLarge):
        value = wire.as_answer(step.result)
        if not (walk.foreign_in(value) or walk.has_nan(value, or_infinity=True)):
            return value
    return _UNKNOWN


def _alike(got: Any, want: Any, share: float) -> bool:
    largest = float(np.abs(walk.floats(want)).max(initial=0))
    with suppress(AssignmentError):  # `observe` could not compare it either.
        return close(rtol=share, atol=share * largest).compare(got, Expected(want), {}).passed
    return True


def _expression(step: Taken, script: Script) -> str:
    """The scenario's text for this step; "" if a library took the step, or a statement did."""
    code, offset = step.caller
    if code is None or code.co_filename != script.file:
        return ""
    positions = next(islice(code.co_positions(), offset // 2, None))  # An instruction has 2 bytes.
    line, last, column, end = positions
    place = ast.Pass(lineno=line or 1, end_lineno=last, col_offset=column or 0, end_col_offset=end)
    with suppress(SyntaxError, IndexError, UnicodeError):
        node = ast.parse(f"({ast.get_source_segment(script.source, place)})", mode="eval").body
        if isinstance(node, ast.Call | ast.Name | ast.Attribute | ast.Subscript):
            return ast.unparse(node)
    return ""
