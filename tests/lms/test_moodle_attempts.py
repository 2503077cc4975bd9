"""Moodle's extensions, attempts and hidden grades, through its web services."""

from datetime import UTC, datetime

import pytest
from lms_servers import DAY, NOON

from grader import intake
from grader.model import Lateness, Limits

WORK = {"lines.py": b"first"}


def pulled(room, moodle):
    assert room.run("pull", moodle.url)[0] == 0
    found = intake.find(room.folder / "pulled", Limits())
    return {one.students[0].key: one for one in found.submissions}


def push(room, moodle, points, *flags):
    """Pushes `points`, for user 1's work as it now is."""
    lateness = Lateness(submitted_at=pulled(room, moodle)["2"].submitted_at)
    room.record("moodle", {"2": points}, lateness=lateness)
    code, said = room.run("push", "--yes", *flags)
    assert code == 0, said
    return said


def moment(time):
    return datetime.fromtimestamp(time, UTC)


def test_pull_reads_extensions_and_overrides_but_not_the_common_deadline(room, moodle):
    moodle.settings["duedate"] = NOON - DAY
    for user in moodle.users.values():
        user.files = WORK
    moodle.users[1].extension, moodle.users[2].due = NOON + 60, NOON + 120
    dues = {key: one.due for key, one in pulled(room, moodle).items()}
    assert dues == {"2": moment(NOON + 60), "3": moment(NOON + 120), "1": None}
    moodle.users[3].due = 0  # An override that lifts the deadline.
    assert pulled(room, moodle)["1"].due == moment(NOON)


def test_one_members_extension_is_the_whole_teams(room, moodle):
    moodle.settings["teamsubmission"] = 1
    moodle.users[1].group = moodle.users[2].group = 3
    moodle.users[1].files, moodle.users[2].extension = WORK, NOON + 60
    assert [one.due for one in pulled(room, moodle).values()] == [moment(NOON + 60)] * 2


@pytest.mark.parametrize("draft", [{}, {"lines.py": b"unfinished"}])
def test_work_that_was_reopened_before_grading_still_counts_and_is_on_time(room, moodle, draft):
    user = moodle.users[1]
    user.files = WORK
    pulled(room, moodle)
    user.reopen()
    user.files, user.status = draft, "draft"
    assert pulled(room, moodle)["2"].submitted_at == moment(NOON)
    assert (room.folder / "pulled/2/lines.py").read_bytes() == b"first"
    room.record("moodle", {"2": "missing"})
    assert "newer work" in room.run("push", "--yes", "--zero", "missing")[1]
    push(room, moodle, 2)
    assert user.score == 4  # On the latest attempt: no other reaches the gradebook.


@pytest.mark.parametrize("points", [1, 2])
def test_a_new_attempt_gets_its_own_grade_even_if_it_is_the_same(room, moodle, points):
    user = moodle.users[1]
    user.files = WORK
    push(room, moodle, 1)
    user.reopen()
    user.files = {"lines.py": b"second"}
    push(room, moodle, points)
    assert (user.earlier[0].score, user.score) == (2, 2 * points)
    assert moodle.pages(1) == [room.page("2")]


def test_a_persons_grade_for_an_earlier_attempt_is_replaced_only_when_asked(room, moodle):
    user = moodle.users[1]
    user.files, user.score = WORK, 9
    user.reopen()
    user.files = WORK
    assert "set to 9" in push(room, moodle, 2) and user.score is None
    assert "9 → 4" in push(room, moodle, 2, "--overwrite") and user.score == 4


def test_automatic_reopening_costs_one_attempt_however_often_it_is_pushed(room, moodle):
    moodle.settings["attemptreopenmethod"] = "automatic"
    user = moodle.users[1]
    user.files, moodle.users[2].extension = WORK, NOON + 2 * DAY
    assert "Sent and read back: 1" in push(room, moodle, 2)
    assert "Sent and read back: 1" in push(room, moodle, 2, "--early-feedback")
    assert "Already there: 1" in push(room, moodle, 2, "--early-feedback")
    assert [(a.score, [*a.feedback.values()]) for a in user.earlier] == [(4, [room.page("2")])]
    user.files, user.status = WORK, "draft"
    assert "is drafting a new attempt" in push(room, moodle, 1) and len(user.earlier) == 1


def test_a_team_that_reopens_automatically_loses_one_attempt_and_no_comment(room, moodle):
    moodle.settings |= {"attemptreopenmethod": "automatic", "teamsubmission": 1}
    ana, bia = moodle.users[1], moodle.users[2]
    ana.group = bia.group = 3
    ana.files = bia.files = WORK
    room.record("moodle", {"2": 2, "3": 2}, group=dict.fromkeys("23", "Equipe 3"))
    ana.comment, bia.comment = ("See me", 1), ("And me", 1)
    assert "a teammate has feedback" in room.run("push", moodle.url, "--yes")[1]
    assert moodle.writes() == 0
    ana.comment = bia.comment = ("", 1)
    assert room.run("push", "--yes")[0] == 0
    assert [[a.score for a in user.earlier] for user in (ana, bia)] == [[4], [4]]
    assert [*bia.earlier[0].feedback.values()] == [room.page("3")]


def test_a_locked_grade_keeps_its_feedback_too(room, moodle):
    moodle.users[1].files = WORK
    push(room, moodle, 2)
    moodle.users[1].locked = True
    assert "locked" in push(room, moodle, 1, "--overwrite") and moodle.writes() == 1


def test_blind_marking_shows_no_score_until_identities_are_revealed(room, moodle):
    moodle.settings["blindmarking"], user = 1, moodle.users[1]
    user.files = WORK
    assert "reveal identities" in push(room, moodle, 2)
    assert (user.score, user.comment[0], user.feedback) == (4, "", {})
    moodle.settings["revealidentities"] = 1
    push(room, moodle, 2)
    assert "2 of 5" in user.comment[0] and moodle.pages(1) == [room.page("2")]


def test_with_feedback_files_off_it_says_that_no_page_is_sent(room, moodle):
    moodle.plugins, moodle.users[1].files = ["comments"], WORK
    assert "No page is sent" in push(room, moodle, 2)
