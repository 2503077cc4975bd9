"""Canvas's gradebook export, read as a roster."""

from grader.program.text import words
from grader.rosters import Columns, Table
from grader.rosters.ids import numbered_keys


def read(table: Table) -> Columns | None:
    """Canvas does not translate its headings."""
    needed = [table.column("Student", "LastName"), table.column("ID"), table.column("Section")]
    if None in needed or table.has("name"):
        return None
    names = table.values("student") if table.has("student") else table.full_names()
    cells = table.cells(table.column("ID"))
    skipped = []
    for row, (cell, name) in enumerate(zip(cells, names, strict=True)):
        subheading = not cell and words(name) in ("", "points possible")
        footnote = table.is_lone_cell(row) and not cell.isdigit()
        skipped.append(subheading or footnote or name == "Student, Test")
    ids = [table.cells(table.column(heading)) for heading in ("SIS User ID", "SIS Login ID")]
    return Columns(numbered_keys(table, cells, skipped, "Canvas"), names, ids)
