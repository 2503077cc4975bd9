"""Start a new assignment from the built-in sample."""

import re
from pathlib import Path

from grader.model import Course, GraderError, write_whole


def write_assignment(course: Course, id: str, sample: Path) -> list[Path]:
    # The id names folders and the students' files on every system.
    if not re.fullmatch(r"[^\W_][\w-]{0,63}", id):
        raise GraderError(
            f"{id!r} cannot be an assignment's id. Use up to 64 letters, digits, `_` and `-`, "
            "starting with a letter or a digit, as in `least_squares`."
        )
    if not sample.is_dir():
        raise GraderError(
            "This copy of Gabarito came with a handout. Install the full one for `new`."
        )
    public, secret = course.public(id), course.secret(id)
    for folder in (public, secret):
        if folder.is_file() or any(folder.glob("*")):
            raise GraderError(f"{folder} already exists. Choose another id, or move it away.")
    paths = [secret / "solution.py", secret / "hidden.py", public / "spec.py"]
    for path in paths:
        write_whole(path, (sample / f"{path.name}.txt").read_bytes())
    return paths[::-1]
