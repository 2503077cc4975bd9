"""Students' ids: reading them from a table, and finding the student who has one."""

import re
import unicodedata
from collections.abc import Iterable

from grader.model import GraderError, Student
from grader.program.text import fold, listed, nfc, words
from grader.rosters.tables import IDENTIFYING, Table

_SPREADSHEET_ERROR = re.compile(r"#(N/[AD]|[A-Z/0]+[!?])")  # It must not pass for a comment.


class Directory:
    """Finds a student by key or by any id; never by name, and never one of two that fit.

    With `ids_first`, one student's id wins over another's key. That suits keys that are an LMS's
    own numbers: no student knows theirs, so a file that is named like one is chance.
    """

    def __init__(self, students: Iterable[Student], *, ids_first: bool = False) -> None:
        self._found: dict[tuple[int, bool, str], dict[str, Student]] = {}
        self._order = (False, True) if ids_first else (True, False)
        for student in students:
            for is_key, id in [(True, student.key), *((False, id) for id in student.ids)]:
                for level, form in enumerate(self._forms(id)):
                    self._found.setdefault((level, is_key, form), {})[student.key] = student

    @staticmethod
    def _forms(id: str) -> tuple[str, ...]:
        """From the strictest to the loosest. Spreadsheets drop a number's leading zeros."""
        loose = fold(as_id(id))
        return nfc(id), fold(id), loose.lstrip("0") if loose.isdigit() else loose

    def match(self, id: str) -> Student | None:
        for level, form in enumerate(self._forms(id.strip())):
            for is_key in self._order:
                if fits := self._found.get((level, is_key, form)):
                    return next(iter(fits.values())) if len(fits) == 1 else None
        return None


def as_id(cell: str) -> str:
    """Undo what spreadsheets do to a number, or what people do to stop them."""
    plain = unicodedata.normalize("NFKC", cell)
    if match := re.fullmatch(r"""'?(\d+)|="(.*)"|(\d+)[.,]00?""", plain):
        return "".join(match.groups(""))
    exponent = re.fullmatch(r"(\d[.,](\d+))[eE]\+?(\d+)", plain)
    if exponent and len(exponent[2]) == int(exponent[3]):
        return re.sub(r"\D", "", exponent[1])
    if re.fullmatch(r"\d{1,3}([ ,.]\d{3})+", plain):
        return re.sub(r"\D", "", plain)
    return "" if cell == "-" else nfc(cell)


def read_ids(table: Table, cells: list[str]) -> list[str]:
    """The ids in a column's `cells`. Refuses one whose last digits a spreadsheet has lost."""
    ids = [as_id(cell) for cell in cells]
    for row, id in enumerate(ids):
        if re.fullmatch(r"\d[.,]\d+[eE]\+\d+", id):
            raise GraderError(
                f"{table.where(row)}: a spreadsheet has rounded an id to {id}. "
                "Download the file again, or format the column as text and enter the ids again."
            )
    return ids


def student_column(table: Table) -> list[str]:
    """The ids in the column that says who each row is about. A row of totals gets none."""
    role = next((role for role in IDENTIFYING if table.has(role)), None)
    if role is None:
        raise GraderError(
            f"{table.path} has no student column. Its headings are: {listed([*table.header])}. "
            "Head the column of ids `student`."
        )
    ids = read_ids(table, table.values(role))
    for row, id in enumerate(ids):
        if _SPREADSHEET_ERROR.fullmatch(id):
            raise GraderError(f"{table.where(row)}: a formula left {id} for an id. Type it in.")
        if is_remark(table, row):
            ids[row] = ""
        elif not id:
            raise GraderError(f"{table.where(row)}: the {role} column is empty. Fill it in.")
    return ids


def is_remark(table: Table, row: int) -> bool:
    """A comment, a note under the table, or a row of totals."""
    first, *rest = (cell.strip() for cell in table.rows[row] if cell.strip())
    return (
        (first.startswith("#") and not first[1:].isalnum())
        or not any(map(words, table.rows[row]))
        or words(first) in ("total", "totals", "total geral", "grand total")
        or (not rest and len(table.header) > 1 and " " in first and table.has("name"))
    )


def numbered_keys(table: Table, cells: list[str], skipped: list[bool], lms: str) -> list[str]:
    """The number that ends each cell, as in `Participant 4711`; empty for a row of no student.

    `skipped` marks the rows that are already known to be no student's.
    """
    keys = []
    for row, cell in enumerate(cells):
        match = re.fullmatch(r"\D*?(\d+)", as_id(cell))
        if not (match or skipped[row] or is_remark(table, row)):
            raise GraderError(
                f"{table.where(row)}: “{cell}” is not an id from {lms}. Download the file again."
            )
        keys.append(match[1] if match and not skipped[row] else "")
    return keys
