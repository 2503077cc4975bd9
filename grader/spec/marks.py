"""The author's vocabulary. These only mark: the loaders validate, since they can name a culprit."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from types import FunctionType
from typing import Any, TypeVar

from grader.model import AssignmentError, Case, Check, Kind

Function = TypeVar("Function", bound=Callable[..., Any])
CheckLike = Check | Callable[..., Any] | None


@dataclass(frozen=True, eq=False)
class TaskMark:
    kind: Kind
    points: Any
    statement: Any = None
    check: Any = None
    examples: Any = ()
    forbid: Any = ()
    uses: Any = ()
    items: Any = None
    by_item: bool = False
    blank_penalty: Any = 0


@dataclass(frozen=True, eq=False)
class HiddenMark:
    task: Any
    weight: Any


@dataclass(frozen=True, eq=False)
class MistakeMark:
    task: Any
    hint: Any


Mark = TaskMark | HiddenMark | MistakeMark


def marks_of(value: object) -> tuple[Mark, ...]:
    if isinstance(value, TaskMark):
        return (value,)
    return tuple(getattr(value, "__dict__", {}).get("_gabarito_marks", ()))


def _marking(mark: Mark) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        if not isinstance(function, FunctionType):
            raise AssignmentError(f"only a `def` can be marked, not a {type(function).__name__}.")
        function.__dict__["_gabarito_marks"] = (mark, *marks_of(function))
        # One made inside a helper may never be bound to a name, so tell the file being loaded.
        getattr(function.__globals__, "decorated", []).append(function)
        return function

    return decorate


def case(label: str = "", /, **arguments: Any) -> Case:
    """One set of inputs, named as in the stub."""
    return Case(label, arguments)


def task(
    stub: None = None,
    /,
    *,
    points: float | None = None,
    examples: Iterable[Case] = (),
    check: CheckLike = None,
    forbid: Iterable[Any] = (),
    uses: Iterable[Any] = (),
) -> Callable[[Function], Function]:
    """Mark a stub as a function to write. Its docstring is the statement."""
    if stub is not None:
        raise AssignmentError("write `@task(points=...)`, with every setting named.")
    return _marking(TaskMark(Kind.FUNCTION, points, None, check, examples, forbid, uses))


def variable(*, points: float, statement: str, check: CheckLike = None) -> TaskMark:
    """A value to compute, under the name that this is bound to."""
    return TaskMark(Kind.VARIABLE, points, statement, check)


def true_false(
    *,
    points: float,
    statement: str,
    items: Mapping[str, str],
    by_item: bool = False,
    blank_penalty: float = 0,
) -> TaskMark:
    """Claims to judge. With `by_item`, a blank also costs `blank_penalty` of an item's worth."""
    return TaskMark(
        Kind.TRUE_FALSE,
        points,
        statement,
        items=items,
        by_item=by_item,
        blank_penalty=blank_penalty,
    )


def choice(*, points: float, statement: str, options: Mapping[str, str]) -> TaskMark:
    """One option to pick."""
    return TaskMark(Kind.CHOICE, points, statement, items=options)


def written(*, points: float, statement: str) -> TaskMark:
    """An answer in words, for a person to mark."""
    return TaskMark(Kind.WRITTEN, points, statement)


def plot(*, points: float, statement: str, check: CheckLike = None) -> TaskMark:
    """A figure to draw, judged against what the reference draws."""
    return TaskMark(Kind.PLOT, points, statement, check)


def hidden(task: str, weight: float = 1) -> Callable[[Function], Function]:
    """Mark `generator(rng)` as one group of graded cases. Its docstring describes the group."""
    return _marking(HiddenMark(_name(task, "hidden"), weight))


def mistake(task: str, hint: str | None = None) -> Callable[[Function], Function]:
    """Mark a known wrong method. A student whose answers match it is given the hint."""
    return _marking(MistakeMark(_name(task, "mistake"), hint))


def _name(task: object, decorator: str) -> object:
    # Used bare, the decorator would swallow its function and leave nothing for the loader to find.
    if callable(task):
        raise AssignmentError(f'write `@{decorator}("name")`, with the name of the task in quotes.')
    return task
