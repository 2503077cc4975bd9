"""Dates as an LMS prints them and as people type them, in English and Portuguese."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Literal, TypeAlias

from grader.model import GraderError
from grader.program.text import words

Order: TypeAlias = Literal["day-first", "month-first"]

_MONTHS = [
    "january february march april may june july august september october november december",
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
]
_MONTH_OF = {
    spelling: number
    for language in _MONTHS
    for number, name in enumerate(language.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_FILLER = re.compile(
    r"(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?|seg(unda)?|ter(ca)?|qua(rta)?"
    r"|qui(nta)?|sex(ta)?|sab(ado)?|dom(ingo)?|feira|de|as|at|of|st|nd|rd|th|o|t"
)
_TIME = re.compile(
    r"(?<!\d)(?P<hour>\d\d?)(?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?|h\b|(?=\s*[ap]m))"
    r"\s*(?:(?P<half>[ap])\.? ?m\b\.?)?"
    r"\s*(?P<utc>z\b|utc|gmt)?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?\s*$"
)
_NUMERIC = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](?:\d{4}|\d\d)\b")
_END_OF_DAY = time(23, 59, 59)


@dataclass(frozen=True)
class Calendar:
    """How to read a date that does not say its time zone, or which number is the day."""

    zone: tzinfo | None = None  # None: this machine's.
    order: Order | None = None

    def for_column(self, cells: Iterable[str]) -> "Calendar":
        """One date such as 15/03/2027 settles the order for a column, if no other disagrees."""
        pairs = [(int(m[1]), int(m[2])) for cell in cells if (m := _NUMERIC.match(cell))]
        day_first, month_first = (any(pair[i] > 12 for pair in pairs) for i in (0, 1))
        if self.order or day_first == month_first:
            return self
        return replace(self, order="day-first" if day_first else "month-first")

    def moment(self, value: str | date, where: str) -> datetime:
        """With no time, the end of that day. Raises GraderError, starting with `where`."""
        try:
            moment = self._parse(str(value), where)
            if moment.tzinfo:
                return moment
            return moment.replace(tzinfo=self.zone) if self.zone else moment.astimezone()
        except (ValueError, OverflowError) as error:
            raise GraderError(
                f"{where}: cannot read “{value}” as a date. Write it as 2027-03-15 23:59."
            ) from error

    def _parse(self, text: str, where: str) -> datetime:
        lower = " ".join(text[:200].lower().lstrip("'").split())
        clock = _TIME.search(lower)
        day = self._day(lower[: clock.start()] if clock else lower, f"{where}: “{text}”")
        return datetime.combine(day, _time(clock) if clock else _END_OF_DAY)

    def _day(self, text: str, culprit: str) -> date:
        tokens = [t for t in re.findall(r"\d+|[^\d ]+", words(text)) if not _FILLER.fullmatch(t)]
        first, second, third = tokens
        if len(first) == 4 and first.isdigit():
            year, month, day = tokens
        elif first in _MONTH_OF:
            month, day, year = tokens
        elif second in _MONTH_OF:
            day, month, year = tokens
        else:
            order = self.order or self.for_column([f"{first}/{second}/{third}"]).order
            if order is None and int(first) != int(second):
                raise GraderError(
                    f"{culprit} could be day/month or month/day. Write it as year-month-day, "
                    'or put dates = "day-first" (or "month-first") in course.toml.'
                )
            day, month, year = (second, first, third) if order == "month-first" else tokens
        if len(year) not in (2, 4):
            raise ValueError(year)
        century = 2000 if len(year) == 2 else 0
        return date(int(year) + century, _MONTH_OF.get(month) or int(month), int(day))


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    zone = UTC if clock["utc"] else None
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        zone = timezone(-offset if clock["sign"] == "-" else offset)
    return time(hour, int(clock["minute"] or 0), int(clock["second"] or 0), tzinfo=zone)
