"""Read the text of a notebook's test cell."""

import ast
import re
import warnings

# Magics that change nothing of what a test finds. `%time` leaves the code that it timed.
_IDLE_MAGIC = re.compile(r"(?m)^([ \t]*)(?:%time +|%%(?:time|capture)\b.*)")
_IDLE_LINE = re.compile(r"(?m)^([ \t]*)%(?:matplotlib|timeit|config|load_ext|autoreload)\b.*")
_HIDDEN = re.compile(r"(?ms)^[^\n]*BEGIN HIDDEN TEST.*?(?:END HIDDEN TEST[^\n]*\n?|\Z)")


def parse_test(text: str) -> ast.Module:
    """Raises SyntaxError, also for a magic that does real work: `parse_test("%time f(1)")`."""
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(_IDLE_LINE.sub(r"\1pass", _IDLE_MAGIC.sub(r"\1", text)))


def visible_part(text: str) -> str:
    """The cell less the lines from each `BEGIN HIDDEN TESTS` to its `END HIDDEN TESTS`."""
    return _HIDDEN.sub("", text)


def hidden_lines(text: str) -> set[int]:
    """The numbers, from 1, of the lines that `visible_part` leaves out."""
    spans = ((found.start(), found.end() - 1) for found in _HIDDEN.finditer(text))
    return {
        line + 1
        for start, end in spans
        for line in range(text.count("\n", 0, start), text.count("\n", 0, end) + 1)
    }
