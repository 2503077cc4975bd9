"""A session on a namespace in this very process: the student's running notebook."""

import io
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, redirect_stderr, redirect_stdout
from typing import Any

from msgspec.structs import replace

from grader.model import Limits
from grader.session.base import Block, Relay, Session
from grader.worker import variant
from grader.worker.answers import Answers
from grader.worker.entropy import streams_put_back
from grader.worker.faults import Code
from grader.worker.protocol import Call, Describe, Description, Packet, Read, Reply
from grader.worker.requests import HANDLERS


class LiveSession(Session):
    def __init__(self, namespace: dict[str, Any], limits: Limits, figures: Sequence[Any]) -> None:
        super().__init__(limits)
        self.claimed_id = variant.claims[-1] if variant.claims else ""
        self._answers = Answers(Code(namespace), limits.value, self._call_back)
        self._relay: Relay | None = None
        self._figures = list(figures)

    def _describe(self, request: Describe) -> Description:
        return self._answers.describe(request.name)

    def apart(
        self, at: int | None = None, *, may_share: bool = False
    ) -> AbstractContextManager[Block]:
        """There is only the notebook as it now stands."""
        return nullcontext(Block())

    def _ask(self, request: Call | Read, relay: Relay | None = None) -> Reply:
        if request == Read(None):
            return self._answers.reply(self._figures)
        with streams_put_back():
            return self.ask(request)

    def _call_back(self, name: str, arguments: bytes) -> bytes | None:
        return self._relay.callback(arguments) if self._relay and self._relay.callback else None

    def ask(
        self, request: Packet, *, cpu: float | None = None, relay: Relay | None = None
    ) -> Reply:
        """Answer in place, with no time limit: the student can interrupt."""
        if hasattr(request, "cpu"):
            request = replace(request, cpu=0)
        self._relay, output = relay, io.StringIO()
        with redirect_stdout(output), redirect_stderr(output):
            reply = HANDLERS[type(request)](self._answers, request)
        assert isinstance(reply, Reply)
        return replace(reply, output=output.getvalue())
