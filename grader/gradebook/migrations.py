"""Bring a gradebook of an earlier format up to date.

These read stored records as plain JSON, since today's classes may have moved on.
"""

import json
import sqlite3
from collections.abc import Callable


def _from_format_1(sql: sqlite3.Connection) -> None:
    sql.execute("ALTER TABLE steps ADD COLUMN marker TEXT NOT NULL DEFAULT ''")
    sql.execute(
        "CREATE TABLE files (fingerprint TEXT NOT NULL, path TEXT NOT NULL, size INTEGER NOT NULL,"
        " digest BLOB NOT NULL, PRIMARY KEY (fingerprint, path))"
    )
    _keep_rubric_sums(sql)


def _keep_rubric_sums(sql: sqlite3.Connection) -> None:
    """Format 1 counted down for each answer that had a deduction and no credit. Write that in."""
    rows = sql.execute("SELECT id, assignment, changes FROM steps WHERE undone = 0 ORDER BY id")
    steps = [(step, assignment, json.loads(text)) for step, assignment, text in rows]
    items = {
        (assignment, change["task"], change["number"]): change
        for _, assignment, changes in steps
        for change in changes
        if change["type"] == "rubric"
    }
    for step, assignment, changes in steps:
        for change in changes:
            chosen = (items.get((assignment, change["task"], n)) for n in change.get("rubric", ()))
            if points := [item.get("points", 0) for item in chosen if item]:
                change["counts_down"] = min(points) < 0 and max(points) <= 0
        sql.execute("UPDATE steps SET changes = ? WHERE id = ?", (json.dumps(changes), step))


MIGRATIONS: dict[int, Callable[[sqlite3.Connection], None]] = {1: _from_format_1}
"""By the format that each starts from. It runs inside the caller's transaction."""
