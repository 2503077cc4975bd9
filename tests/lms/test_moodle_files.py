"""The worksheet and the feedback zip come out as Moodle's importers need them."""

import os
from datetime import UTC, datetime

import pytest
from lms_files import ENGLISH, PORTUGUESE, moodle_imports, moodle_takes, participant, rows_of, save

from grader.model import Lateness


def export(room, rows, *flags, header=PORTUGUESE, **saving):
    path = save(room.course.root / "notas.csv", [header, *rows], **saving)
    return room.run("export", "--to", "moodle", "--roster", path, *flags)


def worksheet(room):
    return room.folder / "moodle" / "worksheet.csv"


def pages(room):
    return moodle_takes(room.folder / "moodle" / "feedback.zip")


@pytest.mark.parametrize(
    "encoding, delimiter", [("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t")]
)
def test_grades_are_scaled_after_the_penalty_however_excel_saved_it(room, encoding, delimiter):
    room.record("moodle", {"11": 2, "12": 1}, lateness=Lateness(penalty=0.25))
    rows = [participant(id, "João Araújo", maximum="12,50") for id in (12, 11)]
    code, said = export(room, rows, encoding=encoding, delimiter=delimiter)
    assert code == 0 and said.index("worksheet.csv") < said.index("feedback.zip")
    assert moodle_imports(worksheet(room)) == {"11": 3.75, "12": 1.875}
    assert pages(room) == {"11": room.page("11"), "12": room.page("12")}


def test_other_rows_stay_and_no_comment_can_be_erased_or_flattened(room):
    room.record("moodle", {"11": 2})
    other = participant(12, "Bia", grade="7,50", comment="Muito bom")
    export(room, [participant(11, "Ana", comment="Fale comigo"), other])
    header, _, kept = rows_of(worksheet(room))
    assert header == PORTUGUESE[:-1] and kept == other[:-1]


def test_an_earlier_grade_is_not_stale_but_one_given_after_the_download_is(room):
    room.record("moodle", {"11": 2})
    assert "4 will replace 7.5" in export(room, [participant(11, grade="7,50")])[1]
    os.utime(room.course.root / "notas.csv", (10**9, 10**9))
    assert room.run("export", "--to", "moodle")[0] == 0
    assert moodle_imports(worksheet(room), graded_at=10**9 - 3600) == {"11": 4}
    assert moodle_imports(worksheet(room), graded_at=10**9 + 3600) == {}


def test_in_english_a_decimal_comma_or_a_dash_changes_nobodys_grade(room):
    room.record("moodle", {"11": 2})
    rows = [participant(11), participant(12, grade="8,5"), participant(13, grade="-")]
    export(room, [[f"Participant {row[0][12:]}", *row[1:]] for row in rows], header=ENGLISH)
    assert moodle_imports(worksheet(room), ENGLISH) == {"11": 4, "12": 8.5}


@pytest.mark.parametrize("name", ["Ana, \\", 'a\\"b', "=cmd|x", ".a_b/c", "~", "李雷", "@SUM(1)"])
def test_no_name_breaks_the_import_or_runs_as_a_formula(room, name):
    room.record("moodle", {"11": 2})
    export(room, [participant(11, name)])
    assert moodle_imports(worksheet(room)) == {"11": 4} and list(pages(room)) == ["11"]
    assert not rows_of(worksheet(room))[1][1].startswith(("=", "@"))


def test_rows_that_are_not_graded_are_listed_and_zeros_need_asking(room):
    statuses = {"12": "missing", "13": "unreadable", "14": "error", "15": "needs-review"}
    room.record("moodle", {"11": 2, **statuses, "16": "missing", "99": 1})
    rows = [*map(participant, range(11, 16)), participant(16, grade="6,00")]
    said = export(room, rows)[1]
    assert all(f"{key}: {status}" in said for key, status in statuses.items())
    assert "99: not in notas.csv" in said
    assert moodle_imports(worksheet(room), graded_at=10**9) == {"11": 4}
    said = export(room, rows, "--zero", "missing", "--zero", "unreadable")[1]
    assert moodle_imports(worksheet(room)) == {"11": 4, "12": 0, "13": 0, "16": 6}
    assert "16: missing, but has 6" in said and list(pages(room)) == ["11"]


def test_a_grade_in_scientific_form_is_kept_from_a_zero(room):
    room.record("moodle", {"11": 2, "12": "missing"})
    export(room, [participant(11), participant(12, grade="8,50E+00")], "--zero", "missing")
    assert moodle_imports(worksheet(room)) == {"11": 4, "12": 8.5}


def test_an_error_cannot_be_asked_into_a_zero(room):
    with pytest.raises(SystemExit):
        export(room, [participant(11)], "--zero", "error")


def test_a_locked_grade_is_listed_and_gets_no_page(room):
    room.record("moodle", {"11": 2, "12": 2})
    assert (
        "11: the grade is locked"
        in export(room, [participant(11, unlocked="Não"), participant(12)])[1]
    )
    assert moodle_imports(worksheet(room)) == {"12": 4} and list(pages(room)) == ["12"]


def test_no_grade_falls_outside_the_range_that_moodle_would_skip(room):
    room.record("moodle", {"11": 6, "12": -1})
    assert "cut to Moodle's maximum" in export(room, [participant(11), participant(12)])[1]
    assert moodle_imports(worksheet(room)) == {"11": 10, "12": 0}


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("Nota máxima", "Escala", "on a scale"),
        ("Última modificação (nota)", "Data", "no column “Última modificação (nota)”"),
        ("Identificador", "Aluno", "is not Moodle's grading worksheet"),
    ],
)
def test_a_worksheet_that_cannot_be_filled_is_refused(room, old, new, cause):
    room.record("moodle", {"11": 2})
    header = [new if heading == old else heading for heading in PORTUGUESE]
    code, said = export(room, [participant(11)], header=header)
    assert code == 2 and cause in said and not worksheet(room).exists()


def test_another_assignments_worksheet_is_refused_even_if_it_was_the_roster(room):
    room.record("moodle", {"11": 2, "21": "missing"}, ids={"11": ("202721",)})
    code, said = export(room, [participant(21)], "--zero", "missing")
    assert code == 2 and "another assignment" in said


def test_our_own_output_is_not_taken_for_a_download(room):
    room.record("moodle", {"11": 2})
    export(room, [participant(11)])
    assert room.run("export", "--to", "moodle", "--roster", worksheet(room))[0] == 2


def test_a_teams_id_is_never_taken_for_a_students(room):
    room.record("moodle", {"11": 2}, name={"11": "Azul"})
    code, said = export(room, [[*participant(11, "Ana"), "Verde"]], header=[*PORTUGUESE, "Grupo"])
    assert code == 2 and "graded with --roster" in said


def test_two_submissions_of_one_student_are_both_left_out(room):
    room.record("plain", {"202711": 2, "11": 1, "202712": 1}, name={"11": "Ana"})
    assert export(room, [participant(11, "Ana"), participant(12)])[1].count("is also Ana's") == 2
    assert moodle_imports(worksheet(room)) == {"12": 2}


def export_teams(room, points, group_ids):
    """Azul is 11 and 12, Verde is 13, and 14 is in no team."""
    groups = {"11": "Azul", "12": "Azul", "13": "Verde", "14": "Grupo padrão"}
    names = {key: f"Aluno {key}" for key in groups}
    numbers = dict(zip(groups, group_ids, strict=True))
    outcomes = dict(zip(groups, points, strict=True))
    room.record("moodle", outcomes, name=names, group=groups, group_id=numbers)
    rows = [[*participant(key, names[key]), group] for key, group in groups.items()]
    return export(room, rows, header=[*PORTUGUESE, "Grupo"])[1]


def test_a_teams_page_goes_by_its_group_id_even_if_that_is_a_participants(room):
    said = export_teams(room, [2, 2, 1, 1], ["13", "13", "11", "0"])
    found = pages(room)
    assert list(found) == ["13", "11"] and b"Azul" in found["13"] and b"Verde" in found["11"]
    assert b"Aluno 1" not in found["13"]
    assert "No page for Aluno 14" in said and "in no team" in said
    assert [path.name for path in room.folder.glob("moodle/*.zip")] == ["feedback.zip"]


def test_a_team_gets_no_page_if_its_number_is_unknown_or_its_grades_differ(room):
    said = export_teams(room, [2, 1, 1, 1], ["37", "37", "", "0"])
    assert "marks differ" in said and "the number of Verde" in said
    assert not list(room.folder.glob("moodle/*.zip")) and len(moodle_imports(worksheet(room))) == 4


def test_zeros_that_the_importer_will_skip_are_listed(room):
    room.record("moodle", {"11": 0, "12": 0, "13": 0})
    commented = participant(12, comment="Veja a aula 2")
    commented[7] = "sábado, 2 jan. 2027, 12:33"
    said = export(room, [participant(11), commented, participant(13, grade="3,00")])[1]
    assert "by hand for: 12." in said


def test_a_reopened_attempt_is_no_newer_work_and_never_a_zero(room):
    handed_in = Lateness(submitted_at=datetime(2027, 3, 1, tzinfo=UTC))
    room.record("moodle", {"11": 2, "12": "missing"}, lateness=handed_in)
    rows = [[*participant(id), "15 mar. 2027, 21:51"] for id in (11, 12)]
    rows[0][3] = rows[1][3] = "Reaberto -  - "
    header = [*PORTUGUESE, "Última modificação (envio)"]
    assert "12: was reopened" in export(room, rows, "--zero", "missing", header=header)[1]
    assert moodle_imports(worksheet(room)) == {"11": 4}
