"""Load and validate `hidden.py`."""

import difflib

from grader.kinds import Declaration, kind_of
from grader.kinds.settings import accepts, amount, prose
from grader.model import Assignment, AssignmentError, Generator, Mistake, TaskOutline
from grader.spec.marks import HiddenMark, MistakeMark
from grader.spec.source import Marked, blaming, run


def load_hidden(
    assignment: Assignment, source: str, filename: str
) -> tuple[list[Generator], list[Mistake]]:
    generators: list[Generator] = []
    mistakes: list[Mistake] = []
    seen = set()
    for marked in run(source, filename).marked:
        mark, where = marked.mark, f"{filename}, line {marked.line}, `{marked.name}`"
        if isinstance(mark, Declaration):
            raise AssignmentError(f"{where}: tasks belong in spec.py.")
        with blaming(where):
            task = _task(assignment, mark.task)
        with blaming(f"{where} of task `{task.name}`"):
            identity = (type(mark), task.name, marked.name)
            if identity in seen:
                raise AssignmentError("the task already has one by this name. Rename one of them.")
            seen.add(identity)
            if isinstance(mark, HiddenMark):
                generators.append(_generator(marked, mark, task))
            else:
                mistakes.append(_mistake(marked, mark, task))
    return generators, mistakes


def _task(assignment: Assignment, name: object) -> TaskOutline:
    tasks = {task.name: task for task in assignment.outline.tasks}
    if isinstance(name, str) and name in tasks:
        return tasks[name]
    near = difflib.get_close_matches(str(name), tasks, 1)
    advice = f"Did you mean `{near[0]}`?" if near else f"Its tasks are: {', '.join(tasks)}."
    raise AssignmentError(f"the spec has no task `{name}`. {advice}")


def _generator(marked: Marked, mark: HiddenMark, task: TaskOutline) -> Generator:
    if not kind_of(task).takes_input:
        raise AssignmentError("only a function has cases. This task's answer is in solution.py.")
    if not accepts(marked.value, 1):
        raise AssignmentError(f"a generator takes one argument: `def {marked.name}(rng)`.")
    description = prose(marked.value.__doc__, "the docstring") if marked.value.__doc__ else ""
    weight = amount(mark.weight, "`weight`")
    return Generator(task.name, marked.name, description, weight, marked.value)


def _mistake(marked: Marked, mark: MistakeMark, task: TaskOutline) -> Mistake:
    kind_of(task).validate_mistake(task, marked.value)
    hint = prose(mark.hint or marked.value.__doc__, "`hint`")
    return Mistake(task.name, marked.name, hint, marked.value)
