"""An example as a statement shows it: the call, and a right answer, to eight digits."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.explain.bounds import clip
from grader.model import Trial

_WIDTH = 80
_LONGEST = 2000


@dataclass(frozen=True)
class Example:
    label: str
    call: str
    answer: str


def example(name: str, trial: Trial) -> Example:
    with np.printoptions(precision=8, threshold=60, linewidth=_WIDTH, suppress=False, legacy=False):
        arguments = [
            _hanging(f"{key}=", _text(value)) for key, value in trial.case.arguments.items()
        ]
        answer = _text(_tidy(trial.expected.value))
    return Example(trial.case.label, _bracketed(f"{name}(", arguments, ")"), answer)


def _text(value: Any) -> str:
    if isinstance(value, np.ndarray):  # An empty one's `repr` is not code.
        return _hanging("np.", repr(value)) if value.size else f"np.zeros({value.shape})"
    if isinstance(value, tuple) and len(value) > 1:
        return clip(_bracketed("(", list(map(_text, value)), ")"), _LONGEST)
    if isinstance(value, dict):
        items = [_hanging(f"{key!r}: ", _text(item)) for key, item in value.items()]
        return clip(_bracketed("{", items, "}"), _LONGEST)
    return clip(repr(value), _LONGEST)


def _tidy(value: Any) -> Any:
    """Round-off would show as 0.30000000000000004, or as 1e-17 where the answer is zero."""
    match value:
        case float():
            return float(f"{value:.8g}")
        case np.ndarray() if value.dtype.kind == "f":
            size = np.abs(value[np.isfinite(value)]).max(initial=0)
            return np.where(np.abs(value) <= 1e-14 * size, 0.0, value)
        case tuple() | list():
            return type(value)(map(_tidy, value))
        case dict():
            return {key: _tidy(item) for key, item in value.items()}
    return value


def _hanging(start: str, text: str) -> str:
    return start + text.replace("\n", "\n" + " " * len(start))


def _bracketed(start: str, parts: list[str], end: str) -> str:
    line = start + ", ".join(parts) + end
    if len(line) <= _WIDTH and "\n" not in line:
        return line
    return "\n".join([start, *(_hanging("    ", f"{part},") for part in parts), end])
