"""The Grade Center's download, read as a roster."""

import re

from grader.rosters import Columns, Table
from grader.rosters.ids import is_remark, read_ids

# Such as `Lista 1 [Total Pts: 10 Score] |77001`.
ASSIGNMENT = re.compile(r"(?P<title>.*?)\s*(?:\[(?P<facts>[^][]*)\])?\s*\|(?P<id>\d+)", re.S)
USERNAME = ("Username", "Nome do usuário", "Nome de usuário")


def read(table: Table) -> Columns | None:
    """It is told by its grade columns, whose headings end in their ids."""
    column = table.column(*USERNAME)
    if column is None or not any(ASSIGNMENT.fullmatch(h.strip()) for h in table.header):
        return None
    usernames = read_ids(table, table.cells(column))
    keys = ["" if is_remark(table, row) else name for row, name in enumerate(usernames)]
    numbers = table.cells(table.column("Student ID", "Código do aluno", "ID do aluno"))
    return Columns(keys, table.full_names(), [keys, numbers, table.values("email")])
