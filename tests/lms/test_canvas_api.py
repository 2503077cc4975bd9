"""What Canvas does by itself: automatic zeros, resubmissions, posting and its test student."""

from datetime import UTC, datetime

from lms_servers import NOON

from grader import intake
from grader.model import Lateness, Limits


def test_a_zips_grade_does_not_go_to_newer_attachments(room, canvas):
    room.record("canvas", {"1": 2, "2": 2}, lateness=Lateness(file_ids=("990451",)))
    canvas.users[1].files = canvas.users[2].files = {"lines.py": b"x"}
    canvas.users[2].first_file_id = 990777
    assert "2: handed in newer work" in room.run("push", canvas.url, "--yes")[1]
    assert canvas.scores() == [4, None, None]


def test_its_automatic_zero_is_replaced_and_a_persons_is_not(room, canvas):
    room.record("canvas", {"1": 2, "2": 2})
    canvas.users[1].score, canvas.users[1].grader, canvas.users[2].score = 0, None, 0
    room.run("push", canvas.url, "--yes")
    assert canvas.scores() == [4, 0, None]


def test_a_resubmission_with_the_same_score_is_graded_again(room, canvas):
    room.record("canvas", {"1": 2})
    room.run("push", canvas.url, "--yes")
    canvas.users[1].resubmitted = True
    assert "stays 4, for a new attempt" in room.run("push", "--yes")[1]
    assert not canvas.users[1].resubmitted and len(canvas.users[1].comments) == 1


def test_its_late_penalty_stands_where_ours_took_nothing(room, canvas):
    room.record("canvas", {"1": 2})
    canvas.users[1].deducted = 1
    assert "takes off 1 for lateness" in room.run("push", canvas.url, "--yes")[1]
    assert canvas.users[1].deducted == 1


def test_a_post_policy_that_hides_the_grades_is_mentioned_once(room, canvas):
    room.record("canvas", {"1": 2, "2": 2})
    canvas.settings["post_manually"] = True
    assert room.run("push", canvas.url, "--yes")[1].count("Post grades") == 1


def test_moderation_is_named_as_the_cause(room, canvas):
    room.record("canvas", {"1": 2})
    canvas.settings["moderated_grading"] = True
    code, said = room.run("push", canvas.url, "--yes")
    assert code == 2 and "moderated" in said and canvas.writes() == 0


def test_pull_leaves_out_the_test_student_and_reads_overrides(room, canvas):
    canvas.test_students, canvas.settings["due_at"] = [3], "2027-03-14T12:00:00Z"
    for user in canvas.users.values():
        user.files = {"lines.py": b"x"}
    canvas.users[2].due = NOON
    assert "Students: 2" in room.run("pull", canvas.url)[1]
    found = intake.find(room.folder / "pulled", Limits())
    assert [one.due for one in found.submissions] == [None, datetime.fromtimestamp(NOON, UTC)]
