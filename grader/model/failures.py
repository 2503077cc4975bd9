"""When two answers are wrong in the same way."""

import builtins
import hashlib
import re

from grader.model.results import GroupResult, TaskResult
from grader.model.verdicts import Verdict


def was_tried(task: TaskResult) -> bool:
    """Whether the student meant to answer. A misspelt name, or one lost to a failure, was tried."""
    if task.verdict is Verdict.MISSING:
        return bool(task.cause or task.notes)
    return task.verdict is not Verdict.BLANK


def failure_key(task: TaskResult) -> str:
    """Equal for answers that are wrong in the same way; empty for one that is right or untried.

    >>> failure_key(TaskResult(name="f", points=0, max=1, verdict=Verdict.SIGN, behaviour="a1"))
    'behaviour a1'
    """
    if task.verdict in (Verdict.PASSED, Verdict.UNMARKED) or not was_tried(task):
        return ""
    failed = [group for group in task.groups if group.verdict is not Verdict.PASSED]
    if mistakes := sorted({group.mistake for group in failed if group.mistake}):
        return f"mistake {' '.join(mistakes)}"
    if task.verdict is Verdict.MISSING and task.cause:
        cause = task.cause.message
        return f"lost to {_digest([cause.text, sorted(cause.values.items())])}"
    if task.verdict is Verdict.MISSING:
        return "misnamed"
    if task.verdict is Verdict.FORBIDDEN:
        return str(task.verdict)
    if not task.behaviour or (failed and all(map(_gave_nothing, failed))):
        return " ".join([task.verdict, *(f"{g.name}:{g.exception or g.verdict}" for g in failed)])
    # On personal data one mistake gives each student another value, so the code must tell.
    if task.variant and task.code:
        bare_code = re.sub(r"#.*|\s", "", task.code.source).replace("'", '"')
        return f"code {_digest(bare_code)}"
    return f"behaviour {task.behaviour}"


def _gave_nothing(group: GroupResult) -> bool:
    """A group names a library's exception only where round-off decides between it and a value."""
    if group.verdict is Verdict.RAISED:
        return not group.exception or hasattr(builtins, group.exception)
    return group.verdict in (Verdict.CRASHED, Verdict.LIMIT)


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
