"""Blackboard's zip of attempts: whose each file is, and when it was handed in."""

import os
import re
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from grader.lms.bundles import Bundle, SourceListing, last_attempts, plain_bundles
from grader.model import MIB, Student, Unreadable
from grader.program import sources
from grader.program.records import Entry
from grader.program.text import decode, nfc
from grader.rosters import Calendar

# `Lista 1_jaraujo_attempt_2027-03-15-21-51-07_hw.py`. With `.txt` for its end, it is the receipt.
_PATH = re.compile(
    r"(?P<owner>[^/]+_[^/]+?)_(?:attempt|tentativa)_(?P<time>\d{4}(?:-\d\d){5})"
    r"(?:\.txt|_(?P<path>.+))",
    re.S,
)
# A receipt's lines, matched by their shape, so that their labels may be in any language.
_NAME = re.compile(r"[^:\n]*: *(?P<name>.*?) *\((?P<username>[^()\n]+)\)\s*$", re.M)
_ZONE = re.compile(r"\d:\d\d:\d\d(?: [AP]M)? (?![AP]M)([A-Z]{3,5})\s*$", re.M)
_FILE = re.compile(r"^\t[^:\n]+: (?P<original>.+?)\r?\n\t[^:\n]+: (?P<stored>.+?)\r?$", re.M)


@dataclass
class _Attempt:
    receipt: str = ""
    files: list[tuple[Entry, str]] = field(default_factory=list)  # With the end of each name.


def recognise(listing: SourceListing) -> list[Bundle]:
    """Each student's last attempt."""
    attempts: dict[tuple[str, str], _Attempt] = {}  # By time, and by `title_username`.
    strays = []
    for entry in listing.entries:
        if not (match := _PATH.fullmatch(entry.path)):
            strays.append(entry)
            continue
        attempt = attempts.setdefault((match["time"], nfc(match["owner"])), _Attempt())
        if match["path"]:
            attempt.files.append((entry, match["path"]))
        else:
            attempt.receipt = _text(entry)
    if not attempts:
        return []
    students = _students(attempts, listing.keys)
    bundles = [
        _bundle(students[owner], time, attempts[time, owner], listing.calendar)
        for time, owner in sorted(attempts)
    ]
    return [*last_attempts(bundles, listing.notes), *plain_bundles(strays)]


def _text(receipt: Entry) -> str:
    if receipt.size < MIB and not (receipt.link or receipt.refusal):
        with suppress(Unreadable):
            return nfc(decode(sources.fetch(receipt)))
    return ""


def _students(
    attempts: dict[tuple[str, str], _Attempt], keys: Container[str]
) -> dict[str, Student]:
    """By `title_username`. Both may hold `_`: a receipt or the roster tells where they part."""
    names = {}
    for (_, owner), attempt in attempts.items():
        match = _NAME.match(attempt.receipt)
        if match and owner.endswith(f"_{match['username']}"):
            names[owner] = match["username"], match["name"]
    owners = {owner for _, owner in attempts}
    # Failing both, the title is what all the names start with.
    shared = os.path.commonprefix([*owners]).rpartition("_")[0]
    students = {}
    for owner in owners:
        endings = [owner[cut.end() :] for cut in re.finditer("_", owner)]
        guess = owner.removeprefix(f"{shared}_")
        username, name = names.get(owner) or (next((e for e in endings if e in keys), guess), "")
        students[owner] = Student(key=username, name=name, ids=(username,))
    return students


def _bundle(student: Student, time: str, attempt: _Attempt, calendar: Calendar) -> Bundle:
    bundle = Bundle([student], named_by_lms=True)
    # Blackboard mangles some names, and students' code imports its files by their own.
    originals = {match["stored"]: match["original"] for match in _FILE.finditer(attempt.receipt)}
    for entry, path in attempt.files:
        bundle.add(entry, originals.get(nfc(entry.path), path))
    try:
        local = datetime.strptime(time, "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        bundle.time_error = f"{student.key}'s attempt is named for {time}, which is not a time."
        return bundle
    bundle.submitted_at = calendar.moment(local, student.key)
    theirs, ours = _ZONE.search(attempt.receipt), bundle.submitted_at.tzname() or ""
    # Many zones have no name but their offset, and those cannot be compared.
    if theirs and ours.isalpha() and ours != theirs[1] and {ours, theirs[1]} != {"UTC", "GMT"}:
        bundle.submitted_at = None
        bundle.time_error = (
            f"Blackboard's times are in {theirs[1]}, and the course's in {ours}. "
            "Set `timezone` in course.toml to Blackboard's."
        )
    return bundle
