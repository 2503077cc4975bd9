"""Tell a failure that a full disk caused from the student's own."""

import shutil
import tempfile

from grader.model import MIB, Limits, RunnerError

_LEAST_ROOM = MIB  # With less than this free, a disk counts as full.


def require_room(limits: Limits, *, suspect: bool = False) -> None:
    """Raise RunnerError if the disk for scratch folders may have failed the student's code.

    What the code says is no guide: it may swallow the error, and each library has its own words.
    So look after every run of it. It is `suspect` after an OSError or a crash. Its files may be
    gone by then, so the disk must have room for all that `limits` allow.
    """
    folder = tempfile.gettempdir()
    disk = shutil.disk_usage(folder)
    needed = limits.scratch if suspect else _LEAST_ROOM
    short = disk.total and disk.free < needed  # A disk with no fixed size reports zeros.
    if short or (suspect and not _can_write()):
        raise RunnerError(
            f"The disk that holds {folder} is full, or nearly. Free {limits.scratch // MIB} MiB "
            "there for each job, or set TMPDIR to a folder on another disk. Then grade again."
        )


def _can_write() -> bool:
    """A quota, or a lack of inodes, does not show in the free space."""
    try:
        with tempfile.TemporaryFile() as file:
            file.write(bytes(_LEAST_ROOM))
    except OSError:
        return False
    return True
