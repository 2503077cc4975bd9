"""A pull writes a folder that grades as it is, and loses nobody's work."""

import csv
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from lms_servers import DROP, NOON, TOKEN

from grader import intake
from grader.lms.pulled import safe_paths
from grader.model import Limits


def contents(room):
    folder = room.folder / "pulled"
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.glob("[!.]*/**/*")
        if path.is_file()
    }


def test_the_folder_carries_files_ids_times_and_who_is_missing(room, site):
    site.users[1].files, site.users[3].files = {"lines.py": b"one"}, {"ação.py": b"three"}
    assert "Submissions: 2" in room.run("pull", site.url)[1]
    assert contents(room) == {f"{site.key(1)}/lines.py": b"one", f"{site.key(3)}/ação.py": b"three"}
    found = intake.find(room.folder / "pulled", Limits())
    assert found.kind == site.kind and [s.key for s in found.missing] == [site.key(2)]
    assert {s.students[0].ids: s.submitted_at for s in found.submissions} == dict.fromkeys(
        [("2027001",), ("2027003",)], datetime.fromtimestamp(NOON, UTC)
    )
    assert not site.store.saw_token()
    assert not any(TOKEN.encode() in request.raw.partition(b"\n")[0] for request in site.requests)


def test_a_second_pull_fetches_only_what_changed_and_drops_what_was_replaced(room, site):
    for user in site.users.values():
        user.files = {"old.py": b"old"}
    room.run("pull", site.url)
    site.users[2].files, site.users[3].files = {"new.py": b"new"}, {}
    assert "New or changed: 1" in room.run("pull")[1] and len(site.store.requests) == 4
    assert contents(room) == {f"{site.key(1)}/old.py": b"old", f"{site.key(2)}/new.py": b"new"}


def test_a_pull_that_is_cut_off_leaves_the_folder_as_it_was_and_resumes(room, site):
    site.users[1].files = {"a.py": b"first"}
    room.run("pull", site.url)
    before = contents(room)
    site.users[1].files, site.users[2].files = {"a.py": b"second"}, {"b.py": b"other"}
    site.store.fault = lambda request, answer: DROP if answer() == b"other" else answer()
    assert room.run("pull")[0] == 2 and contents(room) == before
    site.store.fault, site.store.requests = None, []
    assert room.run("pull")[0] == 0 and len(site.store.requests) == 1
    assert sorted(contents(room).values()) == [b"other", b"second"]


def test_a_file_that_cannot_be_had_is_listed_and_its_student_is_not_missing(room, site):
    site.users[1].files, site.users[2].files = {"a.py": b"gone"}, {"a.py": b"here"}
    error = b'{"error": "No such file", "errorcode": "filenotfound"}'
    site.store.fault = lambda request, answer: error if answer() == b"gone" else answer()
    code, said = room.run("pull", site.url)
    assert code == 1 and "Not downloaded (1)" in said
    assert set(contents(room)) == {f"{site.key(1)}/NOT-DOWNLOADED.txt", f"{site.key(2)}/a.py"}
    room.run("grade", room.folder / "pulled")
    room.run("push", "--yes", "--zero", "unreadable")
    assert site.scores()[0] is None
    site.store.fault = None
    assert room.run("pull")[0] == 0 and sorted(contents(room).values()) == [b"gone", b"here"]


def test_a_submission_over_the_limit_is_not_fetched(room, site):
    with (room.course.public("lines") / "spec.py").open("a") as spec:
        spec.write("\nfrom grader import Limits\nLIMITS = Limits(submission=10)\n")
    site.users[1].files = {"a.py": b"123456", "b.py": b"123456"}
    assert "over the limit" in room.run("pull", site.url)[1] and site.store.requests == []


def test_names_from_the_lms_stay_text_and_stay_inside(room, site):
    site.users[1].name = "=1+1"
    site.users[1].files = {"../../a.py": b"1", "..\\a.py": b"2"}
    room.run("pull", site.url)
    assert contents(room) == {f"{site.key(1)}/a.py": b"1", f"{site.key(1)}/a (2).py": b"2"}
    with (room.folder / "pulled" / "roster.csv").open(encoding="utf-8") as roster:
        assert next(csv.DictReader(roster))["name"] == "'=1+1"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text("aA./\\\0 é:", max_size=7) | st.just("é" * 300 + ".py"), max_size=6))
def test_any_names_become_as_many_files_inside_the_folder(names):
    with tempfile.TemporaryDirectory() as scratch:
        for path in safe_paths(names):
            assert Path(scratch, path).resolve().is_relative_to(Path(scratch).resolve())
            Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, path).touch()
        assert sum(path.is_file() for path in Path(scratch).rglob("*")) == len(names)


def test_a_folder_with_other_files_or_from_another_assignment_is_left_alone(room, moodle, canvas):
    assert "holds other files" in room.run("pull", moodle.url, "--into", room.course.root)[1]
    room.run("pull", moodle.url)
    assert "was pulled from" in room.run("pull", canvas.url)[1]


def test_moodle_keys_last_whether_or_not_participant_ids_exist_yet(room, moodle):
    moodle.users[1].files, moodle.users[1].participant = {"a.py": b"1"}, None
    room.run("pull", moodle.url)
    moodle.users[1].participant = 2
    room.run("pull")
    assert contents(room) == {"user1/a.py": b"1"}
    room.record("moodle", {"user1": 2, "1": 1})
    room.run("push", "--yes")
    assert moodle.scores() == [4, None, 2]


def test_a_moodle_teams_files_go_to_each_member(room, moodle):
    moodle.settings["teamsubmission"] = 1
    moodle.users[1].group = moodle.users[2].group = 3
    moodle.users[1].files = {"a.py": b"team"}
    room.run("pull", moodle.url)
    assert contents(room) == {"2/a.py": b"team", "3/a.py": b"team"}


def test_a_moodle_file_on_another_host_is_asked_for_without_the_token(room, moodle):
    moodle.users[1].files = {"a.py": b"1"}
    plugin = moodle.file_plugin({"a.py": b"1"})
    plugin["fileareas"][0]["files"][0]["fileurl"] = f"{moodle.store.root}/0"
    moodle.file_plugin = lambda files: plugin if files else {"type": "file"}
    room.run("pull", moodle.url)
    assert contents(room) == {"2/a.py": b"1"} and not moodle.store.saw_token()
