"""Digests of Gabarito's own code, since two installs may share a version number."""

import hashlib
import os
from functools import cache

import grader

# These only show, send or check results. Any other part, a new one too, may change a verdict.
_NOT_JUDGING = frozenset(
    {"audit", "cli", "explain", "gradebook", "handout", "i18n", "importers", "lms", "locale"}
    | {"pages", "pytest_plugin", "review", "selfcheck", "templates"}
)


def engine_version(*, judging: bool = False) -> str:
    """The version and a digest of the code, such as "0.2.0+1a2b3c4d5e6f".

    With `judging`, only code that can change a verdict counts.
    """
    parts = [digest for name, digest in _parts() if not (judging and name in _NOT_JUDGING)]
    return f"{grader.__version__}+{hashlib.sha256(b''.join(parts)).hexdigest()[:12]}"


@cache
def _parts() -> list[tuple[str, bytes]]:
    """For each module, the part of the package that it is in, and its digest."""
    package, found = os.path.dirname(grader.__file__), []
    for folder, inner, names in os.walk(package):  # Every run pays for this, and pathlib is slow.
        inner[:] = sorted(name for name in inner if name != "__pycache__")
        part = os.path.relpath(folder, package).split(os.sep)[0]
        for name in sorted(name for name in names if name.endswith(".py")):
            with open(os.path.join(folder, name), "rb", buffering=0) as file:
                found.append((part, hashlib.sha256(file.read().replace(b"\r\n", b"\n")).digest()))
    return found
