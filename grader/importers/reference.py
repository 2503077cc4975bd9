"""Write `solution.ipynb`: the master, with each task's place marked and the hidden tests gone."""

import json
import re
from dataclasses import replace
from typing import Any

from grader.importers.master import Master, MasterCell, as_solution
from grader.importers.tasks import Planned
from grader.model.landmarks import heading_of

_SOLUTION = re.compile(r"(?m)#+ ?(BEGIN )?SOLUTION\b.*$")
# Students could not install nose, which does not run on today's Python.
_NOSE = re.compile(r"(?m)^([ \t]*(?:from|import) +)nose\.tools( +(?:import|as)\b)")
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def reference_cells(master: Master, tasks: list[Planned]) -> list[MasterCell]:
    """Each keeps the `number` of the master's cell that it is, or that it follows."""
    cells = {cell: replace(cell) for cell in master.cells}
    added: dict[MasterCell, list[MasterCell]] = {cell: [] for cell in master.cells}
    for task in tasks:
        question, heading = task.question, heading_of(task.name)
        place = cells[question.place]
        marked = [cells[cell] for cell in question.answers if _SOLUTION.search(cell.source)]
        if task.tests and place.test and not place.source.startswith("%%"):
            place.source = f"{heading}\n{place.source}".rstrip()
        elif task.tests and place.is_code and place.source.strip():
            place.source = f"{place.source.rstrip()}\n\n{heading}"
        elif task.tests:
            added[question.place].append(MasterCell(place.number, "code", heading))
        elif not (marked and _named(marked[-1], task.name)):
            answer = MasterCell(place.number, "markdown", as_solution(""))
            _named(answer, task.name)
            added[question.place].append(answer)
    return [each for cell in master.cells for each in (cells[cell], *added[cell])]


def notebook_of(cells: list[MasterCell]) -> str:
    """The text of a valid notebook, with no outputs."""
    saved = [_saved(number, cell) for number, cell in enumerate(cells, 1)]
    metadata = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
    notebook = {"cells": saved, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _named(cell: MasterCell, name: str) -> bool:
    """Name the task after the cell's first marker, unless a Markdown answer is another's."""
    marker = _SOLUTION.search(cell.source)
    if not marker or (not cell.is_code and not marker[0].endswith("SOLUTION")):
        return False
    cell.source = f"{cell.source[: marker.end()]} {name}{cell.source[marker.end() :]}"
    return True


def _saved(number: int, cell: MasterCell) -> dict[str, Any]:
    source = _NOSE.sub(r"\1grader.nose_tools\2", cell.source) if cell.is_code else cell.source
    saved: dict[str, Any] = {
        "cell_type": cell.kind,
        "id": f"cell-{number}",
        "metadata": {"tags": ["raises-exception"]} if cell.may_fail else {},
        "source": source.encode(errors="replace").decode().splitlines(keepends=True),
    }
    if cell.is_code:
        return saved | {"execution_count": None, "outputs": []}
    return saved | ({"attachments": cell.attachments} if cell.attachments else {})
