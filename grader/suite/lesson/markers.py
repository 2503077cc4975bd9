"""Find the lines that an author marked as not for students.

Markers are read generously, and what only looks like one is refused: a marker that went unseen
would hand out an answer.
"""

import re
from dataclasses import dataclass

from grader.model import AssignmentError

_SECRET = r"(BEGIN|START|END)[ _-]*(SOLUTION|HIDDEN[ _]TEST|MARK[ _]SCHEME)S?(?![A-Za-z])"
# In capitals it may stand bare. In any other case it needs a sign, or it might be a sentence.
_REGION = re.compile(rf"[\W_]*{_SECRET}(.*)|\s*(?:#|<!--|=|\\#)[\W_]*(?i:{_SECRET})(.*)")
_STRAY_REGION = re.compile(rf"(?<![A-Za-z]){_SECRET}")
_LINE = re.compile(r"#+ *(?:SOLUTION\b(?![\"'`])(?P<rest>.*)|(?i:solution)\s*$)")
# The lines between these are a string in the reference, and code in the starter.
_PROMPT = re.compile(r"""\s*(?:"{3}|'{3});? *#+ *(?:BEGIN|END) PROMPT\s*""")
_QUOTED = re.compile(r"`[^`]*`")


@dataclass(frozen=True)
class Marked:
    """Some lines of one cell or file, which the starter must not have."""

    first: int  # From 1.
    last: int
    words: tuple[str, ...] = ()  # Those after the marker. Any may name a task.
    blank: bool = True  # It is a solution, whose place the starter shows with `...`.
    solution: bool = True  # Otherwise it is a hidden test, a marking scheme or a prompt's quotes.
    region: bool = True  # Otherwise it is a line that ends in `# SOLUTION`.

    def overlaps(self, first: int, last: int) -> bool:
        """Whether any of the lines from `first` to `last` is among these."""
        return self.first <= last and first <= self.last


def marked_in(source: str, where: str, *, code: bool) -> list[Marked]:
    """In order. Raises AssignmentError, beginning with `where`, if the markers do not pair up.

    >>> marked_in("a = 1\\nb = 2  # SOLUTION", "cell 3", code=True)[0].first
    2
    """
    found: list[Marked] = []
    opened: tuple[int, str, str] | None = None  # Its line, what it holds, and the words after it.
    for number, line in enumerate(source.split("\n"), 1):
        at = f"{where}, line {number}"
        visible = line if code else _QUOTED.sub("code", line)
        if region := _REGION.fullmatch(visible):
            edge, holds, rest = (part for part in region.groups() if part is not None)
            holds = holds.upper().replace("_", " ")
            if edge.upper() != "END":
                if opened:
                    raise AssignmentError(
                        f"{at}: the `BEGIN {opened[1]}` of line {opened[0]} has no END before this."
                    )
                opened = number, holds, rest
            elif not opened or opened[1] != holds:
                raise AssignmentError(f"{at}: this `END {holds}` has no BEGIN in its cell or file.")
            else:
                found.append(_marked(opened[0], number, opened[2], holds == "SOLUTION", True))
                opened = None
        elif _STRAY_REGION.search(visible):
            raise AssignmentError(f"{at}: put this marker on a line of its own.")
        elif opened:
            continue
        elif code and _PROMPT.fullmatch(line):
            found.append(Marked(number, number, blank=False, solution=False))
        elif ending := _LINE.search(visible):
            capitals = ending["rest"] is not None
            if not line[: ending.start()].strip() and capitals:
                raise AssignmentError(
                    f"{at}: `# SOLUTION` marks only the line that it ends, and this one is empty. "
                    "Put longer answers between `### BEGIN SOLUTION` and `### END SOLUTION`."
                )
            if capitals or code and line[: ending.start()].strip():
                found.append(_marked(number, number, ending["rest"] or "", True, False))
    if opened:
        raise AssignmentError(
            f"{where}, line {opened[0]}: this `BEGIN {opened[1]}` has no END in its cell or file."
        )
    return found


def _marked(first: int, last: int, rest: str, solution: bool, region: bool) -> Marked:
    blank = solution and "NO PROMPT" not in rest
    return Marked(first, last, tuple(re.findall(r"\w+", rest)), blank, solution, region)
