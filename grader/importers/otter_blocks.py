"""The layouts of otter-grader's masters, each turned into today's: raw cells that bound blocks."""

import re
from collections.abc import Iterator
from dataclasses import replace

from grader.importers.master import MasterCell

BOUNDARY = re.compile(r"\s*#\s*(BEGIN|END)\s+(QUESTION|PROMPT|SOLUTION|TESTS)\b", re.I)
CONFIG = re.compile(r"\s*#\s*ASSIGNMENT\s+CONFIG", re.I)
_FENCED = re.compile(r"(?ms)^[ \t]*```otter[ \t]*\n(.*?)\n[ \t]*```[ \t]*$")
# Before version 4, a question began with a fenced block inside its own text.
_OLD_FENCE = re.compile(r"(?ms)^[ \t]*```[ \t]*\n\s*BEGIN (QUESTION|ASSIGNMENT)\b(.*?)```[ \t]*$")
_OLD_TEST = re.compile(r"""\s*(#+\s*(hidden\s*)?test\b|["']{3}\s*#\s*BEGIN TEST CONFIG)""", re.I)
_OLD_SOLUTION = re.compile(r"\s*(\*\*|<strong>)solution:?(\*\*|</strong>)", re.I)
_IGNORED = re.compile(r"##\s*ignore\s*##|#\s*ignore", re.I)


def in_blocks(cells: list[MasterCell]) -> list[MasterCell]:
    """The cells that otter-grader does not ignore, with every boundary as a raw cell."""
    kept = [cell for cell in cells if not _IGNORED.match(cell.source)]
    return [*_from_old_layout([part for cell in kept for part in _unfenced(cell)])]


def _unfenced(cell: MasterCell) -> Iterator[MasterCell]:
    if cell.is_code or "```otter" not in cell.source:
        yield cell
        return
    for index, text in enumerate(_FENCED.split(cell.source)):
        if text.strip():
            yield replace(cell, kind="raw" if index % 2 else "markdown", source=text.strip("\n"))


def _from_old_layout(cells: list[MasterCell]) -> Iterator[MasterCell]:
    """There a question is its text, one answer cell, and the tests that follow."""
    waiting = cells[::-1]
    while waiting:
        cell = waiting.pop()
        fence = None if cell.is_code else _OLD_FENCE.search(cell.source)
        if not fence:
            yield cell
            continue

        def raw(text: str, cell: MasterCell = cell) -> MasterCell:
            return MasterCell(cell.number, "raw", f"# {text}")

        is_question = fence[1] == "QUESTION"
        yield raw(("BEGIN QUESTION" if is_question else "ASSIGNMENT CONFIG") + fence[2])
        if text := _OLD_FENCE.sub("", cell.source).strip():
            yield replace(cell, source=text)
        if not is_question:
            continue
        if len(waiting) > 1 and _OLD_SOLUTION.match(waiting[-2].source):
            yield from (raw("BEGIN PROMPT"), waiting.pop(), raw("END PROMPT"))
        if waiting and not _OLD_TEST.match(waiting[-1].source):
            yield from (raw("BEGIN SOLUTION"), waiting.pop(), raw("END SOLUTION"))
        yield raw("BEGIN TESTS")
        while waiting and waiting[-1].is_code and _OLD_TEST.match(waiting[-1].source):
            yield waiting.pop()
        yield from (raw("END TESTS"), raw("END QUESTION"))
