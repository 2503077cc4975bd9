"""Record what a class was graded with, and tell when and why its results no longer hold."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from grader.classroom.terms import require_same_terms
from grader.gradebook import Gradebook, Stored
from grader.model import Course, GraderError, Result, Status
from grader.program.text import listed
from grader.suite import Build, current_digests
from grader.suite.seed import SEED
from grader.suite.software import differences
from grader.suite.task_digests import digest_of, parts_of

# Names in the gradebook's store.
_OPENED = "opened"  # The other files that the author's code read.
_SOFTWARE = "software {}"  # Versions by name, under their digest.
_REGRADING = "regrading"  # Points and cause, by key, until a run has said what became of them.

_FIRST_RELEASE = {"Gabarito": "0.1.0"}
_MOST_DIFFERENCES = 4


def record_build(book: Gradebook, built: Build) -> list[str]:
    """Keep the build's seed, files and software. Returns notes."""
    id = built.suite.assignment.outline.id
    earlier_seed = book.recall(id, SEED)
    book.remember(id, SEED, built.sources.seed)
    book.remember(id, _OPENED, built.opened)
    book.remember(id, _SOFTWARE.format(digest_of(built.software)), built.software)
    if earlier_seed in (None, built.sources.seed):
        return []
    return ["seed.txt has changed, so the cases are new and every submission must be graded again."]


def adopt_first_release(book: Gradebook, built: Build) -> None:
    """Migrate the digests of Gabarito 0.1.0, which came from computed numbers.

    They cannot be made again, so a result that held until now counts as made from today's files,
    by earlier software.
    """
    id = built.suite.assignment.outline.id
    if id not in book.assignments() or book.recall(id, _OPENED) is not None:
        return
    old, software = book.description(id), digest_of(_FIRST_RELEASE)

    def adopted(result: Result) -> Result:
        tasks = (
            replace(task, digest=built.digests[task.name] + software)
            if task.name in built.digests and task.digest.startswith(old.digests.get(task.name, ""))
            else task
            for task in result.tasks
        )
        return replace(result, tasks=tuple(tasks))

    with book.together(write=True):
        book.amend(id, adopted)
        book.describe(
            old.outline, lang=old.lang, source_kind=old.source_kind, digests=built.digests
        )
        book.remember(id, _SOFTWARE.format(software), _FIRST_RELEASE)
        record_build(book, built)


class Upgrades:
    """Tells how the software differs from that which made a stored result."""

    def __init__(self, book: Gradebook, built: Build) -> None:
        self._book, self._built = book, built
        self._words = {digest_of(built.software): ""}

    def since(self, result: Result) -> str:
        """Such as "numpy 2.1.0 -> 2.2.0"; empty if nothing has changed."""
        if not result.tasks:
            return ""
        _, software = parts_of(result.tasks[0].digest)
        if software not in self._words:
            id = self._built.suite.assignment.outline.id
            old = self._book.recall(id, _SOFTWARE.format(software))
            found = differences(old, self._built.software) if old else ["other software"]
            more = ", and more" if found[_MOST_DIFFERENCES:] else ""
            self._words[software] = ", ".join(found[:_MOST_DIFFERENCES]) + more
        return self._words[software]

    def left_behind(self, latest: Mapping[str, Stored], enrolled: Collection[str]) -> list[str]:
        """Notes on results from earlier software. They stand until their files are given again."""
        keys = defaultdict(list)
        for key in sorted(enrolled):
            if key in latest and (change := self.since(latest[key].result)):
                keys[change].append(key)
        return [
            f"Graded before the software changed ({change}), and not in this source: "
            f"{listed(found)}. Their grades stand. Grade their files again to update them."
            for change, found in keys.items()
        ]


def expect_regrade(
    book: Gradebook, id: str, regrades: Mapping[str, tuple[Result, str]], new_work: Collection[str]
) -> None:
    """Keep each student's points and why they are run again. A stopped run loses neither."""
    expected = {key: (_points(result), why) for key, (result, why) in regrades.items()}
    expected |= book.recall(id, _REGRADING) or {}
    book.remember(id, _REGRADING, {key: expected[key] for key in expected if key not in new_work})


def regrade_notes(book: Gradebook, id: str, latest: Mapping[str, Stored]) -> list[str]:
    """Whose automatic points a regrade of the same files changed, and why. Each is said once."""
    expected = book.recall(id, _REGRADING) or {}
    changes = defaultdict(list)
    for key in sorted(expected.keys() & latest.keys()):
        if latest[key].result.status is not Status.GRADED:
            continue
        (before, why), now = expected.pop(key), _points(latest[key].result)
        tasks = [
            f"{name} {before[name]:g} -> {points:g}"
            for name, points in now.items()
            if before.get(name, points) != points
        ]
        if tasks:
            changes[why].append(f"{key} ({', '.join(tasks)})")
    book.remember(id, _REGRADING, expected)
    return [f"The regrade ({why}) changed: {'; '.join(who)}." for why, who in changes.items()]


def _points(result: Result) -> dict[str, float]:
    return {task.name: round(task.points, 4) for task in result.tasks}


def require_current(course: Course, id: str, book: Gradebook) -> None:
    """Refuse to let grades leave if the assignment or its policy has been edited since."""
    require_same_terms(course, id, book)
    opened: Sequence[str] | None = book.recall(id, _OPENED)
    if opened is None or id not in course.ids() or not course.secret(id).is_dir():
        return  # Graded by the first release, or here without its files: nothing to compare.
    then, now = book.description(id).digests, current_digests(course, id, opened)
    if changed := [name for name in then | now if then.get(name) != now.get(name)]:
        raise GraderError(
            f"{id} was edited after it was graded ({', '.join(changed)}), so its grades may be "
            f"wrong. Run `grader grade {id} SOURCE` again, or undo the edit."
        )
