"""Whose files a bundle is, according to the roster. Students are joined on ids, never on names."""

import re
from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from grader.intake.layouts import Bundle
from grader.intake.rosters import Directory, Roster
from grader.model import Student
from grader.program.records import Intake, SourceKind, Submission


class Join:
    def __init__(self, kind: SourceKind, roster: Roster | None, bundles: list[Bundle]) -> None:
        self.kind, self.roster = kind, roster
        self.teams: dict[str, list[Student]] = {}  # By their name in Moodle's zip.
        if roster and kind == roster.kind == "moodle":
            for student in roster.students:
                if student.group:
                    self.teams.setdefault(_as_in_zip(student.group), []).append(student)
        self.uses = Counter(_as_in_zip(b.students[0].name) for b in bundles if self.teams)

    def submission(self, bundle: Bundle) -> tuple[Submission, bool]:
        """The bundle's submission, and whether the roster knows any of its students."""
        if self.roster is None:
            students = bundle.students
        elif bundle.lms and self.kind != "gradescope":
            students = self._by_lms_id(bundle.students[0], self.roster)
        else:
            students = [self._by_any_id(student, self.roster) for student in bundle.students]
        enrolled = self.roster.members if self.roster else {}
        known = [enrolled[s.key] for s in students if all(s is not own for own in bundle.students)]
        if not students:
            first = bundle.students[0]  # A team's number must not pass for a student's.
            students = [replace(first, key=f"team-{first.key}") if self.teams else first]
        times = [member.submitted_at for member in known]
        submission = Submission(
            students=tuple({student.key: student for student in students}.values()),
            entries=tuple(bundle.entries),
            submitted_at=bundle.submitted_at or max(filter(None, times), default=None),
            late=bundle.late,
            due=max(filter(None, (member.due for member in known)), default=None),
        )
        return submission, bool(known)

    def _by_any_id(self, theirs: Student, roster: Roster) -> Student:
        ours = next(filter(None, map(roster.match, (theirs.key, *theirs.ids))), None)
        if ours is None:
            return theirs
        ids = tuple(dict.fromkeys(ours.ids + theirs.ids))
        return replace(
            ours, name=ours.name or theirs.name, ids=ids, group=ours.group or theirs.group
        )

    def _by_lms_id(self, theirs: Student, roster: Roster) -> list[Student]:
        name = _as_in_zip(theirs.name)
        if team := self.teams.get(name):
            # The number is the group's id, which the worksheet lacks: only its name can be joined.
            number = theirs.key if theirs.key.isdigit() else ""
            unique = self.uses[name] == 1 and len({student.group for student in team}) == 1
            return [replace(s, group_id=number) for s in team] if unique else []
        if theirs.key not in roster.members:
            return []
        ours = roster.members[theirs.key].student
        if self.teams:  # Before Moodle 4.1, each member has a copy named `Team-Name`.
            own = name == _as_in_zip(ours.name) or name.startswith(f"{_as_in_zip(ours.group)}-")
            return [ours] if own else []
        # A plain roster's student column holds the LMS's id here, which no student knows.
        ids = ours.ids[1:] if roster.kind == "plain" and ours.ids[:1] == (ours.key,) else ours.ids
        return [replace(ours, name=ours.name or theirs.name, ids=ids)]


def heirs(earlier: Iterable[Student], found: Intake) -> dict[str, list[Student]]:
    """Rows of earlier runs that this one's roster knows under other keys, and whose they are."""
    if not found.rostered:
        return {}
    present, directory = {s.key for s in found.students}, Directory(found.students, ids_first=True)
    teams = {
        _as_in_zip(one.students[0].group): list(one.students)
        for one in found.submissions
        if found.kind == "moodle" and one.students[0].group
    }
    result = {}
    for old in earlier:
        team = [] if old.ids or old.group else teams.get(_as_in_zip(old.name), [])
        if team and old.key.removeprefix("team-") == (team[0].group_id or old.name):
            result[old.key] = team
        elif old.key not in present and (old.key in old.ids or not (old.name or old.ids)):
            # The key is a file's name or one of the student's own ids, and not an LMS's number.
            fits = set(filter(None, map(directory.match, (old.key, *old.ids))))
            if len(fits) == 1:
                result[old.key] = list(fits)
    return result


def _as_in_zip(name: str) -> str:
    """A person's or a group's name as Moodle writes it in a file's."""
    return " ".join(re.sub(r"""[&<>"`|':\\/]""", "", re.sub("[_*?]", " ", name)).split())
