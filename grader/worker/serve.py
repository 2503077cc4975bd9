"""The worker's loop: load the submission, then answer the judge's requests."""

import os
import socket
import sys
import threading
import warnings
from contextlib import suppress
from typing import NoReturn

from msgspec.structs import replace

from grader.worker.answers import Answers
from grader.worker.capture import capture
from grader.worker.faults import folder_size
from grader.worker.loader import Loader
from grader.worker.protocol import Call, Channel, Describe, Fault, Load, Read, Relay, Relayed, Reply

_ANSWERED = 113  # Not a status that a student's own `os._exit` is likely to give.
_WORTH_A_NOTE = 4 << 20  # In a fork a change is harmless, so larger arrays are not compared.


def serve(connection: socket.socket, *, forks: bool) -> NoReturn:
    try:
        channel = Channel(connection)
        request = channel.receive()
        assert isinstance(request, Load)
        _Worker(channel, request, forks).run()
    finally:
        os._exit(1)  # Neither the student's threads nor their exit handlers may keep us.


class _Worker:
    def __init__(self, channel: Channel, request: Load, forks: bool) -> None:
        self._channel = channel
        self._request = request
        loader = Loader(request, channel.send)
        loader.load()
        self._folder = loader.code.folder
        self._answers = Answers(loader.code, request.value, self._relay)
        # A fork would lose the threads that a pool made at top level depends on.
        self._forks = forks and threading.active_count() == 1

    def run(self) -> None:
        while True:
            match self._channel.receive():
                case Call() as call:
                    self._call(call)
                case Describe(name=name):
                    self._channel.send(self._answers.describe(name))
                case Read(name=None):
                    backend = sys.modules.get("grader.worker.backend")
                    figures = list(backend.records.values()) if backend else []
                    self._channel.send(self._answers.reply(figures))
                case Read(name=str(name)):
                    self._channel.send(self._answers.read(name))

    def _relay(self, name: str, arguments: bytes) -> bytes | None:
        self._channel.send(Relay(name, arguments))
        answer = self._channel.receive()
        return answer.value if isinstance(answer, Relayed) else None

    def _call(self, call: Call) -> None:
        """Every call starts from the state right after loading."""
        if self._answers.reach(call.name).stateless:
            self._channel.send(self._answer(call))
            return
        child = None
        if self._forks:
            with suppress(OSError), warnings.catch_warnings(action="ignore"):
                child = os.fork()
        if child is None:
            reply = self._watched(call, sys.maxsize)
            self._channel.send(replace(reply, dirty=reply.changed_state))
        elif child == 0:
            self._channel.send(self._watched(call, _WORTH_A_NOTE))
            os._exit(_ANSWERED)
        elif os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) != _ANSWERED:
            self._channel.send(Reply("crashed", dirty=True))

    def _watched(self, call: Call, most: int) -> Reply:
        reach = self._answers.reach(call.name)
        before = reach.fingerprint(most)
        reply = self._answer(call)
        if folder_size(self._folder) > self._request.scratch:
            reply = Reply("fault", fault=Fault(limit="scratch"))
        return replace(reply, changed_state=reach.fingerprint(most) != before, tainted=True)

    def _answer(self, call: Call) -> Reply:
        pid = os.getpid()
        reply = self._answers.call(call)
        if os.getpid() != pid:  # A process that the function forked must not answer too.
            os._exit(0)
        if outputs := capture.take():
            return replace(reply, output="".join(output.text for output in outputs))
        return reply
