"""D2L Brightspace: its zip of submissions, and its export of grades."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grader.lms.base import Lms
from grader.lms.brightspace import download, roster

if TYPE_CHECKING:
    from grader.lms.exporting import Export, Upload


class Brightspace(Lms):
    """A student's key is the roster's. Until they are joined to it, it is such as `d2l-60412`."""

    name = "brightspace"
    title = "Brightspace"
    roster_title = "Brightspace's export of grades"

    recognise = staticmethod(download.recognise)
    join = staticmethod(download.join)
    new_owners = staticmethod(download.new_owners)
    read_roster = staticmethod(roster.read)

    def export(self, export: Export) -> Upload:
        from grader.lms.brightspace.export import upload

        return upload(export)


LMS = Brightspace()
