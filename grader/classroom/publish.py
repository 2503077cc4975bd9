"""Write an assignment's outputs from the gradebook: grades.csv, feedback and the report."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from filelock import FileLock

from grader.gradebook import Gradebook, grades_csv
from grader.model import Course, Grade, GraderError, page_name, write_whole
from grader.pages.feedback import Pages
from grader.pages.report import report
from grader.pages.report_concerns import off_topic
from grader.program.text import listed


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


def suspect_zeros(grades: Iterable[Grade]) -> list[str]:
    """A note, if the work may be another assignment's."""
    keys = [grade.student.key for grade in grades if off_topic(grade)]
    note = f"These files hold none of the tasks: {listed(keys)}. Is it the right download?"
    return [note] if keys else []


def drop(course: Course, id: str, keys: Sequence[str] | None) -> int:
    """Remove these rows, or all of them, from the gradebook and its outputs. Returns how many."""
    with Gradebook(course.gradebook) as book:
        book.description(id)  # It refuses an assignment that was never graded.
        with book.together(write=True):
            known = book.students(id).keys()
            chosen = set(known if keys is None else keys)
            if unknown := sorted(chosen - known):
                raise GraderError(
                    f"{id} has no row for {', '.join(unknown)}, so nothing was dropped. "
                    "Use the `student` column of grades.csv."
                )
            book.drop(id, chosen)
            if keys is None:
                book.remember(id, "roster", None)
                book.remember(id, "graded-with", None)
        remove_pages(course, id, chosen)
        publish(course, id, book, notes=[] if keys is None else None)
    return len(chosen)


def remove_pages(course: Course, id: str, keys: Iterable[str]) -> None:
    for key in keys:
        (course.results(id) / "feedback" / page_name(key)).unlink(missing_ok=True)


def _write(folder: Path, id: str, book: Gradebook, pages: Pages) -> list[Grade]:
    with book.together():
        outline, grades = book.outline(id), book.grades(id)
        notes = book.recall(id, "notes", list[str]) or ()
    # Without the byte-order mark, Excel garbles accents.
    write_whole(folder / "grades.csv", grades_csv(outline, grades).encode("utf-8-sig"))
    for grade in grades:
        if not pages.fresh(folder / "feedback", grade):
            pages.write(folder / "feedback", grade, book.transcript(id, grade.student.key))
    write_whole(folder / "report.html", report(outline, grades, notes, pages.templates))
    return grades
