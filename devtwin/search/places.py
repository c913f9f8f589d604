"""Which records cite a place, also after what they cite has moved there."""

from collections.abc import Callable, Iterable
from functools import cache, partial

from devtwin.evidence.check import Checker
from devtwin.evidence.marks import marks_in
from devtwin.git.worktree import Worktree
from devtwin.model.project import is_within
from devtwin.model.record import Record, RecordCard
from devtwin.search.ties import ever_tied, tie_width
from devtwin.store.state import State


def citing(
    state: State,
    checker: Checker,
    cards: Iterable[RecordCard],
    path: str,
    lines: tuple[int, int] | None = None,
    symbol: str | None = None,
) -> list[Record]:
    """Records that cite or name the file, that part, or a folder around it. Narrowest first."""
    return [record for _, record in citing_by_width(state, checker, cards, path, lines, symbol)]


def citing_by_width(
    state: State,
    checker: Checker,
    cards: Iterable[RecordCard],
    path: str,
    lines: tuple[int, int] | None = None,
    symbol: str | None = None,
) -> list[tuple[int, Record]]:
    """Each with how wide it cites: 0 for those lines, 1 for the file, more for each folder up."""
    ranked: list[tuple[int, int, Record]] = []
    cards, tied = list(cards), ever_tied(state, checker.moves, path)
    suspects = _suspects(checker.worktree, cards, path) + [c for c in cards if c.id in tied]
    for card in {card.id: card for card in suspects}.values():
        record = state.record(card.id)
        assert record
        widths = [
            _width(path, lines, verdict.path or source.path, verdict.lines or source.lines)
            for source, verdict in zip(record.sources, checker.verdicts(record), strict=True)
            if source.path
        ]
        # A constant from this file is as good as a citation of it.
        widths += (1 for verdict in checker.verdicts(record) if path in verdict.reads)
        widths.append(tie_width(checker.moves.followed(record.ties), path, symbol))
        if known := [width for width in widths if width is not None]:
            ranked.append((min(known), len(ranked), record))
    return [(width, record) for width, _, record in sorted(ranked)]


def _suspects(worktree: Worktree | None, cards: list[RecordCard], path: str) -> list[RecordCard]:
    if worktree is None:
        return may_cite(cards, path, lambda: None)
    ids = {card.id for card in may_cite(cards, path, lambda: worktree.read_disk(path))}
    # A folder that was renamed leaves no mark in any one file.
    whole = {cited for card in cards for cited, mark in card.places if isinstance(mark, str)}
    if gone := {cited for cited in whole if worktree.size_on_disk(cited) is None}:
        ids |= {card.id for card in cards if any(cited in gone for cited, _ in card.places)}
    return [card for card in cards if card.id in ids]


def may_cite(
    cards: Iterable[RecordCard], path: str, read: Callable[[], bytes | None]
) -> list[RecordCard]:
    """Those that name the path, or whose content may have moved into it. Git is not asked."""
    marks: set[int | str] | None = None
    overlaps = cache(partial(_overlap, path))
    found = []
    for card in cards:
        for cited, mark in card.places:
            if not overlaps(cited):
                marks = marks_in(read()) if marks is None else marks
                if mark not in marks:
                    continue
            found.append(card)
            break
    return found


def _overlap(path: str, cited: str) -> bool:
    return is_within(path, cited) or is_within(cited, path)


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


def names_path(word: str, path: str) -> bool:
    """Whether a word such as `auth/login.py` means that path, or something in it."""
    return f"/{path}".endswith(f"/{word}") or is_within(word, path)
