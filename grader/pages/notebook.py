"""Render the submission as it ran, within a budget of bytes."""

import re
from dataclasses import dataclass

from markupsafe import Markup

from grader.explain import highlight
from grader.model import Output, RanCell, TaskResult, Transcript
from grader.pages.pictures import PictureBudget

MOST_CELLS, MOST_OUTPUTS = 400, 30
SOURCE_BUDGET = 150_000  # Bounds the time; the other two bound the size.
TEXT_BUDGET = 450_000
IMAGE_BUDGET = 1_150_000
_MARKUP_COST = 80
_CODE = re.compile(r"^[ \t]*[^#\s]", re.M)  # A line that is not a comment.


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


def written_answer(
    result: TaskResult, transcript: Transcript, budget: "PageBudget"
) -> list[ShownCell]:
    """An answer with its pictures; if it holds code, its cells as they ran, with their outputs."""
    cells = {n: transcript[n - 1] for n in result.cells if n <= len(transcript)}
    if not any(cell.kind == "code" and _CODE.search(cell.source) for cell in cells.values()):
        pictures = tuple(picture for cell in cells.values() for picture in cell.pictures)
        cells = {0: RanCell(kind="markdown", source=result.text, pictures=pictures)}
    return [*filter(None, (budget.cell(number, cell) for number, cell in cells.items()))]


def notebook(transcript: Transcript, budget: "PageBudget | None" = None) -> Notebook:
    """The cells that fit in `budget`, which is by default that of a whole page."""
    budget = budget or PageBudget()
    cells: list[ShownCell] = []
    for number, cell in enumerate(transcript[:MOST_CELLS], 1):
        if not cell.source.strip():
            continue
        shown = budget.cell(number, cell)
        if shown is None:
            return Notebook(cells, len(transcript) - number + 1)
        cells.append(shown)
    return Notebook(cells, max(0, len(transcript) - MOST_CELLS))


class PageBudget:
    """Renders cells for one page while there is room. `images` is its bytes for pictures."""

    def __init__(self, images: int = IMAGE_BUDGET) -> None:
        self.source, self.text = SOURCE_BUDGET, TEXT_BUDGET
        self.images = PictureBudget(images)

    def fits(self, html: str, lines: int = 0, pictures: int = 0) -> bool:
        """`pictures` is how many of the bytes have been charged to the pictures' budget."""
        cost = len(html.encode()) - pictures + _MARKUP_COST + 8 * lines
        if cost > self.text:
            return False
        self.text -= cost
        return True

    def cell(self, number: int, cell: RanCell) -> ShownCell | None:
        if self.source < 0:
            return None
        self.source -= min(len(cell.source), highlight.LONGEST)
        room, refused = self.images.left, self.images.refused
        if cell.kind == "code":
            html = highlight.code(cell.source)
        else:
            html = self.images.markdown(cell.source, cell.pictures)
        if not self.fits(html, html.count("\n"), room - self.images.left):
            return None
        outputs = [self.output(output) for output in cell.outputs[:MOST_OUTPUTS]]
        kept = [output for output in outputs if output]
        if len(kept) < len(cell.outputs) or self.images.refused > refused:
            kept.append(("omitted", Markup()))
        return ShownCell(number, cell.kind, html, kept)

    def output(self, output: Output) -> tuple[str, Markup] | None:
        if output.kind != "png":
            # Printing must not use up the room of the code that follows.
            if self.text < TEXT_BUDGET // 2:
                return None
            html = highlight.terminal(output.text)
            return (output.kind, html) if self.fits(html) else None
        encoded = self.images.encode(output.image)
        return None if encoded is None else ("png", Markup(encoded))
