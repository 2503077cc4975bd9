"""Read a notebook of either grader's, however old, and whether or not it would validate."""

import json
from pathlib import Path
from typing import Any

from grader.importers import nbgrader, otter
from grader.importers.master import Master, MasterCell
from grader.model import GraderError
from grader.program.text import decode, unix_lines


class NotAMaster(GraderError):
    """The file is readable, and holds no question of either grader's."""


def read_master(path: Path) -> Master:
    """Raises GraderError, with the cause, if it cannot be imported."""
    try:
        notebook = json.loads(decode(path.read_bytes()), strict=False)
        sheets = notebook.get("worksheets") or [notebook]  # Before format 4.
        saved = [cell for sheet in sheets for cell in sheet["cells"]]
        cells = [_cell(number, cell) for number, cell in enumerate(saved, 1)]
        kernel = (notebook.get("metadata") or {}).get("kernelspec") or {}
        language = str(kernel.get("language") or "python")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise GraderError(
            f"{path} is not a Jupyter notebook, or is damaged. Give an nbgrader source notebook "
            "or its folder, or an otter-grader master notebook."
        ) from None
    for peer in (otter, nbgrader):
        if peer.recognises(cells):
            if not language.lower().startswith("python"):
                raise GraderError(f"{path} is written in {language}. Only Python can be imported.")
            return peer.read(path, cells)  # type: ignore[no-any-return]
    if any("otter.Notebook(" in cell.source for cell in cells):
        raise NotAMaster(
            f"{path} is one that `otter assign` wrote. Give the master, which has the questions' "
            "`# BEGIN QUESTION` cells."
        )
    raise NotAMaster(
        f"{path} is neither an nbgrader source notebook (no cell is graded) nor an otter-grader "
        "master (there is no `# BEGIN QUESTION`). To write tasks for it, see "
        "`grader new ID --notebook`."
    )


def _cell(number: int, saved: dict[str, Any]) -> MasterCell:
    kind, source = saved.get("cell_type", "code"), _text(saved.get("source") or saved.get("input"))
    if kind == "heading":
        source = f"{'#' * saved.get('level', 1)} {source}"
    outputs = saved.get("outputs") or ()
    return MasterCell(
        number,
        kind if kind in ("code", "raw") else "markdown",
        source,
        dict(saved.get("metadata") or {}),
        saved.get("attachments"),
        "".join(_text(o.get("text") or o.get("data", {}).get("text/plain")) for o in outputs),
    )


def _text(saved: str | list[str] | None) -> str:
    return unix_lines("".join(saved or ""))
