"""Add to a notebook's starter what only the spec knows."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from grader.model import Cell, Lesson, StarterCell, Task


def with_setup(lesson: Lesson, setup: str) -> Lesson:
    """The lesson with the spec's SETUP as its first code cell, unless it has that code already."""
    has = {line.strip() for source in lesson.code for line in source.split("\n")}
    if all(line.strip() in has for line in setup.split("\n") if line.strip()):
        return lesson
    cells = [*lesson.cells]
    first = next((n for n, each in enumerate(cells) if each.cell.kind == "code"), 0)
    cells.insert(first, StarterCell(cell=Cell("code", setup), origin=0))
    return replace(lesson, cells=tuple(cells), setup=f"{setup}\n{lesson.setup}")


def with_starters(lesson: Lesson, tasks: Mapping[str, Task]) -> Lesson:
    """Put each task's own blank, such as `claims = {"a": None}`, in place of `claims = ...`."""

    def filled(each: StarterCell) -> StarterCell:
        source = each.cell.source
        for name in (name for name in each.tasks if tasks[name].starter.startswith(f"{name} =")):
            blank = tasks[name].starter.replace("\\", r"\\")
            source = re.sub(rf"(?m)^{name} = \.\.\.$", blank, source)
        return replace(each, cell=replace(each.cell, source=source))

    return replace(lesson, cells=tuple(map(filled, lesson.cells)))
