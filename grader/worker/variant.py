"""The seed that makes a student's data their own."""

import hashlib
import unicodedata

claims: list[str] = []
"""The ids that the running submission has passed to `student_seed`."""

imposed: str | None = None
"""The roster's id, used in place of whatever the submission claims."""


def normal_id(student_id: object) -> str:
    """One spelling for an id, whether typed as a number, with spaces or in another case."""
    text = unicodedata.normalize("NFKC", str(student_id)).strip().casefold()
    return text.lstrip("0") or text if text.isdigit() else text


def student_seed(student_id: object) -> int:
    """A seed from 0 to 2**32 - 1 that depends only on the student's id.

    Args:
        student_id: As the student typed it. Case, outer spaces and leading zeros do not count.

    Example:
        rng = np.random.default_rng(student_seed(STUDENT_ID))
    """
    claims.append(normal_id(student_id))
    digest = hashlib.sha256(normal_id(student_id if imposed is None else imposed).encode())
    return int.from_bytes(digest.digest()[:4], "little")
