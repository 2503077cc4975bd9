"""`grader review` as a marker uses it, between real runs of `grade` and `export`."""

import re
import signal
import socket
import zipfile
from contextlib import contextmanager

from playwright.sync_api import expect
from records import result
from reviewing import rows, running_review, tab
from support import make_course, run_grader

from grader.gradebook import Gradebook

SPEC = '''
    """Lines"""
    from grader import case, task, written

    @task(points=2, examples=[case(rise=1.0, run=2.0)])
    def slope(rise, run):
        """Return the slope."""

    why = written(points=3, statement="Why is $X^T r = 0$?")
'''
SOLUTION = "def slope(rise, run):\n    return rise / run\n"
HIDDEN = '''
    from grader import case, hidden

    @hidden("slope")
    def steep(rng):
        """Steep lines."""
        yield case(rise=rng.uniform(5, 9), run=1.5)
'''
CLASS = {"11": ("Ana", "run / rise"), "12": ("Bia", "1 / (rise / run)"), "13": ("Caio", "rise")}


@contextmanager
def reviewing(browser, root, stop=signal.SIGINT):
    with running_review(root, stop=stop) as addresses, tab(browser, addresses["Open"]) as page:
        yield page


def test_a_mark_a_comment_and_an_override_outlast_a_regrade(browser, tmp_path):
    course = make_course(tmp_path, "lines", spec=SPEC, solution=SOLUTION, hidden=HIDDEN)
    with zipfile.ZipFile(tmp_path / "moodle.zip", "w") as download:
        for id, (name, formula) in CLASS.items():
            code = (
                f'def slope(rise, run):\n    return {formula}\n\nwhy = "As $r^{id}$ is normal."\n'
            )
            download.writestr(f"{name} Sample_{id}_assignsubmission_file/lines.py", code)
    (tmp_path / "worksheet.csv").write_text(
        "Identifier,Full name,Status,Grade,Maximum grade,Last modified (grade),Feedback comments\n"
        + "".join(
            f"Participant {id},{n} Sample,Submitted,,5.00,-,\n" for id, (n, _) in CLASS.items()
        )
    )
    grade = ("grade", "lines", "moodle.zip", "--roster", "worksheet.csv")
    assert run_grader(*grade, cwd=tmp_path).returncode == 0

    with reviewing(browser, tmp_path) as page:
        overview = page.url
        page.get_by_role("link", name="why").click()
        expect(page.locator(".statement math")).to_be_visible()
        expect(page.locator("#answer .written math")).to_be_visible()
        page.get_by_label("Rubric item").fill("Names the normal.")
        page.get_by_label("Its points").fill("2,5")
        page.get_by_label("Its points").press("Enter")
        expect(page.locator(".choice")).to_be_visible()
        page.keyboard.type("1\nf\n0")
        expect(page.locator("#left")).to_have_text("All are marked.")

        page.goto(overview)
        page.get_by_role("link", name="3 students in 2 groups").click()
        page.get_by_label("Comment on the group").first.fill("Rise comes first.")
        page.get_by_role("button", name="Save", exact=True).first.click()
        expect(page.get_by_text("on 2 of 2 pages")).to_be_visible()

        page.goto(overview)
        page.locator("#students").get_by_role("link", name="Caio").click()
        page.get_by_label("Points").first.fill("0,5")
        page.locator("#slope-form").get_by_label("Reason").fill("Half is there.")
        page.locator("#slope-form").get_by_label("Reason").press("Enter")
        expect(page.locator("#standing")).to_contain_text("0.5 of 5")

    out = course.results("lines")
    assert [row["total"] for row in rows(out / "grades.csv")] == ["2.5", "3", "0.5"]
    hidden = course.secret("lines") / "hidden.py"
    hidden.write_text(hidden.read_text().replace("run=1.5", "run=2.5"))
    assert run_grader(*grade, cwd=tmp_path).returncode == 0
    with Gradebook(course.gradebook) as book:
        now, then = (stored.task("slope").behaviour for stored in book.history("lines", "11"))
    assert now != then

    export = run_grader("export", "lines", "--to", "moodle", cwd=tmp_path)
    assert export.returncode == 0, export.stderr
    worksheet = rows(out / "moodle" / "worksheet.csv")
    assert [float(row["Grade"]) for row in worksheet] == [2.5, 3, 0.5]
    said = [{"Names the normal.", "Rise comes first."}, {"Rise comes first."}, {"Half is there."}]
    with zipfile.ZipFile(out / "moodle" / "feedback.zip") as upload:
        for id, own in zip(CLASS, said, strict=True):
            [entry] = [name for name in upload.namelist() if f"_{id}_" in name]
            feedback = (out / "feedback" / f"{id}.html").read_text("utf-8")
            for text in (feedback, upload.read(entry).decode()):
                assert {words for words in set().union(*said) if words in text} == own


def marks(course):
    with Gradebook(course.gradebook) as book:
        return [grade.marks.get("why") for grade in book.grades("lines")]


def open_question(page):
    page.get_by_role("link", name="why").click()
    expect(page.locator("#answer")).to_contain_text("Answer a.")


def test_keys_typed_ahead_of_a_slow_server_land_on_the_right_answers(browser, course):
    with reviewing(browser, course.root) as page:
        open_question(page)
        page.evaluate("""() => {
            const quick = fetch;
            window.fetch = (...call) =>
                new Promise((go) => setTimeout(go, 100)).then(() => quick(...call));
        }""")
        page.keyboard.type("f\np1,5\ncjust a fix")
        page.keyboard.press("Escape")
        page.keyboard.type("0\np2\n")
        expect(page.locator("#left")).to_have_text("All are marked.")
    assert [(mark.points, mark.comments) for mark in marks(course)] == [
        (3, ()),
        (1.5, ()),
        (0, ("just a fix",)),
        (2, ()),
    ]


def test_undo_takes_back_a_refused_entry_before_any_saved_mark(browser, course):
    with reviewing(browser, course.root) as page:
        open_question(page)
        page.keyboard.type("f\np7\n")
        expect(page.locator("#notice")).to_contain_text("from 0 to 3")
        expect(page.locator("#answer")).to_contain_text("Answer b.")
        expect(page.locator("#undo")).to_have_text("Undo what is not saved")
        page.keyboard.press("u")
        expect(page.locator("#undo")).to_have_text("Undo mark on why for a")
        expect(page.locator("#points")).to_be_empty()
        assert marks(course)[0].points == 3
        page.keyboard.press("u")
        expect(page.locator("#answer")).to_contain_text("Answer a.")
        expect(page.locator("#left")).to_have_text("4 left to mark")
    assert marks(course) == [None] * 4


def test_all_edits_to_a_rubric_are_saved_together(browser, course):
    with reviewing(browser, course.root) as page:
        open_question(page)
        for count, text in enumerate(["One", "Two"], 1):
            page.get_by_label("Rubric item").fill(text)
            page.get_by_label("Its points").fill("-1")
            page.keyboard.press("Enter")
            expect(page.locator(".choice")).to_have_count(count)
        page.get_by_text("Edit the rubric").click()
        page.get_by_label("Item 1", exact=True).fill("First")
        page.get_by_label("Points of item 2").fill("-0,5")
        page.keyboard.press("Enter")
        expect(page.locator(".choice")).to_have_text(
            [re.compile(r"First\s+-1"), re.compile("-0.5")]
        )
        page.keyboard.type("12")
        expect(page.locator("#score")).to_have_text("1.5")
        page.keyboard.press("f")
        expect(page.locator(".choice :checked")).to_have_count(0)
    assert (marks(course)[0].points, marks(course)[0].comments) == (3, ())


def test_one_reason_serves_a_paper_and_a_refusal_is_never_called_saved(browser, course):
    with Gradebook(course.gradebook) as book:
        book.save("lines", "a", "blank", result())
    with reviewing(browser, course.root) as page:
        page.locator("#students a").first.click()
        page.get_by_label("Points").first.fill("1")
        page.get_by_label("Points").last.fill("2")
        page.get_by_label("Points").last.press("Enter")
        expect(page.locator("#notice")).to_contain_text("2 not saved")
        page.get_by_label("One reason").fill("Marked on paper.")
        page.get_by_label("One reason").press("Enter")
        expect(page.locator("#standing")).to_contain_text("3 of 5")
        expect(page.locator("#notice")).to_have_text("Saved")
    with Gradebook(course.gradebook) as book:
        assert [m.reason for m in book.grades("lines")[0].marks.values()] == [
            "Marked on paper."
        ] * 2


def test_a_form_is_saved_on_leaving_it_and_can_be_undone_with_names_hidden(browser, course):
    with reviewing(browser, course.root) as page:
        page.locator("#students a").first.click()
        page.get_by_role("button", name="Hide names").click()
        expect(page.locator("h1")).to_contain_text("Student ")
        page.get_by_label("Points").first.fill("1")
        page.get_by_label("Reason", exact=True).fill("Copied from the slides.")
        page.get_by_label("Points").last.click()
        page.keyboard.type("3\n")
        expect(page.locator("#standing")).to_contain_text("4 of 5")
        page.get_by_role("button", name="Undo mark on why").click()
        expect(page.locator("#score")).to_have_text("–")
        page.get_by_role("button", name="Undo override on slope").click()
        expect(page.locator("#standing")).to_contain_text("2 of 5")
        expect(page.get_by_label("Reason", exact=True)).to_be_empty()


def test_a_killed_review_loses_no_mark_and_leaves_no_process(browser, course):
    # The pipes close, and the block ends, only once every process of the review has gone.
    with reviewing(browser, course.root, stop=signal.SIGTERM) as page:
        open_question(page)
        page.keyboard.press("f")
        expect(page.locator("#score")).to_have_text("3")
    assert rows(course.results("lines") / "grades.csv")[0]["total"] == "5"


def test_a_review_that_cannot_start_says_why(course, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, cause in [
            (["lines", "--out", tmp_path / "none"], "grader grade lines"),
            (["line"], "it holds: lines"),
            (["lines", "--port", taken.getsockname()[1]], "another --port"),
        ]:
            run = run_grader("review", *arguments, cwd=course.root)
            assert run.returncode == 2 and cause in run.stderr and "Traceback" not in run.stderr
    assert not (tmp_path / "none").exists()
