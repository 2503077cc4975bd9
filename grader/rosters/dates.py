"""Dates as an LMS prints them and as people type them, in English and Portuguese."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime, tzinfo
from typing import Literal, TypeAlias

from grader.model import GraderError

DateOrder: TypeAlias = Literal["day-first", "month-first"]

_ISO_WITH_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+Z-]*")
# Such as 15/03/2027: the only spelling in which the day and the month can be confused.
_NUMBERS_ONLY = re.compile(r"(?<![\d:])(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d{4}|\d\d)\b(?!:)")
_LONGEST = 200  # Characters: no date is longer.


@dataclass(frozen=True)
class Calendar:
    """How to read a date that does not say its time zone, or which number is the day.

    `Calendar(UTC, "day-first").moment("01/02/2027 9:30", "line 3")` is on 1 February.
    """

    zone: tzinfo | None = None  # None: this machine's.
    order: DateOrder | None = None

    def for_column(self, cells: Iterable[str]) -> "Calendar":
        """One date such as 15/03/2027 settles the order for a column, if no other disagrees."""
        numeric = [match for cell in cells if (match := _NUMBERS_ONLY.search(cell[:_LONGEST]))]
        day_first = any(int(match[1]) > 12 for match in numeric)
        month_first = any(int(match[2]) > 12 for match in numeric)
        if self.order or day_first == month_first:
            return self
        return replace(self, order="day-first" if day_first else "month-first")

    def moment(self, value: str | date, where: str) -> datetime:
        """With no time, the end of that day. Raises GraderError, starting with `where`."""
        text = str(value)[:_LONGEST]
        try:
            if _ISO_WITH_TIME.fullmatch(text):  # The usual form needs no library loaded.
                return self._in_zone(datetime.fromisoformat(text))
            from grader.rosters.spellings import parse

            moment, zone_name = parse(self._year_first(text, where))
            if zone_name and self._in_zone(moment).tzname() != zone_name:
                raise ValueError("CST and the like each stand for several zones")
            return self._in_zone(moment)
        except (ValueError, OverflowError) as error:
            raise GraderError(
                f"{where}: cannot read “{value}” as a date. Write it as 2027-03-15 23:59."
            ) from error

    def _in_zone(self, moment: datetime) -> datetime:
        moment = moment.replace(microsecond=0)
        if moment.tzinfo:
            return moment
        return moment.replace(tzinfo=self.zone) if self.zone else moment.astimezone()

    def _year_first(self, text: str, where: str) -> str:
        """Leaves the date library nothing to guess."""
        if not (match := _NUMBERS_ONLY.search(text)):
            return text
        first, second, year = map(int, match.groups())
        order = self.for_column([text]).order
        if order is None and first != second:
            raise GraderError(
                f"{where}: “{text}” could be day/month or month/day. Write it as year-month-day, "
                'or put dates = "day-first" (or "month-first") in course.toml.'
            )
        day, month = (second, first) if order == "month-first" else (first, second)
        return text.replace(match[0], str(date(year + 2000 if year < 100 else year, month, day)))
