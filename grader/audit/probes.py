"""Inputs beyond the graded ones. Right methods must pass them; a hole shows itself on them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from grader.audit import steps
from grader.audit.findings import Audit, Finding
from grader.audit.perturb import perturbed, perturbed_by_hand
from grader.audit.shortcuts import graded
from grader.grading import judge
from grader.model import AssignmentError, Case, Key, Task, Trial
from grader.suite import cases
from grader.suite.keys import locate
from grader.suite.measuring import Measurer
from grader.suite.methods import RESEEDED, ROUNDED, Running
from grader.values import walk
from grader.values.digest import hashed
from grader.worker.protocol import Variation

PERTURBED_PER_GROUP = 4
HELD_OUT = [Variation(rounding=len(ROUNDED) + 1)]
# An error of this many tolerances is no matter of round-off.
CLEAR = 1e3


@dataclass(frozen=True)
class Probe:
    trial: Trial
    where: str
    invented: bool = False  # By the audit, and not by the author.
    advice: str = " Add such a case."


def shipped(key: Key) -> list[Probe]:
    """The examples and the practice cases."""
    return [Probe(trial, f"example {n}") for n, trial in enumerate(key.examples, 1)] + [
        Probe(trial, f"a practice case of {group.name}")
        for group in key.groups
        for trial in group.practice
    ]


def reseeded(measurer: Measurer, task: Task, key: Key, audit: Audit) -> list[Probe]:
    """Draw each group on further seeds, and hold the right methods to them."""
    sources = measurer.sources
    found = []
    for generator in (g for g in measurer.generators if g.task == task.name):
        [group] = (group for group in key.groups if group.name == generator.name)
        seen = {_identity(measurer, task, trial.case) for trial in group.trials}
        try:
            for number, trial in enumerate(group.trials, 1):
                hold_out(measurer, task, trial, locate(task, group.name, number, trial.case), audit)
            for seed in range(1, audit.seeds + 1):
                drawn = cases.draw(
                    task, generator, sources.hidden.name, sources.seed, f"audit {seed}"
                )
                for number, case in enumerate(drawn, 1):
                    if (identity := _identity(measurer, task, case)) not in seen:
                        seen.add(identity)
                        where = f"{locate(task, group.name, number, case)}, on another seed"
                        trial = measurer.measure(task, case, where)
                        hold_out(measurer, task, trial, where, audit)
                        found.append(
                            Probe(trial, f"case {number} of {group.name}, on another seed")
                        )
        except AssignmentError as error:
            audit.holes.append(Finding(task.name, str(error)))
    return found


def _identity(measurer: Measurer, task: Task, case: Case) -> int:
    """A scenario that draws nothing is the same on every seed, and one run costs far less."""
    if not case.script:
        return cases.identity([case])
    observations = measurer.reference.ask(task, case).value
    return hashed(steps.data_of(observations), dict(observations))


def hold_out(measurer: Measurer, task: Task, trial: Trial, where: str, audit: Audit) -> None:
    """Judge each right method on a rounding of its steps that the tolerance has not seen."""
    for method in right_methods(measurer, task):
        for answer in method.answers(task, trial.case, HELD_OUT):
            comparison = judge(task, trial, answer)
            # A jump means that the rounding changed a rank or a branch, which no student's can.
            if comparison.margin is None or comparison.margin > CLEAR:
                continue
            audit.tasks[task.name].saw_right(comparison.margin)
            if not comparison.passed:
                raise AssignmentError(
                    f"{method.method.file}: {where}: a right method fails when its steps are "
                    f"rounded another way ({comparison.margin:.2g} times the tolerance). "
                    "Make the case better conditioned."
                )


def invented(measurer: Measurer, task: Task, key: Key) -> Iterator[Probe]:
    """Perturbed cases, kept if every right method gives one stable answer to them."""
    for group in key.groups:
        ranked = sorted(
            enumerate(group.trials, 1), key=lambda entry: walk.size(entry[1].case.arguments)
        )
        small = [entry for entry in ranked if walk.size(entry[1].case.arguments) <= cases.LARGE]
        usable = small or ranked[:1]
        for number, base in usable[:: -(-len(usable) // PERTURBED_PER_GROUP)]:
            for case in perturbed(base.case):
                if trial := _settled(measurer, task, case):
                    yield Probe(trial, f"case {number} of {group.name} with {case.label}", True)


def further_calls(measurer: Measurer, task: Task, key: Key) -> Iterator[Probe]:
    """Calls that the scenarios make and only `assert` on, with their arguments changed."""
    by_function: dict[str, list[steps.Call]] = {}
    for case in (trial.case for trial in graded(key)):
        if case.script:
            for call in steps.calls_in(measurer.reference.ask(task, case).value, case.script):
                by_function.setdefault(call.function, []).append(call)
    for calls in by_function.values():
        pastable = [call for call in calls if call.code()]
        for base in pastable[-1:] + pastable[:-1][:1]:  # The first is often an edge case.
            for changed in perturbed_by_hand(Case("", base.arguments)):
                call = replace(base, arguments=changed.arguments)
                if call.code() and (trial := _observable(measurer, task, call)):
                    line = f'observe("{call.function}", {call.code()})'
                    advice = f"\nAdd to scenario {call.script.name}: {line}"
                    yield Probe(trial, "a call that no scenario makes", True, advice)


def _observable(measurer: Measurer, task: Task, call: steps.Call) -> Trial | None:
    """None if the build would refuse to observe it, as when its value is random."""
    trial = _settled(measurer, task, call.as_scenario())
    reseeded = trial and measurer.reference.ask(task, trial.case, RESEEDED).value
    return trial if trial and judge(task, trial, reseeded).passed else None


def _settled(measurer: Measurer, task: Task, case: Case) -> Trial | None:
    try:
        outcome = measurer.reference.answer(task, case, "")
        trial = Trial(case, measurer.calibrated(task, case, outcome.value), outcome.cpu)
        answers = [method.answer(task, case, "").value for method in right_methods(measurer, task)]
        answers += measurer.reference.answers(task, case, ROUNDED[:2])  # These may show a flip.
        agree = not trial.expected.doubt and all(judge(task, trial, got).passed for got in answers)
    except AssignmentError:  # A method or the author's check refuses it: not in the domain.
        return None
    return trial if agree else None


def right_methods(measurer: Measurer, task: Task) -> list[Running]:
    return [measurer.reference, *(m for m in measurer.accepted if task.name in m.method.tasks)]
