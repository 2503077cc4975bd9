import shutil
import subprocess
import sys

import pytest
from records import OUTLINE, result

from grader.classroom.publish import publish
from grader.gradebook import Gradebook, Judgement, basis_of
from grader.model import Course, GraderError, RanCell


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path, tmp_path / "results")


@pytest.fixture
def book(course):
    with Gradebook(course.gradebook) as book:
        book.describe(OUTLINE)
        for key in ("ana", "bia"):
            book.save("lines", key, key, result(text="So."))
        publish(course, "lines", book, notes=["stray.txt matches nobody."])
        yield book


def outputs(course):
    paths = course.results("lines").rglob("[!.]*.*")
    return {path.name: (path.read_text("utf-8"), path.stat().st_ino) for path in paths}


def test_only_the_pages_that_a_change_touches_are_written_again(course, book):
    before = outputs(course)
    basis = basis_of(book.latest("lines")["ana"], "why")
    mark = Judgement(task="why", student="ana", points=3, comment="Neat.", max=3, basis=basis)
    book.record("lines", "", [mark])
    publish(course, "lines", book)
    after = outputs(course)
    assert after["bia.html"] == before["bia.html"]
    assert "Neat." in after["ana.html"][0] and "ana,,graded,5,5,2,3" in after["grades.csv"][0]


def test_every_output_can_be_written_again_from_the_gradebook(course, book):
    before = {name: text for name, (text, _) in outputs(course).items()}
    course.results("lines").rename(course.out / "gone")
    publish(course, "lines", book)
    assert {name: text for name, (text, _) in outputs(course).items()} == before
    assert sorted(before) == ["ana.html", "bia.html", "grades.csv", "report.html", "similar.csv"]


def test_many_pages_come_out_the_same_from_several_cores(course, book):
    for n in range(40):
        cell = RanCell(kind="markdown", source=f"Cell {n}.")
        book.save("lines", f"s{n}", "f", result(text="So."), (cell,))
    written = []
    for jobs in (1, 2):
        shutil.rmtree(course.results("lines"))
        publish(course, "lines", book, jobs=jobs)
        written.append({name: text for name, (text, _) in outputs(course).items()})
    assert written[0] == written[1] and "Cell 39." in written[1]["s39.html"]


def test_notes_last_until_the_next_run_gives_its_own(course, book):
    publish(course, "lines", book)
    assert "stray.txt" in outputs(course)["report.html"][0]
    publish(course, "lines", book, notes=[])
    assert "stray.txt" not in outputs(course)["report.html"][0]


def test_a_rerun_with_nothing_new_imports_no_heavy_library(course, book):
    script = """if True:
        import sys
        from pathlib import Path
        from grader.classroom.publish import Course, Gradebook, publish
        course = Course(Path.cwd(), Path.cwd() / "results")
        publish(course, "lines", Gradebook(course.gradebook))
        print(sorted({"pandas", "nbconvert", "flask"} & sys.modules.keys()))
    """
    assert subprocess.check_output([sys.executable, "-c", script], cwd=course.root).strip() == b"[]"


def test_an_output_that_cannot_be_written_is_explained(course, book):
    table = course.results("lines") / "grades.csv"
    table.unlink()
    table.mkdir()
    with pytest.raises(GraderError, match="grades.csv.*gradebook has every result"):
        publish(course, "lines", book)
