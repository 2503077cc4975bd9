"""Who gets in, what they are sent, and that nothing a student wrote acts as the review."""

import re

import pytest
from msgspec.structs import replace
from records import ANA, result, slope
from reviewing import OURS

from grader.model import GraderError, Verdict
from grader.review.guard import PublicUrl
from grader.review.markers import withdraw
from grader.review.state import handle_of

ANA_AT, PDF_AT = handle_of("ana"), handle_of("pdf")


def every_page(marker):
    paths = ["", "question/why", f"answer/why/{ANA_AT}", "groups/slope", "similar"]
    paths += [f"{page}/{at}" for page in ("student", "feedback") for at in (ANA_AT, PDF_AT)]
    responses = list(map(marker.get, paths))
    assert {response.status_code for response in responses} == {200}
    return "".join(r.json["html"] + r.json["rubric"] if r.json else r.text for r in responses)


def test_hidden_names_are_not_sent_at_all_and_are_each_markers_own_choice(room):
    room.rui.mark("why", points="1")
    room.rui.post("names")
    assert not re.search(r"\bana\b", every_page(room.rui), re.I)
    download = room.rui.get(f"file/{PDF_AT}/1", follow_redirects=True)
    assert "File 1.pdf" in download.headers["Content-Disposition"]
    assert "Ana Sample" in every_page(room.eva)


def test_a_namesake_has_their_id_beside_their_answer(room):
    room.book.enrol("lines", [(replace(ANA, key="other"), None)])
    assert "Ana Sample (ana)" in room.rui.answer()["html"]


def test_what_users_wrote_stays_text(room):
    tag = "</textarea></script>\"'><img src=x>"
    room.book.enrol("lines", [(replace(ANA, name=tag), None)])
    room.book.save("lines", "ana", "3", result(slope(Verdict.WRONG, tag, behaviour="b"), tag))
    room.book.keep_files("3", {f"{tag}.txt": tag.encode()})
    room.rui.rubric((tag, "1"))
    room.rui.post("groups/slope", way="behaviour b", revision="", text=tag)
    room.rui.mark("slope", points="1", reason=tag, comment=tag)
    pages = every_page(room.rui) + room.rui.get(f"read/{ANA_AT}/1").text
    assert "&lt;img" in pages and "<img" not in pages


@pytest.mark.parametrize(
    ("name", "media_type"),
    [
        ("a.PDF", "application/pdf"),
        ("scans/é.jpg", "image/jpeg"),
        ("a.html", None),
        ("a.svg", None),
        ("a.py", None),
        ("a.docx", None),
    ],
)
def test_only_pdfs_and_pictures_open_in_the_browser(room, name, media_type):
    room.book.keep_files("1", {name: b"<script>"})
    response = room.rui.get(f"file/{ANA_AT}/1", follow_redirects=True)
    assert (response.data, response.headers["X-Content-Type-Options"]) == (b"<script>", "nosniff")
    assert response.mimetype == (media_type or "application/octet-stream")
    assert response.headers["Content-Disposition"].startswith("inline" if media_type else "attach")
    assert ("sandbox" in response.headers["Content-Security-Policy"]) != name.endswith("PDF")


def test_a_files_address_holds_no_token_and_ends_with_the_markers(room):
    ticket = room.rui.get(f"file/{PDF_AT}/1").location
    assert room.rui.root not in ticket and room.rui.http.get(ticket).data == b"%PDF-1.4"
    assert room.rui.http.get(ticket.replace("/file/", "/file/A")).status_code == 403
    assert "no such file" in room.rui.get(f"read/{PDF_AT}/2").text
    withdraw(room.book, "lines", ["rui"])
    assert room.rui.http.get(ticket).status_code == 403


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("/names", {"json": {}, "headers": OURS}),
        ("{}x/names", {"json": {}, "headers": OURS}),
        ("{}/names", {"json": {}}),
        ("{}/names", {"json": {}, "headers": {"Origin": "null"}}),
        ("{}/names", {"json": {}, "headers": {"Origin": "http://localhost:1"}}),
        ("{}/names", {"data": {"a": "form"}, "headers": OURS}),
        ("{}/names", {"json": {}, "headers": {"Host": "a.test", "Origin": "http://a.test"}}),
    ],
)
def test_only_our_own_page_can_write(room, path, options):
    assert room.rui.http.post(path.format(room.rui.root), **options).status_code == 403
    assert "Ana Sample" in room.rui.get("").text


def test_nothing_is_read_without_the_token_or_under_another_name(room):
    paths = ("/", "/tokén/", "/question/why", "//token/../", f"/file/{PDF_AT}/1", "/file/")
    refused = [room.rui.http.get(path) for path in paths]
    refused.append(room.rui.get("", headers={"Host": "a.test"}))
    assert all(r.status_code != 200 and "Ana" not in r.text for r in refused)
    headers = room.rui.get("").headers
    assert headers["Referrer-Policy"] == "same-origin"
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


def test_a_public_address_is_https():
    expected = PublicUrl("https://marks.test", "marks.test", "/lab")
    assert PublicUrl.parse("HTTPS://Marks.test:443/lab/") == expected
    for url in ["http://marks.test", "marks.test", "https://marks.test:x", "https://"]:
        with pytest.raises(GraderError, match="must be like https://"):
            PublicUrl.parse(url)
