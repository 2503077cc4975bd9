"""Blackboard's zip gives each student's last attempt, and the upload holds one column."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from intake_support import LIMITS, by_key, code, program, write, zipped
from lms_files import rows_of, save

from grader import intake
from grader.rosters import Calendar

ZONE = ZoneInfo("America/New_York")
COLUMN = "Lines [Total Pts: 20 Score] |77001"


def attempt(username, time, files, zone="EDT"):
    stem = f"Homework_101_{username}_attempt_2027-03-{time}"
    stored = {name: f"{stem}_{name.replace('ç', 'e7')}" for name in files}
    listed = "".join(f"\tOriginal filename: {a}\n\tFilename: {b}\n\n" for a, b in stored.items())
    receipt = (
        f"Name: Sample (Sam) Student ({username})\nAssignment: Homework_101\n"
        f"Date Submitted: Monday, March 15, 2027 9:51:07 PM {zone}\n\nFiles:\n{listed}"
    )
    return {f"{stem}.txt": receipt} | {stored[name]: text for name, text in files.items()}


def find(tmp_path, files, roster=None):
    hints = intake.Hints("hw", calendar=Calendar(ZONE))
    return intake.find(write(tmp_path / "gradebook.zip", zipped(files)), LIMITS, roster, hints)


def center(*cells, column=COLUMN):
    header = ["Last Name", "First Name", "Username", "Student ID", "Quiz [Total Pts: 3 Score] |7"]
    rows = [["Lima", "João", f"s_{n}", f"2027{n}", "1.00", cell] for n, cell in enumerate(cells)]
    return [[*header, column], *rows]


def test_each_username_gets_its_last_attempt_with_its_time_and_its_files_names(tmp_path):
    files = attempt("a_lima", "15-21-51-07", {"z.py": "old"})
    files |= attempt("a_lima", "16-08-00-00", {"solução.py": "new"})
    files |= attempt("2027001", "15-10-00-00", {"hw.py": "code"})
    files |= attempt("2027001", "17-10-00-00", {"report.pdf": "%PDF-"})
    found = find(tmp_path, files)
    handed = by_key(found)
    assert {key: code(one) for key, one in handed.items()} == {"a_lima": "new", "2027001": "code"}
    assert handed["a_lima"].submitted_at == datetime(2027, 3, 16, 8, tzinfo=ZONE)
    assert handed["2027001"].submitted_at == datetime(2027, 3, 15, 10, tzinfo=ZONE)
    assert program(handed["a_lima"]).filename == "solução.py"
    assert (found.kind, found.time_errors) == ("blackboard", ())
    assert "several attempts" in found.notes[0]


def test_without_receipts_numbers_in_the_title_do_not_make_it_canvass(tmp_path):
    files = {f"Homework_101_{n}_attempt_2027-03-15-21-51-07_hw.py": "x" for n in (2027001, 2027002)}
    assert [*by_key(find(tmp_path, files))] == ["2027001", "2027002"]


def test_without_receipts_the_roster_tells_where_the_username_starts(tmp_path):
    files = {f"Lista_s_{n}_attempt_2027-03-15-21-51-07_hw.py": "x" for n in (0, 1)}
    roster = intake.read_roster(save(tmp_path / "gc.csv", center("", "", "")))
    found = find(tmp_path, files, roster)
    assert [*by_key(found)] == ["s_0", "s_1"] and [s.key for s in found.missing] == ["s_2"]


def test_times_in_another_zone_than_the_courses_are_not_used(tmp_path):
    found = find(tmp_path, attempt("ana", "15-21-51-07", {"hw.py": "x"}, zone="PDT"))
    assert found.submissions[0].submitted_at is None and "in PDT" in found.time_errors[0]


@pytest.mark.parametrize(
    "encoding, delimiter", [("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t")]
)
def test_the_upload_has_only_those_who_get_a_grade(room, encoding, delimiter):
    room.record("blackboard", {"s_0": 2, "s_1": "missing", "s_2": "missing", "s_3": "error"})
    rows = center("Needs Grading", "", "Needs Grading", "")
    path = save(room.course.root / "gc.xls", rows, encoding, delimiter)
    code, said = room.run("export", "--to", "blackboard", "--roster", path, "--zero", "missing")
    assert code == 0 and "s_2: missing, but Blackboard shows" in said
    written = rows_of(room.folder / "blackboard" / "grades.csv")
    assert written == [["Username", COLUMN], ["s_0", "8"], ["s_1", "0"]]


@pytest.mark.parametrize("facts", ["Total Pts: 0 Text", "Total Pts: 20 Percentage"])
def test_a_column_that_does_not_show_points_is_refused(room, facts):
    room.record("blackboard", {"s_0": 2})
    path = save(room.course.root / "gc.csv", center("", column=f"Lines [{facts}] |77001"))
    assert "not a score" in room.run("export", "--to", "blackboard", "--roster", path)[1]
