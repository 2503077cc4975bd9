"""Bring a live worker to any moment of a submission's top level, past its hangs and crashes.

The worker is a fork of the latest parked copy before that moment. Where there is none, it is a
new one, which runs from the top.
"""

import dataclasses
import time
from collections.abc import Mapping
from contextlib import suppress

from msgspec.structs import replace

from grader.model import Limits, Note, Program, RunnerError
from grader.session import wording
from grader.session.box import OpenBox
from grader.session.disk import require_room
from grader.session.libraries import libraries_of
from grader.session.parked import Beginning, Copies, Loan
from grader.session.recording import Failure, Recording, Version
from grader.session.scratch import Snapshot
from grader.session.watch import Stopped, Watch
from grader.worker import protocol
from grader.worker.protocol import END, Fault, Moment, TopLevelStep

SLACK = 1 << 20  # For the rest of a message, beside its value.
SPOILS = ("memory", "scratch", "processes")  # Limits that leave a worker unfit to go on.
_UNLOADED = Moment(0, 0)  # Before the worker has been sent the program.
_MOST_EVENTS = 100_000
_MOST_OUTPUT = 8 << 20
_MOST_DEATHS = 200
_PARKED_VERSIONS = 4  # For each answer. Later ones are reached by running on from there.
# Seconds to run again, beyond which a copy is the lesser cost. One takes about 30 ms in all.
# The first is for a submission that has needed one already, the second where few ever do.
_WORTH_A_COPY = 0.03
_WORTH_AN_UNLIKELY_COPY = 0.25
_LEAST_ALLOWANCE = 0.25
# Times the submission's CPU limit. Runs that ended in a hang or crash may take the first, after
# which it is out of time. Runs that only we needed may take the second, and then we have failed.
_LOST_RUNS, _REPEATED_RUNS = 3, 30


class TopLevel:
    """One submission's workers. At most one is live, and `watch` talks to it."""

    def __init__(
        self,
        open_box: OpenBox,
        program: Program,
        data: Mapping[str, bytes],
        limits: Limits,
        student_id: str | None,
        variation: protocol.Variation,
        loan: Loan | None = None,
    ) -> None:
        self.watch: Watch | None = None
        self.live: Moment | None = None  # Where the live worker is paused.
        self.tainted = False  # It has made a call that may have left something behind.
        self.exposed = False  # It has seen the inputs of a block that has ended.
        self.exhausted = False  # The submission has used up its time.
        self.claimed_id = ""
        self.slowest = 0.0  # Seconds of CPU of the slowest statement, in the worker's own word.
        self._open_box, self._program, self._limits = open_box, program, limits
        self._files = {**data, **{n: c for n, c in program.files.items() if n not in data}}
        # The files that it starts with are not charged as scratch.
        given = sum(map(len, self._files.values()))
        self._box_limits = replace(limits, scratch=limits.scratch + given)
        self._load = protocol.Load(
            program.filename,
            program.notebook,
            [(n, cell.source) for n, cell in enumerate(program.cells, 1) if cell.kind == "code"],
            list(data),
            student_id,
            limits.memory,
            self._box_limits.scratch,
            limits.cell_output,
            limits.value,
            variation,
            program.answers,
            program.seeding,
        )
        self._places = {self.after(cell) for cell in program.places}
        self._tested = {self.after(cell) for cell in program.tested_at.values()}
        self._copies: Copies | None = None
        self._checkpoint: Moment | None = None  # The one copy that is kept only for a crash.
        self._unparkable: set[Moment] = set()
        self._recording = Recording(program)  # The live worker's.
        self._lost: dict[str, Failure] = {}
        self._crashed: set[str] = set()
        self._finished: set[str] = set()
        self._step: TopLevelStep | None = None  # The one that is running.
        self._charged = self._lost_cpu = self._repeated_cpu = 0.0
        self._deaths = 0
        self._saved_at = 0.0  # When the live worker started, or last left a copy.
        self._quick_to_replace = self._copy_forgone = False  # Both are of the live worker.
        self._loan = loan
        if loan:
            self._begin_from(loan.beginning)

    def after(self, cell: int) -> Moment:
        """The moment after a cell of any kind, by its number."""
        numbers = [number for number, _ in self._load.cells]
        if not numbers or cell >= numbers[-1]:
            return END
        return Moment(max((number for number in numbers if number <= cell), default=0))

    def run(self) -> Recording:
        """Run the whole top level for the first time, and return what happened."""
        self._reach(END)
        self._quick_to_replace = time.monotonic() - self._saved_at < _WORTH_AN_UNLIKELY_COPY
        recording = self._recording.copy()
        recording.failures.update(self._lost)
        return recording

    def worker_at(self, moment: Moment) -> Watch | None:
        """A live worker that is paused at `moment`; None if the submission has no time left."""
        if self.live != moment and not self.exhausted:
            with suppress(Stopped):
                self.park()  # To come back to. One that has had an input was parked before it.
            self.retire()
            self._reach(moment, again=True)
        return self.watch if self.live == moment else None

    def park(self) -> bool:
        """Keep a copy of the live worker, if that can be done. Returns whether there is one."""
        moment, copies = self.live, self._copies
        if moment is None or not copies or moment in self._unparkable:
            return False
        if moment in copies:
            return True
        if self._copy_forgone:
            return False
        if self.exposed or self.tainted or not copies.park(moment, self._recording):
            self._unparkable.add(moment)
            return False
        self._saved_at = time.monotonic()
        if self._checkpoint:
            copies.drop(self._checkpoint)
            self._checkpoint = None
        return True

    def can_do_without_a_copy(self, moment: Moment) -> bool:
        """Whether the first worker is live at `moment`, and another could soon be brought there."""
        return self.live == moment and self._quick_to_replace

    def forgo_copy(self) -> None:
        """The live worker is about to see what no copy may hold."""
        self._copy_forgone = True

    def retire(self) -> None:
        """End the live worker, with all that it started."""
        if self.live and self._copies and self._copies.latest(END):
            self._copies.end_live()
        elif self.live:
            self.close()
        self.live, self.tainted, self.exposed = None, False, False
        self._quick_to_replace = self._copy_forgone = False

    def bury(self, stop: Stopped) -> None:
        """End a live worker that passed a limit or died, and charge the submission for it."""
        assert self.watch
        self._charged += self.watch.step_cost
        self._deaths += 1
        self.exhausted = stop.limit == "total" or self._deaths > _MOST_DEATHS
        self.retire()

    def close(self) -> None:
        """End every process of this submission."""
        watch, copies, loan = self.watch, self._copies, self._loan
        self.watch = self.live = self._copies = self._checkpoint = self._loan = None
        if not watch:
            return
        if loan and copies and copies.clear(but=_UNLOADED):
            loan.give_back()
            return
        if copies:
            copies.close()
        watch.connection.close()
        watch.box.stop()

    def hand_over(self) -> Beginning | None:
        """After `run`: give up the box, with only a copy of the finished top level in it."""
        watch = self.watch
        forking = watch.box.forking if watch else None
        with suppress(Stopped):
            if not (forking and forking.shareable and not self._deaths and self.park()):
                return None
            if watch and self._copies and (copy := self._copies.clear(but=END)):
                self.watch = None
                return Beginning(watch.box, copy, watch.cpu)
        return None

    def _begin_from(self, beginning: Beginning) -> None:
        box, copy = beginning.box, beginning.copy
        assert box.forking
        self._charged = beginning.cpu
        left = self._limits.submission_cpu - self._charged
        self.watch = Watch(box, self._box_limits, left, used=True)
        self._copies = Copies(self.watch, box.forking, copy.files, self._limits)
        recording = copy.recording.copy()
        recording.program = self._program
        self._copies.add(dataclasses.replace(copy, moment=_UNLOADED, recording=recording))

    def _reach(self, goal: Moment, *, again: bool = False) -> None:
        """Run until a worker gets to `goal`, skipping each statement that ended one."""
        limit = self._limits.submission_cpu
        while not self.exhausted:
            self._step = None
            watch, forked = self._start(goal)
            started, spare = watch.cpu, limit if again and forked else 0
            watch.cpu_left += spare  # It has paid for these statements once.
            try:
                self._run_to(goal, watch, _WORTH_A_COPY if again else _WORTH_AN_UNLIKELY_COPY)
            except Stopped as stop:
                self._blame(stop, forked, goal)
                self._lost_cpu += watch.cpu - started
                self.exhausted |= self._lost_cpu > _LOST_RUNS * limit
                continue
            finally:
                watch.cpu_left -= spare
            if again:
                watch.cpu_left += watch.cpu - started if forked else 0
                self._repeated_cpu += watch.cpu - started
            if self._repeated_cpu > _REPEATED_RUNS * limit:
                raise RunnerError(
                    "This submission's top level is slow, and leaves threads, processes or shared "
                    "memory that keep it from being forked. Running it again for each group took "
                    "too long. Raise `submission_cpu` in the spec's LIMITS."
                )
            return

    def _start(self, goal: Moment) -> tuple[Watch, bool]:
        """Get a live worker at or before `goal`. Also returns whether it is a copy's fork."""
        while self.watch and self._copies and (copy := self._copies.latest(goal)):
            self.watch.begin(self._limits.statement_cpu)
            if self._copies.fork(copy):
                self.live, self._recording = copy.moment, copy.recording
                return self.watch, True
        self.close()
        box = self._open_box(self._files, self._box_limits, libraries_of(self._program))
        self.watch = Watch(box, self._box_limits, self._limits.submission_cpu - self._charged)
        self.watch.listen(box.connection)
        if box.forking:
            given = Snapshot(box.folder, self._box_limits.scratch, known=self._files)
            self._copies = Copies(self.watch, box.forking, given, self._limits)
        self.live, self._recording = _UNLOADED, Recording(self._program)
        return self.watch, False

    def _run_to(self, goal: Moment, watch: Watch, worth_a_copy: float) -> None:
        if self.live != goal:
            self._recording = self._recording.copy()  # It may be a parked copy's.
        stops = sorted({goal, *self._places, *self._tested})
        self._saved_at = time.monotonic()
        while self.live != goal:
            before = self.live
            assert before
            watch.send(self._load if before == _UNLOADED else protocol.Run(list(self._lost), stops))
            paused = self._follow(watch)
            if not before < paused.moment <= goal:
                raise Stopped
            self.live = paused.moment
            if self.live == END:
                self.claimed_id = self.claimed_id or paused.claimed
                self.slowest = paused.slowest
            elif self._note_versions(paused) or self._wants_a_copy(self.live, worth_a_copy):
                self.park()
            elif self.live in self._tested and self.live not in (self._copies or ()):
                self._unparkable.add(self.live)  # Not even for a test: it is reached as quickly.
            elif paused.checkpoint and self.live < goal and self.park():
                self._checkpoint = self.live

    def _wants_a_copy(self, moment: Moment, seconds: float) -> bool:
        """At a test's place, only if running there again would take over that many `seconds`."""
        if moment in self._places or moment not in self._tested:
            return moment in self._places
        has_one = self._copies and self._copies.latest(moment)
        return not has_one or time.monotonic() - self._saved_at > seconds

    def _note_versions(self, paused: protocol.Paused) -> bool:
        """Record the answers that the next statement may spoil. True if that is worth a copy."""
        versions = self._recording.versions
        names = set(paused.threatened).intersection(self._program.answers)
        for name in names:
            version = Version(paused.moment, len(self._recording.steps))
            versions[name] = (*versions.get(name, ()), version)
        return any(len(versions[name]) <= _PARKED_VERSIONS for name in names)

    def _follow(self, watch: Watch) -> protocol.Paused:
        """Record what the top level does, up to its next pause."""
        limits, recording = self._limits, self._recording
        while recording.events < _MOST_EVENTS:
            recording.events += 1
            step = self._step
            match event := watch.receive(_MOST_OUTPUT + 8 * limits.cell_output - recording.size):
                case TopLevelStep():
                    if step and not event.spot.file:
                        self._finished.add(step.key)
                    self._step = recording.steps[event.key] = event
                    recording.size += 16 * len(event.binds) + len(event.spot.code) // 8
                    watch.begin(self._allowance(event))
                case Fault() if step:
                    require_room(limits, suspect=event.exception == "OSError")
                    if event.limit in SPOILS:
                        raise Stopped(event.limit)
                    message = wording.failure(event, limits, limits.statement_cpu)
                    recording.failures[step.key] = Failure(step, message, event.spot, event.name)
                case protocol.Notice() if step:
                    note = Note(message=wording.notice(event), place=wording.place(step.spot))
                    if len(recording.notices) < 50 and note not in recording.notices:
                        recording.notices.append(note)
                case protocol.Outputs():
                    recording.outputs[event.cell] = event
                    recording.size += sum(len(o.text) + len(o.image) + 16 for o in event.outputs)
                case protocol.Paused():
                    require_room(limits)
                    watch.begin(limits.statement_cpu)
                    return event
                case _:
                    break
        raise Stopped

    def _blame(self, stop: Stopped, forked: bool, goal: Moment) -> None:
        """Note which statement ended the worker, so that the next can skip it."""
        require_room(self._limits, suspect=not stop.limit)
        if step := self._step:
            if stop.limit or step.key in self._crashed:
                message = wording.limit_hit(stop.limit, self._limits, self._allowance(step))
                self._lost[step.key] = Failure(step, message)
            self._crashed.add(step.key)  # Once may be a kill from outside; twice is not.
        elif forked and self._copies and (copy := self._copies.latest(goal)):
            self._copies.drop(copy.moment)
        else:
            raise RunnerError("The worker stopped before it ran the submission.")
        self.bury(stop)

    def _allowance(self, step: TopLevelStep) -> float:
        """Many lines may try out one endless function. They must leave time for the calls."""
        limits = self._limits
        if not self._lost or step.key in self._finished:
            return limits.statement_cpu
        left = limits.submission_cpu * 2 / 3 - self._charged
        return min(limits.statement_cpu, max(left / 2, _LEAST_ALLOWANCE))
