"""The part of a suite that students may have: the spec, and its examples with their answers."""

import math
from contextlib import chdir, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.checks.structure import Close
from grader.kinds import kind_of
from grader.model import Case, Comparison, Expected, Key, Limits, Suite, Task, Trial, Verdict
from grader.spec import load_spec
from grader.values import wire

_LIMIT = 1 << 32


class _OneNumber(Close):
    """For a variable that is known to be one number, though not which."""

    def form(self, got: Any) -> Comparison:
        found = self.compare(got, Expected(1.0), {})
        return found if found.verdict in (Verdict.TYPE, Verdict.SHAPE) else super().form(got)


def pack(suite: Suite, spec: str) -> bytes:
    """Each field is named here, so nothing that a key gains later can slip into a handout."""
    limits = suite.assignment.limits
    examples = {
        name: [
            (t.case.label, t.case.arguments, t.expected.value, t.expected.noise, _cpu(t, limits))
            for t in key.examples
        ]
        for name, key in suite.keys.items()
    }
    numbers = [task.name for task in suite.assignment.tasks if _is_one_number(task, suite)]
    return wire.encode((spec, examples, numbers), _LIMIT)


def unpack(id: str, packed: bytes, folder: Path) -> Suite:
    """`folder` holds the data files, which a spec may read."""
    spec, examples, numbers = wire.decode(packed, _LIMIT)
    with chdir(folder), _seeded(spec):
        assignment = load_spec(id, spec, f"assignments/{id}/spec.py")
    keys = {
        name: Key(
            examples=tuple(
                Trial(Case(label, arguments), Expected(value, noise), cpu)
                for label, arguments, value, noise, cpu in trials
            )
        )
        for name, trials in examples.items()
    }
    tasks = tuple(
        replace(task, check=_OneNumber()) if task.name in numbers else task
        for task in assignment.tasks
    )
    return Suite(replace(assignment, tasks=tasks), keys)


def _is_one_number(task: Task, suite: Suite) -> bool:
    """No more is told of a shape: that of a basis, say, is half of the answer."""
    if kind_of(task).takes_input or not isinstance(task.check, Close):
        return False
    answers = [t.expected.value for group in suite.keys[task.name].groups for t in group.trials]
    return any(isinstance(answer, float) for answer in answers)


def _seeded(spec: str) -> Any:
    """As in the build; and a spec that draws numbers must not move the student's own streams."""
    if "random" not in spec:
        return nullcontext()
    from grader.spec.surroundings import seeded

    return seeded(0)


def _cpu(trial: Trial, limits: Limits) -> float:
    """A time differs from build to build: keep it only where it raises the limit, and coarsely."""
    if trial.cpu * limits.reference_factor <= limits.call_cpu:
        return 0.0
    return float(2 ** math.ceil(math.log2(trial.cpu)))
