"""Which records cite a place, also after what they cite has moved there."""

import re
from collections.abc import Callable, Iterable

from devtwin.briefing.freshness.check import Checker
from devtwin.briefing.freshness.lines import Text
from devtwin.model.project import is_within
from devtwin.model.record import Record, RecordCard
from devtwin.store.state import State


def citing(
    state: State,
    checker: Checker,
    cards: Iterable[RecordCard],
    path: str,
    lines: tuple[int, int] | None = None,
) -> list[Record]:
    """Records that cite the file, those lines of it, or a folder around it. Narrowest first."""
    worktree = checker.worktree
    ranked: list[tuple[int, int, Record]] = []
    for card in may_cite(cards, path, lambda: worktree.read_disk(path) if worktree else None):
        record = state.record(card.id)
        assert record
        widths = [
            _width(path, lines, verdict.path or source.path, verdict.lines or source.lines)
            for source, verdict in zip(record.sources, checker.verdicts(record), strict=True)
            if source.path
        ]
        if known := [width for width in widths if width is not None]:
            ranked.append((min(known), len(ranked), record))
    return [record for _, _, record in sorted(ranked)]


def may_cite(
    cards: Iterable[RecordCard], path: str, read: Callable[[], bytes | None]
) -> list[RecordCard]:
    """Those that name the path, or whose content may have moved into it. Git is not asked."""
    marks: set[int | str] | None = None
    found = []
    for card in cards:
        for cited, mark in card.places:
            if not _overlap(path, cited):
                marks = _marks_in(read()) if marks is None else marks
                if mark not in marks:
                    continue
            found.append(card)
            break
    return found


def _overlap(path: str, cited: str) -> bool:
    return is_within(path, cited) or is_within(cited, path)


def _marks_in(data: bytes | None) -> set[int | str]:
    """What a record's card would show, had its content moved into this file."""
    text = Text(data or b"")
    return {text.digest[:8], *text.checksums} if data else set()


def _width(
    path: str, lines: tuple[int, int] | None, cited: str, span: tuple[int, int] | None
) -> int | None:
    if not _overlap(path, cited):
        return None
    if not is_within(cited, path):
        return 2 + path.count("/") - cited.count("/")
    if lines and span:
        return 0 if span[0] <= lines[1] and lines[0] <= span[1] else None
    return 1


def paths_named(text: str) -> set[str]:
    """The words of a text that look like paths."""
    words = (word.rstrip("./").removeprefix("./") for word in re.findall(r"[\w./-]+", text))
    return {word for word in words if "/" in word or "." in word}


def names_path(word: str, path: str) -> bool:
    """Whether a word such as `auth/login.py` means that path, or something in it."""
    return f"/{path}".endswith(f"/{word}") or is_within(word, path)
