"""Record the course policy that each row was graded under, and tell when it has been edited."""

import hashlib
from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from grader import intake
from grader.gradebook import Gradebook
from grader.model import Course, GraderError
from grader.program.records import Submission
from grader.program.text import listed
from grader.rosters import Directory

_TERMS = "terms"  # In the gradebook's store: a digest by key.


def record_terms(book: Gradebook, id: str, policy: intake.Policy, keys: Collection[str]) -> None:
    """Keep what `policy` says of the rows `keys`, whose teams and penalties were just settled."""
    settled = {key: terms for key, terms in _terms(book, id, policy).items() if key in keys}
    book.remember(id, _TERMS, (book.recall(id, _TERMS) or {}) | settled)


def require_same_terms(course: Course, id: str, book: Gradebook) -> None:
    """Refuse to let grades leave if the policy may now give a row another penalty or team."""
    then, now = book.recall(id, _TERMS) or {}, _terms(book, id, intake.read_policy(course, id))
    if changed := [key for key, terms in now.items() if then.get(key, terms) != terms]:
        raise GraderError(
            f"The deadline, an extension or the groups of {id} were edited after these were "
            f"graded: {listed(changed, 40)}. Run `grader grade {id} SOURCE` again on their files, "
            "with their hand-in times. No code is run again."
        )


def _terms(book: Gradebook, id: str, policy: intake.Policy) -> dict[str, str]:
    """By key, a digest of only that part of the policy which bears on the row."""
    rows = book.students(id)
    students = [student for student, _ in rows.values()]
    directory = Directory(students, ids_first=book.description(id).source_kind != "plain")
    groups = policy.group_names(students, directory)
    extensions: dict[str, list[datetime]] = defaultdict(list)  # By group, or else by key.
    for key, due in policy.granted(directory).items():
        extensions[rows[key][0].group or key].append(due)
    found = {}
    for key, (student, lateness) in rows.items():
        terms: list[object] = [groups.get(key, "")]
        if lateness.submitted_at:
            terms.append((str(policy.calendar.zone), policy.calendar.order))
            handed_in = Submission(students=(student,), submitted_at=lateness.submitted_at)
            if policy.lateness(student, handed_in).penalty:  # Else no extension can matter.
                dues = sorted(map(str, extensions[student.group or key]))
                terms += [str(policy.rules.due), policy.rules.late, dues]
        found[key] = hashlib.sha256(repr(terms).encode()).hexdigest()[:16]
    return found
