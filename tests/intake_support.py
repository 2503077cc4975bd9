"""Small submissions and sources, built in memory for the intake tests."""

import io
import json
import tarfile
import zipfile

from grader import intake
from grader.model import Limits, Outline, TaskOutline
from grader.program import reading
from grader.program.choosing import program_of

LIMITS = Limits()
OUTLINE = Outline(
    id="hw",
    title="Sample",
    tasks=(
        TaskOutline(name="double", kind="function", points=1, statement="Double it."),
        TaskOutline(name="halve", kind="function", points=1, statement="Halve it."),
        TaskOutline(name="why", kind="written", points=1, statement="Explain."),
        TaskOutline(name="how", kind="written", points=1, statement="Derive it."),
        TaskOutline(name="block", kind="true-false", points=1, statement="Which hold?"),
    ),
)
DOUBLE = "def double(x):\n    return 2 * x  # é o dobro, não a metade\n"
HALVE = "def halve(x):\n    return x / 2\n"
WORK = DOUBLE + HALVE
STARTER = (
    'def double(x):\n    """Double it."""\n    ...\n\n'
    "def halve(x):\n    raise NotImplementedError()\n\n"
    'block = {"a": None, "b": ...}\n'
)


def ipynb(*cells, **top):
    """A cell is its code, or a pair of its type and source."""
    pairs = [("code", cell) if isinstance(cell, str) else cell for cell in cells]
    tree = [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in pairs]
    return json.dumps({"cells": tree, "nbformat": 4, **top}, ensure_ascii=False, indent=1)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name) if isinstance(name, str) else name
            info.size = len(as_bytes(content))
            archive.addfile(info, io.BytesIO(as_bytes(content)))
    return buffer.getvalue()


def write(path, content):
    """A file, or a folder if `content` is a dict of files."""
    if isinstance(content, dict):
        path.mkdir(parents=True, exist_ok=True)
        for name, inner in content.items():
            write(path / name, inner)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
    return path


def program(submission, limits=LIMITS):
    return program_of(reading.read(submission, limits), OUTLINE)


def handed_in(folder, files, limits=LIMITS):
    """The program in one student's folder of `files`."""
    return program(intake.submission_at(write(folder / "ana", files), limits), limits)


def code(submission):
    return "".join(cell.source for cell in program(submission).cells)


def by_key(found):
    return {student.key: one for one in found.submissions for student in one.students}
