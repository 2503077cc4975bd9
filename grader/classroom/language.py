"""The language in which a class got its handout, so that its feedback is in the same."""

import json
from contextlib import suppress

from grader.i18n.language import ENGLISH
from grader.model import Course
from grader.selfcheck.handout import ABOUT, home


def handout_language(course: Course, id: str) -> str | None:
    """What `grader build` last wrote assignment `id` in; None for English, or with no handout."""
    with suppress(OSError, ValueError, KeyError):
        about = course.results(id) / "handout" / home(id) / ABOUT
        if (lang := json.loads(about.read_bytes())["lang"]) != ENGLISH:
            return str(lang)
    return None
