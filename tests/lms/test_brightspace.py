"""Brightspace's names are joined to the roster only where there is no doubt."""

from datetime import UTC, datetime

import pytest
from intake_support import LIMITS, by_key, code, write, zipped
from lms_files import rows_of, save

from grader import intake
from grader.model import GraderError
from grader.rosters import Calendar

ITEM = "Lines Points Grade <Numeric MaxPoints:20 Weight:5>"
HEADER = ["OrgDefinedId", "Username", "Last Name", "First Name", ITEM, "End-of-Line Indicator"]
ROWS = [
    ["#007", "#a.lima", "D'Ávila", "Ana", "", "#"],
    ["#60412", "#joao1", "Silva", "João", "", "#"],
    ["#2027003", "#joao2", "Silva", "João", "", "#"],
    ["", "#demo", "Reis", "Caio", "", "#"],
]


def find(tmp_path, files, rows=None):
    roster = rows and intake.read_roster(save(tmp_path / "grades.csv", rows))
    source = write(tmp_path / "all.zip", zipped({"index.html": "<html>", **files}))
    return intake.find(source, LIMITS, roster, intake.Hints("hw", calendar=Calendar(UTC)))


def handed_in(*people):
    return {f"{number}-88110 - {name} - Mar 15, 2027 951 PM/hw.py": "x" for number, name in people}


@pytest.mark.parametrize("joint", ["/", " - "])
@pytest.mark.parametrize(
    "time", ["Mar 15, 2027 1205 AM", "Mar 15, 2027 12:05 AM", "15 de março de 2027 0005"]
)
def test_the_last_attempt_is_found_by_its_time_and_not_by_its_name(tmp_path, joint, time):
    files = {
        f"60412-88110 - Ana Lima - {time}{joint}hw - 2027 1200 - v2.py": "new",
        f"60412-88110 - Ana Lima - Mar 9, 2027 951 PM{joint}hw.py": "old",
    }
    [submission] = find(tmp_path, files).submissions
    assert (submission.students[0].key, code(submission)) == ("d2l-60412", "new")
    assert submission.submitted_at == datetime(2027, 3, 15, 0, 5, tzinfo=UTC)


def test_attempts_that_cannot_be_put_in_order_are_refused(tmp_path):
    files = {f"1-8 - Ana Lima - {day} mars 2027 2151/hw.py": "x" for day in (9, 15)}
    with pytest.raises(GraderError, match="to English"):
        find(tmp_path, files)


def test_a_unique_name_is_joined_and_listed_and_a_namesake_is_not(tmp_path):
    files = handed_in((60412, "Ana DAvila"), (60413, "João Silva"))
    found = find(tmp_path, files, [HEADER, *ROWS])
    assert [*by_key(found)] == ["007", "d2l-60413"]
    assert [student.key for student in found.missing] == ["60412", "2027003", "demo"]
    assert "Ana DAvila = 007" in found.notes[0] and "d2l-60413 (João Silva)" in found.notes[1]


def test_two_of_one_name_in_the_zip_are_not_joined_to_the_rosters_one(tmp_path):
    found = find(tmp_path, handed_in((1, "Caio Reis"), (2, "Caio Reis")), [HEADER, *ROWS])
    assert [*by_key(found)] == ["d2l-1", "d2l-2"]


def test_an_id_column_settles_namesakes_and_their_rows_move(tmp_path):
    files = handed_in((1, "João Silva"), (2, "João Silva"))
    before = find(tmp_path, files, [HEADER, *ROWS]).students
    rows = [
        [*row, id] for row, id in zip([HEADER, *ROWS], ["id", "", "d2l-2", "", ""], strict=True)
    ]
    owners = intake.new_owners(before, find(tmp_path, files, rows))
    assert {old: new.key for old, [new] in owners.items()} == {"d2l-1": "2027003", "d2l-2": "60412"}


@pytest.mark.parametrize(
    "encoding, delimiter", [("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t")]
)
def test_the_upload_has_both_ids_one_item_and_the_end_of_line(room, encoding, delimiter):
    room.record("brightspace", {"007": 2, "demo": "missing"})
    path = save(room.course.root / "grades.csv", [HEADER, *ROWS], encoding, delimiter)
    assert room.run("export", "--to", "brightspace", "--roster", path, "--zero", "missing")[0] == 0
    assert rows_of(room.folder / "brightspace" / "grades.csv") == [
        ["OrgDefinedId", "Username", "Lines Points Grade", "End-of-Line Indicator"],
        ["#007", "#a.lima", "8", "#"],
        ["", "#demo", "0", "#"],
    ]


def test_nobody_gets_a_zero_while_some_work_has_no_owner(room):
    room.record("brightspace", {"007": 2, "d2l-60412": 2, "60412": "missing"})
    path = save(room.course.root / "grades.csv", [HEADER, *ROWS])
    said = room.run("export", "--to", "brightspace", "--roster", path, "--zero", "missing")[1]
    assert "d2l-60412 may be theirs" in said
    assert [row[0] for row in rows_of(room.folder / "brightspace" / "grades.csv")[1:]] == ["#007"]


def test_a_roster_with_a_spaced_heading_and_a_row_of_totals_reads_as_a_clean_one(tmp_path):
    edited = [["Org Defined ID", *HEADER[1:]], *ROWS, ["Total", "", "", "", "12", ""]]
    clean, saved = (
        intake.read_roster(save(tmp_path / "g.csv", r)) for r in ([HEADER, *ROWS], edited)
    )
    assert saved.students == clean.students and len(clean.students) == 4
