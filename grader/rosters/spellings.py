"""dateutil's parser, taught Portuguese and kept from filling in what a date leaves out."""

import re
import unicodedata
from datetime import datetime, timedelta, timezone
from functools import lru_cache

from dateutil import parser

_MONTHS = "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro"
_WEEKDAYS = "segunda terca quarta quinta sexta sabado domingo"
# They differ in each part that must be written, so a part that was not shows as a difference.
_DEFAULTS = (datetime(2000, 1, 1, 0), datetime(2004, 3, 20, 1))


class _Words(parser.parserinfo):  # type: ignore[misc]
    JUMP = [*parser.parserinfo.JUMP, "feira", "de", "as", "o"]
    MONTHS = [
        (*english, name, name[:3], name[:4])
        for english, name in zip(parser.parserinfo.MONTHS, _MONTHS.split(), strict=True)
    ]
    WEEKDAYS = [
        (*english, english[-1][:4], english[-1][:5], name, name[:3])
        for english, name in zip(parser.parserinfo.WEEKDAYS, _WEEKDAYS.split(), strict=True)
    ]


_PARSER = parser.parser(_Words())


@lru_cache(maxsize=256)  # A column of due dates repeats a few.
def parse(text: str) -> tuple[datetime, str]:
    """The moment, and its zone's name if it gives only a name. With no time, the end of the day.

    Raises ValueError unless `text` has a year, a month and a day.
    """
    letters = unicodedata.normalize("NFKD", text)
    text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    text = re.sub(r"(?i)(utc|gmt)(?=[+-])", "", text)  # dateutil reads GMT-3 as POSIX does: +3.
    if re.match(r"\W*\d{5,7}\b", text):
        raise ValueError("digits in an unknown order")
    zone_names = []

    def zone(name: str | None, offset: int | None) -> timezone | None:
        zone_names.append(name if name and offset is None else "")
        return None if offset is None else timezone(timedelta(seconds=offset))

    one, other = (_PARSER.parse(text, default, tzinfos=zone) for default in _DEFAULTS)
    if one.date() != other.date():
        raise ValueError("not a whole date")
    if one.hour != other.hour:
        one = one.replace(hour=23, minute=59, second=59)
    return one, zone_names[0]
