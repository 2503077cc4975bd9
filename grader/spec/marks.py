"""The author's vocabulary. These only mark: the loaders validate, since they can name a culprit."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from types import FunctionType
from typing import Any, TypeVar

from grader.kinds import Declaration
from grader.kinds.class_ import CLASS
from grader.kinds.function import FUNCTION
from grader.kinds.settings import CheckLike
from grader.model import AssignmentError, Case

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True, eq=False)
class HiddenMark:
    task: Any
    weight: Any


@dataclass(frozen=True, eq=False)
class ScenarioMark:
    task: Any
    weight: Any


@dataclass(frozen=True, eq=False)
class MistakeMark:
    task: Any
    hint: Any


Mark = Declaration | HiddenMark | ScenarioMark | MistakeMark
_MARKS, _NO_STUB = "_gabarito_marks", "_gabarito_no_stub"


def marks_of(value: object) -> tuple[Mark, ...]:
    if isinstance(value, Declaration):
        return (value,)
    return tuple(getattr(value, "__dict__", {}).get(_MARKS, ()))


def lacks_stub(value: object) -> bool:
    """Whether this is what `name = task(...)` binds."""
    return _NO_STUB in getattr(value, "__dict__", {})


def _marking(mark: Mark) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        if not isinstance(function, FunctionType | type):
            raise AssignmentError(
                f"only a `def` or a `class` can be marked, not a {type(function).__name__}."
            )
        setattr(function, _MARKS, (mark, *marks_of(function)))
        # One made inside a helper may never be bound to a name, so tell the file being loaded.
        getattr(getattr(function, "__globals__", None), "decorated", []).append(function)
        return function

    return decorate


def case(label: str = "", /, **arguments: Any) -> Case:
    """One set of inputs for a function.

    Args:
        label: What the case is about. Students see it on an example.
        arguments: Named as in the stub, and passed by position.

    Example:
        case("two points", X=np.eye(2), y=np.array([1.0, 2.0]))
    """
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
    picture: Callable[..., Any] | None = None,
) -> Callable[[Function], Function]:
    """Mark a stub as a function or a class to write.

    Its docstring is the statement. Any code in it is given to the students. Where the reference
    is a notebook, `name = task(...)` takes both the stub and the statement from there.

    Args:
        stub: Never given. It is there to explain a bare `@task`.
        points: What the task is worth.
        examples: Public cases. They carry no points, unless the task has no hidden group.
        check: How answers are judged against the reference's; `close()` by default.
        forbid: Library functions or packages that the answer may not call.
        uses: Earlier tasks that this one builds on. An error there costs points only once.
        picture: `picture(got, want, ...)` gives a `Drawing` of a wrong answer to a public case, or
            None. Like a check function, it takes `want` and the case's arguments by name.

    Example:
        @task(points=2, examples=[case(x=[3.0, 4.0])], forbid=["norm"])
        def length(x):
            "Return the Euclidean length of x."
    """
    if stub is not None:
        raise AssignmentError("write `@task(points=...)`, with every setting named.")

    declared = Declaration(FUNCTION, points, None, check, examples, forbid, uses, picture=picture)

    def decorate(marked: Function) -> Function:
        vars(decorate).clear()  # Used as a decorator, it is not itself a task.
        kind = CLASS if isinstance(marked, type) else FUNCTION
        return _marking(replace(declared, kind=kind))(marked)

    vars(decorate).update({_MARKS: (declared,), _NO_STUB: True})
    return decorate


def hidden(task: str, weight: float = 1) -> Callable[[Function], Function]:
    """Mark `generator(rng)` as one group of graded cases, all or nothing.

    Args:
        task: The name of the function that the cases are for.
        weight: The group's share of the task's points, beside the other groups' weights.

    Example:
        @hidden("length")
        def long_vectors(rng):
            "This docstring is all that a student learns of the group."
            yield case(x=rng.normal(size=50))
    """
    return _marking(HiddenMark(_name(task, "hidden"), weight))


def scenario(task: str, weight: float = 1) -> Callable[[Function], Function]:
    """Mark `test(student, rng)` as one group, all or nothing. In `spec.py` it is a public example.

    It is ordinary test code, in which `student.NAME` is anything that the submission defines.

    Args:
        task: The name of the function, class or variable that it tests.
        weight: The group's share of the task's points, beside the other groups' weights.

    Example:
        @scenario("Ridge")
        def fitting(student, rng):
            "This docstring describes the group to students."
            model = student.Ridge(lam=0.5)
            model.fit(rng.normal(size=(9, 2)), rng.normal(size=9))
            observe("predictions", model.predict(np.eye(2)))
    """
    return _marking(ScenarioMark(_name(task, "scenario"), weight))


def mistake(task: str, hint: str | None = None) -> Callable[[Function], Function]:
    """Mark a known wrong method. The cases must catch it.

    Args:
        task: The name of the task that it answers wrongly.
        hint: Told to a student whose answers match it; the docstring by default.

    Example:
        @mistake("length", hint="The square root is missing.")
        def squared(x):
            return x @ x
    """
    return _marking(MistakeMark(_name(task, "mistake"), hint))


def _name(task: object, decorator: str) -> object:
    # Used bare, the decorator would swallow its function and leave nothing for the loader to find.
    if callable(task):
        raise AssignmentError(f'write `@{decorator}("name")`, with the name of the task in quotes.')
    return task
