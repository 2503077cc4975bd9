"""Runners: where a submission's code runs, confined and watched."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # The server is launched, and runs, with none of these imported.
    from grader.session.runner import Runner

__all__ = ["open_runner"]


def open_runner(
    *,
    sandbox: bool = True,
    secrets: Iterable[Path] = (),
    spawn: bool = False,
    own_code: bool = False,
) -> Runner:
    """Start warming a runner in the background.

    With `sandbox`, code is confined, and the `secrets` stay unreadable even among libraries.
    Where that cannot be done, CannotConfine is raised, unless `own_code` says that only the
    instructor's code will run. `spawn` picks the portable runner even on Linux.

        with open_runner(secrets=[course.root]) as runner, runner.start(program) as session:
            session.call("solve", [A, b])
    """
    if sys.platform == "linux" and not spawn:
        from grader.confine.forked import ForkRunner

        return ForkRunner(sandbox, [str(Path(p).resolve()) for p in secrets], own_code)
    from grader.confine.refusal import cannot_confine
    from grader.session.spawned import SpawnRunner

    if sandbox and not own_code:
        raise cannot_confine("this system is not Linux")
    return SpawnRunner()
