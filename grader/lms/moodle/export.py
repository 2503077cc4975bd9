"""Moodle's offline grading worksheet, filled in."""

from datetime import datetime

from grader.lms.exporting import Export, Upload, may_replace, number_in
from grader.lms.matching import User, plain_number, score_for, superseded
from grader.lms.moodle.pages import feedback_zip
from grader.model import Grade, GraderError, Status, inert
from grader.model.files import csv_text
from grader.program.text import words
from grader.rosters import Stage, Table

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
    pages = feedback_zip(export, filled)
    worksheet_action, pages_action = _ACTIONS[_is_portuguese(export.roster.table)]
    steps = [
        "In the assignment's settings, turn on the offline worksheet and feedback files.",
        f"Choose “{worksheet_action}” and give it {export.folder / 'worksheet.csv'}. Moodle skips "
        "whoever was graded there since your worksheet was downloaded: for them, export from a "
        "new one.",
    ]
    if pages:
        steps.append(
            f"Only then choose {pages_action} and give it {export.folder / 'feedback.zip'}."
        )
    # Version 0.1 wrote the last, and it must not be uploaded by mistake.
    files = {"worksheet.csv": text.encode(), "feedback.zip": pages, "feedback-teams.zip": None}
    return Upload(files, len(filled), steps)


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
        if (old := number_in(row[mark])) is None:
            row[mark] = ""
        elif portuguese and row[mark].isascii():
            row[mark] = row[mark].strip().lstrip("'")
        else:  # In English it reads 8,5 as 8.
            row[mark] = plain_number(old)
    filled, skipped_zeros, reopened = [], [], []
    for user, grade in export.pairs:
        member = roster.members[user.id]
        row, index = rows[user.id], member.row
        if not (maximum := number_in(row[top])) or maximum < 0:
            raise GraderError(f"{table.where(index)}: “{row[top]}” is not a maximum grade.")
        score = score_for(export.lms, grade, maximum, notices)
        if words(unlocked[index]) in ("no", "nao"):
            notices.leave_out(grade, "the grade is locked or overridden in Moodle")
        elif member.stage is Stage.REOPENED and grade.status is not Status.GRADED:
            notices.leave_out(grade, "was reopened, and the zip lacks the earlier attempt")
        elif member.submitted_at and not member.stage and superseded(grade, member.submitted_at):
            notices.leave_out(
                grade, "handed in newer work than was graded; download and grade again"
            )
        elif may_replace(row[mark], grade, score, notices):
            if score == 0 and not row[mark] and words(row[modified]):
                skipped_zeros.append(grade.student.label)
            if member.stage is Stage.REOPENED:
                reopened.append(grade.student.label)
            row[mark] = plain_number(score)
            # Moodle skips a row that changed after this date, and cannot read its own dates.
            row[modified] = downloaded.isoformat(timespec="seconds")
            filled.append((user, grade))
    if skipped_zeros:
        notices.notes.append(
            "Moodle's importer skips a 0 where feedback was saved with no grade. "
            f"Enter it by hand for: {'; '.join(skipped_zeros)}."
        )
    if reopened:
        notices.notes.append(
            "The grade goes on a reopened attempt, and replaces any that the earlier one has, "
            f"for: {'; '.join(reopened)}."
        )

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
