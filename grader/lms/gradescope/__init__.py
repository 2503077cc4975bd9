"""Gradescope: its export of submissions, and the container in which it runs the grader."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grader.lms.base import Lms
from grader.lms.gradescope import download

if TYPE_CHECKING:
    from grader.lms.hosting import Host


class Gradescope(Lms):
    """A student's key is their email, or else their SID."""

    name = "gradescope"
    title = "Gradescope"

    recognise = staticmethod(download.recognise)

    def host(self) -> Host:
        from grader.lms.gradescope.container import Container

        return Container()


LMS = Gradescope()
