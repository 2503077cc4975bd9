"""A session in a runner's workers. A worker that a request may have changed is replaced."""

import copy
import functools
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Self

from msgspec.structs import replace

from grader.model import Excerpt, Limits, Note, Place, Program, Transcript
from grader.session.base import Block, Relay, Session
from grader.session.box import OpenBox
from grader.session.disk import require_room
from grader.session.parked import Loan
from grader.session.toplevel import SLACK, SPOILS, TopLevel
from grader.session.watch import Stopped, Watch
from grader.values import wire
from grader.worker import protocol
from grader.worker.protocol import (
    END,
    Call,
    Describe,
    Description,
    Fault,
    Moment,
    Packet,
    Read,
    Reply,
    Variation,
)

# Of a name that was used many times: the answer at its place, and the last attempts to mend it.
_FIRST_VERSIONS, _LAST_VERSIONS = 3, 3
_GRACE = 0.5  # Seconds. The worker's own timer should ring first, since it knows the line.


class RemoteSession(Session):
    """Made by `Runner.start`, which see. Close it, or use it in a `with`."""

    def __init__(
        self,
        open_box: OpenBox,
        program: Program,
        data: Mapping[str, bytes],
        limits: Limits,
        student_id: str | None,
        variation: Variation,
        loan: Loan | None = None,
    ) -> None:
        super().__init__(limits)
        self.tested_at = program.tested_at
        self._top = TopLevel(open_box, program, data, limits, student_id, variation, loan)
        self._start_twin = functools.partial(
            RemoteSession, open_box, program, data, limits, student_id, variation
        )
        self._twins: list[RemoteSession] = []  # At most one, which `earlier` sessions share.
        self._block: Block | None = None
        self._moment = END
        try:
            # Only this first run is kept: a later one may follow a hidden input.
            self._recording = self._top.run()
        except BaseException:
            self.close()
            raise
        self.claimed_id, self.slowest = self._top.claimed_id, self._top.slowest
        self.failures = [failure.note for failure in self._recording.in_order()]
        self.notices = self._recording.notices

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """End the submission's processes. What its top level did can still be asked."""
        try:
            self._top.close()
        finally:
            while self._twins:
                self._twins.pop().close()

    def transcript(self) -> Transcript:
        """Each cell, with what it printed and drew."""
        return self._recording.transcript()

    def earlier(self, *names: str) -> list[Session]:
        found = {version for name in names for version in self._recording.versions.get(name, ())}
        versions = sorted(found, key=lambda version: version.moment)
        sessions: list[Session] = []
        for version in reversed(
            (*versions[:_FIRST_VERSIONS], *versions[_FIRST_VERSIONS:][-_LAST_VERSIONS:])
        ):
            session = self._at(version.moment)
            session._recording, session.spoilt_by = self._recording.until(version)
            sessions.append(session)
        return sessions

    def _at(self, moment: Moment) -> Self:
        """A session on the same workers, whose requests go to another moment."""
        session = copy.copy(self)
        session._moment, session._block, session._descriptions = moment, None, {}
        return session

    def excerpt(self, name: str) -> Excerpt | None:
        return self._recording.excerpt(name)

    def cause(self, name: str) -> Note | None:
        return self._recording.cause(name)

    def _places(self, name: str) -> tuple[tuple[Place, ...], Place | None]:
        return self._recording.places(name)

    @contextmanager
    def apart(self, at: int | None = None, *, may_share: bool = False) -> Iterator[Block]:
        outer, outer_moment = self._block, self._moment
        assert not (outer and outer.holds_state), "the outer block's state would be lost"
        self._block = block = Block(may_share)
        self._moment = outer_moment if at is None else self._top.after(at)
        try:
            yield block
        finally:
            self._block, self._moment = outer, outer_moment
            if block.used and (block.holds_state or self._top.tainted):
                self._top.retire()
            elif block.used:  # Only a block that may share will find it alive.
                self._top.exposed = bool(self._top.live)

    def ask(
        self, request: Packet, *, cpu: float | None = None, relay: Relay | None = None
    ) -> Reply:
        block = self._block
        assert block, "state lasts only inside `apart`"
        if block.ended:
            return block.ended
        self._prepare(request)
        block.holds_state = True
        return self._reply(request, cpu or self.limits.call_cpu, relay)

    def _describe(self, request: Describe) -> Description:
        answer = self._exchange(request, self.limits.statement_cpu, None)
        return answer if isinstance(answer, Description) else Description(True)

    def _ask(self, request: Call | Read, relay: Relay | None = None) -> Reply:
        if isinstance(request, Call) and self._block and self._block.holds_state:
            # The live worker is no longer as it was after loading, and has to stay as it is.
            self._twins[:] = self._twins or [self._start_twin()]
            twin = self._twins[0]._at(self._moment)
            with twin.apart():
                return twin._ask(request, relay)
        tainted = self._top.tainted
        reply = self._once(request, relay)
        # A crash may be a kill from outside, and a limit may be hit through what an earlier call
        # left running. Either counts only if it happens again in a fresh worker.
        if reply.kind == "crashed" or (tainted and reply.kind == "fault" and not self._top.live):
            reply = self._once(request, relay)
        return reply

    def _once(self, request: Call | Read, relay: Relay | None) -> Reply:
        if isinstance(request, Read):
            return self._reply(request, self.limits.statement_cpu, None)
        parked = self._prepare(request)
        reply = self._reply(replace(request, thorough=not parked), request.cpu, relay)
        # A fork is cheap enough to spend on a doubt. A run from the top takes a visible change.
        if reply.changed_state or (reply.tainted and parked):
            self._top.retire()
        elif self._top.live:
            self._top.tainted |= reply.tainted or bool(relay)  # The reference's answers.
        return reply

    def _admit(self, request: Packet) -> None:
        """Replace a worker that has seen another block's inputs, unless this request may share."""
        block, top = self._block, self._top
        stateless = self._is_stateless(request)  # To find that out may replace the worker.
        if not top.exposed:
            return
        if block and block.may_share and stateless and top.live == self._moment:
            block.shared = True
        else:
            top.retire()

    def _is_stateless(self, request: Packet) -> bool:
        return isinstance(request, Call) and self.description(request.name).stateless

    def _prepare(self, request: Packet) -> bool:
        """Before an input is sent, park a copy if one may be needed. True if there is one."""
        self._admit(request)
        block = self._block
        if block:
            block.used = True
        spoils_it = isinstance(request, Call) and not self._is_stateless(request)
        needs_another = spoils_it or (block and not block.may_share)
        if not needs_another and self._top.can_do_without_a_copy(self._moment):
            if block:
                self._top.forgo_copy()
            return False
        with suppress(Stopped):  # The request itself will find that the worker has died.
            return bool(self._top.worker_at(self._moment)) and self._top.park()
        return False

    def _reply(self, request: Packet, cpu: float, relay: Relay | None) -> Reply:
        event = self._exchange(request, cpu, relay)
        reply = event if isinstance(event, Reply) else Reply("crashed")
        raised = reply.fault.exception if reply.fault else ""
        require_room(self.limits, suspect=reply.kind == "crashed" or raised == "OSError")
        if reply.kind == "crashed" or (reply.fault and reply.fault.limit in SPOILS):
            self._top.retire()
        if self._block and self._block.holds_state and not self._top.live:
            self._block.ended = reply
        return reply

    def _exchange(self, request: Packet, cpu: float, relay: Relay | None) -> protocol.Event:
        self._admit(request)
        if not (watch := self._top.worker_at(self._moment)):
            return Reply("fault", fault=Fault(limit="total"))
        try:
            return self._converse(watch, request, cpu, relay)
        except Stopped as stop:
            self._top.bury(stop)
            return Reply("fault" if stop.limit else "crashed", fault=Fault(limit=stop.limit))

    def _converse(
        self, watch: Watch, request: Packet, cpu: float, relay: Relay | None
    ) -> protocol.Event:
        """Send a request, and attend to what the worker says before its answer."""
        watch.begin(cpu, _GRACE)
        watch.send(request)
        running, compiling = cpu, self.limits.statement_cpu  # The seconds left for each.
        while True:
            match event := watch.receive(self.limits.value + SLACK):
                case protocol.Relay() if relay and event.name in relay.functions:
                    watch.send(protocol.Relayed(self._relayed(relay, event)))
                case protocol.Relay(name="") if relay and relay.callback:
                    watch.send(protocol.Relayed(relay.callback(event.arguments)))
                case protocol.Relay():
                    raise Stopped
                case protocol.Compiling(begins=True):
                    running -= watch.step_cost
                    watch.begin(compiling)
                case protocol.Compiling():
                    compiling -= watch.step_cost
                    watch.begin(running, _GRACE)
                case _:
                    return event

    def _relayed(self, relay: Relay, event: protocol.Relay) -> bytes | None:
        try:
            arguments = wire.decode(event.arguments, self.limits.value)
            if not isinstance(arguments, tuple):
                return None
            relay.used.add(event.name)
            outcome = relay.answer(event.name, arguments)
            return None if outcome.verdict else outcome.encoded
        except wire.WireError:
            return None
