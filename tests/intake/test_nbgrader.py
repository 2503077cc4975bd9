"""nbgrader's `submitted/` tree is a source, with its timestamps."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from intake_support import LIMITS, by_key, code, ipynb, write, zipped

from grader import intake
from grader.model import GraderError
from grader.rosters import Calendar

TIME = "2027-03-15 21:51:07.123456 UTC"


def tree(time=TIME):
    files = {}
    for student, assignment in [
        ("ana", "ps1"),
        ("ana", "Set 2"),
        ("bia", "ps1"),
        ("caio", "Set 2"),
    ]:
        files[f"{student}/{assignment}/p.ipynb"] = ipynb(f"{student} {assignment}")
        files[f"{student}/{assignment}/timestamp.txt"] = time
    return files


def find(source, id="ps1", **hints):
    calendar = Calendar(ZoneInfo("America/Los_Angeles"))
    return intake.find(source, LIMITS, None, intake.Hints(id, calendar=calendar, **hints))


def codes(found):
    return {key: code(submission) for key, submission in by_key(found).items()}


@pytest.mark.parametrize("form", ["itself", "its course", "a zip"])
def test_one_assignment_is_taken_from_each_students_folder(tmp_path, form):
    files = {f"submitted/{path}": content for path, content in tree().items()}
    course = write(tmp_path / "course", files | {"source/ps1/p.ipynb": ipynb("the solution")})
    sources = {"itself": course / "submitted", "its course": course}
    found = find(sources.get(form) or write(tmp_path / "all.zip", zipped(files)))
    assert codes(found) == {"ana": "ana ps1", "bia": "bia ps1"}
    assert found.submissions[0].submitted_at == datetime(2027, 3, 15, 21, 51, 7, tzinfo=UTC)
    assert found.notes == ("These have no folder ps1: caio.",)


def test_another_name_for_the_assignment_is_asked_for(tmp_path):
    source = write(tmp_path / "submitted", tree())
    assert [*codes(find(source, "set2"))] == ["ana", "caio"]
    with pytest.raises(GraderError, match="--subfolder. There are: Set 2, ps1"):
        find(source, "hw")
    assert [*codes(find(source, "hw", subfolder="ps1"))] == ["ana", "bia"]


@pytest.mark.parametrize("time", ["21:51:07", "14:51:07.5 PDT", "18:51:07.000000 -0300"])
def test_a_time_is_in_utc_unless_it_names_a_zone(tmp_path, time):
    found = find(write(tmp_path / "submitted", tree(f"2027-03-15 {time}\n")))
    assert found.submissions[0].submitted_at == datetime(2027, 3, 15, 21, 51, 7, tzinfo=UTC)


def test_a_zone_that_is_not_the_courses_is_not_guessed(tmp_path):
    found = find(write(tmp_path / "submitted", tree("2027-03-15 21:51:07 CST")))
    assert found.submissions[0].submitted_at is None and "CST" in found.time_errors[0]


def test_one_folder_copied_from_nbgrader_does_not_hide_the_rest_of_a_class(tmp_path):
    files = {
        "ana/ps1/p.py": "a",
        "ana/ps1/timestamp.txt": TIME,
        "bia/p.py": "b",
        "caio/x/p.py": "c",
    }
    assert codes(find(write(tmp_path / "submitted", files))) == {
        "ana": "a",
        "bia": "b",
        "caio": "c",
    }
