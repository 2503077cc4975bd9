"""Load and validate `hidden.py`."""

import difflib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from grader.kinds import Declaration, kind_of
from grader.kinds.settings import accepts, amount, prose
from grader.model import Assignment, AssignmentError, Case, Generator, Mistake, TaskOutline
from grader.spec.marks import HiddenMark, MistakeMark, ScenarioMark
from grader.spec.scripts import scenario_case
from grader.spec.source import Marked, Source, blaming, run


def load_hidden(
    assignment: Assignment, source: str, filename: str, given: Path | None = None
) -> tuple[list[Generator], list[Mistake]]:
    generators: list[Generator] = []
    mistakes: list[Mistake] = []
    seen = set()
    hidden = run(source, filename, given)
    for marked in hidden.marked:
        mark, where = marked.mark, f"{filename}, line {marked.line}, `{marked.name}`"
        if isinstance(mark, Declaration):
            raise AssignmentError(f"{where}: tasks belong in spec.py.")
        with blaming(where):
            task = named_task(assignment.outline.tasks, mark.task)
        with blaming(f"{where} of task `{task.name}`"):
            identity = (isinstance(mark, MistakeMark), task.name, marked.name)
            if identity in seen:
                raise AssignmentError("the task already has one by this name. Rename one of them.")
            seen.add(identity)
            if isinstance(mark, HiddenMark):
                generators.append(_generator(marked, mark, task))
            elif isinstance(mark, ScenarioMark):
                generators.append(_scenario(marked, mark, task, hidden))
            else:
                mistakes.append(_mistake(marked, mark, task))
    return generators, mistakes


def named_task(outlines: Iterable[TaskOutline], name: object) -> TaskOutline:
    tasks = {task.name: task for task in outlines}
    if isinstance(name, str) and name in tasks:
        return tasks[name]
    near = difflib.get_close_matches(str(name), tasks, 1)
    advice = f"Did you mean `{near[0]}`?" if near else f"Its tasks are: {', '.join(tasks)}."
    raise AssignmentError(f"the spec has no task `{name}`. {advice}")


def _generator(marked: Marked, mark: HiddenMark, task: TaskOutline) -> Generator:
    if not kind_of(task).has_cases:
        advice = (
            "Use `@scenario`." if kind_of(task).takes_input else "Its answer is in solution.py."
        )
        raise AssignmentError(f"only a function has cases. {advice}")
    if not accepts(marked.value, 1):
        raise AssignmentError(f"a generator takes one argument: `def {marked.name}(rng)`.")
    weight = amount(mark.weight, "`weight`")
    return Generator(task.name, marked.name, description(marked), weight, marked.value)


def _scenario(marked: Marked, mark: ScenarioMark, task: TaskOutline, source: Source) -> Generator:
    """A scenario is a group of one case, whose only input is the seed of its `rng`."""
    case = scenario_case(marked, task, source, public=False)

    def cases(rng: Any) -> Iterator[Case]:
        yield case.with_script(seed=int(rng.integers(1 << 62)))

    weight = amount(mark.weight, "`weight`", zero=kind_of(task).in_place)
    return Generator(task.name, marked.name, description(marked), weight, cases)


def description(marked: Marked) -> str:
    return prose(marked.value.__doc__, "the docstring") if marked.value.__doc__ else ""


def _mistake(marked: Marked, mark: MistakeMark, task: TaskOutline) -> Mistake:
    kind_of(task).validate_mistake(task, marked.value)
    hint = prose(mark.hint or marked.value.__doc__, "`hint`")
    return Mistake(task.name, marked.name, hint, marked.value)
