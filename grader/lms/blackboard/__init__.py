"""Blackboard Learn: its zip of attempts, and the Grade Center's table."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grader.lms.base import Lms
from grader.lms.blackboard import download, roster

if TYPE_CHECKING:
    from grader.lms.exporting import Export, Upload


class Blackboard(Lms):
    """A student's key is their username."""

    name = "blackboard"
    title = "Blackboard"
    roster_title = "Blackboard's Grade Center download"

    recognise = staticmethod(download.recognise)
    read_roster = staticmethod(roster.read)

    def export(self, export: Export) -> Upload:
        from grader.lms.blackboard.export import upload

        return upload(export)


LMS = Blackboard()
