"""Choosing the file to grade among a submission's files, and what to put beside it."""

import functools
import re
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.kinds import kind_of
from grader.model import GraderError, Limits, Message, Outline, Program, Unreadable, msg
from grader.program import (
    documents,
    enclosures,
    names,
    packages,
    pictures,
    reading,
    sources,
    survey,
    written,
)
from grader.program.records import Files, Submission
from grader.program.text import decode, fold, listed

_MOST_SURVEYED = 50
_COPY_MARK = re.compile(r"(-\d+| ?\(\d+\))(?=\.\w+$)")  # Canvas's `-1`, a browser's ` (1)`.
_BULKY = re.compile(r"\.(ipynb|pdf|whl|docx|html)$", re.I)


class _Choice(NamedTuple):
    path: str  # The file to grade.
    rivals: list[str]  # The others that could have been.
    partners: list[str]  # The modules that hold some of the same work.
    answered: bool  # Whether it answers anything.
    homes: dict[str, str]  # The module that each task is to be imported from, by the task's name.


def program_of(files: Files, outline: Outline) -> Program:
    """Raises Unreadable, with the cause, if nothing can be run."""
    try:
        return _program_of(files, outline)
    except Unreadable as error:
        if enclosures.awaits_person(files, outline):
            raise enclosures.ForAPerson(error.message) from None
        raise


def _program_of(files: Files, outline: Outline) -> Program:
    candidates, faults = _candidates(files, outline)
    if not candidates:
        raise Unreadable(faults[0] if faults else _nothing_to_run(files))
    modules = packages.Modules(files.by_path)
    path, rivals, partners, answered, homes = (
        _choose(candidates, files, modules, outline)
        if len(candidates) > 1 or faults
        else _Choice(next(iter(candidates)), [], [], True, {})
    )
    program = candidates[path]
    if path in homes.values():  # It is part of a package, so it is imported and not run.
        program = Program.module("", "__main__.py")
    program = packages.with_imports(program, {t: modules.name_of(p) for t, p in homes.items()})
    if len(files.by_path) > 1:
        folder = path.removesuffix(names.base(path))
        program = replace(program, cells=pictures.with_files(program.cells, folder, files.by_path))
    answers = written.answers(program.cells, outline)
    for other in (*partners, *rivals):  # Their cells are not in the transcript.
        for name, answer in written.answers(candidates[other].cells, outline).items():
            answers.setdefault(name, replace(answer, cells=()))
    if faults and not answered and not answers:
        raise Unreadable(faults[0])  # The work is probably in the file that could not be read.
    notes = [*faults[:_MOST_SURVEYED], *program.notes]
    if rivals:
        choice = msg(
            "Several files could be the submission. `{name}` was graded, and not: {others}.",
            name=path,
            others=listed(rivals),
        )
        notes.append(choice)
    siblings = _siblings(path, program, files, modules)
    answers = enclosures.attach(answers, program, files, outline)
    return replace(program, files=siblings, notes=tuple(notes), written=answers)


def program_at(path: Path, outline: Outline, limits: Limits) -> Program:
    """One file, with the modules beside it that it imports."""
    if not path.is_file():
        raise GraderError(msg("There is no file `{name}`.", name=path))

    def read(paths: list[Path]) -> Files:
        entries = tuple(
            sources.file_entry(str(one.resolve()), one.relative_to(path.parent).as_posix())
            for one in paths
        )
        return reading.read(Submission(students=(), entries=entries), limits)

    program = program_of(read([path]), outline)
    modules: dict[str, bytes] = {}
    seen, pending = {"grader"}, survey.imported(survey.code_of(program))
    while pending := pending - seen:
        seen.add(name := min(pending))
        paths = [path.parent / f"{name}.py", *sorted((path.parent / name).glob("**/*.py"))]
        for inner, file in read([p for p in paths if p.is_file() and p != path]).by_path.items():
            modules[inner] = _importable(inner, file.content)
            pending |= survey.imported(decode(file.content))
    return replace(program, files=modules | program.files)


def _candidates(files: Files, outline: Outline) -> tuple[dict[str, Program], list[Message]]:
    candidates, faults = {}, [*files.faults]
    for path, file in files.by_path.items():
        named = names.is_program(path)
        if not (named or documents.may_hold_code(path, file.content)):
            continue
        try:
            program = documents.parse(path, file.content)
            # Text that is not named as a module must prove that it is one.
            module = named and ".ipynb" not in names.base(path).lower()
            if program.notebook or module or _is_work(program, outline):
                candidates[path] = program
            elif named:
                raise documents.not_code(program.filename)
        except Unreadable as error:
            if (named and names.base(path) != "__init__.py") or documents.is_notebook(file.content):
                faults.append(error.message)
    return candidates, faults


def _is_work(program: Program, outline: Outline) -> bool:
    code = survey.code_of(program)
    # Looked for first, since a column of numbers is Python too, and slow to parse.
    if not any(re.search(rf"\b{task.name}\b", code) for task in outline.tasks):
        return False
    return survey.is_python(code) and bool(
        survey.survey(program, outline, lambda _: set()).attempted
    )


def _nothing_to_run(files: Files) -> Message:
    if not files.by_path:
        return msg("The submission holds no files.")
    return msg(
        "The submission holds no notebook (`.ipynb`) or module (`.py`), only: {names}.",
        names=listed([*files.by_path]),
    )


def _choose(
    candidates: dict[str, Program], files: Files, modules: packages.Modules, outline: Outline
) -> _Choice:
    codes = {path: survey.code_of(program) for path, program in candidates.items()}
    by_name = {_module_name(path): path for path in sorted(candidates, key=len, reverse=True)}
    surveys: dict[str, survey.Survey] = {}

    def surveyed(path: str) -> survey.Survey:
        if path not in surveys:
            surveys[path] = survey.Survey()  # Ends a circle of imports.
            if len(surveys) <= 2 * _MOST_SURVEYED:
                surveys[path] = survey.survey(candidates[path], outline, answered_by)
        return surveys[path]

    def answered_by(module: str) -> set[str]:
        path = by_name.get(module.rpartition(".")[2] + ".py")
        return surveyed(path).answered if path else set()

    def with_its_modules(path: str) -> set[str]:
        """A notebook that says `import mine` must be the one to run: it cannot be imported."""
        imported = survey.imported(codes[path]) if candidates[path].notebook else ()
        return surveyed(path).answered.union(*map(answered_by, imported))

    @functools.cache
    def starters_files() -> set[str]:
        """Those that hold a task's stub, and all that they import."""
        found = [path for path in shortlist if surveyed(path).stubs]
        for path in found:
            modules = (by_name.get(f"{name}.py") for name in survey.imported(codes[path]))
            found += {module for module in modules if module and module not in found}
        return set(found)

    def is_other_work(path: str) -> bool:
        has_work = candidates[path].notebook or survey.has_a_function(codes[path])
        return has_work and path not in starters_files()

    def by_name_and_age(path: str) -> tuple[object, ...]:
        name, expected = fold(names.stem(names.base(path))), fold(outline.id)
        return name == expected, files.by_path[path].modified, expected in name, len(path), path

    def promise(path: str) -> tuple[object, ...]:
        return any(task.name in codes[path] for task in outline.tasks), *by_name_and_age(path)

    def rank(path: str) -> tuple[object, ...]:
        found, program = surveyed(path), candidates[path]
        # With no task answered: written answers, other work, an untouched starter, anything else.
        effort = (True, True, len(outline.tasks))
        if not found.attempted:
            wrote = bool(written.answers(program.cells, outline))
            effort = (wrote, is_other_work(path), len(found.stubs))
        counts = len(found.answered), len(found.attempted)
        return len(with_its_modules(path)), *counts, effort, *by_name_and_age(path)

    defined = {task.name for task in outline.tasks if kind_of(task).named}
    shortlist = sorted(candidates, key=promise, reverse=True)[:_MOST_SURVEYED]
    best, *others = sorted(shortlist, key=rank, reverse=True)
    helpers = {f"{name}.py" for name in survey.imported(codes[best])}

    def importable(path: str) -> str:
        return "" if candidates[path].notebook else modules.name_of(path)

    homes = dict.fromkeys(sorted(surveys[best].attempted), best) if "." in importable(best) else {}
    for path in others:
        unanswered = surveys[path].answered - surveys[best].answered - homes.keys()
        if (named := sorted(unanswered & defined)) and importable(path):
            homes |= dict.fromkeys(named, path)
    rivals = [
        path
        for path in others
        if _module_name(path) not in helpers
        and path not in homes.values()
        and (candidates[path].notebook or surveys[path].attempted or surveys[path].stubs)
    ]
    helping = (p for p in others if _module_name(p) in helpers and surveys[p].attempted)
    partners = list(dict.fromkeys([*homes.values(), *helping]))
    answered = bool(surveys[best].attempted or surveys[best].answered)
    return _Choice(best, rivals, partners, answered, homes)


def _module_name(path: str) -> str:
    return _COPY_MARK.sub("", re.sub(r"(?i)\.py(\.txt)?$", ".py", names.base(path)))


def _siblings(
    main: str, program: Program, files: Files, modules: packages.Modules
) -> dict[str, bytes]:
    """The other files, by their path from the main one, and by the names that they once had."""
    if len(files.by_path) == 1:
        return {}
    folder, code = main.removesuffix(names.base(main)), survey.code_of(program)
    others = [
        path
        for path in files.by_path
        if path != main and (not _BULKY.search(path) or names.base(path) in code)
    ]
    places = [(path.removeprefix(folder), path) for path in others if path.startswith(folder)]
    newest_first = sorted(others, key=lambda p: (files.by_path[p].modified, p), reverse=True)
    helpers = {f"{name}.py" for name in survey.imported(code)}
    for path in newest_first:
        name = _module_name(path)
        beside = path == folder + names.base(path)
        if beside or name in helpers or not path.startswith(folder):
            places.append((name, path))
    places += modules.places(code)
    siblings: dict[str, bytes] = {}
    folders: set[str] = set()
    for place, path in places:
        parents = {place[: slash.start()] for slash in re.finditer("/", place)}
        clashes = place in siblings or place in folders or any(p in siblings for p in parents)
        if not clashes and place not in ("", ".", "..", program.filename):
            siblings[place] = _importable(place, files.by_path[path].content)
            folders |= parents
    return siblings


def _importable(path: str, content: bytes) -> bytes:
    """Python reads a module as UTF-8, unless it declares another encoding."""
    declares = re.match(rb"(.*\n)?[ \t]*#.*coding[:=] *(?!utf-?8)\w", content[:400], re.I)
    return decode(content).encode() if path.endswith(".py") and not declares else content
