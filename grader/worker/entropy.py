"""Make a generator that is given no seed start alike in every run, so that a grade never varies."""

import random
import sys
from typing import Any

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


def _in_a_worker() -> bool:
    return random.Random.seed is _seeded


def _seeded(self: random.Random, a: Any = None, version: int = 2) -> None:
    _seed_as_usual(self, _source.getrandbits(128) if a is None else a, version)
