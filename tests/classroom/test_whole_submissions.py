"""What a run keeps for the people who mark: files, answers in PDFs, and suspect pairs."""

import zipfile

from lab import hand_in
from reviewing import rows
from support import make_course, notebook, run_grader
from varied_answers import disguised, varied

from grader.gradebook import Gradebook
from grader.review.state import ClassState

SPEC = '''
    """Lines"""
    from grader import case, task, written

    @task(points=2, examples=[case(rise=1.0, run=2.0)])
    def slope(rise, run):
        """Return the slope."""

    why = written(points=3, statement="Why?")
'''
SOLUTION = "def slope(rise, run):\n    return rise / run\n"


def test_a_pdf_waits_for_a_person_and_a_copy_is_named_only_to_them(tmp_path):
    course = make_course(tmp_path, "lines", spec=SPEC, solution=SOLUTION)
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as download:
        for n in range(6):
            download.writestr(f"s{n}/lines.ipynb", notebook(SOLUTION, *varied(n)))
        download.writestr("=copy/lines.py", SOLUTION)
        download.writestr("=copy/lib/more.py", disguised(varied(3), 0)[0] + "  # <img src=x>")
        download.writestr("pdf/hw.py", SOLUTION)
        download.writestr("pdf/answers.pdf", "%PDF-1.4")

    run = run_grader("grade", "lines", "class.zip", cwd=tmp_path)

    assert run.returncode == 0, run.stderr
    out = course.results("lines")
    grades = {row["student"]: (row["status"], row["why"]) for row in rows(out / "grades.csv")}
    assert grades.pop("pdf") == ("needs-review", "") and {*grades.values()} == {("graded", "0")}
    assert "answers.pdf" in (out / "feedback" / "pdf.html").read_text("utf-8")
    with Gradebook(course.gradebook) as book:
        assert book.file(book.latest("lines")["pdf"].fingerprint, "answers.pdf") == b"%PDF-1.4"

    assert [(row["student"], row["other"]) for row in rows(out / "similar.csv")] == [
        ("'=copy", "s3")
    ]
    assert "similar.html#pair-1" in (out / "report.html").read_text("utf-8")
    sides = (out / "similar.html").read_text("utf-8")
    assert "valor_" in sides and "&lt;img" in sides and "<img" not in sides
    assert "=copy" not in (out / "feedback" / "s3.html").read_text("utf-8")

    assert run_grader("drop", "lines", "s3", cwd=tmp_path).returncode == 0
    assert rows(out / "similar.csv") == [] and not (out / "similar.html").exists()


def test_a_pdf_alone_is_in_the_questions_queue_and_is_not_zeroed(tmp_path):
    course = make_course(tmp_path, "lines", spec=SPEC, solution=SOLUTION)
    grade_center = "Username,Lines [Total Pts: 5 Score] |7\nana,\nbia,\n"
    hand_in(tmp_path, {"class/ana.pdf": "%PDF-1.4", "class/bia.py": "", "gc.csv": grade_center})
    assert run_grader("grade", "lines", "class", "--roster", "gc.csv", cwd=tmp_path).returncode == 0
    with Gradebook(course.gradebook) as book, ClassState(book, "lines").current() as state:
        assert (state.answers("why"), state.answers("slope")) == ({"ana": "unmarked"}, {})
    run_grader("export", "lines", "--to", "blackboard", "--zero", "unreadable", cwd=tmp_path)
    upload = rows(course.results("lines") / "blackboard" / "grades.csv")
    assert [[*row.values()] for row in upload] == [["bia", "0"]]
