"""Read an assignment's files."""

from contextlib import nullcontext
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path

from grader.model import Assignment, AssignmentError, Course, GraderError
from grader.model.folders import inside
from grader.model.time_limit import TimeLimit
from grader.spec import spec_file
from grader.spec.surroundings import seeded
from grader.suite.seed import read_seed


@dataclass(frozen=True)
class File:
    name: str  # From the course's root, as messages give it.
    text: str


@dataclass(frozen=True)
class Sources:
    """All that a build depends on, read once so that an edit cannot land halfway through."""

    spec: File
    solution: File
    hidden: File
    accepted: tuple[File, ...]
    data: dict[str, bytes]
    seed: str

    @property
    def code(self) -> tuple[File, ...]:
        return self.spec, self.hidden, self.solution, *self.accepted


def load_assignment(course: Course, id: str) -> Assignment:
    """Load the public part alone."""
    return load_spec(course, id, _read_spec(course, id))


def load_spec(course: Course, id: str, spec: File) -> Assignment:
    data = course.public(id) / "data"
    with (
        inside(data) if data.is_dir() else nullcontext(),
        seeded(0) if "random" in spec.text else nullcontext(),  # Spares importing numpy.random.
        TimeLimit(spec.name, spec.name),
    ):
        return spec_file.load_spec(id, spec.text, spec.name)


def read_sources(course: Course, id: str) -> Sources:
    spec = _read_spec(course, id)
    secret = course.secret(id)
    solution, hidden = secret / "solution.py", secret / "hidden.py"
    if not solution.is_file():
        raise AssignmentError(
            f"{_name(course, solution)} is missing. Write the reference solution there."
        )
    return Sources(
        spec=spec,
        solution=_read(course, solution),
        hidden=_read(course, hidden) if hidden.exists() else File(_name(course, hidden), ""),
        accepted=tuple(_read(course, path) for path in _files(secret / "accepted", "*.py")),
        data=_read_data(course.public(id) / "data"),
        seed=read_seed(course, id),
    )


def _read_spec(course: Course, id: str) -> File:
    known = course.ids()
    if id in known:
        return _read(course, course.public(id) / "spec.py")
    if known:
        raise GraderError(
            f"There is no assignment {id!r} in {course.root}. It has: {', '.join(known)}."
        )
    raise GraderError(
        f"There is no assignment {id!r}: {course.root} has no assignments/ID/spec.py. "
        "Name the course's folder with --course, or start an assignment with `grader new ID`."
    )


def _name(course: Course, path: Path) -> str:
    return path.relative_to(course.root).as_posix()


def _read(course: Course, path: Path) -> File:
    name = _name(course, path)
    try:
        return File(name, decode_source(path.read_bytes()))
    except (SyntaxError, UnicodeError):
        raise AssignmentError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None


def _files(folder: Path, pattern: str) -> list[Path]:
    """Leaves out what editors, git and Python put in a folder."""
    return sorted(
        path
        for path in folder.glob(pattern)
        if path.is_file()
        and not any(
            part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts
        )
    )


def _read_data(folder: Path) -> dict[str, bytes]:
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in _files(folder, "**/*")
    }
