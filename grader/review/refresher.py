"""Call `publish` after each change, in a process of its own so that marking never waits."""

import multiprocessing
import os
import signal
import sys
import threading
from contextlib import suppress
from typing import Any, Self

from grader.classroom.publish import publish
from grader.gradebook import Gradebook
from grader.model import Course, GraderError


class Refresher:
    """Outlives a killed server just long enough to write out its last change."""

    def __init__(self, course: Course, id: str) -> None:
        context = multiprocessing.get_context("spawn")
        self._theirs, self._ours = context.Pipe(duplex=False)
        self._process = context.Process(target=_work, args=(course, id, self._theirs))
        self._sending = threading.Lock()

    def __enter__(self) -> Self:
        self._process.start()
        self._theirs.close()
        self.changed()  # An earlier session may have been cut short.
        return self

    def __exit__(self, *_: object) -> None:
        with self._sending:
            self._ours.close()
        self._process.join()

    def changed(self) -> None:
        """Ask for the outputs to be brought up to date, and return at once."""
        try:
            with self._sending:
                self._ours.send_bytes(b"!")
        except OSError:
            _warn("the process that writes them has ended. Start the review again.")


def _work(course: Course, id: str, changes: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(10)  # The markers' requests come first.
    with suppress(EOFError):
        while changes.recv_bytes():
            with suppress(EOFError, BrokenPipeError):
                while changes.poll():  # One pass serves all that has piled up.
                    changes.recv_bytes()
            try:
                with Gradebook(course.gradebook) as book:
                    publish(course, id, book)
            except (GraderError, OSError) as error:
                _warn(str(error))


def _warn(cause: str) -> None:
    print(f"grader: marks are saved, but the pages are not up to date: {cause}", file=sys.stderr)
