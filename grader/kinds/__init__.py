"""The kinds of task. Each is one module here; everything else asks it for traits."""

from grader.kinds.base import Declaration, Kind
from grader.kinds.choice import CHOICE
from grader.kinds.class_ import CLASS
from grader.kinds.function import FUNCTION
from grader.kinds.plot import PLOT
from grader.kinds.tested import TESTED
from grader.kinds.true_false import TRUE_FALSE
from grader.kinds.variable import VARIABLE
from grader.kinds.written import WRITTEN
from grader.model import GraderError, Task, TaskOutline

__all__ = ["Declaration", "Kind", "kind_of"]

_ALL = (FUNCTION, CLASS, VARIABLE, TRUE_FALSE, CHOICE, PLOT, TESTED, WRITTEN)
_KINDS = {kind.name: kind for kind in _ALL}


def kind_of(task: Task | TaskOutline) -> Kind:
    name = task.outline.kind if isinstance(task, Task) else task.kind
    if name not in _KINDS:
        raise GraderError(
            f"Task `{task.name}` is of the kind {name!r}, which this release does not know. "
            "Upgrade Gabarito."
        )
    return _KINDS[name]
