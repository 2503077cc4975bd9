"""Read an assignment's files."""

import ast
import re
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from grader.kinds import Kind
from grader.model import Assignment, AssignmentError, Course, GraderError, Lesson, Program
from grader.model.folders import inside
from grader.model.landmarks import Landmark, headed, with_places
from grader.model.time_limit import TimeLimit
from grader.spec import spec_file
from grader.spec.surroundings import seeded
from grader.suite.files import SourceFile, name_of, read_file
from grader.suite.lesson import lesson_of
from grader.suite.modules import imported_by
from grader.suite.seed import read_seed

NOTEBOOK = "solution.ipynb"


@dataclass(frozen=True)
class Sources:
    """All that a build depends on, read once so that an edit cannot land halfway through."""

    spec: SourceFile
    solution: SourceFile
    hidden: SourceFile
    accepted: tuple[SourceFile, ...]
    data: dict[str, bytes]
    seed: str
    # Those that the reference imports, by path.
    modules: dict[str, SourceFile] = field(default_factory=dict)

    @property
    def code(self) -> tuple[SourceFile, ...]:
        return self.spec, self.hidden, self.solution, *self.accepted, *self.modules.values()

    @property
    def reference_code(self) -> str:
        """All of it as one text, to search."""
        return "\n".join(file.text for file in (self.solution, *self.modules.values()))

    @property
    def reference(self) -> Program:
        """The reference as a submission, with its modules beside it."""
        files = {path: module.text.encode() for path, module in self.modules.items()}
        program = replace(self.solution.program, files=files, seeding=_seeding(self.hidden))
        return with_places(program, dict.fromkeys(headed(self.solution.text), Landmark()))


def _seeding(hidden: SourceFile) -> str:
    """The code of `SEEDING = "..."`. It is read, not run: the reference starts before hidden.py."""
    line = re.search(r"(?m)^SEEDING *=(.*)", hidden.text)
    try:
        return "" + ast.literal_eval(line[1].strip()) if line else ""
    except (SyntaxError, ValueError, TypeError):
        raise AssignmentError(f"{hidden.name}: SEEDING must be a string on one line.") from None


def load_assignment(course: Course, id: str) -> Assignment:
    """Load the public part alone: the spec and, from a notebook, the starter."""
    spec, notebook = _read_spec(course, id), course.secret(id) / NOTEBOOK
    if not notebook.is_file():
        return _load(course, id, spec, None, {})
    return _load(course, id, spec, *_read_reference(course, id))


def load_spec(course: Course, id: str, sources: Sources) -> Assignment:
    """As `load_assignment`, from files that were read already."""
    notebook = sources.solution if sources.solution.cells else None
    return _load(course, id, sources.spec, notebook, sources.modules)


def _load(
    course: Course,
    id: str,
    spec: SourceFile,
    notebook: SourceFile | None,
    modules: dict[str, SourceFile],
) -> Assignment:
    data = course.public(id) / "data"
    given = data.resolve() if data.is_dir() else None

    def lesson_for(kinds: Mapping[str, Kind]) -> Lesson | None:
        return lesson_of(notebook, modules, (data, course.secret(id)), kinds) if notebook else None

    with (
        inside(given) if given else nullcontext(),
        seeded(0) if "random" in spec.text else nullcontext(),  # Spares importing numpy.random.
        TimeLimit(spec.name, spec.name),
    ):
        return spec_file.load_spec(id, spec.text, spec.name, lesson_for, given)


def read_sources(course: Course, id: str) -> Sources:
    spec = _read_spec(course, id)
    secret = course.secret(id)
    solution, modules = _read_reference(course, id)
    hidden = secret / "hidden.py"
    return Sources(
        spec=spec,
        solution=solution,
        hidden=read_file(course, hidden)
        if hidden.exists()
        else SourceFile(name_of(course, hidden), ""),
        accepted=tuple(read_file(course, path) for path in _files(secret / "accepted", "*.py")),
        data=_read_data(course.public(id) / "data"),
        seed=read_seed(course, id),
        modules=modules,
    )


def _read_reference(course: Course, id: str) -> tuple[SourceFile, dict[str, SourceFile]]:
    """The main file, and the modules that it imports from its folder."""
    secret = course.secret(id)
    paths = [path for path in (secret / "solution.py", secret / NOTEBOOK) if path.is_file()]
    if len(paths) > 1:
        raise AssignmentError(
            f"{name_of(course, secret)} has both solution.py and {NOTEBOOK}. Keep one as the "
            "reference, and move the other away."
        )
    if not paths:
        raise AssignmentError(
            f"{name_of(course, secret / 'solution.py')} is missing. Write the reference solution "
            f"there, or in {NOTEBOOK}."
        )

    def read(path: str) -> str | None:
        is_module = path not in ("hidden.py", "solution.py") and (secret / path).is_file()
        return read_file(course, secret / path).text if is_module else None

    main = read_file(course, paths[0])
    texts = imported_by([main.text], read)
    return main, {
        path: SourceFile(name_of(course, secret / path), text) for path, text in texts.items()
    }


def _read_spec(course: Course, id: str) -> SourceFile:
    known = course.ids()
    if id in known:
        return read_file(course, course.public(id) / "spec.py")
    if known:
        raise GraderError(
            f"There is no assignment {id!r} in {course.root}. It has: {', '.join(known)}."
        )
    raise GraderError(
        f"There is no assignment {id!r}: {course.root} has no assignments/ID/spec.py. "
        "Name the course's folder with --course, or start an assignment with `grader new ID`."
    )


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
