"""Runners: where a submission's code runs, confined and watched."""

import sys
from collections.abc import Iterable
from pathlib import Path

from grader.model import CannotConfine
from grader.session.runner import Runner

__all__ = ["open_runner"]


def open_runner(
    *,
    sandbox: bool = True,
    secrets: Iterable[Path] = (),
    spawn: bool = False,
    landlock_optional: bool = False,
) -> Runner:
    """Start warming a runner in the background. `secrets` stay unreadable even among libraries.

    With `landlock_optional`, root may confine code by running it as another user instead.
    """
    if sys.platform == "linux" and not spawn:
        from grader.confine.forked import ForkRunner

        return ForkRunner(sandbox, [str(Path(p).resolve()) for p in secrets], landlock_optional)
    if sandbox:
        raise CannotConfine(
            "Student code cannot be confined on this system. Grade under Linux (WSL2 on Windows, "
            "or a container), or pass --no-sandbox to run it with all your access."
        )
    from grader.session.spawned import SpawnRunner

    return SpawnRunner()
