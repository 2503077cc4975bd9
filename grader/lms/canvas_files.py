"""A file for Canvas's gradebook import that holds one assignment."""

import re
from collections.abc import Sequence
from pathlib import Path

from grader.intake import Roster, Table
from grader.lms.matching import Account, Person, plain_number, score_for
from grader.lms.sheets import csv_text, may_replace, number_in
from grader.model import Grade, GraderError, inert
from grader.program.text import listed, words

_ASSIGNMENT = re.compile(r"(?P<title>.*?)\s*\((?P<id>\d+)\)", re.DOTALL)
_A_TOTAL = re.compile(r"(Current|Final) (?=Score|Points|Grade)", re.IGNORECASE)
_CLOSED = {"EX": "excused in Canvas", "N/A": "not assigned, or anonymous, in Canvas"}


def find_column(table: Table, names: Sequence[str]) -> int:
    """The assignment whose title, id or whole heading is one of `names`."""
    columns = {n: m for n, h in enumerate(table.header) if (m := _ASSIGNMENT.fullmatch(h.strip()))}
    wanted = set(map(words, names)) - {""}
    fits = [n for n, m in columns.items() if wanted & {*map(words, (m[0], m["title"], m["id"]))}]
    if len(fits) != 1:
        raise GraderError(
            f"{table.path} has {len(fits) or 'no'} columns for “{names[0]}”. Name the assignment "
            "with --column, by its title or id. There are: "
            f"{listed([m[0] for m in columns.values()], 40) or 'none'}."
        )
    return fits[0]


def fill_gradebook(
    roster: Roster, pairs: Sequence[tuple[Person, Grade]], column: int, account: Account
) -> tuple[str, int]:
    """The file, and how many it grades. Others have no row: an empty cell would erase a grade."""
    table = roster.table
    cells, sections = table.cells(column), table.cells(table.column("Section"))
    students = {member.row for member in roster.members.values()}
    possible = (
        cells[n]
        for n, row in enumerate(table.rows)
        if n not in students and "points possible" in map(words, row)
    )
    heading = table.header[column].strip()
    if not (maximum := number_in(next(possible, ""))) or maximum < 0:
        raise GraderError(
            f"{table.path} gives no Points Possible for “{heading}”. Make it worth points in "
            "Canvas, and export the gradebook again."
        )
    rows = []
    for person, grade in pairs:
        row, score = roster.members[person.id].row, score_for("canvas", grade, maximum, account)
        if closed := _CLOSED.get(cells[row].upper()):
            account.leave(grade, closed)
        elif may_replace(cells[row], grade, score, account):
            rows.append((_text(person.name), person.id, _text(sections[row]), plain_number(score)))
    # Canvas takes a heading such as "Final Score" for a total. It is the id that it matches on.
    header = ("Student", "ID", "Section", _text(_A_TOTAL.sub("", heading)))
    return csv_text([header, *rows]), len(rows)


def upload_steps(folder: Path) -> list[str]:
    return [
        f"Open Grades, choose Import and give it {folder / 'gradebook.csv'}.",
        "Look over the changes that it shows, and save them.",
        "This file cannot carry feedback pages. `grader push` sends them.",
    ]


def _text(cell: str) -> str:
    """Semicolons in the first lines could be taken for the separator."""
    return inert(cell.replace(";", ","))
