"""From a folder or an LMS download to each student's program, with the roster and the policy."""

from grader.intake import written
from grader.intake.finding import find, submission_at
from grader.intake.joining import heirs
from grader.intake.policy import Policy, gather, read_policy
from grader.intake.programs import program_at, program_of
from grader.intake.reading import fingerprint, read
from grader.intake.records import File, Files, Intake, Submission
from grader.intake.rosters import Member, Roster, read_roster
from grader.intake.settings import Settings, read_settings
from grader.intake.tables import Table, read_table

__all__ = [
    "File",
    "Files",
    "Intake",
    "Member",
    "Policy",
    "Roster",
    "Settings",
    "Submission",
    "Table",
    "find",
    "fingerprint",
    "gather",
    "heirs",
    "program_at",
    "program_of",
    "read",
    "read_policy",
    "read_roster",
    "read_settings",
    "read_table",
    "submission_at",
    "written",
]
