"""A CSV file about students, as people and spreadsheets save it."""

import csv
import io
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from msgspec import Struct

from grader.model import MIB, GraderError
from grader.program.text import decode, words

_LARGEST = 100 * MIB
_TITLE_ROWS = 30
# Each column's headings in English and Portuguese, as `words` gives them, the likeliest first.
_HEADINGS = {
    "student": "student|aluno|aluna|aluno a|estudante|students|alunos|key",
    "identifier": "identifier|identificador",
    "id": "id number|numero de identificacao|sis user id|matricula|student id|sid|id",
    "login": "username|identificacao de usuario|sis login id|login|usuario|nome do usuario",
    "email": "email|e mail|email address|endereco de email|endereco de e mail",
    "name": "name|full name|nome|nome completo|student name|nome do aluno",
    "group": "group|grupo|team|equipe|group name",
    "status": "status",
    "submitted_at": "submitted at|last modified submission|ultima modificacao envio|enviado em",
    "due": "due|due date|new due date|deadline|until|prazo|novo prazo|data de entrega",
    "days": "days|extra days|dias",
    "assignment": "assignment|tarefa",
}
_ROLES = {heading: role for role, text in _HEADINGS.items() for heading in text.split("|")}
IDENTIFYING = ("student", "identifier", "id", "login", "email")


class Table(Struct, frozen=True, kw_only=True):
    """Every cell is the text that was in the file, and every row is as wide as the header."""

    path: Path
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]  # Without empty rows, and without titles above the header.
    lines: tuple[int, ...]  # Where each row starts in the file.

    def column(self, *headings: str) -> int | None:
        """The column of the first heading that is there, whatever its case and accents."""
        present = [words(heading) for heading in self.header]
        return next((present.index(h) for h in map(words, headings) if h in present), None)

    def values(self, role: str) -> list[str]:
        """A known column's cells, stripped; all empty if there is no such column."""
        return self.cells(self.column(*_HEADINGS[role].split("|")))

    def cells(self, column: int | None) -> list[str]:
        return [
            "" if column is None else row[column].strip(" \t\r\n\xa0\u200b\ufeff")
            for row in self.rows
        ]

    def has(self, role: str) -> bool:
        return any(_ROLES.get(words(heading)) == role for heading in self.header)

    def is_lone_cell(self, row: int) -> bool:
        """Whether only one cell of the row is filled, as in a note under the table."""
        return sum(1 for text in self.rows[row] if text.strip()) == 1

    def full_names(self) -> list[str]:
        """Each row's name, from one column or from a first and a last name."""
        firsts = self.cells(self.column("First name", "FirstName", "First"))
        lasts = self.cells(self.column("Last name", "LastName", "Surname", "Sobrenome", "Last"))
        names = []
        for name, first, last in zip(self.values("name"), firsts, lasts, strict=True):
            whole = name if name and name.endswith(last) else f"{name or first} {last}"
            names.append(" ".join(whole.split()))
        return names

    def where(self, row: int) -> str:
        return f"{self.path}, line {self.lines[row]}"


def read_table(path: Path, *, headings: Iterable[str] = ()) -> Table:
    """The header is the early row that has most of `headings`, or else of those about students."""
    expected = {words(heading) for heading in headings}
    text = read_text(path)
    csv.field_size_limit(_LARGEST)  # A worksheet's cell may hold a whole page of feedback.
    _, start, delimiter, spaced = max(_header_guess(text, mark, expected) for mark in ",;\t|")
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=spaced, strict=True
    )
    records, line = [], 1
    try:
        for row in reader:
            if line >= -start and any(cell.strip() for cell in row):
                records.append((line, row))
            line = reader.line_num + 1
    except csv.Error as error:
        raise GraderError(
            f"{path}, line {line}: a quotation mark is unclosed or out of place. "
            "Correct it, or download the file again."
        ) from error
    if not records:
        raise GraderError(f"{path} is empty.")
    header = records[0][1]
    body = [(line, row) for line, row in records[1:] if row != header]
    for line, row in body:
        if any(cell.strip() for cell in row[len(header) :]):
            raise GraderError(
                f"{path}, line {line}: there are {len(row)} cells under {len(header)} headings. "
                f"Put quotation marks around any cell that holds {delimiter!r}."
            )
    return Table(
        path=path,
        header=tuple(header),
        rows=tuple((*row, *[""] * len(header))[: len(header)] for _, row in body),
        lines=tuple(line for line, _ in body),
    )


def read_text(path: Path) -> str:
    """A file that the instructor named."""
    try:
        if path.stat().st_size > _LARGEST:
            raise GraderError(f"{path} is over the limit of {_LARGEST // MIB} MiB.")
        content = path.read_bytes()
    except OSError as error:
        raise GraderError(f"Cannot read {path}: {error.strerror}.") from error
    if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise GraderError(f"{path} is a workbook or an archive, not text. Save it as CSV.")
    return decode(content)


def _header_guess(
    text: str, delimiter: str, expected: set[str]
) -> tuple[tuple[int, ...], int, str, bool]:
    """How much the best early row looks like a header, minus its line, and its dialect."""
    reader = csv.reader(io.StringIO(text[:MIB], newline=""), delimiter=delimiter)
    guesses, line = [((0, 0, 0, 0, 0), -1, ",", False)], 1
    for row in islice(reader, _TITLE_ROWS):
        cells = [words(cell[:100]) for cell in row if cell.strip()]
        roles = {_ROLES[cell] for cell in cells if cell in _ROLES}
        identifies = bool(roles.intersection(IDENTIFYING))
        score = (
            len(expected.intersection(cells)),
            identifies,
            len(roles),
            len(cells),
            delimiter == ",",
        )
        spaced = len(row) > 1 and all(cell.startswith(" ") for cell in row[1:])
        guesses.append((score, -line, delimiter, spaced))
        line = reader.line_num + 1
    return max(guesses)
