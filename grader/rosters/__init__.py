"""Lists of students as people save them: their tables, ids and dates. It knows no LMS."""

from grader.rosters.dates import Calendar
from grader.rosters.ids import Directory
from grader.rosters.records import Columns, Member, Roster, Stage
from grader.rosters.tables import Table, read_table

__all__ = ["Calendar", "Columns", "Directory", "Member", "Stage", "Roster", "Table", "read_table"]
