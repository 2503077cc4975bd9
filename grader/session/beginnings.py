"""Run the given cells once for a class, and start each submission from a parked copy of that.

Only the instructor's own cells are ever shared. The copy holds nothing of any student's, and its
folder is put back before each submission.
"""

import functools
import os
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile

from grader.model import Cell, Limits, Program, RunnerError
from grader.session.box import Box, OpenBox
from grader.session.libraries import libraries_of
from grader.session.parked import Beginning, Loan
from grader.session.toplevel import TopLevel
from grader.worker.protocol import Variation

# Students who add a cell above the given ones, or edit one, need another beginning. Each that is
# kept holds its data in memory.
_MOST_KEPT = 4
_PROSE = Cell("markdown", "")  # Only its number matters to the cells below it.


@dataclass(frozen=True)
class _Recipe:
    """All that a beginning depends on."""

    cells: tuple[Cell, ...]
    data: Mapping[str, bytes]
    limits: Limits


@dataclass(frozen=True)
class _Kept:
    recipe: _Recipe
    libraries: frozenset[str]  # Those that were warm before it ran.
    beginning: Beginning | None  # None: these cells cannot be parked.


class Beginnings:
    """The beginnings that a runner keeps. `open_box` makes boxes that submissions may share."""

    def __init__(self, open_box: OpenBox) -> None:
        self._open_box = open_box
        self._idle: dict[int, list[_Kept]] = {}  # By the process that may use them; newest last.
        self._lock = threading.Lock()

    def borrow(self, program: Program, data: Mapping[str, bytes], limits: Limits) -> Loan | None:
        """The program's given cells, already run; None if they cannot be shared."""
        if not (cells := _shared_cells(program, data)):
            return None
        recipe, libraries = _Recipe(cells, data, limits), frozenset(libraries_of(program))
        kept = self._take(recipe)
        if kept and kept.beginning and not libraries <= kept.libraries:
            libraries |= kept.libraries
            _end(kept)
            kept = None
        kept = kept or _Kept(recipe, libraries, self._run(recipe, libraries))
        if kept.beginning:
            return Loan(kept.beginning, functools.partial(self._keep, kept))
        self._keep(kept)
        return None

    def close(self) -> None:
        """End all that this process keeps."""
        for kept in self._idle.pop(os.getpid(), []):
            _end(kept)

    def _take(self, recipe: _Recipe) -> _Kept | None:
        with self._lock:
            idle = self._idle.get(os.getpid(), [])
            found = (index for index, kept in enumerate(idle) if kept.recipe == recipe)
            return None if (index := next(found, None)) is None else idle.pop(index)

    def _keep(self, kept: _Kept) -> None:
        with self._lock:
            idle = self._idle.setdefault(os.getpid(), [])
            idle.append(kept)
            if len(idle) > _MOST_KEPT:
                _end(idle.pop(0))

    def _run(self, recipe: _Recipe, libraries: frozenset[str]) -> Beginning | None:
        def open_box(files: Mapping[str, bytes], limits: Limits, own: list[str]) -> Box:
            return self._open_box(files, limits, sorted(libraries))

        program = Program(filename="", notebook=True, cells=recipe.cells)
        top = TopLevel(open_box, program, recipe.data, recipe.limits, None, Variation())
        try:
            top.run()
            return top.hand_over()
        finally:
            top.close()


def _shared_cells(program: Program, data: Mapping[str, bytes]) -> tuple[Cell, ...]:
    """The given cells, unless something of the student's own could change what they do."""
    if not program.notebook or not program.files.keys() <= data.keys():
        return ()
    given = program.cells[: min([program.given, *program.places])]
    cells = [cell if cell.kind == "code" else _PROSE for cell in given]
    trailing = len(list(takewhile(lambda cell: not cell.source.strip(), reversed(cells))))
    return tuple(cells[: len(cells) - trailing])


def _end(kept: _Kept) -> None:
    if kept.beginning:
        kept.beginning.copy.connection.close()
        with suppress(RunnerError):  # Its keeper has died, while no submission depended on it.
            kept.beginning.box.stop()
