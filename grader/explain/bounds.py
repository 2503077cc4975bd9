"""Keep untrusted text, and the caches of what is made from it, within a size."""

import re
from collections.abc import Callable
from functools import wraps
from typing import TypeVar

CACHE_CHARACTERS = 4 << 20
_ENTRY_COST = 200
# Terminal commands, and the marks that make text read in another order than it is written.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")

Text = TypeVar("Text", bound=str)


def clip(text: str, most: int) -> str:
    """Keep the head and the tail: an error's cause is often at its end."""
    if len(text) <= most:
        return text
    return f"{text[: most - most // 3]} […] {text[-(most // 3) :]}"


def printable(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def remembered(render: Callable[[str], Text]) -> Callable[[str], Text]:
    """Cache by size: a count of entries bounds nothing when students choose their length."""
    kept: dict[str, Text] = {}
    size = 0

    @wraps(render)
    def cached(source: str) -> Text:
        nonlocal size
        if (found := kept.get(source)) is None:
            found = render(source)
            cost = len(source) + len(found) + _ENTRY_COST
            if size + cost > CACHE_CHARACTERS:
                kept.clear()
                size = 0
            kept[source] = found
            size += cost
        return found

    return cached
