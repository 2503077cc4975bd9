"""Brightspace's export of grades, read as a roster."""

from grader.rosters import Columns, Table
from grader.rosters.ids import read_ids

IDENTIFYING = ("OrgDefinedId", "Username")
END_OF_LINE = "End-of-Line Indicator"


def read(table: Table) -> Columns | None:
    """A student's key is their OrgDefinedId, or else their username."""
    if table.column("OrgDefinedId", END_OF_LINE) is None or table.column(*IDENTIFYING) is None:
        return None
    numbers, usernames = (ids_under(table, heading) for heading in IDENTIFYING)
    keys = [
        "" if table.is_lone_cell(row) and len(table.header) > 1 else number or username
        for row, (number, username) in enumerate(zip(numbers, usernames, strict=True))
    ]
    return Columns(
        keys, table.full_names(), [numbers, usernames, table.values("email"), table.values("id")]
    )


def ids_under(table: Table, heading: str) -> list[str]:
    """Without the `#` that keeps spreadsheets from taking them for numbers."""
    return read_ids(table, [cell.removeprefix("#") for cell in table.cells(table.column(heading))])
