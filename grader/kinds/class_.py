"""A class to write, tried by scenarios."""

from collections.abc import Callable
from typing import Any

from grader.checks import close
from grader.kinds import stubs
from grader.kinds.base import Declaration, Definition, Kind, Site
from grader.model import AssignmentError, TaskOutline


class Class(Kind):
    name = "class"
    takes_input = True
    has_scenarios = True

    def define(self, declared: Declaration, site: Site) -> Definition:
        if declared.check is not None or declared.examples:
            raise AssignmentError(
                "a class is tried by scenarios, so it takes no `check` or `examples`. "
                f'Write `@scenario("{site.name}")`: in spec.py it is a public example.'
            )
        statement = site.statement(stubs.docstring(site), "the statement (the class's docstring)")
        return Definition(statement, stubs.class_starter(site), close())

    def validate_mistake(self, task: TaskOutline, mistake: Callable[..., Any]) -> None:
        if not isinstance(mistake, type):
            raise AssignmentError(
                "a class's mistake is a class, with the methods that differ from the reference's."
            )


CLASS = Class()
