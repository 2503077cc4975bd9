"""Whose files each bundle is, according to the roster."""

from collections.abc import Iterable

from grader import lms
from grader.lms.base import Lms
from grader.lms.bundles import Bundle, joined_by_any_id
from grader.model import Student
from grader.program.records import Intake, Submission
from grader.rosters import Directory, Roster


def join(system: Lms, bundles: list[Bundle], roster: Roster, notes: list[str]) -> list[Bundle]:
    """The LMS joins what it named itself. Anything else may be named by any of a student's ids."""
    theirs = [bundle for bundle in bundles if bundle.named_by_lms]
    others = [joined_by_any_id(bundle, roster) for bundle in bundles if not bundle.named_by_lms]
    return [*system.join(theirs, roster, notes), *others]


def submission_of(bundle: Bundle, roster: Roster | None) -> Submission:
    """A joined bundle, with the latest hand-in time and deadline that the roster has for it."""
    members = [roster.members[key] for key in bundle.enrolled] if roster else []
    times = [member.submitted_at for member in members]
    return Submission(
        students=tuple({student.key: student for student in bundle.students}.values()),
        entries=tuple(bundle.entries),
        submitted_at=bundle.submitted_at or max(filter(None, times), default=None),
        late=bundle.late,
        file_ids={student.key: bundle.file_ids for student in bundle.students},
        due=max(filter(None, (member.due for member in members)), default=None),
    )


def new_owners(earlier: Iterable[Student], found: Intake) -> dict[str, list[Student]]:
    """Rows of `earlier` runs that the roster of `found` knows under other keys, and whose they are.

    A file `ana@example.org.py`, graded with no roster, becomes `{"ana@example.org": [ana]}`.
    """
    if not found.rostered:
        return {}
    earlier = list(earlier)
    present, directory = {s.key for s in found.students}, Directory(found.students, ids_first=True)
    owners = {}
    for old in earlier:
        # The key is a file's name or one of the student's own ids, and not an LMS's number.
        known_to_student = old.key in old.ids or not (old.name or old.ids)
        if known_to_student and old.key not in present:
            fits = set(filter(None, map(directory.match, (old.key, *old.ids))))
            if len(fits) == 1:
                owners[old.key] = list(fits)
    return owners | lms.named(found.kind).new_owners(earlier, found)
