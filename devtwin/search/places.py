"""Which records cite a place, also after what they cite has moved there."""

from collections.abc import Callable, Collection, Iterable
from functools import cache

from devtwin.evidence.check import Checker
from devtwin.evidence.marks import HOMES, known_homes, marks_in
from devtwin.git.worktree import Worktree
from devtwin.model.record import Record, RecordCard
from devtwin.search.ties import ever_tied, tie_width, width_of
from devtwin.store.state import State


def may_lead_to(path: str, worktree: Worktree | None) -> Callable[[str, int | str | None], bool]:
    """Tells if a `CitedPath` names the path, or its content may be there now. Git is not asked."""
    overlaps = cache(lambda cited: width_of(cited, path) is not None)
    marks = cache(lambda: marks_in(worktree.read_disk(path) if worktree else None))
    is_gone = cache(lambda cited: worktree is not None and worktree.size_on_disk(cited) is None)
    homes = known_homes(worktree.repository.local_file(HOMES)) if worktree else set()
    # A renamed folder leaves no mark in any one file.
    return lambda cited, mark: (
        overlaps(cited) or mark in marks() or is_gone(cited) or (cited, path) in homes
    )


def may_cite(cards: Iterable[RecordCard], path: str, worktree: Worktree | None) -> set[str]:
    fits = may_lead_to(path, worktree)
    return {card.id for card in cards for cited, mark in card.places if fits(cited, mark)}


def citing(
    state: State,
    checker: Checker,
    ids: Iterable[str],
    suspects: Collection[str],
    path: str,
    lines: tuple[int, int] | None = None,
    symbol: str | None = None,
) -> list[tuple[int, Record]]:
    """Those of `ids` that cite or name a file, that part of it, or a folder around it.

    Each comes with its width, the narrowest first. Only `suspects` and tied records are read.
    """
    found = []
    worth_reading = ever_tied(state, checker.moves, path).union(suspects)
    for record in filter(None, map(state.record, filter(worth_reading.__contains__, ids))):
        widths = [tie_width(checker.moves.followed(record.ties), path, symbol)]
        for source, verdict in zip(record.sources, checker.verdicts(record), strict=True):
            width = width_of(verdict.path or source.path, path) if source.path else None
            if width == 1 and lines and (span := verdict.lines or source.lines):
                width = 0 if span[0] <= lines[1] and lines[0] <= span[1] else None
            # A constant from this file is as good as a citation of it.
            widths += [width, 1 if path in verdict.reads else None]
        if known := [width for width in widths if width is not None]:
            found.append((min(known), record))
    return sorted(found, key=lambda pair: pair[0])
