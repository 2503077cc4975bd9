"""Keep the files that were handed in, so that a marker can open them without the download."""

from collections.abc import Iterable, Mapping
from itertools import islice

from grader.gradebook import Gradebook
from grader.model import Limits
from grader.program import reading
from grader.program.records import Submission

_PER_TRANSACTION = 50  # A commit costs more than a notebook, and a long one keeps markers waiting.


def keep_files(
    book: Gradebook,
    submissions: Iterable[Submission],
    fingerprints: Mapping[str, str],
    limits: Limits,
) -> None:
    """Store the files that the gradebook lacks. `fingerprints` are those of `note_arrivals`."""
    waiting = iter(submissions)
    while batch := [*islice(waiting, _PER_TRANSACTION)]:
        with book.together(write=True, precious=False):
            for submission in batch:
                known = fingerprints.get(submission.students[0].key)
                if not (known and book.files(known)):
                    _keep(book, submission, limits)


def _keep(book: Gradebook, submission: Submission, limits: Limits) -> None:
    try:
        files = reading.read(submission, limits)
    except Exception:  # Its job will say what is wrong with it.
        return
    contents = {path: file.content for path, file in files.by_path.items()}
    book.keep_files(reading.fingerprint(files), contents)
