"""Run a student's file from a clean start, as grading will, on the public examples."""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from grader import grading
from grader.model import Note, Program, Result, Unreadable, msg
from grader.program.choosing import program_at, program_of
from grader.program.records import Files, SubmittedFile
from grader.selfcheck.checkup import Checkup, SavedFile
from grader.selfcheck.handout import Handout
from grader.session.runner import Runner

SUFFIXES = (".ipynb", ".py")


@contextmanager
def _only_utf8() -> Iterator[None]:
    """Grading reads other encodings too, with a library that a student's install leaves out."""
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name != "charset_normalizer":
            raise
        message = msg("A file of yours is not saved as UTF-8. Save it so, and check again.")
        raise Unreadable(message) from None


@_only_utf8()
def read(handout: Handout, path: Path) -> Program:
    return program_at(path, handout.outline, handout.suite.assignment.limits)


@_only_utf8()
def worked_in(handout: Handout) -> Path:
    """The file that would be graded if the whole folder were handed in."""
    paths = [path for path in handout.root.iterdir() if path.suffix.lower() in SUFFIXES]
    files = {
        path.name: SubmittedFile(path.read_bytes(), path.stat().st_mtime)
        for path in sorted(paths)
        if path.is_file() and not path.name.startswith(".") and path.name not in handout.about.data
    }
    return handout.root / program_of(Files(files), handout.outline).filename


def rehearse(
    handout: Handout, program: Program, runner: Runner, only: Collection[str] | None = None
) -> Result:
    data, notes = handout.data()
    result, _ = grading.grade(replace(handout.suite, data=data), program, runner, only=only)
    return structs.replace(result, notes=(*notes, *result.notes))


def check_saved(
    handout: Handout, path: Path, runner: Runner, only: Collection[str] | None
) -> Checkup:
    """Check the file at `path`, on all its tasks if `only` is None. Raises Unreadable."""
    saved = SavedFile.at(path)
    result = rehearse(handout, read(handout, path), runner, only)
    return Checkup(handout.outline, result, id_warnings(handout, result), saved)


def from_a_clean_start(handout: Handout, program: Program, only: Collection[str]) -> Result:
    """Rehearse in a new process or, where there can be none, in a new namespace."""
    if sys.platform == "emscripten":
        from grader.selfcheck.replay import replay

        return replay(handout, program, only)
    from grader.session.spawned import SpawnRunner

    with SpawnRunner() as runner:
        return rehearse(handout, program, runner, only)


def id_warnings(handout: Handout, result: Result) -> list[Note]:
    if result.claimed_id or not handout.suite.assignment.personal:
        return []
    message = msg(
        "`STUDENT_ID` is blank. This assignment gives each student their own data, so the numbers "
        "that you see are not yours. Fill it in, then run everything again."
    )
    return [Note(message=message)]
