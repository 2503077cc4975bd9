"""Keep the files that were handed in, so that a marker can open them without the download."""

from collections.abc import Iterable, Mapping
from itertools import islice

from grader.gradebook import Gradebook, Stored
from grader.model import Limits, Unreadable
from grader.program import reading
from grader.program.records import Submission

_PER_TRANSACTION = 50  # A commit costs more than a notebook, and a long one keeps markers waiting.


def keep_files(
    book: Gradebook, submissions: Iterable[Submission], latest: Mapping[str, Stored], limits: Limits
) -> None:
    """Store the files behind each of the `latest` results, where the gradebook lacks them."""
    waiting = iter(submissions)
    while batch := [*islice(waiting, _PER_TRANSACTION)]:
        with book.together(write=True, precious=False):
            for submission in batch:
                stored = latest.get(submission.students[0].key)
                if stored and stored.fingerprint and not book.files(stored.fingerprint):
                    _keep(book, submission, stored.fingerprint, limits)


def _keep(book: Gradebook, submission: Submission, fingerprint: str, limits: Limits) -> None:
    try:
        files = reading.read(submission, limits)
    except Unreadable:  # Its result says so, or the next run's will.
        return
    if reading.fingerprint(files) == fingerprint:  # Or they are not the files that were graded.
        book.keep_files(fingerprint, {path: file.content for path, file in files.by_path.items()})
