"""Keep a build's keys on disk until anything that they were made from changes."""

import hmac
import pickle
from pathlib import Path
from typing import Any

from grader.model import write_whole


def load(path: Path, stamp: str) -> Any:
    """What was saved under this stamp, or None."""
    try:
        content = memoryview(path.read_bytes())
        if hmac.compare_digest(content[:32], _seal(stamp, content[32:])):
            return pickle.loads(content[32:])
    except Exception:  # Absent or unreadable: build again.
        pass
    return None


def save(path: Path, stamp: str, value: Any) -> None:
    """Write `value`, for `load` to find under the same stamp."""
    content = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    write_whole(path, _seal(stamp, content) + content)


def _seal(stamp: str, content: bytes | memoryview) -> bytes:
    """The stamp covers the secret seed, so a stale, damaged or forged file is never unpickled."""
    return hmac.digest(stamp.encode(), content, "sha256")
