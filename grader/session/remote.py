"""A session in a runner's worker. It outlives hangs and crashes by replaying the submission."""

import shutil
from collections.abc import Mapping
from typing import Self

from msgspec.structs import replace

from grader.model import Excerpt, Limits, Note, Place, Program, RunnerError, Transcript
from grader.session import wording
from grader.session.base import Relay, Session
from grader.session.box import OpenBox
from grader.session.libraries import libraries_in
from grader.session.recording import Failure, Recording
from grader.session.watch import Stopped, Watch
from grader.values import wire
from grader.worker import protocol
from grader.worker.protocol import Call, Describe, Description, Fault, Read, Reply, Step

_SLACK = 1 << 20  # For the rest of a message, beside its value.
_MOST_EVENTS = 100_000
_MOST_OUTPUT = 8 << 20
_MOST_DEATHS = 200
_LEAST_ALLOWANCE = 0.25
_REPLAY_FACTOR = 3  # Replays are not charged to the submission, up to this many times its limit.
_SPOILS = ("memory", "scratch", "processes")  # Limits that leave a worker unfit to go on.


class RemoteSession(Session):
    def __init__(
        self,
        open_box: OpenBox,
        program: Program,
        data: Mapping[str, bytes],
        limits: Limits,
        student_id: str | None,
    ) -> None:
        super().__init__(limits)
        self._open_box, self._program, self._data = open_box, program, data
        self._student_id = student_id
        self._files = {**data, **{n: c for n, c in program.files.items() if n not in data}}
        # The files that it starts with are not charged as scratch.
        given = sum(map(len, self._files.values()))
        self._box_limits = replace(limits, scratch=limits.scratch + given)
        self._watch: Watch | None = None
        self._lost: dict[str, Failure] = {}
        self._crashed: set[str] = set()
        self._finished: set[str] = set()
        self._charged = self._spent = 0.0
        self._deaths = 0
        self._exhausted = self._tainted = False
        try:
            # Only this first run is kept: a later one may follow a hidden input.
            self._recording = self._load()
        except BaseException:
            self.close()
            raise
        self.failures = [failure.note for failure in self._recording.in_order()]
        self.notices = self._recording.notices

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        watch, self._watch = self._watch, None
        if watch:
            self._spent += watch.cpu
            watch.box.stop()

    def transcript(self) -> Transcript:
        return self._recording.transcript()

    def excerpt(self, name: str) -> Excerpt | None:
        return self._recording.excerpt(name)

    def cause(self, name: str) -> Note | None:
        return self._recording.cause(name)

    def _places(self, name: str) -> tuple[tuple[Place, ...], Place | None]:
        return self._recording.places(name)

    def _load(self) -> Recording:
        """Run the top level until a run gets through, skipping each statement that ended one."""
        while True:
            recording, steps = Recording(self._program), list[Step]()
            try:
                self._run_top_level(recording, steps)
            except Stopped as stop:
                if not steps:
                    raise RunnerError("The worker stopped before it ran the submission.") from None
                step = steps[-1]
                if stop.limit or step.key in self._crashed:
                    message = wording.limit_hit(stop.limit, self.limits, self._allowance(step))
                    self._lost[step.key] = Failure(step, message)
                self._crashed.add(step.key)  # Once may be a kill from outside; twice is not.
                self._bury(stop)
                if not self._exhausted:
                    continue
            recording.failures.update(self._lost)
            return recording

    def _run_top_level(self, recording: Recording, steps: list[Step]) -> None:
        limits, program = self.limits, self._program
        cells = [(n, cell.source) for n, cell in enumerate(program.cells, 1) if cell.kind == "code"]
        siblings = (c.decode("latin-1") for n, c in program.files.items() if n.endswith(".py"))
        libraries = libraries_in([*(source for _, source in cells), *siblings])
        box = self._open_box(self._files, self._box_limits, libraries)
        left = limits.submission_cpu - self._charged
        self._watch = watch = Watch(box, self._box_limits, left)
        self._tainted = False
        watch.send(
            protocol.Load(
                program.filename,
                program.notebook,
                cells,
                list(self._lost),
                list(self._data),
                self._student_id,
                limits.memory,
                self._box_limits.scratch,
                limits.cell_output,
                limits.value,
            )
        )
        output_left = _MOST_OUTPUT + 8 * limits.cell_output
        for _ in range(_MOST_EVENTS):
            match event := watch.receive(output_left):
                case Step():
                    self._finished.update(step.key for step in steps if not event.spot.file)
                    steps[:] = [event]
                    recording.steps[event.key] = event
                    output_left -= 16 * len(event.binds) + len(event.spot.code) // 8
                    watch.begin(self._allowance(event))
                case Fault() if steps:
                    self._check_disk(event)
                    if event.limit in _SPOILS:
                        raise Stopped(event.limit)
                    message = wording.failure(event, limits, limits.statement_cpu)
                    failure = Failure(steps[0], message, event.spot, event.name)
                    recording.failures[steps[0].key] = failure
                case protocol.Notice() if steps:
                    note = Note(message=wording.notice(event), place=wording.place(steps[0].spot))
                    if len(recording.notices) < 50 and note not in recording.notices:
                        recording.notices.append(note)
                case protocol.Outputs():
                    recording.outputs[event.cell] = event
                    output_left -= sum(len(o.text) + len(o.image) + 16 for o in event.outputs)
                case protocol.Loaded():
                    self.claimed_id = self.claimed_id or event.claimed
                    return
                case _:
                    break
        raise Stopped

    def _allowance(self, step: Step) -> float:
        """Many lines may try out one endless function. They must leave time for the calls."""
        limits = self.limits
        if not self._lost or step.key in self._finished:
            return limits.statement_cpu
        left = limits.submission_cpu * 2 / 3 - self._charged
        return min(limits.statement_cpu, max(left / 2, _LEAST_ALLOWANCE))

    def _bury(self, stop: Stopped) -> None:
        assert self._watch
        self._charged += self._watch.step_cost
        self._deaths += 1
        self.close()
        self._exhausted = (
            stop.limit == "total"
            or self._deaths > _MOST_DEATHS
            or self._spent > _REPLAY_FACTOR * self.limits.submission_cpu
        )

    def _check_disk(self, fault: Fault) -> None:
        full = fault.exception == "OSError" and "No space" in fault.text
        if full and self._watch and shutil.disk_usage(self._watch.box.folder).free < _SLACK:
            raise RunnerError("The disk that holds temporary files is full.")

    def _describe(self, request: Describe) -> Description:
        answer = self._exchange(request, None)
        return answer if isinstance(answer, Description) else Description(True)

    def _ask(self, request: Call | Read, relay: Relay | None = None) -> Reply:
        tainted = self._tainted
        reply = self._reply(request, relay)
        # A crash may be a kill from outside, and a limit may be hit through what an earlier call
        # left running. Either counts only if it happens again in a fresh worker.
        if reply.kind == "crashed" or (reply.dirty and reply.kind == "fault" and tainted):
            reply = self._reply(request, relay)
        return reply

    def _reply(self, request: Call | Read, relay: Relay | None) -> Reply:
        reply = self._exchange(request, relay)
        if not isinstance(reply, Reply):
            reply = Reply("crashed", dirty=True)
        if reply.fault:
            self._check_disk(reply.fault)
            reply = replace(reply, dirty=reply.dirty or reply.fault.limit in _SPOILS)
        self._tainted |= reply.tainted
        if reply.dirty:
            self.close()
            self._exhausted |= self._spent > _REPLAY_FACTOR * self.limits.submission_cpu
        return reply

    def _exchange(self, request: Call | Read | Describe, relay: Relay | None) -> protocol.Event:
        if not self._watch and not self._exhausted:
            self._load()
        if not (watch := self._watch):
            return Reply("fault", fault=Fault(limit="total"))
        if isinstance(request, Call):
            watch.begin(request.cpu, grace=0.5)  # The worker's own timer should ring first.
        else:
            watch.begin(self.limits.statement_cpu)
        try:
            watch.send(request)
            while isinstance(event := watch.receive(self.limits.value + _SLACK), protocol.Relay):
                if not (relay and event.name in relay.functions):
                    raise Stopped
                watch.send(protocol.Relayed(self._relayed(relay, event)))
        except Stopped as stop:
            self._bury(stop)
            fault = Fault(limit=stop.limit)
            return Reply("fault" if stop.limit else "crashed", fault=fault, dirty=True)
        return event

    def _relayed(self, relay: Relay, event: protocol.Relay) -> bytes | None:
        try:
            arguments = wire.decode(event.arguments, self.limits.value)
            if not isinstance(arguments, tuple):
                return None
            relay.used.add(event.name)
            outcome = relay.answer(event.name, arguments)
            return None if outcome.verdict else wire.encode(outcome.value)
        except wire.WireError:
            return None
