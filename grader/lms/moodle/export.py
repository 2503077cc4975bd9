"""Moodle's offline grading worksheet, and its zip of feedback files."""

import io
import re
import zipfile
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from grader.lms.exporting import Export, Upload, csv_text, may_replace, number_in
from grader.lms.matching import User, plain_number, score_for, superseded
from grader.model import Grade, GraderError, Status, inert
from grader.program.text import words
from grader.rosters import Roster, Table

_HEADINGS = {
    "identifier": ("Identifier", "Identificador"),
    "grade": ("Grade", "Nota"),
    "maximum": ("Maximum grade", "Nota máxima"),
    "modified": ("Last modified (grade)", "Última modificação (nota)"),
    "open": ("Grade can be changed", "Nota pode ser alterada"),
    "comments": ("Feedback comments", "Comentários de feedback"),
}
_ACTIONS = {
    False: ("Upload grading worksheet", "Upload multiple feedback files in a zip"),
    True: ("Carregar planilha de notas", "the upload of feedback files in a zip"),
}


def upload(export: Export) -> Upload:
    """The worksheet with its grades filled in, and the pages of those who got one."""
    text, filled = _worksheet(export)
    people = []
    teams: dict[str, tuple[str, str, bytes]] = {}
    for user, grade in filled:
        if grade.status is Status.GRADED:
            page = export.page(grade)
            people.append((user.name, user.id, page))
            if team := grade.student.group_id:
                teams.setdefault(team, (user.group, team, page))
    files = {
        "worksheet.csv": text.encode(),
        "feedback.zip": _feedback_zip(people),
        "feedback-teams.zip": _feedback_zip(teams.values()) if teams else None,
    }
    return Upload(files, len(filled), _steps(export.roster, export.folder, teams=bool(teams)))


def _worksheet(export: Export) -> tuple[str, list[tuple[User, Grade]]]:
    """The worksheet as Moodle's importer reads it, and those whose grade it holds."""
    roster, notices, table = export.roster, export.notices, export.roster.table
    downloaded = datetime.fromtimestamp(table.path.stat().st_mtime).astimezone()
    if table.column("Scale", "Escala") is not None:
        raise GraderError(f"{table.path} grades on a scale. In Moodle, set the type to Point.")
    identifier, mark, top, modified = (
        _column(table, name) for name in ("identifier", "grade", "maximum", "modified")
    )
    unlocked = table.cells(table.column(*_HEADINGS["open"]))
    rows = {key: list(table.rows[member.row]) for key, member in roster.members.items()}
    portuguese = _is_portuguese(table)
    for key, row in rows.items():
        # The importer counts bytes to find the id, and reads any other text as a grade of 0.
        row[identifier] = f"Participante{key}" if portuguese else f"Participant {key}"
        if number_in(row[mark]) is None:
            row[mark] = ""
        row[mark] = row[mark].strip().lstrip("'")
        if not portuguese:  # In English it reads 8,5 as 8.
            row[mark] = row[mark].replace(",", ".")

    filled = []
    for person, grade in export.pairs:
        member = roster.members[person.id]
        row, index = rows[person.id], member.row
        if not (maximum := number_in(row[top])) or maximum < 0:
            raise GraderError(f"{table.where(index)}: “{row[top]}” is not a maximum grade.")
        score = score_for(export.lms, grade, maximum, notices)
        if words(unlocked[index]) in ("no", "nao"):
            notices.leave_out(grade, "the grade is locked or overridden in Moodle")
        elif member.submitted_at and not member.stage and superseded(grade, member.submitted_at):
            notices.leave_out(
                grade, "handed in newer work than was graded; download and grade again"
            )
        elif may_replace(row[mark], grade, score, notices):
            row[mark] = plain_number(score)
            # Moodle skips a row that changed after this date, and cannot read its own dates.
            row[modified] = downloaded.isoformat(timespec="seconds")
            filled.append((person, grade))
    if any(number_in(rows[person.id][mark]) == 0 for person, _ in filled):
        notices.notes.append("Look at the zeros after the upload: one Moodle revision skips them.")

    # A download strips the comments of their formatting, and an upload would store them so.
    comments = table.column(*_HEADINGS["comments"])
    if any(table.cells(comments)):
        notices.notes.append("The file has no comments column, so Moodle keeps those that it has.")
    kept = [n for n, heading in enumerate(table.header) if n != comments and heading.strip()]
    header = list(table.header)
    for name, column in (("identifier", identifier), ("grade", mark), ("modified", modified)):
        header[column] = _HEADINGS[name][portuguese]
    text = csv_text([_harmless(row[n]) for n in kept] for row in (header, *rows.values()))
    return "\ufeff" + text, filled


def _feedback_zip(pages: Iterable[tuple[str, str, bytes]]) -> bytes:
    """From (name, id, page). The flat form is one that every revision of the importer takes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, id, page in pages:
            name = re.sub(r"[^a-z0-9 ]", "", words(name)).title()[:60].strip() or "Participant"
            archive.writestr(f"{name}_{id}_assignsubmission_file_feedback.html", page)
    return buffer.getvalue()


def _steps(roster: Roster, folder: Path, *, teams: bool) -> list[str]:
    worksheet, pages = _ACTIONS[_is_portuguese(roster.table)]
    steps = [
        "In the assignment's settings, turn on the offline worksheet and feedback files.",
        f"Choose “{worksheet}” and give it {folder / 'worksheet.csv'}. Moodle skips whoever was "
        "graded there since your worksheet was downloaded: for them, export from a new one.",
        f"Only then choose {pages} and give it {folder / 'feedback.zip'}.",
    ]
    if teams:
        steps.append(
            "Before you confirm, check whom Moodle lists for each file. If it lists nobody or the "
            f"wrong team, it takes teams' ids: cancel, and give it {folder / 'feedback-teams.zip'}."
        )
    return steps


def _is_portuguese(table: Table) -> bool:
    return table.column("Identificador") is not None


def _column(table: Table, name: str) -> int:
    if (column := table.column(*_HEADINGS[name])) is None:
        raise GraderError(
            f"{table.path} has no column “{_HEADINGS[name][_is_portuguese(table)]}”. Download the "
            "worksheet again, in English or Portuguese, from an assignment graded in points."
        )
    return column


def _harmless(cell: str) -> str:
    """PHP takes a backslash before a quote as an escape, which fails the whole file."""
    return cell if cell == "-" else inert(cell.replace("\\", "&#92;"))
