"""Find an answer for a person to mark by its landmark, as in another grader's release."""

import re
from collections.abc import Sequence

from grader.model import Cell, Landmark, WrittenAnswer
from grader.model.landmarks import Landmarks

# What a release leaves where an answer belongs, and what it or a starter puts around that.
_FURNITURE = re.compile(
    r"(?m)^[ \t#]*(YOUR (CODE|ANSWER) HERE|raise NotImplementedError(\(\))?|\.\.\."
    r"|_?Type your answer here, replacing this text\._?|<!-- BEGIN QUESTION -->"
    r"|(grader\.)?check\(.*\)|\*\*\[\w+\]\*\* *\.\.\.)[ \t]*$"
)
_OTTERS_END = "<!-- END QUESTION -->"
_STARTERS = "[//]: # ("  # How each of our starter's own Markdown cells begins.


def answer_at(landmark: Landmark, cells: Sequence[Cell], found: Landmarks) -> WrittenAnswer | None:
    """None only if the answer's cells are there, and blank. If they are not, a person looks."""
    own = found.with_id(landmark.id)
    above = found.with_words(landmark.above)
    first = own or (above + 1 if above else None)
    if first is None:
        return WrittenAnswer()
    if above and above < first and not any(cell.id for cell in cells[above : first - 1]):
        first = above + 1  # Students add cells above the one that they were given, too.
    below = found.with_words(landmark.below, after=(own or first - 1))
    last = below - 1 if below else own if own and landmark.below else len(cells)
    closing = (n for n in range(first, last + 1) if cells[n - 1].source.startswith(_OTTERS_END))
    last = next(closing, last + 1) - 1
    texts = {
        number: _FURNITURE.sub("", cell.source).strip()
        for number, cell in enumerate(cells[first - 1 : last], first)
        if not cell.source.startswith(_STARTERS)
    }
    if not texts:
        return WrittenAnswer()
    answering = {number: text for number, text in texts.items() if text}
    if not answering:
        return None
    return WrittenAnswer(text="\n\n".join(answering.values()), cells=tuple(answering))
