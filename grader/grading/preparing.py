"""Tell a program's run what grading will want of it."""

from itertools import takewhile

from msgspec.structs import replace

from grader.kinds import kind_of
from grader.model import Cell, Landmark, Outline, Program, Suite
from grader.model.landmarks import with_places


def prepared(program: Program, suite: Suite) -> Program:
    """The program, with the names of its answers, their places, and its given cells.

    >>> runner.start(prepared(program, suite), suite.data)
    """
    given = {"", suite.assignment.setup.rstrip(), *suite.given}
    if lesson := suite.assignment.lesson:
        opening = takewhile(lambda each: not each.blank, lesson.cells)
        given.update(each.cell.source.rstrip() for each in opening if each.cell.kind == "code")

    def is_given(cell: Cell) -> bool:
        # Not even a comment may differ: inside a string, it could be code.
        return cell.kind != "code" or cell.source.rstrip() in given

    named = [task.name for task in suite.assignment.tasks if kind_of(task).named]
    read = [other for name in named for other in suite.keys[name].reads]
    answers = tuple(dict.fromkeys([*named, *read]))
    seeding = suite.reference.seeding if suite.reference else ""
    count = 0 if seeding else len(list(takewhile(is_given, program.cells)))
    program = placed(program, suite.assignment.outline)
    count = min([count, *program.tested_at.values()])
    return replace(program, answers=answers, given=count, seeding=seeding)


def placed(program: Program, outline: Outline) -> Program:
    """The program, with the cell after which each task is tested, if that is not its last."""
    tasks = (task for task in outline.tasks if kind_of(task).in_place)
    return with_places(program, {task.name: task.landmark or Landmark() for task in tasks})
