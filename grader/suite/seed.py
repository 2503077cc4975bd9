"""The secret seed, from which an assignment's cases are drawn."""

import os
import re
import secrets
import sys
from pathlib import Path

from grader.gradebook import Gradebook
from grader.model import AssignmentError, Course, write_whole

SEED = "seed"
"""The name under which the gradebook keeps the seed that a class was graded with."""


def read_seed(course: Course, id: str) -> str:
    """From `solutions/ID/seed.txt`. A lost file is restored, and the first one is drawn."""
    path = course.secret(id) / "seed.txt"
    name = path.relative_to(course.root).as_posix()
    if not path.exists():
        _create(path, _graded_with(course, id, name) or secrets.token_hex(16))
    # Only visible ASCII counts, so an editor's BOM, line ends or UTF-16 change nothing.
    seed = re.sub(rb"[^!-~]", b"", path.read_bytes()).decode()
    if not seed:
        raise AssignmentError(
            f"{name} is empty. Delete it to get back the seed that was graded with, if any, "
            "or write a long random text in it to draw new cases."
        )
    return seed


def _graded_with(course: Course, id: str, name: str) -> str | None:
    if not course.gradebook.exists():
        return None
    with Gradebook(course.gradebook, upgrade=False) as book:
        seed: str | None = book.recall(id, SEED)
        if seed:
            print(f"Note: {name} was gone, and is restored from the gradebook.", file=sys.stderr)
        elif book.students(id):  # Gabarito 0.1.0 kept no copy.
            raise AssignmentError(
                f"{name} is gone, and {course.gradebook} holds grades that were made with it. "
                "Restore the file. Or write a long random text in it, which draws new cases, "
                "and grade the whole class again."
            )
    return seed


def _create(path: Path, seed: str) -> None:
    draft = path.with_name(f".seed-{secrets.token_hex(4)}")
    try:
        write_whole(draft, seed + "\n")
        os.link(draft, path)  # Unlike a rename, this never replaces another run's seed.
    except OSError:
        if not path.exists():  # A file system without links.
            draft.rename(path)
    finally:
        draft.unlink(missing_ok=True)
