"""Take a scenario's steps to the submission, and make what comes back look as in one process."""

import sys
import warnings
from collections import deque
from dataclasses import dataclass, replace
from typing import Any, NoReturn

from msgspec import MsgspecError, msgpack

from grader.model import AssignmentError, Excerpt, Task, Verdict, msg
from grader.scenarios import classes
from grader.scenarios.callbacks import needs_callback
from grader.scenarios.seeding import Seeding
from grader.scenarios.standins import Handle, handle_of, is_stand_in, stand_in
from grader.scenarios.trail import Taken, Trail
from grader.session.base import Outcome, Relay, Session
from grader.values import wire
from grader.values.in_place import is_mutable, overwrite
from grader.values.packing import is_data
from grader.worker.protocol import Reply
from grader.worker.steps import LINKED_COPIES, MOST_STEPS, Cargo, Operate, Profile, Shipment

# A fetched copy is compared with what it was before each step, which a larger one would slow.
_LARGEST_LINKED = 1 << 20
_LEAST_CPU = 0.01  # For a step, however little is left: a timer of 0 would never ring.
_CARGO = msgpack.Decoder(Cargo)


class Ended(BaseException):
    """The submission can go no further. Not an Exception, so that few scenarios catch it."""


@dataclass
class _Linked:
    step: int
    copy: Any
    as_fetched: bytes
    entries: dict[Any, Any]  # If it is a dict: what it held then, to tell which have been replaced.


class Link:
    """One scenario's connection to one submission."""

    def __init__(
        self,
        session: Session,
        task: Task,
        plain: frozenset[str],
        cpu: float,
        relay: Relay | None,
        seeding: Seeding,
    ) -> None:
        self.trail = Trail()
        self.ended: Outcome | None = None
        self.broken_by: Exception | None = None  # A failure of ours, which is nobody's grade.
        self.cpu = 0.0
        self.output = ""
        self._session, self._task, self._plain, self._seeding = session, task, plain, seeding
        self._allowed = cpu
        self._relay = replace(relay or Relay(), callback=self._called_back)
        self._count = 0
        self._numbers: dict[int, int] = {}  # Of our own objects that have been sent, by `id`.
        self._callbacks: dict[int, Any] = {}
        self._thrown: Exception | None = None  # The last exception that a callback raised.
        self._profiles: dict[int, Profile] = {}
        self._linked: deque[_Linked] = deque(maxlen=LINKED_COPIES)
        self._failures: list[tuple[BaseException, Outcome]] = []

    def excerpt(self, name: str) -> Excerpt | None:
        return self._session.excerpt(name)

    def failure(self, error: BaseException) -> Outcome | None:
        """What went wrong in the submission, if `error` came from there."""
        return next((outcome for raised, outcome in self._failures if raised is error), None)

    def step(self, operation: str, *operands: Any, options: Any = None, about: str = "") -> Any:
        if self.ended or self.broken_by:
            raise Ended
        if operation not in ("overwrite", "replace", "seed"):
            self._pass_changes_on()
        options, site = options or {}, f"{operation} {about}"
        mute = any(is_stand_in(subject) and handle_of(subject).mute for subject in operands[:1])
        plain = operation == "data" or site in self._plain or (mute and operation != "call")
        shipment = self._ship((operands, options))
        taken = self.trail.add(operation, about, shipment.value, operands)
        number, reply = self._count + 1, self._ask(operation, shipment, plain)
        if reply.kind == "missing":
            text = msg("There is no `{name}`. Check the spelling.", name=about)
            verdict = Verdict.MISSING if about == self._task.name else Verdict.RAISED
            self._raise(AttributeError(str(text)), Outcome(verdict, message=text, missed=about))
        if not reply.value:
            self._end(self._outcome(reply))
        result, cargo = self._receive(reply.value, taken, about, plain and not reply.fault)
        given = [*operands[1:], *options.values()] if operation == "call" else []
        value = self._returned(result, cargo.same, given)  # A call that raises changes things too.
        if reply.fault:
            taken.raised = True
            self._raise(self._error(value, reply.fault.text), self._outcome(reply))
        taken.result = value
        if operation in ("lookup", "getattr") and not is_stand_in(value) and is_mutable(value):
            small = len(cargo.value) <= _LARGEST_LINKED
            as_fetched = self._ship(value).value if small else b""
            entries = dict(value) if isinstance(value, dict) else {}
            self._linked.append(_Linked(number, value, as_fetched, entries))
        return value

    def _ask(self, operation: str, shipment: Shipment, plain: bool) -> Reply:
        self._count_step()
        cpu = max(self._allowed - self.cpu, _LEAST_CPU)
        request = Operate(
            self._count,
            operation,
            shipment,
            self._task.name,
            self._count == 1,
            plain,
            cpu,
            self._task.outline.forbid,
            self._relay.functions,
        )
        before = self.cpu  # A step's time includes that of the steps inside its callbacks.
        try:
            reply = self._session.ask(request, cpu=cpu, relay=self._relay)
        except Exception as error:  # The scenario would take it for the submission's.
            self.broken_by = error
            raise Ended from error
        self.cpu = before + max(reply.cpu, 0)
        if self.ended:  # In a callback.
            raise Ended
        if reply.output:
            self.output = (self.output + reply.output)[:4096]
            sys.stdout.write(reply.output)
        return reply

    def _count_step(self) -> None:
        self._count += 1
        if self._count > MOST_STEPS:
            text = msg(
                "It was stopped at the limit of {count} steps between the test and your code. "
                "Look for a loop or an iterator that never ends.",
                count=MOST_STEPS,
            )
            self._end(Outcome(Verdict.LIMIT, message=text))

    def _outcome(self, reply: Reply) -> Outcome:
        if reply.kind == "value":  # With no cargo, or a broken one.
            reply = Reply("crashed")
        return self._session.outcome(reply, self._allowed, self._task.outline.forbid)

    def _end(self, outcome: Outcome) -> NoReturn:
        self.ended = self.ended or outcome
        raise Ended

    def _raise(self, error: BaseException, outcome: Outcome) -> NoReturn:
        # A scenario may catch thousands. The one that ends it is among the last.
        self._failures = [*self._failures[-20:], (error, outcome)]
        raise error

    def _error(self, raised: Any, text: str) -> BaseException:
        lineage = handle_of(raised).profile.lineage if is_stand_in(raised) else ()
        if self._thrown and type(raised).__name__ == type(self._thrown).__name__:
            return self._thrown
        return classes.make_error(lineage, text, raised)

    def _pass_changes_on(self) -> None:
        """Repeat in the submission what the scenario has done out here since the last step."""
        for linked in list(self._linked):
            if linked.as_fetched and isinstance(linked.copy, dict):
                self._replace_entries(linked)
            if linked.as_fetched and (now := self._ship(linked.copy).value) != linked.as_fetched:
                linked.as_fetched = now
                self.step("overwrite", linked.step, linked.copy)
        if states := self._seeding.changed_states():
            self.step("seed", *states)

    def _replace_entries(self, linked: _Linked) -> None:
        """`params["w"] = w` must leave the old array as it is, since another name may hold it."""
        old = linked.entries
        new = {k: item for k, item in linked.copy.items() if k not in old or old[k] is not item}
        if not new:
            return
        only_these = self._ship(old).value == linked.as_fetched
        old.update(new)
        linked.as_fetched = self._ship(old).value if only_these else linked.as_fetched
        for key, item in new.items():
            self.step("replace", linked.step, key, item)
            self.trail.steps[-1].result = linked.copy

    def _ship(self, value: Any) -> Shipment:
        new: dict[int, bytes] = {}

        def number_of(thing: Any) -> int | None:
            if is_stand_in(thing):
                return handle_of(thing).profile.number
            if is_data(thing):
                return None
            if id(thing) not in self._numbers:
                number = 2 * len(self._numbers) + 1
                if needs_callback(thing):
                    self._callbacks[number] = thing
                new[number] = b"" if number in self._callbacks else _pickled(thing)
                self._numbers[id(thing)] = number
                self.trail.objects[number] = thing
            return self._numbers[id(thing)]

        return Shipment(wire.encode(value, sys.maxsize, number_of), new)

    def _receive(self, packed: bytes, taken: Taken, about: str, plain: bool) -> tuple[Any, Cargo]:
        def object_at(number: int, type_name: str) -> Any:
            if number % 2:
                return self.trail.objects[number]
            taken.gave_object = True
            return self._object(self._profiles[number], about, plain)

        try:
            cargo = _CARGO.decode(packed)
            self._profiles.update((profile.number, profile) for profile in cargo.profiles)
            value = wire.decode(cargo.value, self._session.limits.value, object_at)
        except (MsgspecError, wire.WireError):
            self._end(self._outcome(Reply("crashed")))
        if type(value) is not tuple or len(value) < 2 or len(self._profiles) > MOST_STEPS:
            self._end(self._outcome(Reply("crashed")))
        for category, text in cargo.warnings:
            known = classes.real_class(category)
            warnings.warn(text, known if known and issubclass(known, Warning) else Warning, 2)
        return value, cargo

    def _object(self, profile: Profile, name: str, mute: bool) -> Any:
        """The same stand-in each time, so that `is` holds."""
        if classes.is_error(profile.ancestry):
            made: Any = classes.error_class(profile.ancestry)
            self._numbers[id(made)] = profile.number
            return self.trail.objects.setdefault(profile.number, made)
        known = self.trail.objects.get(profile.number)
        if known is not None and handle_of(known).mute == mute:
            return known
        made = stand_in(Handle(self, profile, name, mute))
        if not mute or known is None:
            self.trail.objects[profile.number] = made
        return made

    def _returned(self, result: tuple[Any, ...], same: int | None, given: list[Any]) -> Any:
        value, changed = result[:2]
        for at, original in enumerate(given):
            if not is_stand_in(original) and type(changed) is dict and at in changed:
                overwrite(original, changed[at])
        return given[same] if same is not None and same < len(given) else value

    def _called_back(self, packed: bytes) -> bytes:
        """Run one of the scenario's functions for the submission."""
        self._count_step()
        (number, *given), _ = self._receive(packed, Taken("", "", b""), "", False)
        function = self._callbacks.get(number) if isinstance(number, int) else None
        if function is None:  # Only what was offered may be run out here.
            self._end(self._outcome(Reply("crashed")))
        try:
            answer = self._ship((False, function(*given[0], **given[1])))
        except AssignmentError:
            raise
        except Exception as error:
            self._thrown = error
            answer = self._ship((True, error))
        return msgpack.encode(answer)


def _pickled(thing: Any) -> bytes:
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(thing))
    except Exception as error:
        raise TypeError(f"a {type(thing).__name__} cannot be sent to the submission") from error
