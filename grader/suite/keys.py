"""Make each task's answer key."""

from collections.abc import Hashable, Iterator, Sequence

from grader.kinds import kind_of
from grader.model import AssignmentError, Case, Expected, Generator, Group, Key, Task, Trial
from grader.spec.surroundings import seeded
from grader.suite import cases
from grader.suite.bench import Bench, load_hidden


def make_keys(bench: Bench) -> dict[str, Key]:
    # Loaded afresh, so that cases which depend on anything but the seed come out different.
    twins, _ = load_hidden(bench.sources, bench.assignment)
    keys = {}
    for task in bench.assignment.tasks:
        with seeded(0):  # A mistake may draw random numbers, and must not shift the next task's.
            keys[task.name] = _key(bench, task, twins)
    return keys


def locate(task: Task, group: str, number: int, case: Case) -> str:
    """Where a case is, for a message."""
    if not kind_of(task).takes_input:
        return f"task {task.name}"
    label = f" ({case.label})" if case.label else ""
    return f"task {task.name}, {f'group {group}, case' if group else 'example'} {number}{label}"


def located(task: Task, key: Key) -> Iterator[tuple[str, Trial]]:
    """The examples and the graded trials."""
    for group, trials in [("", key.examples), *((g.name, g.trials) for g in key.groups)]:
        for number, trial in enumerate(trials, 1):
            yield locate(task, group, number, trial.case), trial


def single_group(bench: Bench, task: Task, like: Expected | None = None) -> Group:
    """The one group of a variable, a question or a plot."""
    trial = bench.trial(task, Case("", {}), f"task {task.name}", like)
    return Group("answer", "", task.outline.points, (trial,))


def _key(bench: Bench, task: Task, twins: list[Generator]) -> Key:
    hints = {mistake.name: mistake.hint for mistake in bench.mistakes if mistake.task == task.name}
    if kind_of(task).by_hand:
        return Key()
    if not kind_of(task).takes_input:
        return Key(groups=(single_group(bench, task),), hints=hints)
    examples = _trials(bench, task, "", task.examples)
    key = Key("", examples, tuple(_groups(bench, task, twins)), hints)
    if not key.examples and not key.groups:
        raise AssignmentError(
            f"{bench.sources.hidden.name}: task {task.name} has no case. "
            f'Write a @hidden("{task.name}") generator, or give the task examples.'
        )
    return key


def _trials(bench: Bench, task: Task, group: str, drawn: Sequence[Case]) -> tuple[Trial, ...]:
    return tuple(
        bench.trial(task, case, locate(task, group, number, case))
        for number, case in enumerate(drawn, 1)
    )


def _groups(bench: Bench, task: Task, twins: list[Generator]) -> Iterator[Group]:
    file, seed = bench.sources.hidden.name, bench.sources.seed
    generators = [generator for generator in bench.generators if generator.task == task.name]
    graded = {g.name: cases.draw(task, g, file, seed, "graded") for g in generators}
    secrets = cases.Secrets([case for drawn in graded.values() for case in drawn], task.examples)
    weight = sum(generator.weight for generator in generators)
    for twin in (twin for twin in twins if twin.task == task.name):
        offered = cases.candidates(task, twin, file, seed, secrets)
        again = cases.draw(task, twin, file, seed, "graded")
        if cases.identity(again) != cases.identity(graded[twin.name]):
            raise AssignmentError(
                f"{file}: task {task.name}, group {twin.name}: the cases are not repeatable. "
                "Draw them from the `rng` that the generator is given."
            )
        yield Group(
            twin.name,
            twin.description,
            task.outline.points * twin.weight / weight,
            _trials(bench, task, twin.name, again),
            _practice(bench, task, twin.name, offered),
        )


def _practice(bench: Bench, task: Task, group: str, offered: list[Case]) -> tuple[Trial, ...]:
    where = f"task {task.name}, group {group}, a practice case"
    offers = []
    for case in offered:
        want = bench.reference.answer(task, case, where).value
        rough = Expected(want)
        vital: set[Hashable] = {("answer", cases.outcome(want))}
        vital.update(mistake.name for mistake, _ in bench.exposed(task, case, rough))
        offers.append((case, vital, cases.traits(case, want)))
    return tuple(bench.trial(task, case, where) for case in cases.choose(offers))
