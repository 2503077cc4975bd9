"""Digest an answer coarsely, so that the same mistake written in another way gives the same."""

import hashlib
from typing import Any

import numpy as np

DIGITS = 5
_SAMPLE = 256


def fingerprint(value: Any) -> str:
    return hashlib.sha256(repr(_rounded(value)).encode(errors="replace")).hexdigest()[:16]


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return sorted((repr(key), repr(_rounded(item))) for key, item in value.items())
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if isinstance(value, set):
        value = sorted(value, key=repr)
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.ravel()[:_SAMPLE].tolist()
    if isinstance(value, list | tuple) and not all(isinstance(v, int | float) for v in value):
        return [_rounded(item) for item in value[:_SAMPLE]]
    array = np.asarray(value)
    if array.dtype.kind not in "biufc":
        return repr(value)[:1000]
    flat = array.ravel()[:: max(1, array.size // _SAMPLE)].astype(complex)
    with np.errstate(all="ignore"):
        flat = np.nan_to_num(flat, nan=0.7e300, posinf=1e300, neginf=-1e300)
        largest = float(f"{np.abs(flat).max(initial=0):.{DIGITS - 1}e}")
        scaled = np.round(flat / (largest or 1), DIGITS - 1) + 0  # Adding 0 turns -0 into 0.
    return [axis for axis in array.shape if axis != 1], largest, scaled.tobytes()
