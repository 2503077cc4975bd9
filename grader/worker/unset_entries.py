"""Have NumPy allocate only zeros, so that a grade never depends on what memory last held.

Students leave entries unset after `np.empty`, or with `where=` and no `out=`. Zeros are what such
an entry may hold anyway, so no right answer can be harmed.
"""

import ctypes
from ctypes import POINTER, PYFUNCTYPE, c_char, c_char_p, c_int, c_void_p, py_object

from numpy._core import multiarray

_GET_HANDLER = 305  # The place of `PyDataMem_GetHandler` in NumPy's C API, which only ever grows.
_pointer_in = PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
_point_at = PYFUNCTYPE(c_int, py_object, c_void_p)(("PyCapsule_SetPointer", ctypes.pythonapi))


class _Handler(ctypes.Structure):
    """Version 1 of `PyDataMem_Handler`, from NEP 49. Each function is given `context` first."""

    _fields_ = (
        ("name_and_version", c_char * 128),
        *((name, c_void_p) for name in ("context", "malloc", "calloc", "realloc", "free")),
    )


def zero_unset_entries() -> None:
    """Only for a worker's own process, and never for a student's live notebook."""
    api = ctypes.cast(_pointer_in(vars(multiarray)["_ARRAY_API"], None), POINTER(c_void_p))
    capsule = PYFUNCTYPE(py_object)(api[_GET_HANDLER])()
    handler = _Handler.from_buffer_copy(_Handler.from_address(_pointer_in(capsule, b"mem_handler")))
    # NumPy's `malloc(context, size)` becomes `calloc(1, size)`, with no Python in between.
    handler.context = 1
    handler.malloc = ctypes.cast(ctypes.pythonapi.PyMem_RawCalloc, c_void_p)
    ctypes.pythonapi.Py_IncRef(py_object(handler))  # Arrays use it until the process ends.
    _point_at(capsule, ctypes.addressof(handler))  # `PyDataMem_SetHandler` would miss new threads.
