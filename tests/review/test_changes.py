"""What one marker can change."""

import pytest
from records import result
from reviewing import OURS

from grader.model import Status, Student
from grader.review.state import handle_of


@pytest.mark.parametrize(
    ("typed", "points"),
    [("1.5", 1.5), (" 1,5 ", 1.5), ("3/2", 1.5), (",5", 0.5), ("3", 3), ("0", 0), ("", None)],
)
def test_points_are_read_as_people_type_them(room, typed, points):
    assert room.rui.mark("why", points=typed).status_code == 200
    assert (room.grade().points["why"], room.changes) == (points, 1)


@pytest.mark.parametrize("typed", ["3.01", "-1", "nan", "inf", "1e0", "1,2,3", "1/0", "1 1/2", "x"])
def test_other_points_are_refused_and_nothing_is_saved(room, typed):
    response = room.rui.mark("why", points=typed)
    assert response.status_code == 400 and typed in response.text
    assert (room.book.steps("lines"), room.changes) == ([], 0)


def test_an_override_needs_a_reason_and_can_be_cleared_or_undone(room):
    rui = room.rui
    assert "reason" in rui.mark("slope", points="1").text
    assert "points" in rui.mark("slope", reason="Right method.").text
    rui.mark("slope", points="1", reason="Right method.")
    assert (room.grade().total, room.grade().marks["slope"].reason) == (1, "Right method.")
    rui.mark("slope", points="")
    assert (room.grade().total, room.grade().marks) == (0, {})
    assert rui.undo().json == {"path": f"{rui.root}/student/{handle_of('ana')}", "hash": "slope"}
    assert room.grade().total == 1


def test_a_pdf_is_graded_with_points_or_the_rubric_for_every_task(room):
    room.rui.rubric(("Sets it up.", "1"))
    page = room.rui.get(f"student/{handle_of('pdf')}").text
    assert "Return the slope." in page and "Sets it up." in page and "<iframe" in page
    room.rui.mark("slope", "pdf", points="2")
    assert room.grade("pdf").total is None
    room.rui.mark("why", "pdf", rubric=[1], reason="Read the PDF.")
    assert (room.grade("pdf").status, room.grade("pdf").total) == (Status.GRADED, 3)
    assert "Read the PDF." in room.rui.get(f"feedback/{handle_of('pdf')}").text


def test_work_that_waits_to_be_graded_is_shown_as_such_and_takes_no_mark(room):
    room.book.set_pending("lines", {"ana": True})
    page = room.rui.get(f"student/{handle_of('ana')}").text
    assert "not graded yet" in page and 'name="points"' not in page
    assert 'tag warn">pending' in room.rui.get("").text
    assert "not been graded yet" in room.rui.mark("why", points="1").text


def test_changing_a_rubric_item_changes_the_marks_that_use_it(room):
    rui = room.rui
    rui.rubric(("Sets it up.", "1"))
    rui.mark("why", rubric=[1])
    rui.rubric(("Sets it up well.", "2,5", 1))
    assert room.grade().marks["why"].comments == ("Sets it up well.",)
    assert room.grade().total == rui.answer()["points"] == 2.5
    assert "take it off" in rui.rubric(("New.", "1"), ("", "", 1)).text
    assert "rubric has changed" in rui.mark("why", rubric=[2]).text
    rui.undo()
    assert room.grade().total == 1


def test_a_rubric_does_not_turn_round_under_the_marks_that_use_it(room):
    room.rui.rubric(("Right.", "0"), ("A slip.", "-0.5"))
    assert room.rui.rubric(counts_down=True).status_code == 200
    assert room.rui.mark("why", rubric=[1, 2]).json["points"] == 2.5
    assert "would change" in room.eva.rubric(counts_down=False).text
    assert room.grade().points["why"] == room.eva.answer()["points"] == 2.5


@pytest.mark.parametrize(
    ("points", "left"), [("3", ("Neat.",)), ("0", ("A slip.",)), ("2", ("Neat.", "A slip."))]
)
def test_full_marks_keep_no_deduction_and_a_zero_no_credit(room, points, left):
    room.rui.rubric(("Neat.", "1"), ("A slip.", "-0.5"))
    room.rui.mark("why", rubric=[1, 2], points=points)
    assert room.grade().marks["why"].comments == left


def test_a_changed_answer_is_shown_beside_the_marked_one_until_confirmed(room):
    room.rui.mark("why", points="2")
    room.book.save("lines", "ana", "3", result(text="Second try."))
    answer = room.rui.answer()
    assert answer["state"] == "stale"
    assert "First try." in answer["html"] and "Second try." in answer["html"]
    assert room.grade().status is Status.NEEDS_REVIEW
    room.rui.mark("why")
    assert (room.grade().status, room.grade().total) == (Status.GRADED, 4)


def test_a_rubric_mark_on_an_answer_that_has_gone_can_be_kept(room):
    room.rui.rubric(("Sets it up.", "1"))
    room.rui.mark("why", rubric=[1])
    room.book.save("lines", "ana", "3", result())
    room.rui.mark("why", reason="It was in the first file.")
    assert (room.grade().status, room.grade().points["why"]) == (Status.GRADED, 1)


def test_a_mark_never_lands_on_an_answer_that_was_not_seen(room):
    shown = room.rui.answer()["form"]
    room.book.save("lines", "ana", "3", result(text="Second try."))
    assert "changed after it was shown" in room.rui.mark("why", shown=shown, points="3").text
    assert room.grade().marks == {}


def test_a_team_is_marked_once(room):
    for key, files in {"t1": "same", "t2": "same", "t3": "own"}.items():
        room.book.enrol("lines", [(Student(key=key, group="A"), None)])
        room.book.save("lines", key, files, result(text="Ours."))
    assert room.rui.answer()["left"] == 3
    assert room.rui.mark("why", "t2", points="3").json["left"] == 2
    assert [room.grade(key).points["why"] for key in ("t1", "t2", "t3")] == [3, 3, None]
    room.rui.undo()
    assert room.grade("t1").marks == {}


def test_a_comment_on_a_group_can_be_changed_and_removed(room):
    revision = ""
    for text, comments in [("One.", ("One.",)), ("Two.", ("Two.",)), ("", None)]:
        reply = room.rui.post("groups/slope", way="behaviour b", text=text, revision=revision)
        revision = reply.json["form"]["revision"]
        assert getattr(room.grade().marks.get("slope"), "comments", None) == comments
    assert "Nobody is in" in room.rui.post("groups/slope", way="gone", text="", revision="").text


@pytest.mark.parametrize("path", ["question/nope", "student/nobody", "groups/nope"])
def test_an_old_address_gets_a_message(room, path):
    assert "Go back to the overview" in room.rui.get(path).text


@pytest.mark.parametrize("body", [b"", b"[]", b'{"seen": 1}', b'{"seen": {}, "points": "\xff"}'])
def test_a_garbled_change_gets_a_message(room, body):
    path = f"{room.rui.root}/answer/why/{handle_of('ana')}"
    response = room.rui.http.post(path, data=body, content_type="application/json", headers=OURS)
    assert response.status_code == 400 and "not understood" in response.text
