"""Pickle the author's functions with their files' names, which cloudpickle 3.1.3 leaves out.

A scenario's failure is placed by the frames that belong to its file.
"""

import io
import pickle
from types import CodeType
from typing import Any

import cloudpickle


def pickled(value: Any) -> bytes:
    """As `cloudpickle.dumps`: `pickle.loads(pickled(f)).__code__.co_filename` is that of `f`."""
    buffer = io.BytesIO()
    _Pickler(buffer).dump(value)
    return buffer.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, CodeType):
            return _load_code, (cloudpickle.dumps(thing), thing.co_filename)
        return super().reducer_override(thing)


def _load_code(content: bytes, filename: str) -> CodeType:
    return _in_file(pickle.loads(content), filename)


def _in_file(code: CodeType, filename: str) -> CodeType:
    inner = (_in_file(c, filename) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_filename=filename, co_consts=tuple(inner))
