"""Wall times, as UTC text of fixed width so that they sort as strings."""

from datetime import UTC, datetime

from devtwin.model.errors import invalid


def now() -> datetime:
    return datetime.now(UTC)


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def seconds(time: str) -> int:
    """Since 1970, as git counts."""
    return int(datetime.fromisoformat(time).timestamp())


def day_of(moment: datetime) -> str:
    """By the reader's own calendar."""
    return moment.astimezone().date().isoformat()


def check_stamp(text: str) -> None:
    try:
        if datetime.fromisoformat(text[:26]).isoformat("T", "microseconds")[:26] + "Z" == text:
            return
    except ValueError:
        pass
    raise invalid(f"{text[:40]!r} is not a time like 2027-01-31T09:30:00.000000Z")


def ago(then: str, moment: datetime) -> str:
    seconds = (moment - datetime.fromisoformat(then)).total_seconds()
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if (count := int(seconds // length)) > 0:
            return f"{count} {unit}{'s' * (count != 1)} ago"
    return "just now"
