"""Dates as people write them."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from unicodedata import normalize

from devtwin.model.times import stamp

# How each month begins in English, French, Spanish, German and Portuguese.
_MONTHS = (
    "jan|ene|jän feb|f[ée]v mar|mär|mrz apr|a[bv]r ma[yi] jun|juin jul|juil aug|ao[uû]|ago "
    "sep|set o[ckn]t|out nov d[eé][cz]|dic"
).split()
_YEAR, _DAY, _MONTH = r"(?P<year>\d{4})", r"(?P<day>\d\d?)", r"(?P<month>\d\d?)"
_NAME = rf"\b(?P<name>(?:{'|'.join(_MONTHS)})[^\W\d]{{0,7}})\.?"
_ORDINAL = rf"{_DAY}(?:st|nd|rd|th|er|\.|o)?"
_SHAPES = (
    rf"{_YEAR} ?[-/.年] ?{_MONTH} ?[-/.月] ?{_DAY}(?:[ T](?P<clock>\d\d:\d\d(?::\d\d)?))?",
    rf"{_DAY}\. ?{_MONTH}\. ?{_YEAR}",
    rf"{_DAY}(?P<either>[-/]){_MONTH}[-/]{_YEAR}",
    rf"{_ORDINAL}[ -](?:of |de )?{_NAME},?[ -](?:del? )?{_YEAR}",
    rf"{_NAME} {_ORDINAL},? {_YEAR}",
    rf"{_YEAR}[ -]{_NAME}[ -]{_DAY}",
    rf"{_NAME},? (?:de )?{_YEAR}",
    rf"^{_YEAR}[-年]{_MONTH}(?![-\d])",
)


@lru_cache(16)
def time_of(typed: str) -> str | None:
    """None if it holds no time, or could be two, as 01/02/2024 could. With no zone it is UTC."""
    try:
        moment = datetime.fromisoformat(typed) if typed else None
    except ValueError:
        moment = _first_written(normalize("NFKC", typed[:200]).replace("\N{HYPHEN}", "-"))
    # Go writes the year 1 for a time that was never set.
    if moment is None or not 1900 < moment.year < 9000:
        return None
    return stamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))


def _first_written(text: str) -> datetime | None:
    matches = filter(None, (re.search(rf"(?i)(?<!\d){shape}(?!\d)", text) for shape in _SHAPES))
    if (first := min(matches, key=re.Match.start, default=None)) is None:
        return None
    parts = first.groupdict()
    named = (n for n, start in enumerate(_MONTHS, 1) if re.match(start, parts["name"].lower()))
    month = next(named, 0) if "name" in parts else int(parts["month"])
    day, clock = int(parts.get("day", 1)), parts.get("clock") or "00:00"
    if "either" in parts:
        if day != month and max(day, month) <= 12:
            return None
        month, day = sorted((day, month))
    try:
        return datetime.fromisoformat(f"{parts['year']}-{month:02}-{day:02} {clock}")
    except ValueError:
        return None
