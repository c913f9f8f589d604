"""Stored text made inert for display, and typed text made regular for storage."""

import re
from functools import cache

from devtwin.model.errors import BadLineError


@cache
def _active() -> re.Pattern[str]:
    # Control characters but tab and newline, other line breaks, direction overrides, the
    # invisible tag characters that can smuggle a prompt, and halves of surrogate pairs.
    return re.compile(
        "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
    )


def inert(text: str) -> str:
    """The text with everything that could steer a terminal or a reader shown as U+FFFD."""
    if text.replace("\n", "").isprintable():
        return text
    return _active().sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(text.split())


def inline(text: str) -> str:
    """Inert text that cannot start a line of its own, and so cannot pose as a heading."""
    return inert(one_line(text))


def quoted(text: str, prefix: str = "  > ") -> str:
    """Inert text with every line marked as a quotation."""
    return "\n".join((prefix + line).rstrip() for line in inert(text).strip("\n").split("\n"))


def clip(text: str, size: int) -> str:
    """At most `size` bytes of the text, ending in an ellipsis if any was cut."""
    data = text[: size + 1].encode(errors="replace")
    if len(data) <= size:
        return text
    return data[: max(size - 3, 0)].decode(errors="ignore").rstrip() + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def decoded(data: bytes) -> str:
    """A file's text, with or without a byte order mark."""
    advice = "it is not UTF-8 text; save the file as UTF-8"
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadLineError(error.object.count(b"\n", 0, error.start) + 1, advice) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise BadLineError(line, f"it holds NUL bytes, so {advice}")
    return text


def is_off(setting: str | None) -> bool:
    return (setting or "").strip().lower() in ("off", "false", "no", "none", "0")


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
