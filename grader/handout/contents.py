"""Gather a handout's files, and write them as a folder and a zip."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from grader.handout.archive import zipped
from grader.handout.catalogue import public_catalogue
from grader.handout.folder import replace_folder
from grader.handout.starters import Starters
from grader.handout.wheel import engine_wheel
from grader.i18n import Language, catalogue_path
from grader.i18n.language import ENGLISH
from grader.model import AssignmentError, Course, write_whole
from grader.selfcheck import kit, public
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
    starters = Starters(suite, language, course.templates)
    wheel, engine = engine_wheel()
    examples, home = public.pack(suite, spec), kit.home(id)
    about = kit.About(
        id=id,
        lang=language.code,
        tasks=tuple(task.name for task in assignment.tasks),
        data={name: kit.digest(content) for name, content in sorted(suite.data.items())},
        suite=kit.digest(examples),
    )
    taken = {name.casefold() for name in suite.data}
    texts = {
        "GUIDE.md" if "readme.md" in taken else "README.md": starters.render("guide.md") + "\n",
        starters.notebook_name: starters.notebook(),
        starters.module_name: starters.module(),
        "pytest.ini": starters.render("pytest.txt") + "\n",
        "requirements.txt": f"./{kit.FOLDER}/{wheel}\n",
    }
    files = {name: text.encode() for name, text in texts.items()} | {
        f"{kit.FOLDER}/{wheel}": engine,
        f"{home}/{kit.ABOUT}": msgspec.json.format(msgspec.json.encode(about)) + b"\n",
        f"{home}/{kit.SUITE}": examples,
    }
    if language.locale != ENGLISH or language.catalogues:
        path = catalogue_path(Path(home), language.locale).as_posix()
        files[path] = public_catalogue(assignment, spec, language)
    ours = {name.partition("/")[0].casefold() for name in files}
    for name in suite.data:
        if name.partition("/")[0].casefold() in ours:
            raise AssignmentError(
                f"assignments/{id}/data/{name}: the handout has a file of its own by this name. "
                "Rename the data file."
            )
    return files | dict(suite.data)
