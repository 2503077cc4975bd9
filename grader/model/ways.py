"""When two answers are wrong in the same way."""

from grader.model.results import TaskResult
from grader.model.verdicts import Verdict

_NO_VALUE = (Verdict.RAISED, Verdict.CRASHED, Verdict.LIMIT)


def way_of(task: TaskResult) -> str:
    """A name for how the answer is wrong, equal for all that share it; empty if it is not."""
    if task.verdict in (Verdict.PASSED, Verdict.UNMARKED):
        return ""
    failed = [group for group in task.groups if group.verdict is not Verdict.PASSED]
    if mistakes := sorted({group.mistake for group in failed if group.mistake}):
        return f"mistake {' '.join(mistakes)}"
    if task.verdict in (Verdict.MISSING, Verdict.BLANK, Verdict.FORBIDDEN):
        return str(task.verdict)
    # On singular input, round-off decides whether one mistake raises LinAlgError or answers.
    no_value = [g.verdict in _NO_VALUE and g.exception != "LinAlgError" for g in failed]
    if task.behaviour and not (failed and all(no_value)):
        return f"behaviour {task.behaviour}"
    return " ".join([task.verdict, *(f"{g.name}:{g.exception or g.verdict}" for g in failed)])
