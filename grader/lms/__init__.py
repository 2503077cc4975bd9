"""The LMSs, each in a folder of its own. All other code asks them through `Lms`.

To add one, write a folder whose `LMS` is an `Lms`, and list its name here.
"""

from __future__ import annotations

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # Every command's parser needs `NAMES`, so this module imports nothing else.
    from grader.lms.base import Lms

NAMES = ("gradescope", "moodle", "blackboard", "brightspace", "canvas")
"""In the order in which they are asked about a download: the loosest pattern comes last."""


def named(name: str) -> Lms:
    """The LMS of that name, as in `named("moodle")`. "plain" stands for files from none."""
    module = "base" if name == "plain" else name
    found: Lms = import_module(f"{__name__}.{module}").LMS
    return found


def every() -> Iterator[Lms]:
    """Each LMS, loaded only when its turn comes."""
    return map(named, NAMES)
