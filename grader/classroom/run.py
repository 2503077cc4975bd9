"""Grade a class: from a source of submissions to the gradebook and its outputs."""

import sqlite3
import tempfile
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from grader import intake
from grader.classroom.case_imports import case_imports
from grader.classroom.copied_work import remember_starter
from grader.classroom.enrolling import enrol, last_roster, note_arrivals
from grader.classroom.given import with_given_cells
from grader.classroom.handed_in import keep_files
from grader.classroom.head_start import likely_slow_first, sample, unrun
from grader.classroom.job import not_graded, run_job
from grader.classroom.lanes import cores, run_in_lanes
from grader.classroom.language import handout_language
from grader.classroom.notes import gone_back, on_libraries, on_off_topic
from grader.classroom.plan import Done, Order
from grader.classroom.publish import publish, remove_pages
from grader.classroom.staleness import regrade_notes
from grader.gradebook import Gradebook
from grader.model import Course, Grade, Outline, Status
from grader.pages.feedback import Pages
from grader.pages.report import report
from grader.program import reading
from grader.session.libraries import sources_of
from grader.session.runner import Runner
from grader.suite import Build, ensure, load_assignment


@dataclass(frozen=True)
class Request:
    course: Course
    id: str
    source: Path
    roster: Path | None = None
    layout: str | None = None
    subfolder: str | None = None
    lang: str | None = None
    jobs: int | None = None
    cluster: str | None = None
    sandbox: bool = True
    dry_run: bool = False
    regrade: bool = False


@dataclass(frozen=True)
class Summary:
    outline: Outline
    grades: list[Grade]
    notes: list[str]
    reasons: dict[str, str]  # Why each student's submission was run, by key.
    ran: int
    before: list[Grade] = field(default_factory=list)  # For a dry run.


def grade_class(
    request: Request,
    runner: Runner,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    course, id = request.course, request.id
    limits = load_assignment(course, id).limits
    roster = request.roster or last_roster(course, id, request.source)
    found, policy = intake.gather(
        course,
        id,
        request.source,
        limits,
        roster,
        layout=request.layout,
        subfolder=request.subfolder,
    )
    course.results(id).mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        # A second run waits here, and then finds that little is left to do.
        stack.enter_context(FileLock(course.results(id) / ".grade.lock"))
        path = _copy_of(course.gradebook, stack) if request.dry_run else course.gradebook
        book = stack.enter_context(Gradebook(path))
        known = id in book.assignments()
        before = book.grades(id) if known and request.dry_run else []
        lang = request.lang or intake.read_settings(course).lang
        lang = lang or (book.description(id).lang if known else None)
        lang = lang or handout_language(course, id)
        fingerprints = note_arrivals(book, id, found, limits) if known else {}
        built = ensure(course, id, runner, force=request.regrade)
        outline = built.suite.assignment.outline
        pages = Pages.of(course, outline, lang)
        new_owners = intake.new_owners((who for who, _ in book.students(id).values()), found)
        book.rekey(id, new_owners)
        orders, classmates, notes = enrol(
            book, built, found, policy, lang, fingerprints=fingerprints, regrade=request.regrade
        )
        notes = [*built.warnings, *found.notes, *notes]
        if request.roster:
            for name in ("roster", "graded-with"):  # An export may replace the first.
                book.remember(id, name, str(request.roster.resolve()))
        elif roster:
            notes.append(f"The roster was {roster} again. New hand-in times need a new one.")
        if not request.dry_run:
            remove_pages(course, id, new_owners)
        programs = sample(orders, built.suite.assignment)
        if not request.cluster:
            sources = (source for program in programs for source in sources_of(program))
            runner.warm([*sources, case_imports(built.suite)] if programs else [])
        if not request.dry_run:  # While the server imports.
            keep_files(book, found.submissions, fingerprints, limits)

        def warm_pages() -> None:
            """A broken template shows now, and not after the whole run."""
            if not request.dry_run:
                pages.warm(map(unrun, programs))
                report(outline, [], templates=pages.templates)

        results = _results(request, built, orders, classmates, runner, meanwhile=warm_pages)
        stack.enter_context(closing(results))
        progress(0, len(orders))
        failed = False
        for count, (order, done) in enumerate(results, 1):
            for student in order.submission.students:
                book.save(id, student.key, done.fingerprint, done.result, done.transcript)
            failed |= done.result.status is Status.ERROR
            progress(count, len(orders))
        notes += gone_back(book, id, orders)
        latest = book.latest(id)
        notes += regrade_notes(book, id, latest) + on_libraries(latest)
        if failed:
            notes.append(f"The tracebacks of this run's errors are in {course.log}.")
        if request.dry_run:
            grades = book.grades(id)
        else:
            remember_starter(book, built.suite.assignment)
            grades = publish(course, id, book, pages=pages, notes=notes, jobs=request.jobs)
    notes += on_off_topic(grades)
    reasons = {who.key: order.why for order in orders for who in order.submission.students}
    return Summary(outline, grades, notes, reasons, len(orders), before)


def _results(
    request: Request,
    built: Build,
    orders: Sequence[Order],
    classmates: frozenset[str],
    runner: Runner,
    meanwhile: Callable[[], None],
) -> Generator[tuple[Order, Done], None, None]:
    if not orders:
        return
    built, orders = with_given_cells(request.course, built), likely_slow_first(orders)
    assignment = built.suite.assignment
    if request.cluster:
        from grader.classroom.cluster import run_on_cluster

        meanwhile()
        secrets = [request.course.root, request.course.out, request.source]
        yield from run_on_cluster(
            request.cluster, built, classmates, orders, request.sandbox, secrets
        )
        return

    def work(order: Order) -> Done:
        students = order.submission.students
        try:
            files = reading.read(order.submission, assignment.limits)
        except Exception as error:
            return Done("", not_graded(error, students))
        fingerprint = reading.fingerprint(files)
        earlier = order.earlier_for(fingerprint)
        result, transcript = run_job(
            built, files, students, runner, classmates=classmates, earlier=earlier
        )
        return Done(fingerprint, result, transcript)

    yield from run_in_lanes(work, orders, request.jobs or cores(), meanwhile)


def _copy_of(gradebook: Path, stack: ExitStack) -> Path:
    """A dry run is a real one, on a copy that is thrown away."""
    copy = Path(
        stack.enter_context(tempfile.TemporaryDirectory(prefix="gabarito-")), gradebook.name
    )
    if gradebook.exists():
        Gradebook(gradebook, upgrade=False).close()  # It refuses a damaged or newer file.
        with closing(sqlite3.connect(gradebook)) as old, closing(sqlite3.connect(copy)) as new:
            old.backup(new)
    return copy
