"""Talk to a worker while measuring its whole process tree from outside."""

import os
import socket
import time
from contextlib import suppress

import msgspec
import psutil

from grader.model import Limits, RunnerError
from grader.session.box import Box
from grader.session.idling import Idling
from grader.worker.faults import folder_size
from grader.worker.protocol import EVENTS, HEADER, Event, Limit, Packet, frame

TICK = 0.05
_STARVED = 20  # Times the wall limit, after which we blame the machine and withhold the grade.


class Stopped(Exception):
    """The worker passed a limit; or, with none, died or stopped making sense."""

    def __init__(self, limit: Limit | None = None) -> None:
        self.limit = limit


class Watch:
    """Wall time leaves out time spent waiting for a core, so a loaded machine changes no grade."""

    def __init__(self, box: Box, limits: Limits, cpu_left: float, *, used: bool = False) -> None:
        """In a box that was `used` before, CPU time counts from the first tick on."""
        self._earlier_cpu = None if used else 0.0
        self.box = box
        self.cpu = 0.0
        self._limits = limits
        self.cpu_left = cpu_left
        self.parked: set[int] = set()  # Stopped copies, which count against no limit.
        self._idle = 0.0
        self._looked = time.monotonic()
        self.connection = box.connection
        self.begin(limits.statement_cpu)

    def listen(self, connection: socket.socket) -> None:
        """From now on, talk to the process at the other end of `connection`."""
        connection.settimeout(TICK)
        self.connection = connection
        self._buffer = bytearray()

    def begin(self, cpu: float, grace: float = 0) -> None:
        """Start the clocks of one statement or call. They are read from the next tick on."""
        self._allowed, self._grace = cpu, grace
        self._start: tuple[float, float] | None = None
        self._waited = 0.0
        self._idling = Idling(self.cpu)

    @property
    def step_cost(self) -> float:
        """The current step's CPU time, or its wall time in CPU's terms if that is more."""
        cpu, idle = self._start or (self.cpu, self._idle)
        return max(self.cpu - cpu, (self.cpu - cpu + self._idle - idle) / self._limits.wall_factor)

    def send(self, packet: Packet, offer: socket.socket | None = None) -> None:
        """Send a packet, and with it the connection that a `Park` or a `Fork` needs."""
        rest = memoryview(frame(packet))
        while rest:
            try:
                if offer:
                    rest = rest[socket.send_fds(self.connection, [rest], [offer.fileno()]) :]
                    offer = None
                else:
                    rest = rest[self.connection.send(rest) :]
            except TimeoutError:
                self._look()
            except OSError:
                raise Stopped from None

    def receive(self, most: int) -> Event:
        self._fill(HEADER.size)
        end = HEADER.size + HEADER.unpack_from(self._buffer)[0]
        if end > most:
            raise Stopped
        self._fill(end)
        try:
            with memoryview(self._buffer) as view:
                event = EVENTS.decode(view[HEADER.size : end])
        except (msgspec.MsgspecError, RecursionError, ValueError):
            raise Stopped from None
        del self._buffer[:end]
        return event

    def _fill(self, size: int) -> None:
        while len(self._buffer) < size:
            if time.monotonic() - self._looked >= TICK:
                self._look()
            try:
                chunk = self.connection.recv(1 << 16)
            except TimeoutError:
                continue
            except OSError:
                chunk = b""
            if not chunk:
                raise Stopped
            self._buffer += chunk

    def _look(self) -> None:
        now, limits = time.monotonic(), self._limits
        passed = min(now - self._looked, 2 * TICK)  # More means that we ourselves were held up.
        self._looked = now
        pids = self.box.processes()
        # Simultaneous forks may all be let through.
        if len(pids) > limits.processes + 4 + room_for(len(self.parked)):
            raise Stopped("processes")
        tree, cpu, resident = [], self.box.forking.reaped() if self.box.forking else 0.0, 0
        for pid in pids:
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                with process.oneshot():
                    cpu += sum(process.cpu_times()[:4])
                    if pid not in self.parked:
                        resident += process.memory_info().rss
                        tree.append(process)
        if self._earlier_cpu is None:
            self._earlier_cpu = cpu
        self.cpu = max(self.cpu, cpu - self._earlier_cpu)
        self._idle += self._idling.seconds(tree, self.cpu, passed)
        self._waited += passed
        self._start = self._start or (self.cpu, self._idle)
        allowed = limits.memory + self.box.baseline
        if resident > allowed and _memory(tree) > allowed:
            raise Stopped("memory")
        if folder_size(self.box.folder) + sum(map(_unlinked, pids)) > limits.scratch:
            raise Stopped("scratch")
        if self.cpu - self._start[0] > self._allowed + self._grace:
            raise Stopped("cpu")
        if self.step_cost > self._allowed and self._idle - self._start[1] > self._allowed:
            raise Stopped("wall")
        if max(self.cpu, (self.cpu + self._idle) / limits.wall_factor) > self.cpu_left:
            raise Stopped("total")
        if self._waited > _STARVED * limits.wall_factor * max(self._allowed, 1):
            raise RunnerError("The machine was too busy to run this submission.")


def room_for(copies: int) -> int:
    """Processes that are ours: each parked copy, its last fork and the first worker, once dead."""
    return 2 * copies + 1 if copies else 0


def _memory(tree: list[psutil.Process]) -> int:
    """Pages that forks share count once, where the system will say which they are."""
    total = 0
    for process in tree:
        with suppress(psutil.Error):
            try:
                info = process.memory_full_info()
                total += getattr(info, "pss", info.uss)
            except psutil.AccessDenied:  # As on macOS, and for another user's in a container.
                total += process.memory_info().rss
    return total


def _unlinked(pid: int) -> int:
    """Deleted files hold their disk space while they are open."""
    sizes = {}
    with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as descriptors:
        for descriptor in descriptors:
            with suppress(OSError):
                if (stat := descriptor.stat()).st_nlink == 0:
                    sizes[stat.st_ino] = stat.st_size
    return sum(sizes.values())
