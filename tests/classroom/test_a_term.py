"""Runs that follow one another, with other sources and rosters, leave one right row a student."""

import pytest
from lab import grade_lab, hand_in, make_lab, module, rows

from grader.gradebook import Gradebook, Judgement, basis_of

WRONG = module(length="def length(v): return v @ v")


@pytest.fixture
def course(tmp_path):
    return make_lab(tmp_path)


def totals(course, source, *options, code=0):
    run = grade_lab(course, source, *options)
    assert run.returncode == code, run.stdout + run.stderr
    return {key: row["total"] for key, row in rows(course).items()}


def override(course, key):
    with Gradebook(course.gradebook) as book:
        basis = basis_of(book.latest("lab")[key], "length")
        mark = Judgement(task="length", student=key, points=0.5, max=1, basis=basis)
        book.record("lab", "override", [mark])


def test_a_roster_given_later_takes_over_rows_and_marks_and_is_remembered(course):
    roster = "student,login\n101,ana\n102,bia\n103,caio\n"
    hand_in(course.root, {"class/ana.py": WRONG, "bia.py": module(), "list.csv": roster})
    totals(course, "class"), totals(course, "bia.py")
    override(course, "ana")
    want = {"101": "7.5", "102": "8", "103": ""}
    assert totals(course, "class", "--roster", "list.csv") == want == totals(course, "class")
    assert sorted(page.stem for page in course.results("lab").glob("feedback/*")) == [*want]
    (course.root / "list.csv").unlink()
    assert totals(course, "class", code=2) == want


def test_a_teams_row_goes_to_its_members_and_not_to_whoever_has_its_number(course):
    worksheet = (
        "Identifier,Full name,Group,Grade\n"
        "Participant 11,Ana,Azul,\nParticipant 12,Bia,Azul,\nParticipant 37,Caio,Verde,\n"
    )
    hand_in(course.root, {"zip/Azul_37_assignsubmission_file/lab.py": WRONG, "w.csv": worksheet})
    assert totals(course, "zip") == {"37": "7"}
    override(course, "37")
    assert totals(course, "zip", "--roster", "w.csv") == {"11": "7.5", "12": "7.5", "37": ""}


def test_a_regrade_without_the_roster_keeps_an_extension(course):
    course.settings.write_text(
        'timezone = "UTC"\n[assignments.lab]\ndue = 2027-03-15T12:00:00\n'
        "late = { percent_per_day = 25 }\n"
    )
    roster = "student,submitted_at,due\nana,2027-03-17 10:00,2027-03-16 12:00\n"
    hand_in(course.root, {"class/ana.py": module(), "list.csv": roster})
    assert totals(course, "class", "--roster", "list.csv") == {"ana": "6"}
    assert totals(course, "class") == {"ana": "6"}
    hand_in(course.root, {"list.csv": "student\nana\n"})
    assert totals(course, "class") == {"ana": "6"}


def test_a_result_from_before_a_case_was_fixed_is_withheld_until_graded_again(course):
    hand_in(course.root, {"class/ana.py": module(), "bia.py": module()})
    totals(course, "class"), totals(course, "bia.py")
    hidden = course.secret("lab") / "hidden.py"
    hidden.write_text(hidden.read_text().replace("(2, 3, 40)", "(2, 3, 41)"))
    assert totals(course, "class", code=1) == {"ana": "8", "bia": ""}
    assert totals(course, "bia.py") == {"ana": "8", "bia": "8"}


def test_an_old_download_does_not_undo_a_resubmission_in_silence(course):
    hand_in(course.root, {"class/ana.py": WRONG, "ana.py": module()})
    said = [grade_lab(course, source).stdout for source in ("class", "ana.py", "class")]
    assert ["last graded for: ana." in text for text in said] == [False, False, True]
