"""Find and read the file that a running notebook or script is saved in."""

import functools
from pathlib import Path
from typing import Any

from grader.model import Program, Unreadable
from grader.selfcheck import rehearsal
from grader.selfcheck.handout import Handout
from grader.selfcheck.kernel import Kernel

_MOST_NOTEBOOKS = 20  # Of a folder's, the newest are enough: one was saved in this sitting.


def script_path(namespace: dict[str, Any]) -> Path | None:
    path = Path(namespace.get("__file__", ""))
    return path if path.is_file() else None


def notebook_path(handout: Handout, kernel: Kernel) -> Path | None:
    """The one that the kernel was told of, or else the one with most of the cells that ran."""
    if named := kernel.named_notebook():
        return named
    ran = {source.strip() for source in kernel.sources}

    def likeness(path: Path) -> int:
        program = program_in(handout, path)
        cells = code_cells(program).values() if program else ()
        return sum(map(len, ran.intersection(cell.strip() for cell in cells)))

    folders = dict.fromkeys([kernel.folder.resolve(), handout.root])
    found = [path for folder in folders for path in folder.glob("*.ipynb") if path.is_file()]
    newest = sorted(found, key=lambda path: -path.stat().st_mtime)[:_MOST_NOTEBOOKS]
    best = max(newest, key=likeness, default=None)
    return best if best and likeness(best) else None


def code_cells(program: Program) -> dict[int, str]:
    """By number, counting every cell from 1."""
    return {n: cell.source for n, cell in enumerate(program.cells, 1) if cell.kind == "code"}


def program_in(handout: Handout, path: Path) -> Program | None:
    """None if the file cannot be read. It is read again only if it, or a module, has changed."""
    lesson = handout.suite.assignment.lesson
    given = (path.parent / name for name in (lesson.modules if lesson else ()))
    beside = [file for file in (path, *sorted(path.parent.glob("*.py")), *given) if file.exists()]
    stamps = tuple((file.stat().st_mtime_ns, file.stat().st_size) for file in beside)
    return _read(handout, path, stamps)


@functools.lru_cache(maxsize=2 * _MOST_NOTEBOOKS)
def _read(handout: Handout, path: Path, stamps: tuple[object, ...]) -> Program | None:
    try:
        return rehearsal.read(handout, path)
    except (Unreadable, OSError):  # Perhaps caught halfway through a save.
        return None
