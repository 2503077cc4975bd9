"""Write an assignment's outputs from the gradebook: grades.csv, feedback and the report."""

from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from grader.feedback import Pages
from grader.feedback.report import report
from grader.gradebook import Gradebook, grades_csv
from grader.model import Course, Grade, GraderError, write_whole


def publish(
    course: Course,
    id: str,
    book: Gradebook,
    *,
    pages: Pages | None = None,
    notes: Sequence[str] | None = None,
) -> list[Grade]:
    """Bring the files up to date. `notes` stay in the report until others are given."""
    described, folder = book.description(id), course.results(id)
    if notes is not None:
        book.remember(id, "notes", list(notes))
    pages = pages or Pages.of(course, described.outline, described.lang)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Without the lock, a slow run could write older grades over a quick one's.
        with FileLock(folder / ".publish.lock"):
            return _write(folder, id, book, pages)
    except OSError as error:
        raise GraderError(
            f"The files in {folder} could not all be written ({error}). The gradebook has every "
            "result: free some space or close the file, then run the same command again."
        ) from None


def _write(folder: Path, id: str, book: Gradebook, pages: Pages) -> list[Grade]:
    with book.together():
        outline, grades = book.outline(id), book.grades(id)
        notes = book.recall(id, "notes", list[str]) or ()
    write_whole(folder / "grades.csv", grades_csv(outline, grades))
    for grade in grades:
        if not pages.fresh(folder / "feedback", grade):
            pages.write(folder / "feedback", grade, book.transcript(id, grade.student.key))
    write_whole(folder / "report.html", report(outline, grades, notes, pages.templates))
    return grades
