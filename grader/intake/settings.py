"""`course.toml`, checked whole: a misspelt key would silently change grades."""

import difflib
import re
import tomllib
from collections.abc import Collection, Iterable
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Annotated, Any, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from msgspec import Meta, Struct

from grader.model import Course, GraderError
from grader.program.text import unix_lines
from grader.rosters.dates import Calendar, DateOrder
from grader.rosters.tables import read_text

_Percent = Annotated[float, Meta(ge=0, le=100)]
# What each key must hold, for the message when it does not. Any other holds a table.
_EXPECTED = {
    "lang": 'must be text, such as "pt-BR"',
    "timezone": 'must name a time zone, such as "America/Sao_Paulo"',
    "dates": 'must be "day-first" or "month-first"',
    "percent_per_day": "must be a number from 0 to 100, with no quotes",
    "max_percent": "must be a number from 0 to 100, with no quotes",
    "grace_minutes": "must be a number from 0 to 1,000,000, with no quotes",
    "extensions": "must be the name of a CSV file",
    "groups": "must be true, false or the name of a CSV file",
}

Shape = TypeVar("Shape", bound=Struct)


class Late(Struct, frozen=True, kw_only=True):
    """What lateness costs."""

    percent_per_day: _Percent = 0
    max_percent: _Percent = 100
    grace_minutes: Annotated[float, Meta(ge=0, le=1_000_000)] = 0


class AssignmentRules(Struct, frozen=True, kw_only=True):
    """One assignment's policy, with the course's defaults filled in."""

    due: datetime | None = None
    late: Late = Late()
    extensions: Path | None = None
    groups: Path | bool | None = None  # True: the roster's. None: the course does not say.


class Settings(Struct, frozen=True, kw_only=True):
    """The whole of `course.toml`."""

    lang: str | None = None
    timezone: tzinfo | None = None
    dates: DateOrder | None = None
    assignments: dict[str, AssignmentRules] = {}


class _TopTable(Struct):
    lang: str | None = None
    timezone: str | None = None
    dates: DateOrder | None = None
    late: dict[str, Any] = {}
    assignments: dict[str, Any] = {}


class _AssignmentTable(Struct):
    due: Any = None  # Text, or one of TOML's own dates.
    late: dict[str, Any] = {}
    extensions: str | None = None
    groups: str | bool | None = None


def read_settings(course: Course) -> Settings:
    """The course's settings, as in `read_settings(course).lang`. The defaults, if it has none."""
    path = course.settings
    if not path.exists():
        return Settings()
    try:
        tree = tomllib.loads(unix_lines(read_text(path)).replace("\xa0", " "))
    except tomllib.TOMLDecodeError as error:
        raise GraderError(
            f'{path} is not valid TOML: {error}. Text and dates go in straight quotes: "like this".'
        ) from error
    top = _convert(tree, _TopTable, path, "")
    _convert(top.late, Late, path, "late.")
    _require_known(top.assignments, course.ids(), path, "assignments.")
    calendar = Calendar(_zone(top.timezone, path), top.dates)
    rules = {id: _rules(id, top, calendar, path) for id in top.assignments}
    return Settings(lang=top.lang, timezone=calendar.zone, dates=top.dates, assignments=rules)


def _convert(table: object, shape: type[Shape], path: Path, prefix: str) -> Shape:
    if not isinstance(table, dict):
        raise _fault(path, prefix.rstrip("."), "must be a table")
    _require_known(table, shape.__struct_fields__, path, prefix)
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as error:
        key = re.findall(r"at `\$\.(\w+)", str(error))[-1]
        raise _fault(path, prefix + key, _EXPECTED.get(key, "must be a table")) from error


def _require_known(keys: Iterable[str], known: Collection[str], path: Path, prefix: str) -> None:
    for key in keys:
        if key not in known:
            near = difflib.get_close_matches(key.lower(), known, n=1)
            advice = f"Did you mean `{near[0]}`?" if near else f"Known: {', '.join(known)}"
            raise GraderError(f"{path}: `{prefix}{key}` is unknown. {advice}")


def _fault(path: Path, key: str, problem: str) -> GraderError:
    return GraderError(f"{path}: `{key}` {problem}.")


def _zone(name: str | None, path: Path) -> tzinfo | None:
    try:
        return None if name is None else ZoneInfo(name.strip())
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise _fault(path, "timezone", _EXPECTED["timezone"]) from error


def _rules(id: str, top: _TopTable, calendar: Calendar, path: Path) -> AssignmentRules:
    prefix = f"assignments.{id}."
    table = _convert(top.assignments[id], _AssignmentTable, path, prefix)
    due = None
    if table.due is None:
        for key in top.assignments[id].keys() & {"late", "extensions"}:
            raise _fault(path, prefix + key, "needs a `due` date beside it")
    elif calendar.zone is None:
        example = 'timezone = "America/Sao_Paulo"'
        raise _fault(path, f"{prefix}due", f"needs a line at the top such as {example}")
    else:
        due = calendar.moment(table.due, f"{path}, `{prefix}due`")
    groups = False if table.groups == "" else table.groups
    return AssignmentRules(
        due=due,
        late=_convert(top.late | table.late, Late, path, f"{prefix}late."),
        extensions=path.parent / table.extensions if table.extensions else None,
        groups=path.parent / groups if isinstance(groups, str) else groups,
    )
