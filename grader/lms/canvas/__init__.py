"""Canvas: its zip and gradebook, and its REST API."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grader.lms.base import Lms
from grader.lms.canvas import download, roster

if TYPE_CHECKING:
    from grader.lms.exporting import Export, Upload
    from grader.lms.remote import Remote


class Canvas(Lms):
    """A student's key is their Canvas user id."""

    name = "canvas"
    title = "Canvas"
    roster_title = "Canvas's gradebook export"
    example_address = "https://SITE/courses/3/assignments/45"
    own_keys = True

    recognise = staticmethod(download.recognise)
    join = staticmethod(download.join)
    read_roster = staticmethod(roster.read)

    def export(self, export: Export) -> Upload:
        from grader.lms.canvas.export import upload

        return upload(export)

    def connect(self, url: str) -> Remote | None:
        from grader.lms.canvas.remote import ADDRESS, CanvasAssignment

        return CanvasAssignment(address) if (address := ADDRESS.match(url)) else None


LMS = Canvas()
