"""How the interface at hand shows colours and remedies. By default it is plain text."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum
from typing import NamedTuple

from devtwin.model.errors import DevtwinError
from devtwin.model.remedy import Argument, Remedy
from devtwin.model.text import inline
from devtwin.model.vocabulary import Freshness, Priority, RecordStatus, Word


class Tone(Enum):
    """Each with its terminal code."""

    BAD = 31
    GOOD = 32
    DOUBT = 33
    REF = 36
    HEADING = 1
    QUOTE = 2


_WORD_TONES: dict[str, Tone] = {
    **{label: Tone.DOUBT for label in Freshness if label != Freshness.CURRENT},
    Freshness.SOURCE_MISSING: Tone.BAD,
    Priority.CRITICAL: Tone.BAD,
    RecordStatus.DISPUTED: Tone.BAD,
}


class Style(NamedTuple):
    colour: bool = False
    spell: Callable[[Remedy], str] = str


_PLAIN = Style()
_style = ContextVar("style", default=_PLAIN)


@contextmanager
def styled(style: Style) -> Iterator[None]:
    token = _style.set(style)
    try:
        yield
    finally:
        _style.reset(token)


def painted(text: str, tone: Tone | None) -> str:
    """The text must be inert already."""
    return f"\x1b[{tone.value}m{text}\x1b[0m" if tone and text and _style.get().colour else text


def tone_of(value: object) -> Tone | None:
    """Only a word of the vocabulary has one, so a title that reads the same does not."""
    return _WORD_TONES.get(value) if isinstance(value, Word) else None


def label(value: str) -> str:
    """One line of inert text, in its own colour if it has one."""
    return painted(inline(value), tone_of(value))


def ref(text: str) -> str:
    return painted(text, Tone.REF)


def spelled(remedy: str) -> str:
    """What the reader runs or calls to carry the remedy out."""
    return inline(_style.get().spell(remedy) if isinstance(remedy, Remedy) else remedy)


def command(operation: str, /, **arguments: Argument) -> str:
    return spelled(Remedy(operation, **arguments))


def error_text(error: DevtwinError) -> str:
    advice = error.details.get("advice", "try")
    remedy = f"\n  {advice}: {inline(error.remedy)}" if error.remedy else ""
    return f"{painted('error:', Tone.BAD)} {inline(error.message)}{remedy}"
