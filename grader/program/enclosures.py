"""Find the files of a submission that a person should read: a PDF, a scan, a report."""

import hashlib
import re

from msgspec.structs import replace

from grader.kinds import kind_of
from grader.model import Outline, Program, Unreadable, WrittenAnswer
from grader.model.course import NOT_DOWNLOADED
from grader.program import names, survey
from grader.program.records import Files

_READABLE = re.compile(
    r"\.(pdf|docx?|od[tp]|rtf|pages|pptx?|tex|typ|md|txt|html?"
    r"|png|jpe?g|hei[cf]|webp|gif|bmp|tiff?|svg)$",
    re.I,
)


class ForAPerson(Unreadable):
    """Nothing can be run, but a person may find work there: it is no evidence for a 0."""


def awaits_person(files: Files, outline: Outline) -> bool:
    """Whether files with no program may hold written answers, or stand in for the real ones."""
    by_hand = any(kind_of(task).by_hand for task in outline.tasks)
    documents = by_hand and _enclosures(files, Program.module(""), outline)
    return bool(documents) or NOT_DOWNLOADED in files.by_path


def attach(
    answers: dict[str, WrittenAnswer], program: Program, files: Files, outline: Outline
) -> dict[str, WrittenAnswer]:
    """`answers`, each with the files that may hold more of it. With any such, none is blank."""
    by_hand = [task.name for task in outline.tasks if kind_of(task).by_hand]
    paths = _enclosures(files, program, outline) if by_hand and len(files.by_path) > 1 else []
    enclosed = [_digest(files.by_path[path].content) for path in paths]
    attached = {}
    for name in by_hand if paths else answers:
        answer = answers.get(name, WrittenAnswer())
        pictures = (p for number in answer.cells for p in program.cells[number - 1].pictures)
        digests = sorted(enclosed + [_digest(picture.content) for picture in pictures])
        digest = _digest("".join(digests).encode()) if digests else ""
        attached[name] = replace(answer, enclosures=tuple(paths), attached=digest)
    return attached


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _enclosures(files: Files, program: Program, outline: Outline) -> list[str]:
    """The paths of documents and pictures that are neither the program's own nor the handout's."""
    code = survey.code_of(program)
    in_view = {picture.content for cell in program.cells for picture in cell.pictures}

    def is_enclosure(path: str, content: bytes) -> bool:
        name = names.base(path)
        if not _READABLE.search(name) or name in (program.filename, "requirements.txt"):
            return False
        # A text file that the code names is its data. A PDF that it names may be "see answers.pdf".
        is_data = name.endswith(".txt") and name in code
        is_guide = name in ("README.md", "GUIDE.md") and f"`{outline.id}.ipynb`".encode() in content
        return not (is_data or is_guide or content in in_view)

    return [path for path, file in files.by_path.items() if is_enclosure(path, file.content)]
