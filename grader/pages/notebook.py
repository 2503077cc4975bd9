"""Render the submission as it ran, within a budget of bytes."""

import base64
from dataclasses import dataclass

from markupsafe import Markup

from grader.explain import highlight, prose
from grader.model import Output, RanCell, Transcript

MOST_CELLS, MOST_OUTPUTS = 400, 30
SOURCE_BUDGET = 150_000  # Bounds the time; the other two bound the size.
TEXT_BUDGET = 450_000
IMAGE_BUDGET = 1_150_000
_MARKUP_COST = 80


@dataclass(frozen=True)
class ShownCell:
    number: int
    kind: str
    html: Markup
    outputs: list[tuple[str, Markup]]  # The kind, with HTML or base64; "omitted" has neither.


@dataclass(frozen=True)
class Notebook:
    cells: list[ShownCell]
    omitted: int


def notebook(transcript: Transcript) -> Notebook:
    budget = _Budget()
    cells: list[ShownCell] = []
    for number, cell in enumerate(transcript[:MOST_CELLS], 1):
        if not cell.source.strip():
            continue
        shown = budget.cell(number, cell)
        if shown is None:
            return Notebook(cells, len(transcript) - number + 1)
        cells.append(shown)
    return Notebook(cells, max(0, len(transcript) - MOST_CELLS))


class _Budget:
    def __init__(self) -> None:
        self.source, self.text, self.images = SOURCE_BUDGET, TEXT_BUDGET, IMAGE_BUDGET

    def fits(self, html: str, lines: int = 0) -> bool:
        cost = len(html.encode()) + _MARKUP_COST + 8 * lines
        if cost > self.text:
            return False
        self.text -= cost
        return True

    def cell(self, number: int, cell: RanCell) -> ShownCell | None:
        if self.source < 0:
            return None
        self.source -= min(len(cell.source), highlight.LONGEST)
        html = (highlight.code if cell.kind == "code" else prose.markdown)(cell.source)
        if not self.fits(html, html.count("\n")):
            return None
        outputs = [self.output(output) for output in cell.outputs[:MOST_OUTPUTS]]
        kept = [output for output in outputs if output]
        if len(kept) < len(cell.outputs):
            kept.append(("omitted", Markup()))
        return ShownCell(number, cell.kind, html, kept)

    def output(self, output: Output) -> tuple[str, Markup] | None:
        if output.kind != "png":
            # Printing must not use up the room of the code that follows.
            if self.text < TEXT_BUDGET // 2:
                return None
            html = highlight.terminal(output.text)
            return (output.kind, html) if self.fits(html) else None
        size = len(output.image) * 4 // 3 + 2 * _MARKUP_COST
        if size > self.images:
            return None
        self.images -= size
        return "png", Markup(base64.b64encode(output.image).decode())
