"""What an instructor is told where student code cannot be confined."""

from grader.model import CannotConfine

WAYS_OUT = "Grade on a recent Linux, in WSL2, or with Gabarito's Dockerfile (see docs/platforms.md)"


def cannot_confine(cause: str) -> CannotConfine:
    """The error to raise, given a `cause` such as "this system is not Linux"."""
    return CannotConfine(
        f"Student code cannot be confined here: {cause}. {WAYS_OUT}, "
        "or pass --no-sandbox to run it with all your access."
    )
