"""A function to write, tried on cases."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from grader.checks import draws_for
from grader.kinds import stubs
from grader.kinds.base import Declaration, Definition, Kind, Site
from grader.kinds.settings import accepts, checked_by
from grader.model import AssignmentError, Case, Task, TaskOutline
from grader.values import wire
from grader.values.types.parcels import opened, pickles_in

if TYPE_CHECKING:
    from grader.session.base import Outcome, Relay, Session

_NO_LIMIT = 1 << 62  # The author's own data.
_ENCODED: weakref.WeakKeyDictionary[Case, tuple[bytes, dict[str, bytes]]] = (
    weakref.WeakKeyDictionary()
)


class Function(Kind):
    name = "function"
    takes_input = True
    has_cases = True
    has_scenarios = True

    def define(self, declared: Declaration, site: Site) -> Definition:
        starter, parameters = stubs.function_starter(site)
        statement = site.statement(stubs.docstring(site), "the statement (the stub's docstring)")
        return Definition(statement, starter, checked_by(declared.check, parameters), parameters)

    def ask(
        self, session: Session, task: Task, case: Case, cpu: float, relay: Relay | None
    ) -> Outcome:
        if case not in _ENCODED:  # A whole class is sent the same bytes.
            values = list(case.arguments.values())
            _ENCODED[case] = wire.encode(values, _NO_LIMIT), pickles_in(values)
        (arguments, pickles), forbid = _ENCODED[case], task.outline.forbid
        return session.call(
            task.name,
            arguments,
            pickles=pickles,
            cpu=cpu,
            forbid=forbid,
            relay=relay,
            draws=draws_for(task.check),
        )

    def validate_mistake(self, task: TaskOutline, mistake: Callable[..., Any]) -> None:
        if not accepts(mistake, len(task.parameters)):
            parameters = ", ".join(task.parameters)
            raise AssignmentError(f"it must take the stub's parameters: ({parameters}).")

    def mistake_inputs(
        self, mistake: Callable[..., Any], case: Case, variable: Callable[[str], Any]
    ) -> list[Any]:
        values = list(case.arguments.values())
        return list(opened(wire.as_sent(values), pickles_in(values)))

    def guesses(self, task: TaskOutline) -> Iterator[tuple[str, Any]]:
        usual: tuple[Any, ...] = (None, 0, 1, True, False, [])
        return ((repr(value), value) for value in usual)


FUNCTION = Function()
