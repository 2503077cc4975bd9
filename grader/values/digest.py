"""Sum a value up in a few bytes: exactly, or coarsely enough that one mistake gives one digest."""

import hashlib
from typing import Any

import numpy as np

from grader.values import wire
from grader.values.base import Array, type_for

DIGITS = 5
SAMPLE = 256  # How many of a large value's entries count.


def hashed(*parts: Any) -> int:
    """A number that depends on every bit of `parts`, fit to seed a generator."""
    return int.from_bytes(hashlib.sha256(wire.encode(parts, 1 << 40)).digest())


def fingerprint(value: Any) -> str:
    """A digest that round-off and the container leave alone: `[0.3]` shares `(0.1 + 0.2,)`'s."""
    return hashlib.sha256(repr(gist(value)).encode(errors="replace")).hexdigest()[:16]


def gist(value: Any) -> Any:
    """What `fingerprint` digests; see `ValueType.gist`."""
    return type_for(type(value)).gist(value)


def gist_of_numbers(array: Array) -> Any:
    """The shape, the scale and the first digits of a sample of `array`."""
    flat = array.ravel()[:: max(1, array.size // SAMPLE)].astype(complex)
    with np.errstate(all="ignore"):
        flat = np.nan_to_num(flat, nan=0.7e300, posinf=1e300, neginf=-1e300)
        largest = float(f"{np.abs(flat).max(initial=0):.{DIGITS - 1}e}")
        scaled = np.round(flat / (largest or 1), DIGITS - 1) + 0  # Adding 0 turns -0 into 0.
    return [axis for axis in array.shape if axis != 1], largest, scaled.tobytes()
