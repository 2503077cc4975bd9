"""The messages between a session and its worker. Values travel inside them as `wire` bytes."""

import struct
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

from msgspec import Meta, Struct, msgpack

HEADER = struct.Struct("<I")
MAX_NAMES = 2000
MAX_OUTPUTS = 200
MAX_TEXT = 1000
_LAST = 1 << 31

# What the worker sends is untrusted, so every field of it is typed and bounded.
Text: TypeAlias = Annotated[str, Meta(max_length=MAX_TEXT)]
Names: TypeAlias = Annotated[tuple[Text, ...], Meta(max_length=MAX_NAMES)]
Number: TypeAlias = Annotated[int, Meta(ge=0, le=_LAST)]
Limit: TypeAlias = Literal[
    "cpu", "wall", "total", "memory", "scratch", "processes", "recursion", "value"
]


class Moment(NamedTuple):
    """A point in the top level: in this cell, before the statement with this index."""

    cell: Number
    statement: Number = _LAST  # By default, after the whole cell.


END = Moment(_LAST)
"""After the whole top level."""


class Packet(Struct, tag=True, array_like=True, frozen=True):
    """A message in either direction."""


class Variation(Struct, array_like=True, frozen=True):
    """Another way to run an instructor's solution, to see what its answers depend on.

    Variation(rounding=1)  # The first of the runs whose steps are rounded at random.
    """

    seed: int = 0  # Of the global random generators.
    rounding: int = 0  # The seed of the rounding errors; 0 for none.
    scale: float = 1  # How many times the usual size those errors have.
    other_choices: bool = False  # Routines such as `eig` give another right answer.
    given: str = ""  # Code that students are given. Its statements run as they are.


class Load(Packet, frozen=True):
    """Take this program. Answered by `Paused`, before the first cell that has not run."""

    filename: str
    notebook: bool
    cells: list[tuple[int, str]]  # Code cells, by number.
    data: list[str]
    student_id: str | None
    memory: int
    scratch: int
    cell_output: int
    value: int
    variation: Variation = Variation()
    answers: tuple[str, ...] = ()  # Pause before a statement that may spoil one of these.
    seeding: str = ""  # Code to run before each cell.


class Run(Packet, frozen=True):
    """Go on with the top level. Answered by events, and last by `Paused`."""

    skip: list[str]  # Steps that hung or killed an earlier worker.
    stops: list[Moment]  # Pause at the first of these, or sooner to offer a checkpoint.


class Park(Packet, frozen=True):
    """Leave a parked copy on the connection that comes with this. The copy answers `Parked`."""

    detached: bool


class Fork(Packet, frozen=True):
    """To a parked copy: fork a live worker on the connection that comes with this."""


class Call(Packet, frozen=True):
    name: str
    arguments: bytes
    cpu: float
    forbid: tuple[str, ...] = ()
    relayed: dict[str, tuple[str, ...]] = {}  # Calls that go to the judge, with their parameters.
    pickles: dict[str, bytes] = {}  # Of the parcels among the arguments.
    thorough: bool = False  # The worker is costly to replace, so look at all that may have changed.
    draws: int = 0  # If more than 1, the answer is that of so many calls.


class Read(Packet, frozen=True):
    name: str | None  # None: the figures.


class Describe(Packet, frozen=True):
    name: str


class Relayed(Packet, frozen=True):
    value: bytes | None  # None: there is no answer to those arguments.


class Spot(Struct, array_like=True, frozen=True):
    file: Text = ""
    cell: Number | None = None
    line: Number = 1
    code: Text = ""
    column: Number | None = None


class Fault(Packet, frozen=True):
    exception: Text = ""
    text: Text = ""
    spot: Spot | None = None
    name: Text = ""  # The name that a NameError missed, or the character of a syntax error.
    limit: Limit | None = None


class TopLevelStep(Packet, frozen=True):
    """A top-level statement is about to run."""

    key: Text
    spot: Spot
    end: Number = 0  # Its last line.
    binds: Names = ()
    defines: bool = False  # It is a `def`.


class Notice(Packet, frozen=True):
    kind: Literal["install", "redirect"]
    detail: Text


class Printed(Struct, array_like=True, frozen=True):
    kind: Literal["stdout", "stderr", "text", "png", "error"]
    text: str = ""
    image: bytes = b""


class Outputs(Packet, frozen=True):
    cell: Number
    outputs: Annotated[list[Printed], Meta(max_length=MAX_OUTPUTS)]


class Paused(Packet, frozen=True):
    """The top level waits, and the worker takes requests."""

    moment: Moment
    claimed: Text = ""  # The id that was last given to `student_seed`.
    slowest: float = 0  # Seconds of CPU of the slowest statement so far, imports aside.
    threatened: Names = ()  # The answers that the next statement may spoil.
    checkpoint: bool = False  # Much has been computed since the last pause.


class Parked(Packet, frozen=True):
    """A parked copy is waiting for its next `Fork`."""

    pid: Number


class Description(Packet, frozen=True):
    defined: bool
    reads: Names = ()  # Global data that it reads.
    unused: Names = ()  # Parameters that it never reads.
    near: Text = ""  # If not defined: a name that looks like it.
    blank: bool = False
    own: bool = False  # It is a function that the student wrote.
    stateless: bool = False  # Calling it cannot change a later call.


class Relay(Packet, frozen=True):
    name: Text
    arguments: bytes


class Compiling(Packet, frozen=True):
    """A library begins or ends compiling the student's code, which is not the call's own time."""

    begins: bool


class Reply(Packet, frozen=True):
    kind: Literal["value", "missing", "blank", "fault", "forbidden", "crashed"]
    value: bytes = b""
    fault: Fault | None = None
    forbidden: Number = 0  # Which of the call's `forbid`.
    output: str = ""
    cpu: float = 0
    changed_arguments: bool = False
    changed_state: bool = False
    tainted: bool = False  # It may have changed something, or left files or processes behind.


ORDERS = (Load, Run, Park, Fork, Relayed)
"""What the judge sends beside the questions in `requests.HANDLERS`."""

Event: TypeAlias = (
    TopLevelStep
    | Fault
    | Notice
    | Outputs
    | Paused
    | Parked
    | Description
    | Relay
    | Compiling
    | Reply
)

_ENCODER = msgpack.Encoder()
EVENTS: msgpack.Decoder[Event] = msgpack.Decoder(Event)


def frame(packet: Packet) -> bytearray:
    buffer = bytearray(HEADER.size)
    _ENCODER.encode_into(packet, buffer, HEADER.size)
    HEADER.pack_into(buffer, 0, len(buffer) - HEADER.size)
    return buffer


def clip(text: Any, most: int = MAX_TEXT) -> str:
    """Text that fits a bounded field and can be encoded."""
    return str(text)[:most].encode(errors="replace").decode()
