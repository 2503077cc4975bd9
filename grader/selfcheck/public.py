"""The part of a suite that students may have: the spec, and its examples with their answers."""

import math
from contextlib import chdir, nullcontext
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from msgspec import json, structs

from grader.checks.structure import Close
from grader.kinds import kind_of
from grader.model import Case, Expected, Key, Lesson, Limits, Suite, Task, Trial
from grader.selfcheck.forms import CloseWithForm, Form, told_form
from grader.spec import load_spec
from grader.values import wire
from grader.values.types.parcels import pickles_in

_LIMIT = 1 << 32


def pack(suite: Suite, spec: str) -> bytes:
    """Each field is named here, so nothing that a key gains later can slip into a handout."""
    limits = suite.assignment.limits
    examples = {
        name: [_packed(t, limits) for t in key.examples] for name, key in suite.keys.items()
    }
    played = [name for name, key in suite.keys.items() if key.by_scenarios]
    forms = {task.name: _form(task, suite) for task in suite.assignment.tasks}
    # The build raises these where the reference is slow.
    raised = {"statement_cpu": limits.statement_cpu, "submission_cpu": limits.submission_cpu}
    lesson = json.encode(suite.assignment.lesson)
    return wire.encode((spec, examples, forms, played, raised, lesson), _LIMIT)


def unpack(id: str, packed: bytes, folder: Path) -> Suite:
    """`folder` holds the data files, which a spec may read."""
    spec, examples, forms, played, raised, taught = wire.decode(packed, _LIMIT)
    lesson = json.decode(taught, type=Lesson | None)
    with chdir(folder), _seeded(spec):
        assignment = load_spec(
            id, spec, f"assignments/{id}/spec.py", lambda kinds: lesson, Path.cwd()
        )
    keys = {
        task.name: Key(
            examples=tuple(map(_unpacked, task.examples, examples[task.name])),
            by_scenarios=task.name in played,
        )
        for task in assignment.tasks
    }
    tasks = tuple(_with_form(task, forms[task.name]) for task in assignment.tasks)
    limits = structs.replace(assignment.limits, **raised)
    return Suite(replace(assignment, tasks=tasks, limits=limits), keys)


def _packed(trial: Trial, limits: Limits) -> tuple[Any, ...]:
    case, expected = trial.case, trial.expected
    plain = sorted(case.script.plain) if case.script else []
    return case.arguments, plain, expected.value, expected.noise, _cpu(trial, limits)


def _unpacked(case: Case, packed: tuple[Any, ...]) -> Trial:
    """Data is the build's, bit for bit. Code is this spec's, since a pickle suits one Python."""
    arguments, plain, value, noise, cpu = packed
    if case.script:
        case = case.with_script(plain=frozenset(plain))
    elif not pickles_in(case.arguments):
        case = Case(case.label, arguments)
    return Trial(case, Expected(value, noise), cpu)


def _form(task: Task, suite: Suite) -> Form | None:
    trials = [trial for group in suite.keys[task.name].groups for trial in group.trials]
    if kind_of(task).takes_input or suite.keys[task.name].by_scenarios:
        return None
    if not isinstance(task.check, Close) or len(trials) != 1:
        return None
    given = "\n".join(suite.assignment.starter_code)
    return told_form(trials[0].expected.value, task.outline.statement, given)


def _with_form(task: Task, form: Form | None) -> Task:
    if form is None or not isinstance(task.check, Close):
        return task
    settings = {field.name: getattr(task.check, field.name) for field in fields(Close)}
    return replace(task, check=CloseWithForm(**settings, told=form))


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
