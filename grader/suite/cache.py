"""Keep a build's keys on disk until anything that they were made from changes."""

import hashlib
import hmac
import pickle
import sys
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import grader
from grader.model import write_whole
from grader.suite.sources import Sources

_ENGINE = ("spec", "suite", "checks", "grading", "model", "worker")


def stamp(sources: Sources) -> bytes:
    files = (sources.spec, sources.solution, sources.hidden, *sources.accepted)
    return hashlib.sha256(
        repr((files, data_digest(sources), sources.seed, _engine())).encode()
    ).digest()


def data_digest(sources: Sources) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in sources.data.items()}


def load(path: Path, stamp: bytes) -> Any:
    """What was saved under this stamp, or None."""
    try:
        content = memoryview(path.read_bytes())
        if hmac.compare_digest(content[:32], _seal(stamp, content[32:])):
            return pickle.loads(content[32:])
    except Exception:  # Absent, or pickled by another release of pandas: build again.
        pass
    return None


def save(path: Path, stamp: bytes, value: Any) -> None:
    content = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    write_whole(path, _seal(stamp, content) + content)


def _seal(stamp: bytes, content: bytes | memoryview) -> bytes:
    """The stamp covers the secret seed, so a stale, damaged or forged file is never unpickled."""
    return hmac.digest(stamp, content, "sha256")


@cache
def _engine() -> tuple[Any, ...]:
    """Two installs from git share a version number, so the files' times count too."""
    package = Path(grader.__file__).parent
    times = sorted(p.stat().st_mtime_ns for part in _ENGINE for p in (package / part).glob("*.py"))
    return grader.__version__, sys.version, np.__version__, times
