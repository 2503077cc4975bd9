"""`course.toml`, checked whole: a misspelt key would silently change grades."""

import difflib
import tomllib
from collections.abc import Collection
from datetime import date, datetime, tzinfo
from pathlib import Path
from typing import Any, get_args
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Struct
from msgspec.structs import replace

from grader.intake.dates import Calendar, Order
from grader.intake.tables import read_text
from grader.model import Course, GraderError
from grader.program.text import unix_lines


class Late(Struct, frozen=True, kw_only=True):
    percent_per_day: float = 0
    max_percent: float = 100
    grace_minutes: float = 0


class Rules(Struct, frozen=True, kw_only=True):
    """One assignment's table."""

    due: datetime | None = None
    late: Late = Late()
    extensions: Path | None = None
    groups: Path | bool = False  # True: the roster's.


class Settings(Struct, frozen=True, kw_only=True):
    lang: str | None = None
    timezone: tzinfo | None = None
    dates: Order | None = None
    assignments: dict[str, Rules] = {}


def read_settings(course: Course) -> Settings:
    """The defaults, if the course has no such file."""
    path = course.settings
    if not path.exists():
        return Settings()
    try:
        tree = tomllib.loads(unix_lines(read_text(path)).replace("\xa0", " "))
    except tomllib.TOMLDecodeError as error:
        raise GraderError(
            f'{path} is not valid TOML: {error}. Text and dates go in straight quotes: "like this".'
        ) from error
    top = _Section(path, "", tree, [*Settings.__struct_fields__, "late"])
    dates = top.get("dates", str, "text")
    if dates not in (None, *get_args(Order)):
        raise top.fault("dates", 'must be "day-first" or "month-first"')
    calendar = Calendar(_zone(top), dates)
    late = _late(top, Late())
    assignments = top.section("assignments", course.ids())
    return Settings(
        lang=top.get("lang", str, 'text, such as "pt-BR"'),
        timezone=calendar.zone,
        dates=dates,
        assignments={
            id: _rules(assignments.section(id, Rules.__struct_fields__), late, calendar)
            for id in assignments.tree
        },
    )


class _Section:
    def __init__(self, path: Path, prefix: str, tree: dict[str, Any], known: Collection[str]):
        self.path, self.prefix, self.tree = path, prefix, tree
        for key in tree:
            if key not in known:
                near = difflib.get_close_matches(key.lower(), known, n=1)
                advice = f"Did you mean `{near[0]}`?" if near else f"Known: {', '.join(known)}"
                raise GraderError(f"{path}: `{prefix}{key}` is unknown. {advice}")

    def fault(self, key: str, problem: str) -> GraderError:
        return GraderError(f"{self.path}: `{self.prefix}{key}` {problem}.")

    def get(self, key: str, types: Any, description: str) -> Any:
        value = self.tree.get(key)
        if value is not None and not isinstance(value, types):
            raise self.fault(key, f"must be {description}")
        return value

    def section(self, key: str, known: Collection[str]) -> "_Section":
        tree = self.get(key, dict, "a table") or {}
        return _Section(self.path, f"{self.prefix}{key}.", tree, known)


def _zone(top: _Section) -> tzinfo | None:
    name = top.get("timezone", str, "text")
    try:
        return None if name is None else ZoneInfo(name.strip())
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise top.fault("timezone", 'must name a time zone, such as "America/Sao_Paulo"') from error


def _late(parent: _Section, default: Late) -> Late:
    section = parent.section("late", Late.__struct_fields__)
    for key, value in section.tree.items():
        most = 100 if "percent" in key else 1_000_000
        if type(value) not in (int, float) or not 0 <= value <= most:
            raise section.fault(key, f"must be a number from 0 to {most:,}, with no quotes")
    return replace(default, **section.tree)


def _rules(section: _Section, late: Late, calendar: Calendar) -> Rules:
    due = section.get("due", str | date, 'a date, such as "2027-03-15 23:59"')
    if due is None:
        for key in section.tree.keys() & {"late", "extensions"}:
            raise section.fault(key, "needs a `due` date beside it")
    elif calendar.zone is None:
        raise section.fault("due", 'needs a line at the top such as timezone = "America/Sao_Paulo"')
    else:
        due = calendar.moment(due, f"{section.path}, `{section.prefix}due`")
    extensions = section.get("extensions", str, "the name of a CSV file")
    groups = section.get("groups", str | bool, "true, false or the name of a CSV file")
    folder = section.path.parent
    return Rules(
        due=due,
        late=_late(section, late),
        extensions=folder / extensions if extensions else None,
        groups=folder / groups if groups and isinstance(groups, str) else bool(groups),
    )
