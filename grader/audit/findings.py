"""What an audit found, and how it reads in a terminal."""

import math
from dataclasses import dataclass, field
from textwrap import indent


@dataclass(frozen=True)
class Finding:
    task: str
    text: str
    diff: str = ""

    def __str__(self) -> str:
        first, _, rest = self.text.partition("\n")
        below = [indent(part, "    ") for part in (self.diff, rest) if part]
        return "\n".join([f"{self.task}: {first}", *below])


@dataclass
class TaskAudit:
    """Margins are errors in units of the tolerance: up to 1 passes."""

    name: str
    cases: int
    right: int = 0  # Methods tried, the reference included.
    wrong: int = 0  # Wrong answers tried that lost points.
    worst_right: float | None = None
    nearest_wrong: float | None = None

    def saw_right(self, margin: float | None) -> None:
        if margin is not None:
            self.worst_right = max(margin, self.worst_right or 0)

    def caught(self, margin: float | None = None) -> None:
        self.wrong += 1
        if margin is not None and margin < math.inf:
            self.nearest_wrong = min(margin, self.nearest_wrong or margin)


@dataclass
class Audit:
    id: str
    seeds: int
    tasks: dict[str, TaskAudit]
    holes: list[Finding] = field(default_factory=list)
    harmless: list[Finding] = field(default_factory=list)  # Mutants that change no answer.
    notes: list[str] = field(default_factory=list)
    # The tasks whose findings are an earlier audit's. They are the same, so it is not compared.
    unchanged: list[str] = field(default_factory=list, compare=False)


def render(audit: Audit) -> str:
    """The holes come last, where a terminal leaves them in sight."""
    sections = [
        _section("Mutants that change no answer", audit.harmless),
        _table(audit),
        f"Unchanged since the last audit: {', '.join(audit.unchanged)}." * bool(audit.unchanged),
        _section("Notes", audit.notes),
        _section("Holes", audit.holes),
        f"{audit.id}: {_count(len(audit.holes), 'hole')}; "
        f"{_count(sum(task.wrong for task in audit.tasks.values()), 'wrong answer')} lost points; "
        f"right ones were tried on {_count(audit.seeds, 'further seed')}.",
    ]
    return "\n\n".join(filter(None, sections))


def _section(title: str, entries: list[Finding] | list[str]) -> str:
    lines = [f"{title} ({len(entries)})", *(indent(str(entry), "  ") for entry in entries)]
    return "\n".join(lines) if entries else ""


def _table(audit: Audit) -> str:
    rows = [("task", "cases", "right", "wrong", "worst right", "nearest wrong", "margin")]
    for task in audit.tasks.values():
        right, wrong = task.worst_right, task.nearest_wrong
        counts = (str(task.cases), str(task.right), str(task.wrong))
        margin = _figure(wrong / right if right and wrong else None)
        rows.append((task.name, *counts, _figure(right), _figure(wrong), margin))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    ]
    return "\n".join([*lines, "Errors are in units of the tolerance: up to 1 passes."])


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.2g}"


def _count(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number != 1)}"
