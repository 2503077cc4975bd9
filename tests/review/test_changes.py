import re

import pytest
from msgspec.structs import replace
from records import ANA, OUTLINE, result, slope

from grader.gradebook import Gradebook
from grader.model import Course, Result, Status, Student, Verdict, msg
from grader.review.app import create_app
from grader.review.desk import Desk, handle_of

OURS = {"Origin": "http://localhost"}


class Marker:
    """Does through HTTP what the page's script does."""

    def __init__(self, course, book):
        self.book, self.changes = book, 0
        self.client = create_app(course, Desk(book, "lines"), "token", self.changed).test_client()

    def changed(self):
        self.changes += 1

    def get(self, path):
        return self.client.get(f"/token/{path}")

    def post(self, path, **form):
        return self.client.post(f"/token/{path}", json=form, headers=OURS)

    def mark(self, task, key="ana", **fields):
        path = f"answer/{task}/{handle_of(key)}"
        return self.post(path, **self.get(path).json["form"] | fields)

    def undo(self):
        return self.post(f"undo/{self.book.last_step('lines').id}")

    def grade(self, key="ana"):
        return next(grade for grade in self.book.grades("lines") if grade.student.key == key)


@pytest.fixture
def marker(tmp_path):
    course = Course(tmp_path, tmp_path / "results")
    with Gradebook(course.gradebook) as book:
        book.describe(OUTLINE)
        book.enrol("lines", [(ANA, None)])
        book.save("lines", "ana", "1", result(slope(Verdict.WRONG, behaviour="b"), "First try."))
        book.save("lines", "pdf", "2", Result(status=Status.UNREADABLE, reason=msg("ana.pdf")))
        yield Marker(course, book)


@pytest.mark.parametrize(
    ("typed", "points"),
    [("1.5", 1.5), (" 1,5 ", 1.5), ("3/2", 1.5), (",5", 0.5), ("3", 3), ("0", 0), ("", None)],
)
def test_points_are_read_as_people_type_them(marker, typed, points):
    assert marker.mark("why", points=typed).status_code == 200
    assert (marker.grade().points["why"], marker.changes) == (points, 1)


@pytest.mark.parametrize("typed", ["3.01", "-1", "nan", "inf", "1e0", "1,2,3", "1/0", "1 1/2", "x"])
def test_other_points_are_refused_and_nothing_is_saved(marker, typed):
    response = marker.mark("why", points=typed)
    assert response.status_code == 400 and typed in response.text
    assert (marker.book.last_step("lines"), marker.changes) == (None, 0)


def test_an_override_needs_a_reason_and_can_be_cleared_or_undone(marker):
    assert "reason" in marker.mark("slope", points="1").text
    assert "points" in marker.mark("slope", reason="Right method.").text
    marker.mark("slope", points="1", reason="Right method.")
    assert (marker.grade().total, marker.grade().marks["slope"].reason) == (1, "Right method.")
    marker.mark("slope", points="")
    assert (marker.grade().total, marker.grade().marks) == (0, {})
    assert marker.undo().json == {"path": f"/token/student/{handle_of('ana')}", "hash": "slope"}
    assert marker.grade().total == 1


def test_an_unreadable_submission_is_graded_by_overriding_every_task(marker):
    marker.mark("slope", "pdf", points="2", reason="Read the PDF.")
    assert marker.grade("pdf").total is None
    marker.mark("why", "pdf", points="1", reason="Read the PDF.")
    assert (marker.grade("pdf").status, marker.grade("pdf").total) == (Status.GRADED, 3)
    assert "Read the PDF." in marker.get(f"feedback/{handle_of('pdf')}").text


def test_changing_a_rubric_item_changes_the_marks_that_use_it(marker):
    marker.post("rubric/why", text="Sets it up.", points="1")
    marker.mark("why", rubric=[1])
    marker.post("rubric/why", number=1, text="Sets it up well.", points="2,5")
    assert marker.grade().marks["why"].comments == ("Sets it up well.",)
    assert marker.grade().total == 2.5
    assert "take it off" in marker.post("rubric/why", number=1, text="").text
    assert "rubric has changed" in marker.mark("why", rubric=[2]).text
    marker.undo()
    assert marker.grade().total == 1


def test_a_changed_answer_is_shown_beside_the_marked_one_until_confirmed(marker):
    marker.mark("why", points="2")
    marker.book.save("lines", "ana", "3", result(text="Second try."))
    answer = marker.get(f"answer/why/{handle_of('ana')}").json
    assert answer["state"] == "stale"
    assert "First try." in answer["html"] and "Second try." in answer["html"]
    assert marker.grade().status is Status.NEEDS_REVIEW
    marker.mark("why")
    assert (marker.grade().status, marker.grade().total) == (Status.GRADED, 4)


def test_a_rubric_mark_on_an_answer_that_has_gone_can_be_kept(marker):
    marker.post("rubric/why", text="Sets it up.", points="1")
    marker.mark("why", rubric=[1])
    marker.book.save("lines", "ana", "3", result())
    marker.mark("why", reason="It was in the first file.")
    assert (marker.grade().status, marker.grade().points["why"]) == (Status.GRADED, 1)


def test_a_mark_never_lands_on_an_answer_that_was_not_seen(marker):
    seen = marker.get(f"answer/why/{handle_of('ana')}").json["form"]["seen"]
    marker.book.save("lines", "ana", "3", result(text="Second try."))
    assert "changed after it was shown" in marker.mark("why", points="3", seen=seen).text
    assert marker.grade().marks == {}


def test_a_team_is_marked_once(marker):
    for key, files in {"t1": "same", "t2": "same", "t3": "own"}.items():
        marker.book.enrol("lines", [(Student(key=key, group="A"), None)])
        marker.book.save("lines", key, files, result(text="Ours."))
    assert marker.get("question/why").text.count("&#34;unmarked&#34;") == 3
    marker.mark("why", "t2", points="3")
    assert [marker.grade(key).points["why"] for key in ("t1", "t2", "t3")] == [3, 3, None]
    marker.undo()
    assert marker.grade("t1").marks == {}


def test_a_comment_on_a_group_can_be_changed_and_removed(marker):
    for text, comments in [("One.", ("One.",)), ("Two.", ("Two.",)), ("", None)]:
        marker.post("groups/slope", way="behaviour b", text=text)
        assert getattr(marker.grade().marks.get("slope"), "comments", None) == comments
    assert "Nobody is in" in marker.post("groups/slope", way="gone", text="Hm.").text


def every_page(marker):
    ana, pdf = handle_of("ana"), handle_of("pdf")
    paths = [
        "",
        "question/why",
        f"answer/why/{ana}",
        "groups/slope",
        f"student/{ana}",
        f"student/{pdf}",
        f"feedback/{ana}",
        f"feedback/{pdf}",
    ]
    responses = list(map(marker.get, paths))
    assert {response.status_code for response in responses} == {200}
    return "".join(response.text for response in responses)


def test_hidden_names_are_not_sent_at_all(marker):
    assert "Ana Sample" in every_page(marker)
    marker.post("names")
    assert not re.search(r"\bana\b", every_page(marker), re.I)


def test_what_users_wrote_stays_text(marker):
    tag = "</textarea></script>\"'><img src=x>"
    marker.book.enrol("lines", [(replace(ANA, name=tag), None)])
    marker.book.save("lines", "ana", "3", result(slope(Verdict.WRONG, tag, behaviour="b"), tag))
    marker.post("rubric/why", text=tag, points="1")
    marker.post("groups/slope", way="behaviour b", text=tag)
    marker.mark("slope", points="1", reason=tag, comment=tag)
    pages = every_page(marker)
    assert "&lt;img" in pages and "<img" not in pages


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("/names", {"json": {}, "headers": OURS}),
        ("/tokem/names", {"json": {}, "headers": OURS}),
        ("/token/names", {"json": {}}),
        ("/token/names", {"json": {}, "headers": {"Origin": "null"}}),
        ("/token/names", {"json": {}, "headers": {"Origin": "http://localhost:1"}}),
        ("/token/names", {"data": {"a": "form"}, "headers": OURS}),
        ("/token/names", {"json": {}, "headers": {"Host": "a.test", "Origin": "http://a.test"}}),
    ],
)
def test_only_our_own_page_can_write(marker, path, options):
    assert marker.client.post(path, **options).status_code == 403
    assert "Ana Sample" in marker.get("").text


def test_nothing_is_read_without_the_token_or_under_another_name(marker):
    refused = [marker.client.get(path) for path in ("/", "/tokén/", "/question/why", "//token/../")]
    refused.append(marker.client.get("/token/", headers={"Host": "a.test"}))
    assert all(r.status_code != 200 and "Ana" not in r.text for r in refused)
    headers = marker.get("").headers
    assert headers["Referrer-Policy"] == "same-origin"
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


@pytest.mark.parametrize("path", ["question/nope", "student/nobody", "groups/nope"])
def test_an_old_address_gets_a_message(marker, path):
    assert "Go back to the overview" in marker.get(path).text


@pytest.mark.parametrize("body", [b"", b"[]", b'{"seen": 1}', b'{"seen": {}, "points": "\xff"}'])
def test_a_garbled_change_gets_a_message(marker, body):
    path = f"/token/answer/why/{handle_of('ana')}"
    response = marker.client.post(path, data=body, content_type="application/json", headers=OURS)
    assert response.status_code == 400 and "not understood" in response.text
