"""The judge's side of a box's parked copies: make one, fork it, and end all that is not parked.

A copy outlives the live workers that it forks, so it must share nothing with them. It is stopped
while they run, it may hold no thread, file or shared memory, and its folder is put back after each.
"""

import os
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import psutil

from grader.model import Limits, RunnerError
from grader.session.box import Box, Forking
from grader.session.processes import await_end, is_running, threads
from grader.session.recording import Recording
from grader.session.scratch import Snapshot
from grader.session.watch import Stopped, Watch, room_for
from grader.worker.protocol import END, Fork, Moment, Park, Parked

_MOST_COPIES = 100  # Each holds its own page tables, about 1 MiB.
_SMALL_EVENT = 64  # Bytes, enough for `Parked`.
_PATIENCE = 60  # Seconds for killed processes to go, which a slow disk may hold up.


@dataclass(frozen=True)
class Copy:
    """The submission as it stood at one moment of its top level."""

    moment: Moment
    recording: Recording
    files: Snapshot
    connection: socket.socket
    pid: int


@dataclass(frozen=True)
class Beginning:
    """A box that holds only a copy of the given cells, which took `cpu` seconds to run."""

    box: Box
    copy: Copy
    cpu: float


@dataclass(frozen=True)
class Loan:
    """A beginning in one submission's hands. Its box is either given back clear, or stopped."""

    beginning: Beginning
    give_back: Callable[[], None]


class Copies:
    """The parked copies in one box. `given` is its folder as it was laid out."""

    def __init__(self, watch: Watch, forking: Forking, given: Snapshot, limits: Limits) -> None:
        self._watch, self._forking = watch, forking
        self._files = given  # What the live worker's folder last held.
        self._limits = limits
        self._copies: dict[Moment, Copy] = {}

    def __contains__(self, moment: Moment) -> bool:
        return moment in self._copies

    def add(self, copy: Copy) -> None:
        """Take charge of a copy that is parked in this box already."""
        self._copies[copy.moment] = copy
        self._count()

    def clear(self, but: Moment) -> Copy | None:
        """End all else in the box, and give up the copy at that moment, if it is still there."""
        for moment in self._copies.keys() - {but}:
            self.drop(moment)
        self.end_live()
        copy = self._copies.get(but)
        return self._copies.pop(but) if copy and copy.pid in self._watch.box.processes() else None

    def latest(self, moment: Moment) -> Copy | None:
        """The copy from which there is least to run to reach `moment`."""
        earlier = [at for at in self._copies if at <= moment]
        return self._copies[max(earlier)] if earlier else None

    def park(self, moment: Moment, recording: Recording) -> bool:
        """Have the live worker, which is paused at `moment`, leave a copy. False if it cannot."""
        watch = self._watch
        if moment != END and self._full():
            return False
        live, before = watch.connection, watch.box.processes()
        if len(self._unparked(before)) != 1:
            return False  # A fork would share the processes that the top level has left running.
        self._forking.allow(room_for(len(self._copies) + 1))
        ours, theirs = socket.socketpair()
        with theirs:
            watch.send(Park(detached=moment != END), theirs)
        pid = None
        try:
            watch.listen(ours)
            event = watch.receive(_SMALL_EVENT)
            if isinstance(event, Parked) and event.pid in set(watch.box.processes()) - set(before):
                pid = event.pid
                self._hold(pid)
                # All the snapshots together hold no more than a full folder.
                room = self._limits.scratch - sum(copy.files.size for copy in self._copies.values())
                self._files = Snapshot(watch.box.folder, room, self._files)
                self.add(Copy(moment, recording.copy(), self._files, ours, pid))
        except (Stopped, OSError):
            _signal(pid, signal.SIGKILL)
        if moment not in self._copies:
            ours.close()
        watch.listen(live)
        return moment in self._copies

    def fork(self, copy: Copy) -> bool:
        """Make a fork of `copy` the live worker. False, with the copy dropped, if it is unfit."""
        watch = self._watch
        ours, theirs = socket.socketpair()
        try:
            copy.files.restore()
            self._files = copy.files
            watch.listen(copy.connection)
            with theirs:
                watch.send(Fork(), theirs)
            _signal(copy.pid, signal.SIGCONT)
            if watch.receive(_SMALL_EVENT) != Parked(copy.pid):
                raise Stopped
            self._hold(copy.pid, quickly=True)
        except (Stopped, OSError):
            theirs.close()
            watch.listen(ours)
            self.drop(copy.moment)
            self.end_live()
            return False
        except BaseException:
            self.drop(copy.moment)  # It may be half way through our order.
            raise
        watch.listen(ours)
        return True

    def drop(self, moment: Moment) -> None:
        """End the copy at `moment`, if there is one."""
        if copy := self._copies.pop(moment, None):
            _signal(copy.pid, signal.SIGKILL)
            copy.connection.close()
            self._count()

    def end_live(self) -> None:
        """End the live worker and all that it started, and wait until they are gone."""
        with suppress(ProcessLookupError):
            os.killpg(self._forking.group, signal.SIGSTOP)  # At once, so none outruns the kills.
        deadline = time.monotonic() + _PATIENCE
        while running := self._unparked(tree := self._watch.box.processes()):
            for pid in running:
                _signal(pid, signal.SIGKILL)
            if time.monotonic() > deadline:
                raise RunnerError("A submission's process could not be ended.")
            await_end(running[0])
        self._watch.connection.close()
        room = room_for(len(self._copies))
        if len(tree) > room:  # Dead orphans count until they are reaped.
            self._forking.allow(room)

    def close(self) -> None:
        """Hang up on every copy. Stopping the box ends them."""
        while self._copies:
            self._copies.popitem()[1].connection.close()

    def _unparked(self, pids: list[int]) -> list[int]:
        return [pid for pid in pids if pid not in self._watch.parked and is_running(pid)]

    def _count(self) -> None:
        self._watch.parked = {copy.pid for copy in self._copies.values()}

    def _full(self) -> bool:
        """Whether the copies may already hold twice the memory that the submission is allowed."""
        held = 0
        for pid in self._watch.parked:
            with suppress(psutil.Error):
                held += max(0, psutil.Process(pid).memory_info().rss - self._watch.box.baseline)
        return len(self._copies) >= _MOST_COPIES or held > 2 * self._limits.memory

    def _hold(self, pid: int, *, quickly: bool = False) -> None:
        """Stop a copy. Raises Stopped if it holds anything that its forks would share."""
        _signal(pid, signal.SIGSTOP)
        if len(threads(pid)) != 1:
            raise Stopped
        # Root in a container may not look into another user's process.
        with suppress(PermissionError):
            if len(os.listdir(f"/proc/{pid}/fd")) != 1:
                raise Stopped
            if not quickly and _shares_memory(pid, self._watch.box.folder):
                raise Stopped


def _shares_memory(pid: int, folder: str) -> bool:
    """Shared memory shows as a deleted file. A mapped scratch file is shared too."""
    with open(f"/proc/{pid}/maps", "rb") as file:
        maps = file.read()
    return any(sign in maps for sign in (b"(deleted)", b"[anon_shmem", os.fsencode(folder)))


def _signal(pid: int | None, number: int) -> None:
    if pid:
        with suppress(ProcessLookupError):
            os.kill(pid, number)
