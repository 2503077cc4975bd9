"""Learn of each figure as pyplot makes it, since one that is closed can no longer be found."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from grader.session.libraries import libraries_in

_HOOK = f"{__name__}:announce"
listeners: list[Callable[[Any], None]] = []
"""Only the last one hears of a figure."""


def expect(source: str) -> None:
    """Call before `source` runs. Matplotlib is slow to import, so it waits until it is wanted."""
    if "matplotlib" in sys.modules or "matplotlib.pyplot" in libraries_in([source]):
        with suppress(ImportError, KeyError):  # Not installed, or older than its hooks.
            from matplotlib import rcParams

            if _HOOK not in (hooks := rcParams["figure.hooks"]):
                rcParams["figure.hooks"] = [*hooks, _HOOK]


def announce(figure: Any, **options: Any) -> None:
    """Matplotlib calls this with a new figure, and IPython with one that it displays."""
    if listeners:
        listeners[-1](figure)


@contextmanager
def set_aside() -> Iterator[list[Any]]:
    """Collect the figures made inside the block, and close them: they are not the notebook's."""
    made: list[Any] = []
    listeners.append(made.append)
    try:
        yield made
    finally:
        listeners.pop()
        for figure in made if "matplotlib.pyplot" in sys.modules else ():
            sys.modules["matplotlib.pyplot"].close(figure)


def still_open() -> list[Any]:
    helpers = sys.modules.get("matplotlib._pylab_helpers")
    managers = helpers.Gcf.get_all_fig_managers() if helpers else []
    return [manager.canvas.figure for manager in managers]


def described(figures: Iterable[Any]) -> list[Any]:
    """What each figure shows, as a plot's check reads it."""
    from grader.worker.figures import drawn

    return [drawn(figure) for figure in dict.fromkeys(figures) if figure.axes]
