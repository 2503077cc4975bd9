"""SciPy's sparse matrices. They are judged dense, unless that would take too much memory."""

import math
from typing import Any

import numpy as np

from grader.model import Comparison, Verdict, msg
from grader.values.base import Array, Close, ValueType, loaded
from grader.values.digest import gist
from grader.values.mismatch import WRONG_VALUE, wrong_type
from grader.values.printer import Printer, Style, hanging
from grader.values.types.arrays import checked_shape
from grader.values.wire import LIMIT, NODE_COST, Reader, WireError, Writer

_FORMATS = ("bsr", "coo", "csc", "csr", "dia", "dok", "lil")
_CLASSES = {f"{form}_{family}" for form in _FORMATS for family in ("array", "matrix")}


class Sparse(ValueType):
    classes = ("scipy.sparse.sparray", "scipy.sparse.spmatrix")
    tags = b"p"

    def recognises(self, cls: type) -> bool:
        """Dictionaries of keys, whose nearest ancestor is dict."""
        names = "scipy.sparse.dok_array", "scipy.sparse.dok_matrix"
        return any(issubclass(cls, loaded(name)) for name in names)

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        stored = value.tocoo()
        # SciPy chooses their width by how a matrix was made, and equal ones must give equal bytes.
        width = np.int32 if max(value.shape) < 1 << 31 else np.int64
        positions = tuple(axis.astype(width) for axis in stored.coords)
        writer.items(b"p", (_class_name(value), value.shape, stored.data, positions), depth)

    def read(self, tag: bytes, reader: Reader, depth: int) -> Any:
        name, shape, data, positions = reader.items(depth)
        arrays = all(type(array) is np.ndarray and array.ndim == 1 for array in (data, *positions))
        if name not in _CLASSES or not arrays or data.dtype.kind not in "biufc":
            raise WireError("not a sparse matrix")
        size = math.prod(checked_shape(shape)) * data.itemsize
        if reader.plain and size <= reader.left // 2:  # Half is left for the answer's other parts.
            reader.charge(size)
            dense = np.zeros(shape, data.dtype)
            np.add.at(dense.reshape(-1), np.ravel_multi_index(positions, shape), data)
            return dense
        name = "csr_array" if reader.plain else name
        reader.charge(_cost(name, shape, positions))
        return _built(name, shape, data, positions)

    def parts(self, value: Any) -> tuple[Array]:
        return (value.tocoo().data,)

    def rebuilt(self, value: Any, parts: list[Any]) -> Any:
        return _built(_class_name(value), value.shape, parts[0], value.tocoo().coords)

    def numbers(self, value: Any) -> Array | None:
        fits = math.prod(value.shape) * value.dtype.itemsize <= LIMIT
        return value.toarray() if fits else None

    def compare(self, got: Any, want: Any, close: Close) -> Comparison | None:
        if self.numbers(want) is not None:
            return None
        if not isinstance(got, (np.ndarray, loaded("scipy.sparse.sparray"))):
            return wrong_type(got, want)
        if got.shape != want.shape or isinstance(got, np.ndarray):
            text = msg(
                "The answer has shape {got}, but {want} was expected.",
                got=got.shape,
                want=want.shape,
            )
            return Comparison(Verdict.SHAPE, text) if got.shape != want.shape else WRONG_VALUE
        either = ((got != 0) + (want != 0)).nonzero()
        if not either[0].size:
            return close(0, 0)
        found = close(np.ravel(got[either]), np.ravel(want.tocsr()[either]))
        if found.message and "at" in found.message.values:  # Among the stored entries only.
            return WRONG_VALUE
        return Comparison(found.verdict, found.message, margin=found.margin)

    def show(self, value: Any, printer: Printer) -> str:
        if printer.style is Style.BRIEF:
            return f"<{_class_name(value)} {value.shape}>"
        printer.imports.add("import scipy.sparse")
        stored = value.tocoo()
        family = _class_name(value).partition("_")[2]
        given = stored.data, tuple(axis.astype(int) for axis in stored.coords)
        entries = hanging(f"scipy.sparse.coo_{family}(", printer.show(given))
        return f"{entries}, shape={value.shape}).to{value.format}()"

    def gist(self, value: Any) -> Any:
        return value.shape, gist(value.data[value.data != 0])


def _class_name(value: Any) -> str:
    family = "array" if isinstance(value, loaded("scipy.sparse.sparray")) else "matrix"
    return f"{value.format}_{family}"


def _cost(name: str, shape: tuple[int, ...], positions: tuple[Array, ...]) -> int:
    """The bytes that a format takes beyond its entries: pointers, diagonals or Python objects."""
    if name.startswith("dia"):
        return 16 * shape[1] * np.unique(positions[1] - positions[0]).size
    if name.startswith(("dok", "lil")):
        return 3 * NODE_COST * (positions[0].size + shape[0])
    return 8 * sum(shape)


def _built(name: str, shape: tuple[int, ...], data: Array, positions: tuple[Array, ...]) -> Any:
    import scipy.sparse

    form, _, family = name.partition("_")
    # The constructor refuses positions outside the shape.
    return getattr(scipy.sparse, f"coo_{family}")((data, positions), shape=shape).asformat(form)
