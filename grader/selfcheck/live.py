"""`check()`, called from a student's notebook or script."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grader.model import GraderError, msg
from grader.selfcheck.kernel import Kernel


def check(*tasks: object) -> None:
    """Try the public examples, and show what they say.

    Args:
        tasks: The names of the tasks to try, as they are in the running notebook. With none,
            every task is tried in the saved file, from a clean start, as in grading.

    Example:
        check("project")
    """
    from grader.selfcheck import handout as handouts
    from grader.selfcheck.terminal import show

    namespace, kernel, handout = sys._getframe(1).f_globals, Kernel.running(), None
    if kernel and namespace is not kernel.shell.user_ns and "__file__" in namespace:
        kernel = None  # A script under `%run`.
    given = _names(tasks)
    names = [name for name in given if isinstance(name, str)]
    try:
        handout = handouts.find(_folders(namespace, kernel), _clues(namespace, kernel, names))
        if len(names) < len(given):
            example = f'check("{handout.about.tasks[0]}")'
            raise GraderError(msg("Give the task's name in quotes, as in `{call}`.", call=example))
        handout.require_tasks(names)

        from grader.selfcheck.inspection import inspect
        from grader.selfcheck.report import check_html, check_text

        checkup, language = inspect(handout, namespace, kernel, names), handout.language
    except GraderError as error:
        # Raising would stop "Run all", and bury the message under a traceback.
        show(handouts.say(error.message, handout) + "\n", sys.stderr)
        return
    text = check_text(checkup, language)
    if hasattr(kernel and kernel.shell, "kernel"):
        from IPython.display import display

        display({"text/plain": text, "text/html": check_html(checkup, language)}, raw=True)
    else:
        show(text, sys.stdout)


def _names(tasks: tuple[object, ...]) -> list[object]:
    """`check(solve)` can only mean `check("solve")`, and `check(["a", "b"])` both of those."""
    if len(tasks) == 1 and isinstance(tasks[0], list | tuple) and tasks[0]:
        tasks = tuple(tasks[0])
    return [getattr(task, "__name__", task) for task in tasks if task is not None]


def _folders(namespace: dict[str, Any], kernel: Kernel | None) -> list[Path]:
    own = kernel.folder if kernel else Path(namespace.get("__file__", "")).parent
    return [own, Path()]


def _clues(namespace: dict[str, Any], kernel: Kernel | None, names: list[str]) -> Iterator[str]:
    """Texts that tell which assignment is being worked on. The tasks' names alone do not."""
    from grader.selfcheck.handout import skim

    yield from map(str, [*names, *namespace])
    yield from kernel.sources if kernel else ()
    yield skim(kernel.named_notebook() if kernel else Path(namespace.get("__file__", "")))
