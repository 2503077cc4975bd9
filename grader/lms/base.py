"""What can be asked of an LMS. One that says nothing is treated as a plain folder is."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grader.lms.bundles import Bundle, SourceListing, joined_by_any_id
from grader.model import Student
from grader.program.records import Intake
from grader.rosters import Columns, Roster, Table

if TYPE_CHECKING:  # `grader grade` needs none of these.
    from grader.lms.exporting import Export, Upload
    from grader.lms.hosting import Host
    from grader.lms.remote import Remote


class Lms:
    """An LMS's downloads, rosters, uploads and API. A subclass overrides those that it has."""

    name = "plain"  # In `--to`, and in the gradebook.
    title = "a plain folder"  # In messages.
    roster_title = ""  # What to ask the instructor for, such as "Moodle's grading worksheet".
    example_address = ""  # Of an assignment's page, if `connect` takes any.
    own_keys = False  # Its keys are numbers that no student knows, and mean others elsewhere.
    numbers_teams = False  # Its downloads number teams too, so a key may be a team's.
    exports_pages = False  # Its upload can carry feedback pages.
    decimals = 2  # That it keeps of a grade.
    allows_extra_credit = True  # It takes a grade above the maximum.

    def recognise(self, listing: SourceListing) -> list[Bundle]:
        """Each student's files, if `listing` is this LMS's download. Otherwise nothing."""
        return []

    def read_roster(self, table: Table) -> Columns | None:
        """Who each row is, if `table` is this LMS's list of the class."""
        return None

    def join(self, bundles: list[Bundle], roster: Roster, notes: list[str]) -> list[Bundle]:
        """Its `bundles`, with the students whom `roster` knows. It may add to `notes`."""
        return [joined_by_any_id(bundle, roster) for bundle in bundles]

    def new_owners(self, earlier: list[Student], found: Intake) -> dict[str, list[Student]]:
        """By key: whose `earlier` rows, graded with no roster, turn out to be in `found`."""
        return {}

    def hides_grades(self, roster: Roster) -> str:
        """Why feedback would show a score that the LMS still hides; empty if it would not."""
        return ""

    def export(self, export: Export) -> Upload:
        """The files that take grades there. Asked only of an LMS that has a `roster_title`."""
        raise NotImplementedError

    def connect(self, url: str) -> Remote | None:
        """The assignment's API, if `url` is the address of an assignment in this LMS."""
        return None

    def host(self) -> Host | None:
        """Its container, if this LMS runs the grader itself."""
        return None


LMS = Lms()
