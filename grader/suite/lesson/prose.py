"""The reference's Markdown cells: what is left without their model answers, and whose these are."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import replace

from grader.model import AssignmentError, Cell, StarterCell
from grader.program import pictures
from grader.program.records import SubmittedFile
from grader.program.text import nfc
from grader.suite.lesson.markers import Marked
from grader.suite.notebooks import AuthorsCell

# An author does not see a comment in the rendered cell, so may well have left an answer in one.
_CODE_OR_COMMENT = re.compile(
    r"(?P<code>^(?P<fence>```|~~~)(?s:.*?)^(?P=fence)|`[^`\n]*`)"
    r"|<!--(?s:.*?)-->|^\[(?://|comment)\]: .*",
    re.MULTILINE,
)


def place_written(
    names: Sequence[str], marked: Mapping[int, list[Marked]], file: str
) -> dict[str, tuple[int, Marked]]:
    """Each written task's cell and model answer: the one that names it, or else in their order."""
    answers = [(number, each) for number, found in marked.items() for each in found if each.blank]
    places = {name: answer for answer in answers for name in answer[1].words if name in names}
    waiting = [name for name in names if name not in places]
    free = [answer for answer in answers if answer not in places.values()]
    if waiting and free and len(waiting) != len(free):
        raise AssignmentError(
            f"{file}: it is not clear which of the answers in Markdown (cells "
            f"{', '.join(str(number) for number, _ in free)}) belongs to which written task "
            f"({', '.join(waiting)}). Name the task, as in `### BEGIN SOLUTION {waiting[0]}`."
        )
    return places | dict(zip(waiting, free, strict=False))


def starter_cells(
    cell: AuthorsCell,
    number: int,
    marked: list[Marked],
    places: Mapping[str, tuple[int, Marked]],
    folders: Sequence[Path],
) -> Iterator[StarterCell]:
    """The cell, split where a task is answered. Pictures are looked for in `folders`."""
    lines, start = cell.source.split("\n"), 0
    kept: list[str] = []

    def text() -> Iterator[StarterCell]:
        shown = _CODE_OR_COMMENT.sub(lambda found: found["code"] or "", "\n".join(kept))
        if source := shown.strip("\n").rstrip():
            yield StarterCell(cell=_illustrated(source, cell.attachments, folders), origin=number)
        kept.clear()

    for each in marked:
        kept += lines[start : each.first - 1]
        start = each.last
        for name in (name for name, place in places.items() if place == (number, each)):
            yield from text()
            yield StarterCell(cell=Cell("markdown", ""), origin=number, blank=True, tasks=(name,))
    kept += lines[start:]
    yield from text()


def _illustrated(source: str, attachments: object, folders: Sequence[Path]) -> Cell:
    """With only the pictures that `source` shows: any other may belong to an answer."""
    cell = pictures.markdown_cell(source, attachments)
    text = f"{cell.source} {unquote(cell.source)}"
    shown = [p for p in cell.pictures if re.search(rf"{re.escape(p.address)}(?![\w.-])", text)]
    files = {}
    for address in pictures.addresses(cell):
        for path in (folder / address for folder in folders):
            if os.path.isfile(path):
                files[posixpath.normpath(nfc(address))] = SubmittedFile(path.read_bytes())
    return pictures.with_files([replace(cell, pictures=tuple(shown))], "", files)[0]
