"""The surroundings in which the author's generators and mistakes run, inside this process."""

import random
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from grader.model.folders import TURN, inside
from grader.model.time_limit import authors_line
from grader.session.box import lay_out
from grader.worker.entropy import streams_put_back


@contextmanager
def workplace(data: Mapping[str, bytes]) -> Iterator[None]:
    """Work in a scratch folder that holds the data files where a student sees them."""
    with tempfile.TemporaryDirectory(prefix="gabarito-build-") as scratch:
        lay_out(scratch, data)
        with inside(Path(scratch)), warnings.catch_warnings(action="ignore"):
            yield


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Make code that calls `random` or `np.random` directly repeat."""
    with TURN, streams_put_back():
        random.seed(seed)
        np.random.seed(seed % 2**32)
        yield


def describe(error: BaseException, filename: str) -> str:
    return f"{type(error).__name__}: {error}{authors_line(error, filename)}"
