"""Record who is in the class and how late they were, before anything is run."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from grader import intake
from grader.classroom.job import ids_of
from grader.classroom.plan import Order, Planner
from grader.classroom.staleness import Upgrades, adopt_first_release, expect_regrade, record_build
from grader.classroom.terms import record_terms
from grader.gradebook import Gradebook
from grader.model import Course, GraderError, Lateness, Limits, Status, Student, Suite
from grader.model.course import PULLED
from grader.program import reading
from grader.program.records import Intake
from grader.suite import Build


def last_roster(course: Course, id: str, source: Path) -> Path | None:
    """Without it, the same files would get other keys, and lose their teams and extensions."""
    pulled = (source / PULLED).exists()  # Such a folder has its own.
    if pulled or not course.gradebook.exists():
        return None
    with Gradebook(course.gradebook, upgrade=False) as book:
        last = book.recall(id, "graded-with")
    if last and not Path(last).is_file():
        raise GraderError(f"{id} was graded with {last}, which is gone. Pass --roster.")
    return Path(last) if last else None


def note_arrivals(book: Gradebook, id: str, found: Intake, limits: Limits) -> dict[str, str]:
    """Make new and changed work `pending` at once: the build that comes next may be slow, or fail.

    Returns the fingerprints that it had to take, by the key of each submission's first student.
    """
    if len({book.description(id).source_kind, found.kind} - {"plain"}) > 1:
        return {}  # Another LMS's keys mean other people.
    enrolled, latest = book.students(id), book.latest(id)
    fingerprints, arrived = {}, []
    for submission in found.submissions:
        keys = [student.key for student in submission.students]
        present = [k for k in keys if k in latest and latest[k].result.status != Status.MISSING]
        if present:
            with suppress(Exception):  # Its job will say what is wrong with it.
                fingerprints[keys[0]] = reading.fingerprint(reading.read(submission, limits))
        same = {key for key in present if latest[key].fingerprint == fingerprints.get(keys[0], "")}
        arrived += [key for key in keys if key in enrolled and key not in same]
    book.set_pending(id, dict.fromkeys(arrived, True))
    return fingerprints


def enrol(
    book: Gradebook,
    built: Build,
    found: Intake,
    policy: intake.Policy,
    lang: str | None,
    *,
    fingerprints: Mapping[str, str],
    regrade: bool = False,
) -> tuple[list[Order], frozenset[str], list[str]]:
    """Record who is in the class and how late; return what must be run, their ids, and notes."""
    suite, outline = built.suite, built.suite.assignment.outline
    adopt_first_release(book, built)
    known, latest = book.students(outline.id), book.latest(outline.id, finished=True)
    people = {key: student for key, (student, _) in known.items()}
    people |= {s.key: s for s in found.students if s.key not in known or (found.rostered and s.ids)}
    classmates = frozenset(ids_of(list(people.values())))
    planner = Planner(suite, latest, classmates, Upgrades(book, built), fingerprints, regrade)
    orders, kept_times = [], set[str]()
    pending: dict[str, bool] = {}
    unchanged: set[str] = set()
    entries: list[tuple[Student, Lateness | None]] = [(who, None) for who in found.missing]
    for submission in found.submissions:
        # What an earlier roster said holds when this run has none.
        students = [
            known[s.key][0] if s.key in known and not found.rostered else s
            for s in submission.students
        ]
        submission = replace(submission, students=tuple(students))
        if order := planner.order_for(submission):
            orders.append(order)
        pending |= {student.key: order is not None for student in students}
        same_files = not order or order.fingerprint
        then = known[students[0].key][1] if students[0].key in known else Lateness()
        # The penalty cannot be worked out again: a source with no times lacks extensions too.
        keep = bool(same_files and then.submitted_at and not submission.submitted_at)
        kept_times.update(student.key for student in students if keep)
        unchanged.update(student.key for student in students if same_files)
        entries += [(who, then if keep else policy.lateness(who, submission)) for who in students]
    _require_ids(suite, found.kind, [who for who, _ in entries])
    regrades = {
        student.key: (latest[student.key].result, order.why)
        for order in orders
        if order.fingerprint
        for student in order.submission.students
    }
    with book.together(write=True):
        notes = record_build(book, built)
        book.describe(outline, lang=lang, source_kind=found.kind, digests=built.digests)
        book.enrol(outline.id, entries)
        record_terms(book, outline.id, policy, {who.key for who, _ in entries} - kept_times)
        awaited = dict.fromkeys(set(found.awaited) - latest.keys(), True)
        book.set_pending(outline.id, pending | awaited)
        expect_regrade(book, outline.id, regrades, new_work=pending.keys() - unchanged)
    notes += planner.upgrades.left_behind(latest, known.keys() - pending.keys())
    if kept_times and policy.rules.due:
        notes.append(f"{len(kept_times)} with unchanged work keep their times and penalties.")
    return orders, classmates, notes


def _require_ids(suite: Suite, kind: str, students: Sequence[Student]) -> None:
    """An LMS's key is no id that a student knows, so it cannot choose their variant."""
    if suite.assignment.personal and kind != "plain" and not any(s.ids for s in students):
        raise GraderError(
            "This assignment gives each student their own data, and the download does not say "
            "who is who. Pass --roster with a file that has their id numbers or emails."
        )
