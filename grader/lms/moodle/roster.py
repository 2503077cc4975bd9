"""Moodle's offline grading worksheet, read as a roster."""

import re

from grader.program.text import words
from grader.rosters import Columns, Roster, Stage, Table
from grader.rosters.ids import numbered_keys

_EXTENSION = re.compile(r": ([^:]*\b\d{4}\b.*?)(?: - |$)")  # The only date in a status.
# By the first word of a status.
_STAGES = {
    "draft": Stage.DRAFT,
    "rascunho": Stage.DRAFT,
    "reopened": Stage.REOPENED,
    "reaberto": Stage.REOPENED,
}
BLIND = "Moodle hides the grades until you reveal identities, and feedback would show them"


def read(table: Table) -> Columns | None:
    """In English or Portuguese."""
    if not table.has("identifier") or table.column("Grade", "Nota") is None:
        return None
    cells = table.values("identifier")
    footnotes = [
        table.is_lone_cell(row) and not (cell.isdigit() or words(cell).startswith("participant"))
        for row, cell in enumerate(cells)
    ]
    extensions, stages = {}, {}
    for row, status in enumerate(table.values("status")):
        if date := _EXTENSION.search(status):
            extensions[row] = date[1]
        if stage := _STAGES.get(words(status).partition(" ")[0]):
            stages[row] = stage
    return Columns(
        keys=numbered_keys(table, cells, footnotes, "Moodle"),
        names=table.full_names(),
        ids=[table.values(role) for role in ("id", "login", "email")],
        extensions=extensions,
        stages=stages,
    )


def hides_grades(roster: Roster) -> str:
    """Under blind marking, the worksheet has no names."""
    return "" if roster.table.has("name") else BLIND
