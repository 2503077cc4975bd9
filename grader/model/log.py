"""Keep the tracebacks of our own failures and the author's, for the instructor alone."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

LOGGER = "gabarito"


def log_failure(doing: str, error: BaseException) -> None:
    """Log `error`, and all that led to it, as in `log_failure("grading ana", error)`.

    With no `logging_to`, as on Gradescope, it goes to standard error.
    """
    trace = traceback.TracebackException.from_exception(error)
    link: traceback.TracebackException | None = trace
    while link:  # `raise ... from None` shortens a message, and must not hide the author's lines.
        link.__suppress_context__ = False
        link = link.__cause__ or link.__context__
    logging.getLogger(LOGGER).error("While %s:\n%s", doing, "".join(trace.format()))


@contextmanager
def logging_to(path: Path) -> Iterator[None]:
    """Add failures to the file at `path`, here and in forks. The first failure creates it."""
    logger, handler = logging.getLogger(LOGGER), _Appender(path)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


class _Appender(logging.Handler):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self.setFormatter(logging.Formatter("%(asctime)s %(message)s\n"))

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # A full disk may be the very failure.
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab", buffering=0) as file:  # One write: processes never mix.
                file.write(self.format(record).encode(errors="replace"))
