"""A loaded submission that answers questions, wherever it runs."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

from grader.model import Excerpt, Limits, Message, Note, Place, Verdict, msg
from grader.session import wording
from grader.values import wire
from grader.worker.protocol import Call, Describe, Description, Fault, Packet, Read, Reply


@dataclass(frozen=True)
class Outcome:
    """What came back. After a hidden input, any of it may carry that input."""

    verdict: Verdict | None = None  # None: there is a value.
    value: Any = None  # In the plain form that checks judge.
    message: Message | None = None
    exception: str = ""
    missed: str = ""  # The name that a NameError could not find.
    place: Place | None = None
    output: str = ""
    cpu: float = 0
    credit: float = 1  # The share of its points that a scenario gives, if it passes.
    changed_arguments: bool = False
    changed_state: bool = False
    encoded: bytes = field(default=b"", repr=False, compare=False)  # The value, as it was sent.


@dataclass(frozen=True)
class Relay:
    """Answers a call's own calls to these functions, in place of the student's versions."""

    functions: dict[str, tuple[str, ...]] = field(default_factory=dict)  # With their parameters.
    answer: Callable[[str, Sequence[Any]], Outcome] = lambda name, _: Outcome(Verdict.MISSING)
    used: set[str] = field(default_factory=set)
    callback: Callable[[bytes], bytes] | None = None  # Answers its calls to a scenario's functions.


@dataclass(frozen=True)
class Definition:
    """What is known of how a name was defined, for the remarks on it."""

    reads: tuple[str, ...] = ()  # Global data that the function reads.
    unused: tuple[str, ...] = ()  # Parameters that it ignores while it does so.
    places: tuple[Place, ...] = ()  # Of each `def` of this name, in the order run.
    replaced: Place | None = None  # A later line that bound the name to something else.


@dataclass
class Block:
    """One `with session.apart()`."""

    may_share: bool = False
    shared: bool = False  # A call went to a process that had seen another block's inputs.
    used: bool = False  # It has sent an input.
    holds_state: bool = False  # What its `ask`s did must last.
    ended: Reply | None = None  # How that state was lost.


class Session(ABC):
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.failures: list[Note] = []  # Top-level statements that failed.
        self.notices: list[Note] = []
        self.claimed_id = ""
        self.tested_at: dict[str, int] = {}  # As in its `Program`.
        self.spoilt_by: Place | None = None  # In an `earlier` session: the line that came next.
        self._descriptions: dict[str, Description] = {}

    @abstractmethod
    def apart(
        self, at: int | None = None, *, may_share: bool = False
    ) -> AbstractContextManager[Block]:
        """A block whose requests have a process and a scratch folder to themselves.

        Nothing that they do reaches a later request. `at` is a cell's number: the block then sees
        the names, objects and files as they stood after that cell. It is quick for the cells in
        `Program.places`; for any other, part of the top level runs again. A block inside another
        is at the same place, and may not follow an `ask` of the outer one.

        Blocks that `may_share` save a fork: they take over the last block's process, while both
        only call functions that the worker finds stateless. That is the worker's own word, so do
        not show what came back from a block that was `shared`. They are expected to pass, so no
        copy is parked for them where the top level is quick to run again.

        >>> with session.apart(at=3):
        ...     session.read("w")
        """

    @abstractmethod
    def ask(
        self, request: Packet, *, cpu: float | None = None, relay: Relay | None = None
    ) -> Reply:
        """Inside `apart`, send a request from `worker.requests.HANDLERS` whose effects last.

        `cpu` is its limit in seconds, and `relay` answers its calls back. After a hang or a crash
        the block's state is gone, so each later `ask` in it gets that same reply.

        >>> with session.apart():
        ...     session.outcome(session.ask(Read("w"))).value
        """

    @abstractmethod
    def _ask(self, request: Call | Read, relay: Relay | None = None) -> Reply: ...

    @abstractmethod
    def _describe(self, request: Describe) -> Description: ...

    def call(
        self,
        name: str,
        arguments: Sequence[Any] | bytes,
        *,
        pickles: dict[str, bytes] | None = None,
        cpu: float | None = None,
        forbid: Sequence[str] = (),
        relay: Relay | None = None,
        draws: int = 0,
    ) -> Outcome:
        """Call a function, on fresh copies of the arguments, from the state right after loading."""
        if not isinstance(arguments, bytes):
            arguments = wire.encode(list(arguments), sys.maxsize)
        cpu = cpu or self.limits.call_cpu
        relayed = relay.functions if relay else {}
        request = Call(name, arguments, cpu, tuple(forbid), relayed, pickles or {}, draws=draws)
        return self.outcome(self._ask(request, relay), cpu, forbid)

    def read(self, name: str) -> Outcome:
        return self.outcome(self._ask(Read(name)), self.limits.statement_cpu)

    def figures(self) -> Outcome:
        return self.outcome(self._ask(Read(None)), self.limits.statement_cpu)

    def description(self, name: str) -> Description:
        """Asked once: grading asks before it sends any hidden input."""
        if name not in self._descriptions:
            self._descriptions[name] = self._describe(Describe(name))
        return self._descriptions[name]

    def definition(self, name: str) -> Definition | None:
        found = self.description(name)
        if not found.defined:
            return None
        places, replaced = self._places(name)
        return Definition(found.reads, found.unused, places, None if found.own else replaced)

    def earlier(self, *names: str) -> list["Session"]:
        """The submission just before each line that may have spoilt any of these, latest first.

        They must be among `Program.answers`. After `w = 1` and `w = 2`:

        >>> [version.read("w").value for version in session.earlier("w")]
        [1]
        """
        return []

    def excerpt(self, name: str) -> Excerpt | None:
        """The statement that last set `name`, or tried to."""
        return None

    def cause(self, name: str) -> Note | None:
        """The first failure in the chain that kept `name` from being set."""
        return None

    def _places(self, name: str) -> tuple[tuple[Place, ...], Place | None]:
        return (), None

    def outcome(
        self, reply: Reply, cpu: float | None = None, forbid: Sequence[str] = ()
    ) -> Outcome:
        """Decode a reply, and word its fault. `cpu` and `forbid` are those of its request."""
        cpu = cpu or self.limits.call_cpu
        fault = reply.fault or Fault()
        value, message = None, None
        verdict: Verdict | None = None
        if reply.kind == "value":
            try:
                value = wire.decode(reply.value, self.limits.value, plain=True)
            except wire.WireError:
                value = wire.Foreign("object")
        elif reply.kind in ("missing", "blank"):
            verdict = Verdict(reply.kind)
        elif reply.kind == "forbidden" and reply.forbidden < len(forbid):
            verdict = Verdict.FORBIDDEN
            message = msg(
                "It uses `{name}`, which this task forbids.", name=forbid[reply.forbidden]
            )
        elif reply.kind == "fault":
            verdict = Verdict.LIMIT if fault.limit else Verdict.RAISED
            message = wording.failure(fault, self.limits, cpu)
        else:
            verdict, message = Verdict.CRASHED, wording.limit_hit(None, self.limits, cpu)
        return Outcome(
            verdict,
            value,
            message,
            fault.exception,
            fault.name,
            wording.place(fault.spot),
            reply.output[:4096],
            reply.cpu,
            changed_arguments=reply.changed_arguments,
            changed_state=reply.changed_state,
            encoded=reply.value,
        )
