"""One assignment's policy at work: late penalties, extensions and group grades."""

import math
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from msgspec.structs import replace

from grader import lms
from grader.intake.finding import find, pooled
from grader.intake.rosters import read_roster
from grader.intake.settings import AssignmentRules, Settings, read_settings
from grader.intake.unwrapping import Hints
from grader.model import Course, GraderError, Lateness, Limits, Student
from grader.program.records import Intake, Submission
from grader.program.text import fold, listed
from grader.rosters.dates import Calendar
from grader.rosters.ids import Directory, student_column
from grader.rosters.tables import read_table


@dataclass(frozen=True)
class Extension:
    """One line of the extensions file."""

    student: str  # Any of their ids.
    due: datetime
    where: str


@dataclass(frozen=True)
class Policy:
    """One assignment's rules, with the files that they name read."""

    rules: AssignmentRules = field(default_factory=AssignmentRules)
    extensions: tuple[Extension, ...] = ()
    groups: tuple[tuple[str, str, str], ...] = ()  # From a file: student, group, where.
    calendar: Calendar = Calendar()  # By which hand-in times are read.

    def lateness(self, student: Student, submission: Submission) -> Lateness:
        """Of a submission that has been through `apply`, which gives it its extensions."""
        file_ids = submission.file_ids.get(student.key, ())
        if submission.submitted_at is None or self.rules.due is None:
            return Lateness(submitted_at=submission.submitted_at, file_ids=file_ids)
        due = max(filter(None, [self.rules.due, submission.due]))
        minutes = max(0, _minute(submission.submitted_at) - _minute(due))
        late, seconds = self.rules.late, minutes * 60
        days = math.ceil(minutes / (24 * 60)) if minutes > late.grace_minutes else 0
        penalty = min(days * late.percent_per_day, late.max_percent) / 100
        return Lateness(
            submitted_at=submission.submitted_at,
            seconds=seconds,
            penalty=penalty,
            file_ids=file_ids,
        )

    def apply(self, intake: Intake) -> Intake:
        """Share each group's work, grant extensions, and say what cannot be applied.

        A team has the latest deadline of any member.
        """
        if self.rules.due and intake.time_errors:
            raise GraderError(intake.time_errors[0])
        directory = Directory(intake.students, ids_first=intake.kind != "plain")
        notes = [*intake.notes]
        named = [(e.student, e.where) for e in self.extensions]
        for id, where in named + [(id, where) for id, _, where in self.groups]:
            if directory.match(id):
                continue
            if intake.rostered:
                raise GraderError(
                    f"{where}: “{id}” is not the id of one student in the roster. "
                    f"It knows each student only by the likes of: {_sample_ids(intake)}."
                )
            notes.append(f"{where}: “{id}” matches no submission, so the line has no effect.")
        if self.rules.groups:
            intake = self._shared(intake, directory, notes)
        granted, submissions = self.granted(directory), []
        for one in intake.submissions:
            dues = [one.due, *(granted.get(student.key) for student in one.students)]
            submissions.append(replace(one, due=max(filter(None, dues), default=None)))
        notes += self._untimed(intake)
        return replace(intake, submissions=tuple(submissions), notes=tuple(notes))

    def granted(self, directory: Directory) -> dict[str, datetime]:
        """Each student's latest extension, by key."""
        ordered = sorted(self.extensions, key=lambda extension: extension.due)
        return {s.key: e.due for e in ordered if (s := directory.match(e.student))}

    def group_names(self, students: list[Student], directory: Directory) -> dict[str, str]:
        """By key, the group whose work a student shares. Empty or absent if there is none."""
        if self.rules.groups is True:
            return {student.key: student.group for student in students}
        return {s.key: group for id, group, _ in self.groups if (s := directory.match(id))}

    def _shared(self, intake: Intake, directory: Directory, notes: list[str]) -> Intake:
        groups = self.group_names(intake.students, directory)
        if self.rules.groups is True and not any(groups.values()):
            raise GraderError(
                "course.toml says `groups = true`, but no student has a group. Give a roster "
                'with a group column, or name a file: groups = "groups.csv".'
            )
        teams: dict[str, list[Submission]] = {}
        submissions = []
        for submission in intake.submissions:
            if group := fold(groups.get(submission.students[0].key, "")):
                teams.setdefault(group, []).append(submission)
            else:
                submissions.append(submission)
        absent: dict[str, list[Student]] = {}
        for student in intake.missing:
            absent.setdefault(fold(groups.get(student.key, "")), []).append(student)
        for group, handed in teams.items():
            team = pooled(handed)
            name = groups[team.students[0].key]
            members = (replace(s, group=name) for s in (*team.students, *absent.pop(group, [])))
            submissions.append(replace(team, students=tuple(members)))
            if len(handed) > 1:
                notes.append(
                    f"Several members of {name} handed in. One of their files is graded for all, "
                    "and the latest time counts."
                )
        missing = tuple(student for students in absent.values() for student in students)
        return replace(intake, submissions=tuple(submissions), missing=missing)

    def _untimed(self, intake: Intake) -> list[str]:
        untimed = [s for s in intake.submissions if s.submitted_at is None]
        notes = []
        if self.rules.due and untimed:
            who = listed([submission.students[0].key for submission in untimed])
            who = "any submission" if len(untimed) == len(intake.submissions) else who
            notes.append(
                f"No late penalty was applied to {who}: the source has no hand-in time. Times come "
                "from an LMS's worksheet or API, or from a roster's `submitted_at` column."
            )
        if flagged := [submission.students[0].key for submission in untimed if submission.late]:
            notes.append(
                f"{lms.named(intake.kind).title} marks these as late but gives no time, "
                f"so no penalty was applied: {', '.join(flagged)}."
            )
        return notes


def _sample_ids(intake: Intake) -> str:
    """A roster may lack ID numbers, so advice shows the ids that it does have."""
    fullest = max(intake.students, key=lambda student: len(student.ids))
    return ", ".join(dict.fromkeys((fullest.key, *fullest.ids)))


def _minute(moment: datetime) -> int:
    """Whole minutes, so that 23:59 includes all of that minute; and real ones, if clocks change."""
    return int(moment.timestamp() // 60)


def read_policy(course: Course, id: str) -> Policy:
    """Assignment `id`'s policy. With no settings, it changes nothing."""
    settings = read_settings(course)
    rules = settings.assignments.get(id, AssignmentRules())
    calendar = Calendar(settings.timezone, settings.dates)
    return Policy(rules, _extensions(rules, id, settings), _groups(rules), calendar)


def gather(
    course: Course,
    id: str,
    source: Path,
    limits: Limits,
    roster: Path | None = None,
    *,
    layout: str | None = None,
    subfolder: str | None = None,
) -> tuple[Intake, Policy]:
    """Find a source's submissions, with the course's policy applied.

    `roster` is the class list's file. `layout` and `subfolder` are as in `Hints`.
    """
    if source.resolve() == course.root.resolve():
        raise GraderError(f"{source} is the course itself. Name the folder or zip of submissions.")
    policy = read_policy(course, id)
    calendar = policy.calendar
    people = read_roster(roster, calendar.zone, calendar.order) if roster else None
    hints = Hints(id, layout, subfolder, calendar)
    return policy.apply(find(source, limits, people, hints)), policy


def _extensions(rules: AssignmentRules, id: str, settings: Settings) -> tuple[Extension, ...]:
    if rules.extensions is None or rules.due is None:
        return ()
    table = read_table(rules.extensions)
    students = student_column(table)
    if not (table.has("due") or table.has("days")):
        raise GraderError(f"{table.path} needs a column headed `due` or `days`.")
    dues, days, assignments = map(table.values, ("due", "days", "assignment"))
    calendar = Calendar(settings.timezone, settings.dates).for_column(dues)
    extensions = []
    for row, student in enumerate(students):
        where = table.where(row)
        if not student or fold(assignments[row]) not in ("", fold(id)):
            if student and fold(assignments[row]) not in map(fold, settings.assignments):
                raise GraderError(f"{where}: course.toml has no assignment “{assignments[row]}”.")
            continue
        if bool(dues[row]) == bool(days[row]):
            raise GraderError(f"{where}: give either a new due date or a number of days.")
        if dues[row]:
            due = calendar.moment(dues[row], where)
        elif re.fullmatch(r"\+?\d{1,3}([.,]\d\d?)?([eE]\+?0[01])?", days[row]):
            due = rules.due + timedelta(days=float(days[row].replace(",", ".")))
        else:
            raise GraderError(f"{where}: “{days[row]}” is not a number of days, such as 2 or 1.5.")
        if due < rules.due:
            raise GraderError(
                f"{where}: {due:%Y-%m-%d %H:%M} is before the assignment's own due date, "
                f"{rules.due:%Y-%m-%d %H:%M}. Correct or remove the line."
            )
        extensions.append(Extension(student, due, where))
    return tuple(extensions)


def _groups(rules: AssignmentRules) -> tuple[tuple[str, str, str], ...]:
    if not isinstance(rules.groups, Path):
        return ()
    table = read_table(rules.groups)
    if not table.has("group"):
        raise GraderError(f"{table.path} needs a column headed `group`.")
    rows = enumerate(zip(student_column(table), table.values("group"), strict=True))
    return tuple((student, group, table.where(row)) for row, (student, group) in rows if student)
