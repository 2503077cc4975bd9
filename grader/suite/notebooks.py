"""Read an author's notebook. Its saved outputs and its metadata go no further than this."""

import json
from dataclasses import dataclass
from typing import Any

import msgspec

from grader.model import AssignmentError
from grader.program.text import decode, unix_lines

# The tags by which other tools keep a cell from students.
_SOLUTION_TAGS = {"solution", "solutions", "otter_assign_solution_cell"}


@dataclass(frozen=True)
class AuthorsCell:
    """A raw cell counts as Markdown, as it does in a submission."""

    is_code: bool
    source: str
    attachments: object = None
    flagged: bool = False  # Another tool would take it for a solution.
    may_fail: bool = False  # It has Jupyter's tag `raises-exception`.


class _Saved(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""
    attachments: object = None
    metadata: dict[str, Any] = {}


class _Notebook(msgspec.Struct):
    cells: list[_Saved]


def cells_of(name: str, content: bytes) -> tuple[AuthorsCell, ...]:
    """The cells of the notebook file `name`. Raises AssignmentError if it cannot be read."""
    try:
        # Python's own parser takes the NaN that some libraries leave in a saved output.
        notebook = msgspec.convert(json.loads(decode(content)), _Notebook)
    except ValueError as error:
        raise AssignmentError(
            f"{name} is not a notebook of format 4 ({error}). Open it in Jupyter and save it again."
        ) from None
    return tuple(map(_cell, notebook.cells))


def _cell(saved: _Saved) -> AuthorsCell:
    tags = {str(tag).lower() for tag in saved.metadata.get("tags") or ()}
    nbgrader = saved.metadata.get("nbgrader")
    solution = isinstance(nbgrader, dict) and nbgrader.get("solution")
    return AuthorsCell(
        is_code=saved.cell_type == "code",
        source=unix_lines("".join(saved.source)),
        attachments=saved.attachments,
        flagged=bool(solution or tags & _SOLUTION_TAGS),
        may_fail="raises-exception" in tags,
    )
