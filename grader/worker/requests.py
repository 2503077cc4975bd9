"""The questions that a loaded submission answers, wherever it runs.

To add one, define its `Packet` and its handler in a module of their own, and list them here.
"""

from collections.abc import Callable
from typing import Any

from grader.worker.answers import Answers
from grader.worker.objects import operate
from grader.worker.protocol import Call, Describe, Description, Packet, Read, Reply
from grader.worker.rerunning import Rerun, rerun
from grader.worker.steps import Operate

HANDLERS: dict[type[Packet], Callable[[Answers, Any], Reply | Description]] = {
    Call: Answers.call,
    Describe: lambda answers, request: answers.describe(request.name),
    Operate: operate,
    Rerun: rerun,
    Read: lambda answers, request: answers.read(request.name),
}
