"""What Moodle's worksheet and Canvas's gradebook have in common."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from grader.intake import Roster
from grader.lms.matching import Account, Person, label, plain_number
from grader.model import Grade, Status


def people_in(roster: Roster) -> list[Person]:
    """Each one's `id` is their key in the roster."""
    return [
        Person(id=s.key, keys=(s.key,), name=s.name, ids=s.ids, group=s.group)
        for s in roster.students
    ]


def number_in(cell: str) -> float | None:
    """With either decimal mark. One that also groups its thousands could be misread."""
    found = re.fullmatch(r"'?(-?\d+([.,]\d*)?)", cell.strip())
    return float(found[1].replace(",", ".")) if found else None


def may_replace(cell: str, grade: Grade, score: float, account: Account) -> bool:
    """Whether `score` may take the place of what the LMS holds. It never does so unannounced."""
    old = number_in(cell)
    if old is None or abs(old - score) < 0.00501:  # Downloads show two decimals.
        return True
    if grade.status is not Status.GRADED:
        account.leave(grade, f"{grade.status}, but has {plain_number(old)} in the LMS")
        return False
    account.notes.append(
        f"{label(grade.student)}: {plain_number(score)} will replace {plain_number(old)}."
    )
    return True


def csv_text(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
