"""What a running IPython kernel can tell: the cells it ran, the figures it showed, its file."""

from __future__ import annotations

import functools
import sys
import time
from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.selfcheck import figures

if TYPE_CHECKING:
    from grader.selfcheck.drift import Run

_FIGURES_KEPT = 16  # Each holds its data, so not all are kept. A shown one counts twice.


class Kernel:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self._since = time.time()
        self._times: dict[int, float] = {}  # By index in the history, as are the cells' ids.
        self._cells: dict[int, str] = {}
        self._latest: dict[str, int | None] = {}  # Each cell's last run; None once deleted.
        self._figures: deque[tuple[int, Any]] = deque(maxlen=_FIGURES_KEPT)
        shell.events.register("pre_run_cell", self._note_run)
        figures.listeners[:] = [self._note_figure]
        # A figure may be shown again in a later cell. Returning None adds nothing to the display.
        bundles = shell.display_formatter.mimebundle_formatter
        bundles.for_type_by_name("matplotlib.figure", "Figure", figures.announce)

    @staticmethod
    def running() -> Kernel | None:
        ipython = sys.modules.get("IPython")
        shell = ipython.get_ipython() if ipython else None
        return _watching(shell) if shell else None

    @property
    def folder(self) -> Path:
        """Where the kernel started, whatever the student has changed directory to."""
        return Path(self.shell.starting_dir)

    @property
    def sources(self) -> list[str]:
        return list(self.shell.history_manager.input_hist_raw)

    def runs(self, saved_at: float) -> list[Run]:
        from grader.selfcheck.drift import Run

        drew = {index for index, figure in self._figures if figure.axes}
        # With no cell ids, an earlier drawing may be a former version of the latest.
        drew = {index for index in drew if index in self._cells or index == max(drew)}
        return [
            Run(
                source,
                current=self._current(index),
                saved_since=saved_at > self._times.get(index, self._since),
                drew=index in drew,
            )
            for index, source in enumerate(self.sources)
        ]

    def figures(self) -> list[Any]:
        return [figure for index, figure in self._figures if self._current(index)]

    def named_notebook(self) -> Path | None:
        """Jupyter and VS Code each tell the kernel its file; a rename may have outdated it."""
        for variable in ("__vsc_ipynb_file__", "__session__"):
            path = self.folder / Path(str(self.shell.user_ns.get(variable, ""))).name
            if path.suffix == ".ipynb" and path.is_file():
                return path
        return None

    def _current(self, index: int) -> bool:
        return index not in self._cells or self._latest[self._cells[index]] == index

    def _note_run(self, info: Any) -> None:
        kernel: Any = getattr(self.shell, "kernel", None)  # A terminal's shell has none.
        request = kernel.get_parent() if hasattr(kernel, "get_parent") else {}
        metadata = request.get("metadata") or {}
        # JupyterLab sends these with the next cell that is run.
        self._latest.update(dict.fromkeys(metadata.get("deletedCells") or ()))
        figures.expect(info.raw_cell)
        if not info.store_history:
            return
        index = len(self.shell.history_manager.input_hist_raw)
        self._times[index] = time.time()
        if cell := metadata.get("cellId"):
            self._cells[index], self._latest[cell] = cell, index

    def _note_figure(self, figure: Any) -> None:
        self._figures.append((len(self.shell.history_manager.input_hist_raw) - 1, figure))


@functools.cache
def _watching(shell: Any) -> Kernel:
    return Kernel(shell)
