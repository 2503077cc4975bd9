"""The part of a suite that students may have: the spec, and its examples with their answers."""

import math
from contextlib import chdir, nullcontext
from pathlib import Path
from typing import Any

from grader import authoring, wire
from grader.model import Case, Expected, Key, Limits, Suite, Trial

_LIMIT = 1 << 32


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
    return wire.encode((spec, examples), _LIMIT)


def unpack(id: str, packed: bytes, folder: Path) -> Suite:
    """`folder` holds the data files, which a spec may read."""
    spec, examples = wire.decode(packed, _LIMIT)
    with chdir(folder), _seeded(spec):
        assignment = authoring.load_spec(id, spec, f"assignments/{id}/spec.py")
    keys = {
        name: Key(
            examples=tuple(
                Trial(Case(label, arguments), Expected(value, noise), cpu)
                for label, arguments, value, noise, cpu in trials
            )
        )
        for name, trials in examples.items()
    }
    return Suite(assignment, keys)


def _seeded(spec: str) -> Any:
    """As in the build; and a spec that draws numbers must not move the student's own streams."""
    if "random" not in spec:
        return nullcontext()
    from grader.build.inprocess import seeded

    return seeded(0)


def _cpu(trial: Trial, limits: Limits) -> float:
    """A time differs from build to build: keep it only where it raises the limit, and coarsely."""
    if trial.cpu * limits.reference_factor <= limits.call_cpu:
        return 0.0
    return float(2 ** math.ceil(math.log2(trial.cpu)))
