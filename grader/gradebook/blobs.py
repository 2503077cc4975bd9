"""Large values, each stored once under its digest: transcripts, their plots, and files."""

import hashlib
import sqlite3
from typing import Any, Literal

from msgspec import Raw, msgpack

from grader.gradebook.database import Damaged
from grader.model import Output, Picture, RanCell, Record, Transcript

# A part this large is stored on its own, so a printed time never repeats a plot.
_LARGE = 4096


class _StoredCell(Record, frozen=True, kw_only=True):
    """A `RanCell`, with digests in place of its large outputs and pictures."""

    kind: Literal["code", "markdown"]
    source: str
    outputs: tuple[Output | bytes, ...] = ()
    pictures: tuple[Picture | bytes, ...] = ()


def put(sql: sqlite3.Connection, content: bytes) -> bytes:
    """Store `content`, and return the digest by which `get` finds it."""
    digest = hashlib.sha256(content).digest()
    sql.execute("INSERT OR IGNORE INTO blobs VALUES (?, ?)", (digest, content))
    return digest


def get(sql: sqlite3.Connection, digest: bytes) -> bytes:
    """What was stored under `digest`. Raises Damaged if the bytes have changed."""
    row = sql.execute("SELECT content FROM blobs WHERE digest = ?", (digest,)).fetchone()
    if row is None or hashlib.sha256(row[0]).digest() != digest:
        raise Damaged("a stored submission is broken")
    return bytes(row[0])


def put_transcript(sql: sqlite3.Connection, transcript: Transcript) -> bytes:
    """Store a transcript, and return the digest by which `get_transcript` finds it."""

    def part(value: object) -> Raw | bytes:
        content = msgpack.encode(value)
        return put(sql, content) if len(content) > _LARGE else Raw(content)

    def stored(cell: RanCell) -> dict[str, object]:
        outputs, pictures = [*map(part, cell.outputs)], [*map(part, cell.pictures)]
        return {"kind": cell.kind, "source": cell.source, "outputs": outputs, "pictures": pictures}

    return put(sql, msgpack.encode([part(stored(cell)) for cell in transcript]))


def get_transcript(sql: sqlite3.Connection, digest: bytes) -> Transcript:
    """The transcript that was stored under `digest`."""

    def whole(part: Any, type: Any) -> Any:
        return msgpack.decode(get(sql, part), type=type) if isinstance(part, bytes) else part

    cells = (whole(part, _StoredCell) for part in whole(digest, list[_StoredCell | bytes]))
    return tuple(
        RanCell(
            kind=cell.kind,
            source=cell.source,
            outputs=tuple(whole(output, Output) for output in cell.outputs),
            pictures=tuple(whole(picture, Picture) for picture in cell.pictures),
        )
        for cell in cells
    )
