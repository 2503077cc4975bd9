"""SciPy's sparse matrices."""

import math
from typing import Any

from grader.values.base import ValueType
from grader.values.wire import TooLarge, Writer


class Sparse(ValueType):
    classes = ("scipy.sparse.sparray", "scipy.sparse.spmatrix")

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        if math.prod(value.shape) * value.dtype.itemsize > writer.left:
            raise TooLarge("the sparse matrix is too large when dense")
        writer.value(value.toarray(), depth)
