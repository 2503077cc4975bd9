"""The worker's end of its connection to the judge."""

import functools
import operator
import os
import socket
import sys

from msgspec import msgpack

from grader.worker.protocol import HEADER, ORDERS, Event, Packet, frame
from grader.worker.requests import HANDLERS

_PACKETS = msgpack.Decoder(functools.reduce(operator.or_, [*ORDERS, *HANDLERS]))


class Channel:
    """Sends events and receives packets. A packet may bring a new connection with it."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setblocking(True)
        self._connection = connection
        self._owner = os.getpid()
        self._offered: list[int] = []

    def fileno(self) -> int:
        """The connection's descriptor, which never changes."""
        return self._connection.fileno()

    def send(self, event: Event) -> None:
        """Tell the judge something. A process that the student forked ends here instead."""
        self.end_if_stray()
        self._connection.sendall(frame(event))

    def end_if_stray(self) -> None:
        """A process that the student's code forked must not go on as the worker."""
        if os.getpid() != self._owner:
            os._exit(0)

    def receive(self) -> Packet:
        """Wait for the judge's next packet."""
        header = b""
        if sys.platform == "linux":
            header, self._offered, _, _ = socket.recv_fds(self._connection, HEADER.size, 1)
        [size] = HEADER.unpack(header + self._read(HEADER.size - len(header)))
        return _PACKETS.decode(self._read(size))  # type: ignore[no-any-return]

    def take_offer(self) -> None:
        """In a new fork: move to the connection that came with the last packet."""
        os.dup2(self._offered[0], self._connection.fileno(), inheritable=False)
        self._owner = os.getpid()
        self.drop_offer()

    def drop_offer(self) -> None:
        """Close the connection that came with the last packet."""
        while self._offered:
            os.close(self._offered.pop())

    def _read(self, size: int) -> bytearray:
        buffer = bytearray(size)
        rest = memoryview(buffer)
        while rest:
            if not (count := self._connection.recv_into(rest)):
                raise EOFError
            rest = rest[count:]
        return buffer
