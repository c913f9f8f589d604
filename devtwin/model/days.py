"""Days of the calendar, as people type them. Stored as `2027-01-31`, so they sort as strings."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta

from devtwin.model.errors import invalid

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NAMED_MONTHS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_AMOUNT = r"(?:\+|in )?(\d{1,4}) ?(d|w|m|y)(?:ays?|eeks?|onths?|ears?)?"


def is_day(text: str) -> bool:
    with suppress(ValueError):
        return date.fromisoformat(text).isoformat() == text
    return False


def parse_day(typed: str, now: datetime) -> str:
    text = " ".join(typed.lower().replace(",", " ").split())[:60]
    days = sorted({day.isoformat() for day in _readings(text, now.astimezone().date())})
    if len(days) > 1:
        raise invalid(f"{typed[:60]!r} could be {' or '.join(days)}; give the one that you mean")
    if not days:
        raise invalid(
            f"{typed[:60]!r} is not a day; give one like 2027-01-31, tomorrow, friday, +3d or +2w"
        )
    return days[0]


def _readings(text: str, today: date) -> Iterator[date]:
    """Every day that the text can mean."""
    nearby = {"yesterday": -1, "today": 0, "tomorrow": 1}
    if text in nearby:
        yield today + timedelta(nearby[text])
    for number, name in enumerate(_WEEKDAYS):
        if text.removeprefix("next ") in (name, name[:3]):
            ahead = (number - today.weekday()) % 7
            yield today + timedelta(ahead or 7)
            # On a Friday, "friday" may be today; on a Monday, "next friday" may skip this one.
            if text.startswith("next ") == bool(ahead) and number >= today.weekday():
                yield today + timedelta(ahead and ahead + 7)
    with suppress(ValueError, OverflowError):
        if amount := re.fullmatch(_AMOUNT, text):
            yield _later(today, int(amount[1]), amount[2])
        elif re.match(r"\d{4}-\d\d-\d\d[t ]", text):
            yield datetime.fromisoformat(text.upper()).astimezone().date()
    shapes = ("%Y %m %d", "%d %m %Y", "%m %d %Y", *_NAMED_MONTHS)
    for shape in shapes if re.search(r"\d{4}", text) else ():
        with suppress(ValueError):
            yield datetime.strptime(re.sub(r"[-/.]", " ", text), shape).date()


def _later(start: date, count: int, unit: str) -> date:
    if unit in "dw":
        return start + timedelta(count * (7 if unit == "w" else 1))
    from calendar import monthrange

    year, month = divmod(start.year * 12 + start.month - 1 + count * (12 if unit == "y" else 1), 12)
    return date(year, month + 1, min(start.day, monthrange(year, month + 1)[1]))
