"""Two markers at one class."""

import random
import re

import pytest
from records import result

from grader.model import GraderError
from grader.review import handing_out
from grader.review.markers import Markers, parse_names, withdraw
from grader.review.state import handle_of


@pytest.mark.parametrize("late", [{"points": "0.5"}, {"comment": "Only this."}, {}])
@pytest.mark.parametrize(("task", "reason"), [("why", ""), ("slope", "Right method.")])
def test_a_mark_is_never_replaced_unseen(room, task, reason, late):
    shown = room.eva.answer(task)["form"]
    room.rui.mark(task, points="2", comment="Well put.", reason=reason)
    before = room.grade()
    late = late | {"reason": reason} if "points" in late else late
    response = room.eva.mark(task, shown=shown, **late)
    assert (response.status_code, response.json["marker"], room.grade()) == (409, "rui", before)
    assert re.search("Points: 2 of .*Well put.", " ".join(response.json["lines"]))
    assert room.eva.mark(task, shown=response.json["form"], **late).status_code == 200


def test_nor_is_a_rubric_item_or_a_comment_on_a_group(room):
    room.rui.rubric(("Sets it up.", "1"))
    revision = room.eva.answer()["rubric_revision"]
    room.rui.rubric(("Sets it up well.", "2", 1))
    refused = room.eva.rubric(("Starts.", "1", 1), revision=revision)
    assert refused.status_code == 409 and "+2: Sets it up well." in refused.json["lines"]
    assert room.eva.rubric(("Ends.", "1"), revision=revision).status_code == 200
    for marker, status in [(room.rui, 200), (room.eva, 409)]:
        response = marker.post("groups/slope", way="behaviour b", revision="", text=f"{status}")
        assert response.status_code == status
    assert response.json["lines"] == ["“200”"] and room.grade().marks["slope"].comments == ("200",)


def test_undo_and_redo_take_ones_own_last_change(room):
    room.rui.mark("why", points="2")
    room.eva.mark("slope", points="1", reason="Near.")
    assert room.rui.offered("undo")["label"] == "mark on why for Ana Sample"
    room.rui.undo()
    assert (room.grade().points, room.rui.offered("undo")) == ({"slope": 1, "why": None}, None)
    assert room.eva.offered("redo") is None
    room.rui.undo("redo")
    assert room.grade().points == {"slope": 1, "why": 2}


def test_neither_reaches_past_a_colleagues_later_change(room):
    room.rui.mark("why", points="2")
    undo = room.rui.offered("undo")
    room.eva.mark("why", points="1")
    assert "nothing was undone" in room.rui.post(f"undo/{undo['id']}").text
    room.eva.undo()
    redo = room.eva.offered("redo")
    room.rui.mark("why", points="3")
    assert "nothing was redone" in room.eva.post(f"redo/{redo['id']}").text
    assert room.grade().points["why"] == 3


def test_an_item_that_a_colleague_has_used_is_not_undone(room):
    room.rui.rubric(("Sets it up.", "1"))
    room.eva.mark("why", rubric=[1])
    assert "take it off" in room.rui.undo().text
    assert room.grade().points["why"] == room.eva.answer()["points"] == 1


def test_next_unmarked_gives_each_a_different_answer(room, monkeypatch):
    for key in ("bia", "caio"):
        room.book.save("lines", key, key, result(text="So."))

    def next_for(marker, start=""):
        answer = marker.post("open/why", to="unmarked", start=start and handle_of(start)).json
        return next(key for key in ("ana", "bia", "caio") if handle_of(key) == answer["handle"])

    assert (next_for(room.rui), next_for(room.eva)) == ("ana", "bia")
    room.rui.mark("why", points="1")
    assert next_for(room.rui, "ana") == "caio"
    room.rui.mark("why", "caio", points="1")
    assert next_for(room.rui, "caio") == "caio"
    assert "eva has this open" in room.rui.answer(key="bia")["html"]
    monkeypatch.setattr(handing_out, "HOLD_SECONDS", 0)
    assert next_for(room.rui, "caio") == "bia"


def test_the_overview_has_each_markers_count_and_mean(room):
    for key, marker, points in [("b", room.rui, "1"), ("c", room.rui, "2"), ("d", room.eva, "3")]:
        room.book.save("lines", key, key, result(text="So."))
        marker.mark("why", key, points=points)
    room.eva.mark("why", "b", comment="A comment does not take the mark over.")
    assert [step.marker for step in room.book.steps("lines")] == ["rui", "rui", "eva", "eva"]
    table = re.findall(r"<th>(\w+)<td>\d+<td>(\d+), mean <b>(.*?)<", room.rui.get("").text)
    assert table == [("rui", "2", "1.5"), ("eva", "1", "3")]


def test_what_is_kept_in_memory_always_agrees_with_the_gradebook(room):
    rng, keys = random.Random(0), ["ana", "bia"]
    room.book.save("lines", "bia", "b", result(text="So."))
    for _ in range(120):
        marker, key = rng.choice([room.rui, room.eva]), rng.choice(keys)
        match rng.choice(["mark", "mark", "item", "undo", "redo", "hand in"]):
            case "mark":
                marker.mark("why", key, points=rng.choice(["", "1"]), rubric=rng.choice([[], [1]]))
            case "item":
                marker.rubric((rng.choice(["", "Item."]), str(rng.randint(-2, 2)), 1))
            case "hand in":
                room.book.save("lines", key, str(rng.random()), result(text=rng.choice("ab")))
            case act if marker.offered(act):
                marker.undo(act)
        answer = marker.answer(key=key)
        assert room.grade(key).points["why"] == (
            answer["points"] if answer["state"] == "marked" else None
        )
        assert answer["left"] == sum(room.grade(one).points["why"] is None for one in keys)


def test_an_address_lasts_until_it_is_withdrawn(room):
    def token(name):
        return next(iter(Markers(room.book, "lines", [name], False).by_name.values())).token

    room.eva.mark("why", points="1")
    assert f"/{token('Eva')}" == room.eva.root
    withdraw(room.book, "lines", ["eva"])
    assert f"/{token('eva')}" != room.eva.root
    assert (room.eva.get("").status_code, room.rui.get("").status_code) == (403, 200)
    assert room.grade().points["why"] == 1
    with pytest.raises(GraderError, match="ivo has no address.*rui"):
        withdraw(room.book, "lines", ["ivo"])


def test_markers_names_are_read_as_people_type_them():
    assert parse_names(" ana , João Sample;bia,") == ["ana", "João Sample", "bia"]
    for text in ["", ",", "ana,Ana", "<b>", "a" * 41]:
        with pytest.raises(GraderError):
            parse_names(text)
