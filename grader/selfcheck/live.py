"""`check()`, called from a student's notebook or script."""

import sys
from pathlib import Path
from typing import Any

from grader.model import GraderError, msg
from grader.selfcheck.kernel import Kernel


def check(task: object = None) -> None:
    """Try the public examples: `check("name")` for one task, `check()` for all of them."""
    from grader.selfcheck import handout as handouts
    from grader.selfcheck.terminal import show

    namespace, kernel, handout = sys._getframe(1).f_globals, Kernel.running(), None
    if kernel and namespace is not kernel.shell.user_ns and "__file__" in namespace:
        kernel = None  # A script under `%run`.
    name = getattr(task, "__name__", task)  # `check(solve)` can only mean `check("solve")`.
    try:
        clues = [name] if isinstance(name, str) else namespace
        handout = handouts.find(_folders(namespace, kernel), clues)
        if name is not None and not isinstance(name, str):
            example = f'check("{handout.about.tasks[0]}")'
            raise GraderError(msg("Give the task's name in quotes, as in `{call}`.", call=example))
        handout.require_tasks([] if name is None else [name])

        from grader.explain.selfcheck import check_html, check_text
        from grader.selfcheck.inspection import inspect

        result, warnings = inspect(handout, namespace, kernel, name)
    except GraderError as error:
        # Raising would stop "Run all", and bury the message under a traceback.
        show(handouts.say(error.message, handout) + "\n", sys.stderr)
        return
    text = check_text(handout.outline, result, handout.language, warnings=warnings)
    if hasattr(kernel and kernel.shell, "kernel"):
        from IPython.display import display

        html = check_html(handout.outline, result, handout.language, warnings=warnings)
        display({"text/plain": text, "text/html": html}, raw=True)
    else:
        show(text, sys.stdout)


def _folders(namespace: dict[str, Any], kernel: Kernel | None) -> list[Path]:
    own = kernel.folder if kernel else Path(namespace.get("__file__", "")).parent
    return [own, Path()]
