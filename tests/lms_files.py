"""Sample downloads from Moodle and Canvas, and what their importers make of an upload."""

import csv
import io
import re
import zipfile
from datetime import datetime

PORTUGUESE = [
    "Identificador",
    "Nome completo",
    "Número de identificação",
    "Status",
    "Nota",
    "Nota máxima",
    "Nota pode ser alterada",
    "Última modificação (nota)",
    "Comentários de feedback",
]
ENGLISH = [
    "Identifier",
    "Full name",
    "ID number",
    "Status",
    "Grade",
    "Maximum Grade",
    "Grade can be changed",
    "Last modified (grade)",
    "Feedback comments",
]


def participant(id, name="", *, grade="", maximum="10,00", unlocked="Sim", comment=""):
    date = "segunda-feira, 15 mar. 2027, 21:51" if grade else "-"
    status = "Enviado para avaliação -  - "
    return [f"Participante{id}", name, f"2027{id}", status, grade, maximum, unlocked, date, comment]


def gradebook(*students, title="Lines", points="20.00"):
    """From (id, name, the cell of this assignment)."""
    return [
        [
            "Student",
            "ID",
            "SIS User ID",
            "Section",
            "Quiz (5500)",
            f"{title} (5501)",
            "Final Score",
        ],
        ["", "", "", "", "", "Manual Posting", ""],
        ["    Points Possible", "", "", "", "3.00", points, "(read only)"],
        *([name, id, f"2027{id}", "A; B", "1.00", cell, "33.33"] for id, name, cell in students),
    ]


def save(path, rows, encoding="utf-8-sig", delimiter=","):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def moodle_imports(path, header=PORTUGUESE, graded_at=0):
    """The grades that the importer would save, by participant id, if all were last graded then."""
    assert '\\"' not in path.read_text(encoding="utf-8-sig")
    found, *rows = rows_of(path)
    assert {len(row) for row in rows} == {len(found)}
    identifier, mark, modified = (found.index(header[n]) for n in (0, 4, 7))
    saved = {}
    for row in rows:
        try:
            seen = datetime.fromisoformat(row[modified]).timestamp()
        except ValueError:
            seen = 0
        text = row[mark].replace(",", ".") if header is PORTUGUESE else row[mark]
        if text and graded_at <= seen + 60:
            saved[row[identifier][12:]] = float(re.match(r"[\d.]*", text)[0] or 0)
    return saved


def moodle_takes(path):
    """The pages that the strictest importer would hand out, by id."""
    pages = {}
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            _, id, *rest = name.split("_", 4)
            assert rest == ["assignsubmission", "file", "feedback.html"] and id not in pages
            assert name.isascii() and name[0].isalnum() and "/" not in name
            pages[id] = archive.read(name)
    return pages


def zip_of(path, files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    path.write_bytes(buffer.getvalue())
    return path
