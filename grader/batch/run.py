"""Grade a class: from a source of submissions to the gradebook and its outputs."""

import gc
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock
from msgspec.structs import replace

from grader import build, intake
from grader.batch.job import ids_of, not_graded, run_job
from grader.batch.lanes import cores, run_in_lanes
from grader.batch.plan import Done, Order, missing_libraries, order_for, outdated
from grader.batch.publish import publish
from grader.feedback import Pages
from grader.gradebook import Gradebook, Stored, grade_of
from grader.model import (
    Course,
    Grade,
    GraderError,
    Lateness,
    Limits,
    Outline,
    Status,
    Student,
    Suite,
)
from grader.sandbox import Runner

_SAMPLED = 8  # Submissions looked at to guess which libraries to warm.


@dataclass(frozen=True)
class Request:
    course: Course
    id: str
    source: Path
    roster: Path | None = None
    lang: str | None = None
    jobs: int | None = None
    cluster: str | None = None
    sandbox: bool = True
    dry_run: bool = False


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
    limits = build.load_assignment(course, id).limits
    found, policy = intake.gather(course, id, request.source, limits, request.roster)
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
        built = build.ensure(course, id, runner)
        suite, outline = built.suite, built.suite.assignment.outline
        pages = Pages.of(course, outline, lang)
        orders, notes = _enrol(book, suite, found, policy, lang)
        notes = [*built.warnings, *found.notes, *notes]
        if request.roster:
            book.remember(id, "roster", str(request.roster.resolve()))
        if not request.cluster:
            runner.warm(_sample(orders, limits))
        if orders and not request.dry_run:
            pages.warm()
        results = stack.enter_context(
            closing(_results(request, built, orders, runner, book, pages))
        )
        progress(0, len(orders))
        for count, (order, done) in enumerate(results, 1):
            for student in order.submission.students:
                book.save(id, student.key, done.fingerprint, done.result, done.transcript)
            progress(count, len(orders))
        notes += _on_libraries(book.latest(id))
        if request.dry_run:
            grades = book.grades(id)
        else:
            grades = publish(course, id, book, pages=pages, notes=notes)
    reasons = {who.key: order.why for order in orders for who in order.submission.students}
    return Summary(outline, grades, notes, reasons, len(orders), before)


def _enrol(
    book: Gradebook, suite: Suite, found: intake.Intake, policy: intake.Policy, lang: str | None
) -> tuple[list[Order], list[str]]:
    """Record who is in the class and how late; return what must be run, and notes."""
    outline = suite.assignment.outline
    known, latest = book.students(outline.id), book.latest(outline.id)
    classmates = frozenset(ids_of([*(student for student, _ in known.values()), *found.students]))
    orders, kept_times = [], 0
    entries: list[tuple[Student, Lateness | None]] = [(who, None) for who in found.missing]
    for submission in found.submissions:
        # What an earlier roster said holds when this run has none.
        students = [
            known[s.key][0] if s.key in known and not found.rostered else s
            for s in submission.students
        ]
        submission = replace(submission, students=tuple(students))
        if order := order_for(submission, suite, latest, classmates):
            orders.append(order)
        same_files = not order or order.fingerprint
        if same_files and not submission.submitted_at and students[0].key in known:
            submission = replace(submission, submitted_at=known[students[0].key][1].submitted_at)
            kept_times += bool(submission.submitted_at)
        entries += [(who, policy.lateness(who, submission)) for who in students]
    _require_ids(suite, found.kind, [who for who, _ in entries])
    with book.together(write=True):
        book.describe(outline, lang=lang, source_kind=found.kind)
        book.enrol(outline.id, entries)
    notes = []
    if kept_times and policy.rules.due:
        notes.append(f"{kept_times} unchanged submissions keep their recorded times and penalties.")
    present = {who.key for submission in found.submissions for who in submission.students}
    if stale := [
        key
        for key, stored in latest.items()
        if key not in present and stored.result.status is Status.GRADED
        if outdated(stored.result, suite, [known[key][0]], classmates)
    ]:
        notes.append(
            f"Graded before the assignment last changed, and not in this source: "
            f"{', '.join(stale)}. Grade their files again."
        )
    return orders, notes


def _results(
    request: Request,
    built: build.Build,
    orders: Sequence[Order],
    runner: Runner,
    book: Gradebook,
    pages: Pages,
) -> Generator[tuple[Order, Done], None, None]:
    if not orders:
        return
    assignment = built.suite.assignment
    enrolled, marking = book.students(request.id), book.marking(request.id)
    classmates = frozenset(ids_of([student for student, _ in enrolled.values()]))
    if request.cluster:
        from grader.batch.cluster import run_on_cluster

        yield from run_on_cluster(request.cluster, built, classmates, orders, request.sandbox)
        return

    def work(order: Order) -> Done:
        students = order.submission.students
        try:
            files = intake.read(order.submission, assignment.limits)
        except Exception as error:
            return Done("", not_graded(error))
        fingerprint = intake.fingerprint(files)
        earlier = order.earlier_for(fingerprint)
        result, transcript = run_job(
            built, files, students, runner, classmates=classmates, earlier=earlier
        )
        stored = Stored(fingerprint=fingerprint, result=result)
        for student, lateness in (enrolled[who.key] for who in students if not request.dry_run):
            grade = grade_of(assignment.outline, student, stored, marking, lateness)
            with suppress(Exception):  # `publish` tries again, once the result is safe.
                pages.write(request.course.results(request.id) / "feedback", grade, transcript)
        return Done(fingerprint, result, transcript)

    gc.freeze()  # The lanes' collections would otherwise copy all that is loaded by now.
    yield from run_in_lanes(work, orders, request.jobs or cores())


def _sample(orders: Sequence[Order], limits: Limits) -> Iterator[str]:
    for order in orders[:_SAMPLED]:
        with suppress(Exception):  # Its own job will say what is wrong with it.
            for name, file in intake.read(order.submission, limits).by_path.items():
                if name.endswith((".py", ".ipynb")):
                    yield file.content[: 1 << 20].decode("latin-1")


def _require_ids(suite: Suite, kind: str, students: Sequence[Student]) -> None:
    """An LMS's key is no id that a student knows, so it cannot choose their variant."""
    if suite.assignment.personal and kind != "plain" and not any(s.ids for s in students):
        raise GraderError(
            "This assignment gives each student their own data, and the download does not say "
            "who is who. Pass --roster with a file that has their id numbers or emails."
        )


def _on_libraries(latest: dict[str, Stored]) -> list[str]:
    counts = Counter(name for one in latest.values() for name in missing_libraries(one.result))
    if not counts:
        return []
    names = ", ".join(f"{name} ({count})" for name, count in counts.most_common(10))
    return [
        f"Students lost points for want of these modules: {names}. "
        "If you allow one, install it and run the same command again."
    ]


def _copy_of(gradebook: Path, stack: ExitStack) -> Path:
    """A dry run is a real one, on a copy that is thrown away."""
    copy = Path(
        stack.enter_context(tempfile.TemporaryDirectory(prefix="gabarito-")), gradebook.name
    )
    if gradebook.exists():
        Gradebook(gradebook).close()  # It refuses a damaged or newer file in its own words.
        with closing(sqlite3.connect(gradebook)) as old, closing(sqlite3.connect(copy)) as new:
            old.backup(new)
    return copy
