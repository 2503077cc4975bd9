"""What every kind of task provides: traits, a definition, and a way to get its answer."""

from __future__ import annotations

import ast
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from grader.kinds.settings import prose
from grader.model import AssignmentError, Case, Check, Message, Task, TaskOutline, Taught

if TYPE_CHECKING:
    from grader.session.base import Outcome, Relay, Session


@dataclass(frozen=True, eq=False)
class Declaration:
    """A task as its author wrote it. The loader validates it, since it can name the line."""

    kind: Kind
    points: Any
    statement: Any = None
    check: Any = None
    examples: Any = ()
    forbid: Any = ()
    uses: Any = ()
    settings: dict[str, Any] = field(default_factory=dict)  # Those that only its kind has.
    picture: Any = None
    landmark: Any = None


@dataclass(frozen=True)
class Site:
    """Where in a spec a task is declared."""

    name: str
    value: Any  # What the name is bound to: the declaration, or the stub if there is one.
    source: str
    tree: ast.Module
    setup: str
    taught: Taught = Taught()  # By the reference, if that is a notebook.

    def statement(self, own: Any, what: str = "`statement`") -> str:
        """The spec's `own`, or else the text above the task in the notebook."""
        return self.taught.statement if own is None and self.taught.statement else prose(own, what)


@dataclass(frozen=True)
class Definition:
    """The parts of a task that depend on its kind."""

    statement: str
    starter: str
    check: Check
    parameters: tuple[str, ...] = ()
    items: dict[str, str] = field(default_factory=dict)


class Kind(ABC):
    """The defaults suit an answer that is a value, bound to the task's name."""

    name: str  # Stored in gradebooks and seen by templates, so it never changes.
    by_hand = False  # A person marks it.
    takes_input = False  # It is code that is tried on inputs, so a case may be shown in full.
    has_cases = False  # It may have `@hidden` groups and `examples`.
    has_scenarios = False  # It may have `@scenario`s.
    may_use: tuple[str, ...] = ("function",)  # The kinds of task that its `uses` may name.
    named = True  # The answer is found under the task's name.
    in_place = False  # Only scenarios grade it, at its place in the notebook. Public ones count.
    drawn = False  # The answer is found among the figures.
    personal = False  # Where students have data of their own, so are their answers.

    @abstractmethod
    def define(self, declared: Declaration, site: Site) -> Definition:
        """Raises AssignmentError if the author's settings are unfit."""

    def instruction(self, task: Task) -> Message | None:
        """How to answer, for the starter."""
        return None

    def ask(
        self, session: Session, task: Task, case: Case, cpu: float, relay: Relay | None
    ) -> Outcome:
        """Get the answer from a running submission."""
        return session.read(task.name)

    def validate_mistake(self, task: TaskOutline, mistake: Callable[..., Any]) -> None:
        """Raises AssignmentError if this cannot be a `@mistake` of the task."""
        if not self.named:
            raise AssignmentError(f"a {self.name} task cannot have a `@mistake`.")

    def mistake_inputs(
        self, mistake: Callable[..., Any], case: Case, variable: Callable[[str], Any]
    ) -> list[Any]:
        """What a `@mistake` is called with. `variable` reads one of the reference's."""
        return [variable(name) for name in inspect.signature(mistake).parameters]

    def guesses(self, task: TaskOutline) -> Iterator[tuple[str, Any]]:
        """Answers that take no work, each with a description. The audit tries them."""
        return iter(())
