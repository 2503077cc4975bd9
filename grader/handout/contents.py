"""Gather a handout's files, and write them as a folder and a zip."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from grader.handout.archive import zipped
from grader.handout.catalogue import public_language
from grader.handout.folder import replace_folder
from grader.handout.requirements import (
    Libraries,
    assignment_libraries,
    distributions_of,
    with_least_version,
)
from grader.handout.starters import Starters
from grader.handout.wheel import students_wheel
from grader.i18n import Language
from grader.model import AssignmentError, Course, write_whole
from grader.selfcheck import handout as unpacked
from grader.selfcheck import public
from grader.suite import Build


def write_handout(
    course: Course, built: Build, lang: str | None, tell: Callable[[str], object] = print
) -> Path:
    """Returns the zip. `tell` hears of files that someone had saved in the folder."""
    id = built.suite.assignment.outline.id
    files = _files(course, built, lang)
    folder, archive = course.results(id) / "handout", course.results(id) / "handout.zip"
    if kept := replace_folder(folder, files, archive):
        tell(f"Files that had been added or changed in {folder} were moved to {kept}")
    write_whole(archive, zipped(files))
    return archive


def _files(course: Course, built: Build, lang: str | None) -> dict[str, bytes]:
    suite, spec = built.suite, built.sources.spec.text
    assignment, id = suite.assignment, suite.assignment.outline.id
    language = Language.load(lang, course.root, course.public(id))
    libraries = assignment_libraries([spec, assignment.setup, built.sources.reference_code])
    starters = Starters(suite, language, course.templates, libraries)
    wheel, engine = students_wheel()
    examples, home = public.pack(suite, spec), unpacked.home(id)
    about = unpacked.About(
        id=id,
        lang=language.code,
        tasks=tuple(task.name for task in assignment.tasks),
        data={name: unpacked.digest(content) for name, content in sorted(suite.data.items())},
        suite=unpacked.digest(examples),
    )
    modules: dict[str, bytes] = {}
    taken = {name.casefold() for name in suite.data}
    texts = {
        "GUIDE.md" if "readme.md" in taken else "README.md": starters.render("guide.md") + "\n",
        starters.notebook_name: starters.notebook(),
        starters.module_name: starters.module(),
        "pytest.ini": starters.render("pytest.txt") + "\n",
        "requirements.txt": _requirements(wheel, libraries),
    }
    for path, text in assignment.lesson.modules.items() if assignment.lesson else ():
        if path in texts or path in suite.data:
            raise AssignmentError(
                f"solutions/{id}/{path}: the handout has another file by this name. Rename it."
            )
        modules[path] = text.encode()
    files = {name: text.encode() for name, text in texts.items()} | {
        f"{unpacked.FOLDER}/{wheel}": engine,
        f"{home}/{unpacked.ABOUT}": msgspec.json.format(msgspec.json.encode(about)) + b"\n",
        f"{home}/{unpacked.SUITE}": examples,
        f"{home}/{unpacked.LANGUAGE}": public_language(assignment, spec, language).compiled(),
    }
    ours = {name.partition("/")[0].casefold() for name in files}
    for name in suite.data:
        if name.partition("/")[0].casefold() in ours:
            raise AssignmentError(
                f"assignments/{id}/data/{name}: the handout has a file of its own by this name. "
                "Rename the data file."
            )
    return files | modules | dict(suite.data)


def _requirements(wheel: str, libraries: Libraries) -> str:
    lines = [f"./{unpacked.FOLDER}/{wheel}", *map(with_least_version, distributions_of(libraries))]
    return "".join(f"{line}\n" for line in lines)
