"""Moodle's zip of all submissions: whose each file is."""

import re
from collections import Counter
from dataclasses import replace

from msgspec import structs

from grader.lms.bundles import Bundle, SourceListing, joined_by_key, plain_bundles
from grader.model import Student
from grader.program.records import Intake
from grader.program.text import nfc
from grader.rosters import Roster

_PATH = re.compile(
    r"(?P<name>[^/]*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z0-9]+(?:_?/|_)(?P<path>.*)", re.S
)
NO_TEAM = "0"  # The group id of those who are in no group.


def recognise(listing: SourceListing) -> list[Bundle]:
    """From names such as `Ana Lima_4711_assignsubmission_file/hw.py`."""
    if not any("_assignsubmission_" in e.path.partition("/")[0] for e in listing.entries):
        return []
    bundles: dict[tuple[str, str], Bundle] = {}
    strays = []
    for entry in listing.entries:
        if match := _PATH.fullmatch(entry.path):
            name = nfc(match["name"])
            key = match["id"] or name or "_"  # Students who are in no team share one with no id.
            bundle = Bundle([Student(key=key, name=name)], named_by_lms=True)
            bundles.setdefault((key, name), bundle).add(entry, match["path"])
        else:
            strays.append(entry)
    return [*bundles.values(), *plain_bundles(strays)]


def join(bundles: list[Bundle], roster: Roster, notes: list[str]) -> list[Bundle]:
    """Students by their participant id, and teams by their name: the worksheet lacks their ids."""
    teams: dict[str, list[Student]] = {}
    for student in roster.students:
        if student.group and roster.kind == "moodle":
            teams.setdefault(_as_in_zip(student.group), []).append(student)
    if not teams:
        return [joined_by_key(bundle, roster) for bundle in bundles]
    uses = Counter(_as_in_zip(bundle.students[0].name) for bundle in bundles)

    def members(theirs: Student) -> list[Student]:
        name = _as_in_zip(theirs.name)
        if team := teams.get(name):
            number = theirs.key if theirs.key.isdigit() else NO_TEAM
            unique = uses[name] == 1 and len({student.group for student in team}) == 1
            return [structs.replace(s, group_id=number) for s in team] if unique else []
        if theirs.key not in roster.members:
            return []
        # Before Moodle 4.1, each member has a copy named `Team-Name`.
        ours = roster.members[theirs.key].student
        own = name == _as_in_zip(ours.name) or name.startswith(f"{_as_in_zip(ours.group)}-")
        return [structs.replace(ours, group_id=theirs.key)] if own else []

    joined = []
    for bundle in bundles:
        theirs = bundle.students[0]
        if team := members(theirs):
            joined.append(bundle.given_to(team))
        else:  # A team's number must not pass for a student's.
            unknown = structs.replace(theirs, key=f"team-{theirs.key}")
            joined.append(replace(bundle, students=[unknown]))
    return joined


def new_owners(earlier: list[Student], found: Intake) -> dict[str, list[Student]]:
    """A team that was graded with no worksheet has one row, under its own number and name."""
    teams = {
        _as_in_zip(submission.students[0].group): list(submission.students)
        for submission in found.submissions
        if submission.students[0].group
    }
    owners = {}
    for old in earlier:
        team = [] if old.ids or old.group else teams.get(_as_in_zip(old.name), [])
        if team and old.key.removeprefix("team-") in (team[0].group_id, old.name):
            owners[old.key] = team
    return owners


def _as_in_zip(name: str) -> str:
    """A person's or a group's name as Moodle writes it in a file's."""
    return " ".join(re.sub(r"""[&<>"`|':\\/]""", "", re.sub("[_*?]", " ", name)).split())
