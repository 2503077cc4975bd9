"""Ask a task's `picture` function to draw an answer to a public case."""

from typing import Any

import msgspec
import numpy as np

from grader.checks.functions import Function, conformed
from grader.model import AssignmentError, Comparison, Task, Trial
from grader.model.drawing import Drawing

MOST_POINTS = 2000  # Pictures are stored with each student's result.


def picture_of(task: Task, trial: Trial, value: Any) -> Drawing | None:
    """The picture of the answer `value`, if there is one; AssignmentError if the function fails."""
    want = trial.expected.value
    if task.picture is None or trial.case.script:
        return None
    if isinstance(answer := conformed(value, want), Comparison):
        return None
    drawn = Function.of(task.picture).ask(answer, want, trial.case.arguments)
    if not drawn:
        return None
    try:
        picture = msgspec.convert(msgspec.to_builtins(drawn, enc_hook=_plain), Drawing)
        points = [np.array(shape.points, float).reshape(-1, 2) for shape in picture.shapes]
    except (TypeError, ValueError, msgspec.ValidationError) as error:
        raise AssignmentError(f"task {task.name}: `picture` must give a Drawing: {error}") from None
    every = np.vstack([np.empty((0, 2)), *points])
    if not 0 < len(every) <= MOST_POINTS or not (np.abs(every) < 1e150).all():
        return None
    shapes = zip(picture.shapes, points, strict=True)
    return Drawing(
        picture.caption,
        [msgspec.structs.replace(shape, points=at.tolist()) for shape, at in shapes],
    )


def _plain(value: Any) -> Any:
    return np.asarray(value, float).tolist()
