"""`grader check`: rehearse one file and report to a terminal."""

import os
import re
import sys
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from grader.model import GraderError, Result, Status, Unreadable, msg
from grader.model.files import ready_for_any_text
from grader.selfcheck.handout import Handout, handout_for, say, skim
from grader.session.runner import Runner

PASSED, FAILED, MISUSE, INTERRUPTED = 0, 1, 2, 130


def check_file(path: Path | None, tasks: Sequence[str], runner: Runner) -> int:
    handout = None
    try:
        runner.warm([skim(path)])
        handout = handout_for(path)
        if path is None or not os.path.isfile(path):
            raise _misnamed(handout, path)
        handout.require_tasks(tasks)
        return _report(handout, path, tasks, runner)
    except GraderError as error:
        code, message = MISUSE, error.message
    except KeyboardInterrupt:
        code, message = INTERRUPTED, msg("The check was interrupted.")
    show(f"grader: {say(message, handout)}\n", sys.stderr)
    return code


def show(text: str, stream: TextIO) -> None:
    ready_for_any_text(stream)
    stream.write(legible(text, stream))


def legible(text: str, stream: TextIO) -> str:
    """Where a legacy terminal lacks a letter, drop its accent: `nao` reads better than `n?o`."""
    encoding = getattr(stream, "encoding", None) or "utf-8"

    def nearest(match: re.Match[str]) -> str:
        plain = unicodedata.normalize("NFKD", match[0]).encode(encoding, "ignore").decode(encoding)
        return match[0] if match[0].encode(encoding, "ignore") else plain or "?"

    return re.sub(r"[^\x00-\x7f]", nearest, text)


def _misnamed(handout: Handout, path: Path | None) -> GraderError:
    call = f"grader check {handout.about.id}.ipynb"
    if path is None:
        return GraderError(msg("Name the file to check, as in `{call}`.", call=call))
    return GraderError(
        msg(
            "There is no notebook or module {file}. Name yours, as in `{call}`.",
            file=path,
            call=call,
        )
    )


def _report(handout: Handout, path: Path, tasks: Sequence[str], runner: Runner) -> int:
    from grader.selfcheck.checkup import Checkup
    from grader.selfcheck.rehearsal import SUFFIXES, check_saved
    from grader.selfcheck.report import check_text

    try:
        checkup = check_saved(handout, path, runner, tasks or None)
    except Unreadable as error:
        if path.suffix.lower() not in SUFFIXES:
            raise _misnamed(handout, path) from None
        checkup = Checkup(handout.outline, Result(status=Status.UNREADABLE, reason=error.message))
    # The old Windows console would print the escape codes.
    color = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.name != "nt"
    show(check_text(checkup, handout.language, color=color), sys.stdout)
    return FAILED if checkup.failed else PASSED
