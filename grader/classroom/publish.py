"""The one writer of an assignment's outputs: grades.csv, feedback, report and similar pairs."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from filelock import FileLock

from grader.classroom.copied_work import current_pairs
from grader.classroom.lanes import cores, for_each_in_lanes
from grader.gradebook import Gradebook, grades_csv
from grader.model import Course, Grade, GraderError, Transcript, page_name, write_whole
from grader.pages.feedback import Pages
from grader.pages.report import report, similar_page
from grader.pages.similar import similar_csv

# Fewer pages are written in the time that it takes to start and end the lanes.
_WORTH_FORKING = 24


def publish(
    course: Course,
    id: str,
    book: Gradebook,
    *,
    pages: Pages | None = None,
    notes: Sequence[str] | None = None,
    jobs: int | None = None,
) -> list[Grade]:
    """Bring the files up to date, on `jobs` cores. `notes` stay in the report until replaced."""
    described, folder = book.description(id), course.results(id)
    if notes is not None:
        book.remember(id, "notes", list(notes))
    pages = pages or Pages.of(course, described.outline, described.lang)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Without the lock, a slow run could write older grades over a quick one's.
        with FileLock(folder / ".publish.lock"):
            return _write(folder, id, book, pages, jobs or cores())
    except OSError as error:
        raise GraderError(
            f"The files in {folder} could not all be written ({error}). The gradebook has every "
            "result: free some space or close the file, then run the same command again."
        ) from None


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


def _write(folder: Path, id: str, book: Gradebook, pages: Pages, jobs: int) -> list[Grade]:
    with book.together():
        outline, latest = book.outline(id), book.latest(id)
        grades, notes = book.grades(id, latest), book.recall(id, "notes", list[str]) or ()
    # Without the byte-order mark, Excel garbles accents.
    write_whole(folder / "grades.csv", grades_csv(outline, grades).encode("utf-8-sig"))
    feedback = folder / "feedback"
    stale = [grade for grade in grades if not pages.fresh(feedback, grade)]

    def write_page(number: int, transcript: Transcript) -> None:
        pages.write(feedback, stale[number], transcript)

    transcripts = (book.transcript(id, grade.student.key) for grade in stale)
    if jobs > 1 and len(stale) >= _WORTH_FORKING:
        pages.warm()
        for_each_in_lanes(write_page, transcripts, jobs)
    else:
        for number, transcript in enumerate(transcripts):
            write_page(number, transcript)

    pairs = current_pairs(book, id, latest)
    write_whole(folder / "similar.csv", similar_csv(pairs))
    if pairs:
        write_whole(folder / "similar.html", similar_page(outline, grades, pairs, pages.templates))
    else:
        (folder / "similar.html").unlink(missing_ok=True)
    write_whole(folder / "report.html", report(outline, grades, notes, pages.templates, pairs))
    return grades
