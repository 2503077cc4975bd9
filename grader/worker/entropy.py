"""Make a generator that is given no seed start alike in every run, so that a grade never varies."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

_source = random.Random(0)
_reseed = _source.seed  # Bound before `Random.seed` is replaced.
_seed_as_usual = random.Random.seed


def replace_entropy() -> None:
    """From now on `default_rng()`, `Random()` and `seed()` draw their seeds from a fixed stream.

    Only for a worker's own process, and never for a student's live notebook.
    """
    # NumPy takes its entropy from `secrets`, which takes it from here.
    random._urandom = _source.randbytes  # type: ignore[attr-defined]
    random.Random.seed = _seeded  # type: ignore[method-assign]
    random.seed = random._inst.seed


def restart(seed: int) -> None:
    """Start that stream afresh, and PyTorch's too if it is in use."""
    _reseed(f"entropy {seed}")
    if _in_a_worker() and (
        generator := getattr(sys.modules.get("torch"), "default_generator", None)
    ):
        generator.manual_seed(seed)


@contextmanager
def streams_put_back() -> Iterator[None]:
    """Whatever is drawn or seeded inside, `random` and `np.random` then go on where they were."""
    python, numpy = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)


def _in_a_worker() -> bool:
    return random.Random.seed is _seeded


def _seeded(self: random.Random, a: Any = None, version: int = 2) -> None:
    _seed_as_usual(self, _source.getrandbits(128) if a is None else a, version)
