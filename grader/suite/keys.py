"""Make each task's answer key."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from grader.checks import close
from grader.grading.pictures import picture_of
from grader.kinds import kind_of
from grader.model import AssignmentError, Case, Expected, Generator, Group, Key, Task, Trial
from grader.spec.surroundings import seeded
from grader.suite import cases
from grader.suite.measuring import Measurer, is_personal, load_hidden


def make_keys(measurer: Measurer, tasks: Sequence[Task]) -> dict[str, Key]:
    """By the task's name."""
    # Loaded afresh, so that cases which depend on anything but the seed come out different.
    twins, _ = load_hidden(measurer.sources, measurer.assignment)
    keys = {}
    for task in tasks:
        with seeded(0):  # A mistake may draw random numbers, and must not shift the next task's.
            keys[task.name] = _key(measurer, task, twins)
    return keys


def locate(task: Task, group: str, number: int, case: Case) -> str:
    """Where a case is, for a message."""
    if case.script:
        return f"task {task.name}, scenario {case.script.name}"
    if not kind_of(task).takes_input:
        return f"task {task.name}"
    label = f" ({case.label})" if case.label else ""
    return f"task {task.name}, {f'group {group}, case' if group else 'example'} {number}{label}"


def located(task: Task, key: Key) -> Iterator[tuple[str, Trial]]:
    """The examples and the graded trials."""
    for group, trials in [("", key.examples), *((g.name, g.trials) for g in key.groups)]:
        for number, trial in enumerate(trials, 1):
            yield locate(task, group, number, trial.case), trial


def single_group(measurer: Measurer, task: Task) -> Group:
    """The one group of a variable, a question or a plot."""
    trial = measurer.trial(task, Case("", {}), f"task {task.name}")
    return Group("answer", "", task.outline.points, (trial,))


def _key(measurer: Measurer, task: Task, twins: list[Generator]) -> Key:
    hints = {
        mistake.name: mistake.hint for mistake in measurer.mistakes if mistake.task == task.name
    }
    if kind_of(task).by_hand:
        return Key()
    examples = _trials(measurer, task, "", task.examples)
    for example in examples:  # A fault in the author's function shows now, and not on a page.
        picture_of(task, example, example.expected.value)
    groups = tuple(_groups(measurer, task, twins))
    if not (kind_of(task).takes_input or kind_of(task).in_place):
        return _key_of_value(measurer, task, Key("", examples, groups, hints))
    if not examples and not groups:
        advice = f'Write a @hidden("{task.name}") generator, or give the task examples.'
        raise AssignmentError(
            f"{measurer.sources.hidden.name}: task {task.name} has no case. "
            + (advice if kind_of(task).has_cases else f'Write a @scenario("{task.name}").')
        )
    if kind_of(task).in_place and task.outline.points and not _weight(measurer, task):
        raise AssignmentError(f"task {task.name} has points, but no scenario with a weight.")
    return Key("", examples, groups, hints, by_scenarios=kind_of(task).in_place)


def _weight(measurer: Measurer, task: Task) -> float:
    """Of all that shares the task's points."""
    public = sum(case.script.weight for case in task.examples if case.script)
    return public + sum(each.weight for each in measurer.generators if each.task == task.name)


def _key_of_value(measurer: Measurer, task: Task, key: Key) -> Key:
    """Hidden scenarios grade a value alone. Without them it is compared as a whole."""
    where = f"{measurer.sources.spec.name}: task {task.name}"
    if is_personal(measurer.assignment, task) and any(t.expected.value for t in key.examples):
        raise AssignmentError(
            f"{where}: a public scenario cannot `observe` it, as each student's answer differs. "
            "Use `assert`."
        )
    if not key.groups:
        return replace(key, groups=(single_group(measurer, task),))
    outlines = measurer.assignment.outline.tasks
    if task.outline.uses or any(task.name in other.uses for other in outlines):
        raise AssignmentError(f"{where}: `uses` needs variables that are compared as a whole.")
    if task.check != close():
        raise AssignmentError(f"{where}: its scenarios grade it, so give its `check` to `observe`.")
    return replace(key, by_scenarios=True)


def _trials(measurer: Measurer, task: Task, group: str, drawn: Sequence[Case]) -> tuple[Trial, ...]:
    return tuple(
        measurer.trial(task, case, locate(task, group, number, case))
        for number, case in enumerate(drawn, 1)
    )


def _groups(measurer: Measurer, task: Task, twins: list[Generator]) -> Iterator[Group]:
    file, seed = measurer.sources.hidden.name, measurer.sources.seed
    generators = [generator for generator in measurer.generators if generator.task == task.name]
    graded = {g.name: cases.draw(task, g, file, seed, "graded") for g in generators}
    secrets = cases.Secrets([case for drawn in graded.values() for case in drawn], task.examples)
    weight = _weight(measurer, task) or 1
    for twin in (twin for twin in twins if twin.task == task.name):
        scenario = graded[twin.name][0].script
        offered = [] if scenario else cases.candidates(task, twin, file, seed, secrets)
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
            _trials(measurer, task, twin.name, again),
            _replayed(measurer, task, twin, again[0])
            if scenario
            else _practice(measurer, task, twin.name, offered),
        )


def _replayed(
    measurer: Measurer, task: Task, scenario: Generator, graded: Case
) -> tuple[Trial, ...]:
    """A scenario on other values from `rng`, if that shows none of the graded run's own."""
    if not kind_of(task).takes_input:  # What it observes of a variable is the answer.
        return ()
    where = f"task {task.name}, scenario {scenario.name}"
    [case] = cases.draw(
        task, scenario, measurer.sources.hidden.name, measurer.sources.seed, "practice"
    )
    secret, shown = (
        Case("", {"steps": measurer.reference.answer(task, played, where).value.trail.inputs()})
        for played in (graded, case)
    )
    if cases.Secrets([secret]).shown_by(shown):
        return ()
    return (measurer.trial(task, case, f"{where}, on practice values"),)


def _practice(measurer: Measurer, task: Task, group: str, offered: list[Case]) -> tuple[Trial, ...]:
    where = f"task {task.name}, group {group}, a practice case"
    offers = []
    for case in offered:
        want = measurer.reference.answer(task, case, where).value
        rough = Expected(want)
        vital: set[Hashable] = {("answer", cases.outcome(want))}
        vital.update(mistake.name for mistake, _ in measurer.exposed(task, case, rough))
        offers.append((case, vital, cases.traits(case, want)))
    return tuple(measurer.trial(task, case, where) for case in cases.choose(offers))
