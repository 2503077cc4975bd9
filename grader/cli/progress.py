"""A progress bar, shown only in a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_REDRAW_SECONDS = 0.1


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function to call as the work goes on: `show("Grading", done, total)`."""
    if not sys.stderr.isatty():
        yield lambda doing, done, total: None
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        auto_refresh=False,  # Its thread would be running when the lanes fork.
        transient=True,
    )
    task, drawn = bar.add_task("Preparing", total=None), 0.0

    def show(doing: str, done: int, total: int) -> None:
        nonlocal drawn
        if not done:  # A new stage, whose time left is reckoned afresh.
            bar.reset(task, description=doing, total=total)
        bar.update(task, completed=done)
        if time.monotonic() - drawn > _REDRAW_SECONDS:
            drawn = time.monotonic()
            bar.refresh()

    with bar:
        yield show
