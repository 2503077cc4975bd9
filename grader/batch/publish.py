"""Write an assignment's outputs from the gradebook: grades.csv, feedback and the report."""

from collections.abc import Sequence

from filelock import FileLock

from grader.feedback import Pages
from grader.feedback.report import report
from grader.gradebook import Gradebook, grades_csv
from grader.model import Course, Grade, write_whole


def publish(
    course: Course,
    id: str,
    book: Gradebook,
    *,
    pages: Pages | None = None,
    notes: Sequence[str] | None = None,
) -> list[Grade]:
    """Bring the files up to date. `notes` stay in the report until others are given."""
    described = book.description(id)
    folder = course.results(id)
    folder.mkdir(parents=True, exist_ok=True)
    if notes is not None:
        book.remember(id, "notes", list(notes))
    # Without the lock, a slow run could write older grades over a quick one's.
    with FileLock(folder / ".publish.lock"):
        grades = book.grades(id)
        write_whole(folder / "grades.csv", grades_csv(described.outline, grades))
        pages = pages or Pages.of(course, described.outline, described.lang)
        for grade in grades:
            if not pages.fresh(folder / "feedback", grade):
                pages.write(folder / "feedback", grade, book.transcript(id, grade.student.key))
        said = book.recall(id, "notes", list[str]) or ()
        write_whole(
            folder / "report.html", report(described.outline, grades, said, pages.templates)
        )
    return grades
