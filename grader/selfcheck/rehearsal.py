"""Run a student's file from a clean start, as grading will, on the public examples."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from grader import grading
from grader.model import Note, Program, Result, msg
from grader.program.choosing import program_at, program_of
from grader.program.records import File, Files
from grader.selfcheck.kit import Kit
from grader.session.runner import Runner

SUFFIXES = (".ipynb", ".py")


def read(kit: Kit, path: Path) -> Program:
    return program_at(path, kit.outline, kit.suite.assignment.limits)


def worked_in(kit: Kit) -> Path:
    """The file that would be graded if the whole folder were handed in."""
    paths = [path for path in kit.root.iterdir() if path.suffix.lower() in SUFFIXES]
    files = {
        path.name: File(path.read_bytes(), path.stat().st_mtime)
        for path in sorted(paths)
        if path.is_file() and not path.name.startswith(".") and path.name not in kit.about.data
    }
    return kit.root / program_of(Files(files), kit.outline).filename


def rehearse(
    kit: Kit, program: Program, runner: Runner, only: Collection[str] | None = None
) -> Result:
    data, notes = kit.data()
    result, _ = grading.grade(replace(kit.suite, data=data), program, runner, only=only)
    return structs.replace(result, notes=(*notes, *result.notes))


def id_warnings(kit: Kit, result: Result) -> list[Note]:
    if result.claimed_id or not kit.suite.assignment.personal:
        return []
    message = msg(
        "`STUDENT_ID` is blank. This assignment gives each student their own data, so the numbers "
        "that you see are not yours. Fill it in, then run everything again."
    )
    return [Note(message=message)]
