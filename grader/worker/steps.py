"""The messages of a scenario's steps."""

from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

from grader.worker.protocol import Number, Packet, Text

# A step takes about 0.1 ms, so an endless iterator is stopped within the limit for one statement.
MOST_STEPS = 100_000
# How many of the lists and arrays that a scenario last fetched still pass its changes on.
LINKED_COPIES = 8

_BINARY = "add sub mul matmul truediv floordiv mod pow lshift rshift and or xor"
_OTHERS = """
call getitem setitem delitem contains len iter next reversed neg pos abs invert round divmod
lt le gt ge int float complex index array format
"""
FORWARDED = {
    **{f"__{name}__": name for name in _OTHERS.split()},
    **{f"__{side}{name}__": f"__{name}__" for name in _BINARY.split() for side in ("", "r")},
    **{f"__i{name}__": f"__i{name}__" for name in _BINARY.split()},
    "__enter__": "",
    "__exit__": "",
}
"""The special methods that a stand-in has if its object does, with the operation of each."""

REFLECTED = {f"__r{name}__" for name in _BINARY.split()}

Lineage: TypeAlias = Annotated[tuple[Text, ...], Meta(max_length=30)]


class Shipment(Struct, array_like=True, frozen=True):
    """A value from the judge."""

    value: bytes
    objects: dict[int, bytes]  # The pickle of each new object in it; empty for a callback.


class Operate(Packet, frozen=True):
    """One step. Answered by a Reply whose value is a Cargo."""

    number: int
    operation: str
    shipment: Shipment  # The operands, by position and by name.
    name: str  # The task's.
    first: bool
    plain: bool  # Data is expected, so a subclass of data is sent as data.
    cpu: float
    forbid: tuple[str, ...]
    relayed: dict[str, tuple[str, ...]]


class Profile(Struct, array_like=True, frozen=True):
    """What the judge knows of an object."""

    number: Number
    lineage: Lineage  # Its class and that class's ancestors, by dotted name.
    methods: Annotated[tuple[Text, ...], Meta(max_length=len(FORWARDED))]
    ancestry: Lineage  # If it is itself a class: its own name and its ancestors'.


class Cargo(Struct, array_like=True, frozen=True):
    """A value from the submission."""

    value: bytes
    profiles: Annotated[list[Profile], Meta(max_length=MOST_STEPS)]  # Of each new object in it.
    same: Number | None = None  # The result is this argument itself.
    warnings: Annotated[list[tuple[Text, Text]], Meta(max_length=10)] = []
