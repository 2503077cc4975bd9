"""Brightspace's export of grades, read as a roster."""

from grader.rosters import Columns, Table
from grader.rosters.ids import is_remark, read_ids

END_OF_LINE = "End-of-Line Indicator"
_NUMBER = ("OrgDefinedId", "Org Defined ID")
_IDENTIFYING = (_NUMBER, ("Username",))


def read(table: Table) -> Columns | None:
    """A student's key is their OrgDefinedId, or else their username."""
    if table.column(*_NUMBER, END_OF_LINE) is None or not (ids := id_columns(table)):
        return None
    keys = []
    for row, own in enumerate(zip(*ids.values(), strict=True)):
        # A student's row starts with `#`, as a comment does.
        is_marked = any(cell.strip().startswith("#") for cell in table.rows[row])
        is_note = is_remark(table, row) and (table.is_lone_cell(row) or not is_marked)
        keys.append("" if is_note else next(filter(None, own), ""))
    others = [table.values("email"), table.values("id")]
    return Columns(keys, table.full_names(), [*ids.values(), *others])


def id_columns(table: Table) -> dict[str, list[str]]:
    """By heading, and without the `#` that keeps spreadsheets from taking ids for numbers."""
    return {
        headings[0]: read_ids(table, [cell.removeprefix("#") for cell in table.cells(column)])
        for headings in _IDENTIFYING
        if (column := table.column(*headings)) is not None
    }
