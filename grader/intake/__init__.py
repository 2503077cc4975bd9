"""From a folder or an LMS download to each student's files, with the roster and the policy."""

from grader.intake.finding import find, submission_at
from grader.intake.joining import new_owners
from grader.intake.policy import Policy, gather, read_policy
from grader.intake.rosters import read_roster
from grader.intake.settings import Settings, read_settings
from grader.intake.unwrapping import Hints
from grader.rosters import Roster
from grader.rosters.tables import Table, read_table

__all__ = [
    "Hints",
    "Policy",
    "Roster",
    "Settings",
    "Table",
    "find",
    "gather",
    "new_owners",
    "read_policy",
    "read_roster",
    "read_settings",
    "read_table",
    "submission_at",
]
