"""Start a new assignment from the built-in sample."""

import re
from pathlib import Path

from grader.model import Course, GraderError, write_whole


def write_assignment(course: Course, id: str, sample: Path, notebook: bool = False) -> list[Path]:
    """Copy the files of the folder `sample`, with a reference that is a `notebook` or a module."""
    require_unused(course, id)
    if not sample.is_dir():
        raise GraderError(
            "This copy of Gabarito came with a handout. Install the full one for `new`."
        )
    public, secret = course.public(id), course.secret(id)
    solution = "solution.ipynb" if notebook else "solution.py"
    samples = {
        secret / solution: solution,
        secret / "hidden.py": "hidden.py",
        public / "spec.py": "notebook-spec.py" if notebook else "spec.py",
    }
    for path, name in samples.items():  # The spec comes last: it is what makes an assignment.
        write_whole(path, (sample / f"{name}.txt").read_bytes())
    return [*reversed(samples)]


def require_unused(course: Course, id: str) -> None:
    """Raises GraderError unless a new assignment may have this id."""
    # The id names folders and the students' files on every system.
    if not re.fullmatch(r"[^\W_][\w-]{0,63}", id):
        raise GraderError(
            f"{id!r} cannot be an assignment's id. Use up to 64 letters, digits, `_` and `-`, "
            "starting with a letter or a digit, as in `least_squares`."
        )
    for folder in (course.public(id), course.secret(id)):
        if folder.is_file() or any(folder.glob("*")):
            raise GraderError(f"{folder} already exists. Choose another id, or move it away.")
