"""The worker's loop: run the submission's top level, and answer the judge wherever it pauses."""

import os
import socket
import sys
from collections.abc import Callable
from typing import NoReturn

from msgspec.structs import replace

from grader.worker.answers import Answers
from grader.worker.capture import capture
from grader.worker.channel import Channel
from grader.worker.compiling import compiling_uncharged
from grader.worker.faults import folder_size
from grader.worker.loader import Loader
from grader.worker.parking import park
from grader.worker.protocol import (
    Call,
    Description,
    Fault,
    Load,
    Packet,
    Park,
    Read,
    Relay,
    Relayed,
    Reply,
    Run,
)
from grader.worker.requests import HANDLERS
from grader.worker.steps import Operate

_WORTH_A_NOTE = 4 << 20  # Where a change is harmless, larger arrays are not compared.
_MOST_OUTPUT = 4096  # Characters kept of what one request prints.


def serve(connection: socket.socket, narrow: Callable[[], object] = lambda: None) -> NoReturn:
    """Be a worker for the judge at the other end of `connection`, until it hangs up.

    `narrow` is called before a worker that has run the given cells takes a student's program.
    """
    try:
        channel = Channel(connection)
        request = channel.receive()
        assert isinstance(request, Load)
        _Worker(channel, request, narrow).loader.load()
    finally:
        os._exit(1)  # Neither the student's threads nor their exit handlers may keep us.


class _Worker:
    def __init__(self, channel: Channel, request: Load, narrow: Callable[[], object]) -> None:
        self._narrow = narrow
        self._channel = channel
        self._request = request
        self.loader = Loader(request, channel, self._serve)
        self._folder = self.loader.code.folder

    def _serve(self) -> Run | Load:
        """Take requests until the top level is to go on, which it never does after a question."""
        answers = self._answers = Answers(self.loader.code, self._request.value, self._relay)
        while not isinstance(request := self._channel.receive(), Run | Load):
            if isinstance(request, Park):
                park(self._channel, self._folder, detached=request.detached)
            else:
                capture.take()  # A pause inside a cell leaves its output so far.
                capture.wants_images = False
                capture.limit = min(self._request.cell_output, _MOST_OUTPUT)
                with compiling_uncharged(self._channel.send):
                    answer = self._answer(answers, request)
                self._channel.send(answer)
        if isinstance(request, Load):
            self._narrow()
        return request

    def _relay(self, name: str, arguments: bytes) -> bytes | None:
        self._channel.send(Relay(name, arguments))
        while isinstance(answer := self._channel.receive(), Operate):  # From inside a callback.
            self._channel.send(self._answer(self._answers, answer))
        return answer.value if isinstance(answer, Relayed) else None

    def _answer(self, answers: Answers, request: Packet) -> Reply | Description:
        if request == Read(None):
            if "matplotlib.figure" not in sys.modules:
                return answers.reply([])
            from grader.worker import backend

            return answers.reply(backend.recorded(answers.namespace))
        if isinstance(request, Call) and not answers.reach(request.name).stateless:
            reply: Reply | Description = self._watched(answers, request)
        else:
            reply = HANDLERS[type(request)](answers, request)
        self._channel.end_if_stray()
        if (outputs := capture.take()) and isinstance(reply, Reply):
            return replace(reply, output="".join(output.text for output in outputs))
        return reply

    def _watched(self, answers: Answers, call: Call) -> Reply:
        """Make a call that may change something, and say whether it was seen to."""
        reach = answers.reach(call.name)
        most = sys.maxsize if call.thorough else _WORTH_A_NOTE
        before = reach.fingerprint(most)
        reply = answers.call(call)
        if folder_size(self._folder) > self._request.scratch:
            reply = Reply("fault", fault=Fault(limit="scratch"))
        return replace(reply, changed_state=reach.fingerprint(most) != before, tainted=True)
