"""What the instructor should know about a run that has finished."""

from collections import Counter
from collections.abc import Sequence

from grader.classroom.plan import FILES_CHANGED, Order, missing_libraries
from grader.gradebook import Gradebook, Stored
from grader.model import Grade
from grader.program.text import listed


def gone_back(book: Gradebook, id: str, orders: Sequence[Order]) -> list[str]:
    """A note, if an old download has undone a resubmission or a file that was graded alone."""
    keys = []
    for key in (s.key for o in orders if o.why == FILES_CHANGED for s in o.submission.students):
        now, *before = (stored.fingerprint for stored in book.history(id, key))
        if now in before[1:] and before[0] not in (now, ""):
            keys.append(key)
    note = f"Older files replaced those last graded for: {', '.join(keys)}."
    return [f"{note} If the newer ones count, grade them again."] if keys else []


def on_off_topic(grades: Sequence[Grade]) -> list[str]:
    """A note, if the work may be another assignment's."""
    keys = [grade.student.key for grade in grades if grade.off_topic]
    note = f"These files hold none of the tasks: {listed(keys)}. Is it the right download?"
    return [note] if keys else []


def on_libraries(latest: dict[str, Stored]) -> list[str]:
    """A note, if students lost points to a module that is not installed."""
    counts = Counter(name for one in latest.values() for name in missing_libraries(one.result))
    if not counts:
        return []
    names = ", ".join(f"{name} ({count})" for name, count in counts.most_common(10))
    return [
        f"Students lost points for want of these modules: {names}. "
        "If you allow one, install it and run the same command again."
    ]
