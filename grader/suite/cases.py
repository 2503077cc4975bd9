"""Draw a group's graded cases, and practice cases that give none of them away."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from grader import spec
from grader.model import AssignmentError, Case, Generator, Task
from grader.model.time_limit import TimeLimit
from grader.spec.surroundings import describe, seeded
from grader.values import walk
from grader.values.digest import hashed

MOST_CASES = 1000
PRACTICE_DRAWS = 3
PRACTICE_KEPT = 3
PRACTICE_MOST = 5
# Numbers in a case's arguments: up to SMALL can be read at a glance, up to LARGE can be pasted.
SMALL, LARGE = 60, 2000


def draw(task: Task, generator: Generator, file: str, seed: str, stream: str) -> list[Case]:
    """Run a generator on a stream that depends on nothing but the seed and these names."""
    entropy = hashed(seed, task.name, generator.name, stream)
    where = f"{file}: task {task.name}, group {generator.name}"
    try:
        with seeded(entropy), TimeLimit("the generator", file):
            drawn = generator.cases(np.random.default_rng(entropy))
            if not isinstance(drawn, Iterable):
                drawn = ()  # It has `return` for `yield`, or neither.
            # Copied as they come: a generator may go on to change an array that it has yielded.
            cases = [spec.ordered(task, case) for case in islice(drawn, MOST_CASES + 1)]
    except AssignmentError as error:
        raise AssignmentError(f"{where}: {error}") from None
    except (Exception, SystemExit) as error:
        raise AssignmentError(f"{where}: the generator raised {describe(error, file)}.") from None
    if not cases:
        raise AssignmentError(f"{where}: the generator yields no case. Use `yield case(...)`.")
    if len(cases) > MOST_CASES:
        raise AssignmentError(f"{where}: the generator yields more than {MOST_CASES} cases.")
    return cases


def identity(cases: Iterable[Case]) -> int:
    return hashed([case.script.seed if case.script else case.arguments for case in cases])


class Secrets:
    """The parts of a task's graded inputs that no practice case may repeat.

    A generator may fix a whole case, one argument or a few entries. Sizes and settings such as
    `lam=0.5` are shared by design, and tell nothing. Nor does an argument of a public example.
    """

    def __init__(self, graded: Sequence[Case], examples: Sequence[Case] = ()) -> None:
        self._parts = (_arguments(graded) - _arguments(examples)) | set(map(_whole, graded))
        self._numbers = np.setdiff1d(_peculiar(graded), _peculiar(examples))

    def shown_by(self, case: Case) -> bool:
        if not self._parts.isdisjoint({_whole(case), *_arguments([case])}):
            return True
        numbers = np.sort(_peculiar([case]))  # In order, the search stays in the cache.
        position = self._numbers.searchsorted
        return bool(np.any(position(numbers, "left") < position(numbers, "right")))


def _whole(case: Case) -> int:
    return hashed([_plain(value) for value in case.arguments.values()])


def _arguments(cases: Sequence[Case]) -> set[int]:
    """Each argument that is more than a setting."""
    plain = (_plain(value) for case in cases for value in case.arguments.values())
    return {hashed(a) for a in plain if walk.size(a) > 1 or isinstance(a, str) and a[16:]}


def _plain(value: Any) -> Any:
    """One form for values that read the same, such as [1, 0] and np.array([1.0, -0.0])."""
    try:
        array = np.asarray(value)
        return array + 0.0 if array.dtype.kind in "biuf" else value
    except ValueError:  # Ragged.
        return value


def _peculiar(cases: Sequence[Case]) -> Any:
    """The numbers with over six significant digits: two draws do not share one by chance."""
    numbers = np.abs(walk.floats([case.arguments for case in cases]))
    numbers = numbers[np.isfinite(numbers) & (numbers > 1e-300)]
    digits = numbers / 10 ** (np.floor(np.log10(numbers)) - 5)
    return numbers[np.abs(digits - np.round(digits)) > 1e-6]


def candidates(
    task: Task, generator: Generator, file: str, seed: str, secrets: Secrets
) -> list[Case]:
    """Cases that may be shown, smallest first. A large one comes only when there is no other."""
    found: dict[int, Case] = {}
    for number in range(PRACTICE_DRAWS):
        for case in draw(task, generator, file, seed, f"practice {number}"):
            if not secrets.shown_by(case):
                found.setdefault(identity([case]), case)
        if len(found) >= 4 * PRACTICE_KEPT:
            break
    cases = sorted(found.values(), key=lambda case: walk.size(case.arguments))
    return [case for case in cases if walk.size(case.arguments) <= LARGE] or cases[:1]


def traits(case: Case, answer: Any) -> set[Hashable]:
    """What sets a case apart from its group's others."""
    found: set[Hashable] = {("label", case.label)}
    if (size := walk.size(case.arguments)) <= SMALL:
        found.add(("size", size))  # Many faults do not show at the smallest.
    for name, value in (*case.arguments.items(), (None, answer)):
        numbers = np.abs(walk.floats(value))
        if getattr(value, "ndim", 0) == 2:
            rows, columns = value.shape
            found.add((name, "shape", np.sign(rows - columns), min(rows, columns, 2)))
        if numbers.size and 0 < numbers.max() < np.inf:
            found.add((name, "scale", round(np.log10(numbers.max()) / 6)))
    return found


def outcome(answer: Any) -> Hashable:
    """Tells True from False, one word from another and an empty answer from a full one."""
    return answer if isinstance(answer, bool | str) else walk.size(answer) > 0


def choose(offers: Sequence[tuple[Case, set[Hashable], set[Hashable]]]) -> list[Case]:
    """Pick a few of (case, what it must cover, what it is nice to cover), given smallest first."""
    sizes = [walk.size(case.arguments) for case, _, _ in offers]
    chosen: list[int] = []
    covered: set[Hashable] = set()

    def merit(index: int) -> tuple[int, int, bool, int]:
        _, vital, nice = offers[index]
        small = sizes[index] <= SMALL
        # The first is the smallest of all, and a larger case is picked only for what it adds.
        return (
            len(vital - covered) * (1 + 9 * small) if chosen else 0,
            len(nice - covered) * (1 + 9 * small) if chosen else 0,
            small,
            -index,
        )

    while len(chosen) < min(PRACTICE_MOST, len(offers)):
        best = max((index for index in range(len(offers)) if index not in chosen), key=merit)
        if chosen and not any(merit(best)[: 3 if len(chosen) < PRACTICE_KEPT else 1]):
            break
        chosen.append(best)
        covered |= offers[best][1] | offers[best][2]
    return [offers[index][0] for index in sorted(chosen)]
