"""The file for Canvas touches one assignment, and only those who were graded."""

import pytest
from lms_files import gradebook, rows_of, save

ANA = ("11", "Araújo, Ana", "")


def export(room, rows, *flags, **saving):
    path = save(room.course.root / "grades.csv", rows, **saving)
    return room.run("export", "--to", "canvas", "--roster", path, *flags)


def written(room):
    return rows_of(room.folder / "canvas" / "gradebook.csv")


@pytest.mark.parametrize(
    "encoding, delimiter, points", [("utf-8", ",", "12.50"), ("cp1252", ";", "12,5")]
)
def test_it_holds_one_column_and_no_row_that_would_erase_a_grade(room, encoding, delimiter, points):
    room.record("canvas", {"11": 2, "12": "missing", "13": 2, "14": 2})
    others = [("12", "Bia", "9"), ("13", "Caio", "EX"), ("14", "Davi", "N/A"), ("15", "Eva", "3")]
    rows = gradebook(ANA, *others, points=points)
    said = export(room, rows, encoding=encoding, delimiter=delimiter)[1]
    assert written(room) == [
        ["Student", "ID", "Section", "Lines (5501)"],
        ["Araújo, Ana", "11", "A, B", "5"],
    ]
    assert "12: missing" in said and "13: excused" in said and "14: not assigned" in said


def test_a_title_that_differs_is_asked_for_once_and_never_proposed_as_new(room):
    room.record("canvas", {"11": 2})
    rows = gradebook(ANA, title="Lista 1 (Final Score)")
    code, said = export(room, rows)
    assert code == 2 and "--column" in said and "Lista 1 (Final Score) (5501)" in said
    assert export(room, rows, "--column", "Nowhere")[0] == 2
    assert export(room, rows, "--column", "5501")[0] == 0
    assert room.run("export", "--to", "canvas")[0] == 0
    assert written(room)[0][3] == "Lista 1 (Score) (5501)"


def test_two_assignments_of_one_title_are_not_guessed_between(room):
    room.record("canvas", {"11": 2})
    rows = gradebook(ANA)
    rows[0][4] = "Lines (5500)"
    assert "2 columns" in export(room, rows)[1]


@pytest.mark.parametrize("points", ["", "0.00", "1,000.00"])
def test_with_no_sure_maximum_nothing_is_scaled(room, points):
    room.record("canvas", {"11": 2})
    assert "no Points Possible" in export(room, gradebook(ANA, points=points))[1]


def test_moodles_ids_are_never_taken_for_canvass(room):
    room.record("moodle", {"11": 2})
    assert "mean other people" in export(room, gradebook(ANA))[1]


def test_a_name_stays_text(room):
    room.record("canvas", {"11": 2})
    export(room, gradebook(("11", "=1+1", "")))
    assert written(room)[1][0] == "'=1+1"


def test_without_a_roster_it_says_which_file_it_needs(room):
    room.record("canvas", {"11": 2})
    assert "Canvas's gradebook export with --roster" in room.run("export", "--to", "canvas")[1]


def test_the_order_of_the_columns_does_not_matter(room):
    room.record("canvas", {"11": 2})
    export(room, [row[::-1] for row in gradebook(ANA)])
    assert written(room)[1] == ["Araújo, Ana", "11", "A, B", "8"]
