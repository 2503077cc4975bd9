"""Canvas's submissions.zip: whose each file is."""

import re
from collections.abc import Container

from msgspec.structs import replace

from grader.lms.bundles import (
    CROWD,
    Bundle,
    SourceListing,
    joined_by_key,
    plain_bundles,
    same_letters,
)
from grader.model import Student
from grader.program import names
from grader.program.text import nfc
from grader.rosters import Roster

_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+)_(?:(?P<file>\d+)_)?(?P<path>.+)"
)
# What follows the name. It only looks ahead, so that overlapping readings are all found.
_IDS = re.compile(
    r"(?=(?P<late>_(?:LATE|late))?_(?P<id>\d+)_"
    r"(?:(?P<file>\d+)_|(?=(?:text|link)\.html$))(?P<path>.+))"
)
TYPED = "typed"  # Stands for the attachment id of a text or a link, which have none.
_SHORTEST_ID = 3  # Digits. A shorter number is more likely a team's or an exercise's.


def recognise(listing: SourceListing) -> list[Bundle]:
    """From names such as `limaana_8123_990451_hw.py`, if they fit better than chance would."""
    bundles: dict[str, Bundle] = {}
    strays = []
    for entry in listing.entries:
        name, match = _likeliest_reading(entry.path, listing.keys)
        if match is None:
            strays.append(entry)
            continue
        student = Student(key=match["id"], name=name)
        bundle = bundles.setdefault(student.key, Bundle([student], named_by_lms=True, late=False))
        if bundle.students != [student]:
            return []  # `ana_2027_1_hw.py` and `bia_2027_1_hw.py`: 2027 is nobody's id.
        bundle.late = bundle.late or bool(match["late"])
        bundle.add(entry, match["path"])
        bundle.file_ids += (match["file"] or TYPED,)
    others = plain_bundles(strays)
    if not bundles or len(bundles) < sum(other.holds_work for other in others):
        return []
    # `list_1_2027001_ana.py` and `list_1_2027002_bia.py` are not one student's two files.
    one_name = len({bundle.students[0].name for bundle in bundles.values()}) == 1
    attachments = [id for bundle in bundles.values() for id in bundle.file_ids if id != TYPED]
    short_ids = any(len(number) < _SHORTEST_ID for number in [*bundles, *attachments])
    crowded = any(
        sum(names.is_program(entry.path) for entry in bundle.entries) >= CROWD
        for bundle in bundles.values()
    )
    vouched = any(key in listing.keys or bundle.late for key, bundle in bundles.items())
    if one_name and (short_ids or crowded) and not vouched:
        return []
    return [*bundles.values(), *others]


def join(bundles: list[Bundle], roster: Roster, notes: list[str]) -> list[Bundle]:
    """By user id. A group that is graded as one has its own name, and just one member's id."""
    joined, groups = [], 0
    for bundle in bundles:
        name = bundle.students[0].name
        bundle = joined_by_key(bundle, roster)
        if name and bundle.enrolled and not same_letters(name, bundle.students[0].name):
            bundle = bundle.given_to([replace(bundle.students[0], group_id=name)])
            groups += 1
        joined.append(bundle)
    if groups:
        notes.append(
            f"{groups} submissions seem to be groups'. Canvas's zip names one member of each, so "
            "the others are `missing` unless course.toml sets `groups`. `grader pull` has them all."
        )
    return joined


def _likeliest_reading(path: str, keys: Container[str]) -> tuple[str, re.Match[str] | None]:
    """A group's name and a file's may hold numbers too: `team_1_8123_990451_2_b.py`."""
    if anonymous := _ANONYMOUS.fullmatch(path):
        return "", anonymous
    fits = [m for m in _IDS.finditer(path) if re.fullmatch(r"\w*", nfc(path[: m.start()]))]
    if not fits:
        return "", None

    def likelihood(match: re.Match[str]) -> tuple[bool, bool]:
        numbers = filter(None, (match["id"], match["file"]))
        return match["id"] in keys, all(len(number) >= _SHORTEST_ID for number in numbers)

    match = max(fits, key=likelihood)
    return nfc(path[: match.start()]), match
