"""A push can be repeated or cut off, and never undoes a person's work unasked."""

import io
from datetime import UTC, datetime

import pytest
from filelock import FileLock
from lms_servers import DROP, NOON, TOKEN

from grader.model import Lateness


def record(room, site, *outcomes, **options):
    room.record(site.kind, {site.key(n): each for n, each in enumerate(outcomes, 1)}, **options)


def test_each_grade_and_page_reaches_its_user_and_a_second_push_adds_nothing(room, site):
    record(room, site, 2, 1, 0)
    code, said = room.run("push", site.url, "--yes")
    assert code == 0 and "- → 4" in said and "Sent and read back: 3" in said
    assert site.scores() == [4, 2, 0]
    assert all(site.pages(user) == [room.page(site.key(user))] for user in site.users)
    assert room.run("push")[1].endswith("Sent and read back: 0. Already there: 3.\n")
    assert site.writes() == 3 and not site.store.saw_token()


@pytest.mark.parametrize("answer, writes", [("y\n", 3), ("n\n", 0), ("\n", 0), ("", 0)])
def test_it_shows_the_changes_and_asks_first(room, site, monkeypatch, answer, writes):
    record(room, site, 2, 1, 0)
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    code, said = room.run("push", site.url)
    assert said.index("Lista 1") < said.index("- → 4") < said.index("Send these?")
    assert (site.writes(), code) == (writes, 0 if writes else 1)


@pytest.mark.parametrize("served", [False, True], ids=["request lost", "reply lost"])
def test_cut_off_at_any_request_each_student_is_graded_and_commented_once(room, site, served):
    record(room, site, 2, 1)
    fresh = room.course.gradebook.read_bytes()
    room.run("push", site.url, "--yes")
    for cut in range(len(site.requests) + len(site.store.requests)):
        room.course.gradebook.write_bytes(fresh)
        for user in site.users.values():
            user.score, user.comment, user.feedback, user.comments = None, ("", 1), {}, []
            user.writes = 0
        script = [None] * cut + [served]

        def fault(request, answer, script=script):
            step = script.pop(0) if script else False
            reply = DROP if step is False else answer()
            return reply if step is None else DROP

        site.fault = site.store.fault = fault
        code, said = room.run("push", site.url, "--yes")
        assert code == 2 and "same command again" in said
        site.fault = site.store.fault = None
        assert room.run("push", site.url, "--yes")[0] == 0
        assert site.scores() == [4, 2, None] and site.writes() == 2
        assert [site.pages(n) for n in (1, 2)] == [[room.page(site.key(n))] for n in (1, 2)]


def test_a_grade_whose_reply_was_lost_is_still_known_as_ours(room, site):
    record(room, site, 2)
    site.fault = lambda request, answer: DROP if site.writes() else answer()
    assert room.run("push", site.url, "--yes")[0] == 2
    site.fault = None
    record(room, site, 1)
    assert room.run("push", site.url, "--yes")[0] == 0 and site.users[1].score == 2


def test_a_regrade_replaces_our_own_grade_and_feedback(room, site):
    for points in (2, 1, 2):
        record(room, site, points)
        assert room.run("push", site.url, "--yes")[0] == 0
        assert site.users[1].score == 2 * points and site.pages(1)[-1] == room.page(site.key(1))
    assert len(site.pages(1)) == {"moodle": 1, "canvas": 3}[site.kind]


def test_what_a_person_set_changed_or_removed_stays_until_asked(room, site):
    site.users[3].score = 9.5
    record(room, site, 2, 1, 0)
    room.run("push", site.url, "--yes")
    site.users[1].score, site.users[2].score = 7, None
    said = room.run("push", "--yes")[1]
    assert site.scores() == [7, None, 9.5] and site.writes() == 2
    assert "set to 7 in the LMS" in said and "removed in the LMS" in said and "set to 9.5" in said
    assert "7 → 4" in room.run("push", "--yes", "--overwrite")[1]
    assert site.scores() == [4, 2, 0]


def test_a_grade_changed_while_the_question_waits_is_kept(room, site, monkeypatch):
    record(room, site, 2, 1)
    monkeypatch.setattr("builtins.input", lambda _: setattr(site.users[1], "score", 7) or "y")
    code, said = room.run("push", site.url)
    assert code == 1 and "during this push" in said and site.scores() == [7, 2, None]


@pytest.mark.parametrize("status", ["missing", "unreadable", "error", "needs-review"])
def test_only_graded_rows_are_sent_and_only_two_statuses_can_become_zeros(room, site, status):
    record(room, site, 2, status)
    assert f"{site.key(2)}: {status}" in room.run("push", site.url, "--yes")[1]
    assert site.scores() == [4, None, None]
    room.run("push", "--yes", "--zero", "missing", "--zero", "unreadable")
    assert site.users[2].score == (0 if status in ("missing", "unreadable") else None)
    assert (
        "Sent and read back: 0" in room.run("push", "--zero", "missing", "--zero", "unreadable")[1]
    )


def test_work_newer_than_what_was_graded_gets_no_grade_and_no_zero(room, site):
    pulled = Lateness(submitted_at=datetime.fromtimestamp(NOON, UTC))
    record(room, site, 2, "missing", 1, lateness=pulled)
    for user in site.users.values():
        user.files, user.time = {"lines.py": b"x"}, NOON + (30 if user.id == 3 else 3600)
    said = room.run("push", site.url, "--yes", "--zero", "missing")[1]
    assert said.count("newer work") == 2 and site.scores() == [None, None, 2]


def test_a_grade_that_is_not_kept_is_reported_and_the_others_go_on(room, site):
    def lock_at_the_last_moment(request, answer):
        site.users[1].locked |= request.method == "PUT" or "grade" in request.fields
        return answer()

    site.fault = lock_at_the_last_moment
    record(room, site, 2, 1)
    code, said = room.run("push", site.url, "--yes")
    assert code == 1 and "Failed (1)" in said and site.scores() == [None, 2, None]


def test_throttling_on_every_other_request_changes_nothing(room, site, pauses):
    record(room, site, 2, 1)
    site.fault = lambda request, answer: (429, b"", {}) if len(site.requests) % 2 else answer()
    assert room.run("push", site.url, "--yes")[0] == 0
    assert site.scores() == [4, 2, None] and site.writes() == 2 and set(pauses) == {1}


def test_a_wrong_token_is_named(room, site, monkeypatch):
    record(room, site, 2)
    monkeypatch.setenv(f"{site.kind.upper()}_TOKEN", "expired")
    code, said = room.run("push", site.url, "--yes")
    assert code == 2 and f"Check {site.kind.upper()}_TOKEN" in said


def test_a_login_page_is_no_answer(room, site):
    record(room, site, 2)
    site.fault = lambda request, answer: b"<html>Log in</html>"
    assert "not the API's answer" in room.run("push", site.url, "--yes")[1]


def test_ids_of_another_lms_or_assignment_are_refused(room, site):
    room.record(site.kind, {"900": 2})
    assert "another assignment" in room.run("push", site.url, "--yes")[1]
    room.run("drop", "--all")
    room.record({"moodle": "canvas", "canvas": "moodle"}[site.kind], {"1": 2})
    assert "mean other people" in room.run("push", site.url, "--yes")[1]
    assert site.writes() == 0


def test_a_plain_folder_is_joined_on_id_numbers_never_on_names_or_chance(room, site):
    room.record("plain", {"2027002": 2, "1": 1, "bia": 1}, name={"bia": "Bia D'Ávila"})
    assert room.run("push", site.url, "--yes")[1].count("not in “Lista 1”") == 2
    assert site.scores() == [None, 4, None]


def test_two_pushes_do_not_run_at_once(room, site):
    record(room, site, 2)
    with FileLock(room.folder / ".push.lock"):
        assert "Another push" in room.run("push", site.url, "--yes")[1]
    assert site.writes() == 0


def test_a_token_given_as_the_address_is_not_shown(room):
    assert "not the address" in room.run("push", TOKEN)[1]


def test_moodle_keeps_a_teachers_comment_and_files(room, moodle):
    theirs = ('<p>Veja <img src="@@PLUGINFILE@@/a.png"></p>', 1)
    moodle.users[1].comment = theirs
    moodle.users[1].feedback = {"notas/a.pdf": b"%PDF", "feedback.html": b"from our zip"}
    for points in (2, 1):
        record(room, moodle, points, points)
        assert room.run("push", moodle.url, "--yes")[0] == 0
    assert moodle.users[1].comment == theirs
    assert (
        moodle.pages(1) == [room.page("2"), b"%PDF"] and "notas/a.pdf" in moodle.users[1].feedback
    )
    text, format = moodle.users[2].comment
    assert "1 of 5" in text and format == 2  # Plain text: Moodle escapes it.


@pytest.mark.parametrize("plugins", [[], ["comments"], ["file"]])
def test_moodle_gets_only_the_feedback_that_it_takes_also_when_blind(room, moodle, plugins):
    moodle.plugins, moodle.settings["blindmarking"] = plugins, 1
    record(room, moodle, 2)
    assert [room.run("push", moodle.url, "--yes", "--early-feedback")[0] for _ in "12"] == [0, 0]
    user = moodle.users[1]
    assert (user.score, user.writes) == (4, 1)
    assert (bool(user.comment[0]), bool(user.feedback)) == (
        "comments" in plugins,
        "file" in plugins,
    )


def test_moodle_refusals_that_hide_in_warnings_or_upload_lists_are_seen(room, moodle):
    record(room, moodle, 2)
    too_big = [{"errortype": "fileoversized", "error": "Grande demais"}]
    moodle.fault = lambda request, answer: too_big if "upload" in request.path else answer()
    assert "Grande demais" in room.run("push", moodle.url, "--yes")[1]
    denied = {"assignments": [], "warnings": [{"warningcode": "1", "message": "No access rights"}]}
    moodle.get_submissions = lambda fields: denied
    assert "No access rights" in room.run("push", moodle.url, "--yes")[1]
    assert moodle.writes() == 0


def test_moodle_is_left_alone_where_a_grade_was_entered_in_its_gradebook(room, moodle):
    record(room, moodle, 2)
    moodle.gradebook[1] = 7
    assert "overridden" in room.run("push", moodle.url, "--yes", "--overwrite")[1]
    assert moodle.writes() == 0


@pytest.mark.parametrize(
    "settings, method, cause",
    [
        ({"grade": -3}, None, "Point"),
        ({}, "rubric", "simple"),
        ({"markingworkflow": 1}, None, "flow"),
    ],
)
def test_moodle_assignments_that_a_push_would_damage_are_refused(
    room, moodle, settings, method, cause
):
    record(room, moodle, 2)
    moodle.settings, moodle.method = moodle.settings | settings, method
    code, said = room.run("push", moodle.url, "--yes")
    assert code == 2 and cause in said and moodle.writes() == 0


def test_canvas_leaves_the_excused_and_penalises_lateness_once(room, canvas):
    record(room, canvas, 2, 2, lateness=Lateness(penalty=0.5))
    canvas.users[1].excused, canvas.users[2].deducted = True, 1
    code, said = room.run("push", canvas.url, "--yes", "--overwrite")
    assert code == 0 and "excused" in said and canvas.users[2].deducted == 0
    assert canvas.scores() == [None, 2, None]


def test_canvas_groups_that_share_a_grade_are_graded_only_in_agreement(room, canvas):
    canvas.settings["group_category_id"] = 8
    canvas.users[1].group = canvas.users[2].group = 30
    record(room, canvas, 2, "missing")
    assert "one grade" in room.run("push", canvas.url, "--yes", "--zero", "missing")[1]
    canvas.users[2].score = 9
    assert "teammate's" in room.run("push", "--yes")[1] and canvas.writes() == 0
    canvas.users[2].score = None
    for points in (2, 1):
        record(room, canvas, points, points)
        assert room.run("push", "--yes")[0] == 0
        assert canvas.scores() == [2 * points, 2 * points, None]


def test_a_zero_never_reaches_a_teammate_whose_work_waits(room, canvas):
    canvas.settings["group_category_id"] = 8
    canvas.users[1].group = canvas.users[2].group = 30
    record(room, canvas, "needs-review", "missing")
    room.run("push", canvas.url, "--yes", "--zero", "missing")
    assert canvas.scores() == [None, None, None]


def test_canvas_never_follows_a_next_page_elsewhere_or_round_in_circles(room, canvas):
    record(room, canvas, 2)
    for target, cause in [(canvas.store.root, "another host"), (canvas.root, "without end")]:
        link = {"Link": f'<{target}/next>; rel="next"'}
        canvas.fault = lambda request, answer, link=link: (
            answer() if request.path == canvas.api else (200, [{"user_id": 1}], link)
        )
        assert cause in room.run("push", canvas.url, "--yes")[1]
    assert canvas.store.requests == []
