"""Moodle: its zip and grading worksheet, and its web services."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grader.lms.base import Lms
from grader.lms.moodle import download, roster

if TYPE_CHECKING:
    from grader.lms.exporting import Export, Upload
    from grader.lms.remote import Remote


class Moodle(Lms):
    """A student's key is their participant id, which holds for one assignment only."""

    name = "moodle"
    title = "Moodle"
    roster_title = "Moodle's grading worksheet"
    example_address = "https://SITE/mod/assign/view.php?id=12"
    own_keys = True
    numbers_teams = True
    decimals = 5
    exports_pages = True
    allows_extra_credit = False

    recognise = staticmethod(download.recognise)
    join = staticmethod(download.join)
    new_owners = staticmethod(download.new_owners)
    read_roster = staticmethod(roster.read)
    hides_grades = staticmethod(roster.hides_grades)

    def export(self, export: Export) -> Upload:
        from grader.lms.moodle.export import upload

        return upload(export)

    def connect(self, url: str) -> Remote | None:
        from grader.lms.moodle.remote import ADDRESS, MoodleAssignment

        return MoodleAssignment(address) if (address := ADDRESS.match(url)) else None


LMS = Moodle()
