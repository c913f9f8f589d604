"""Cited lines are judged by their text. The symbols around them tell one copy from another."""

from attrs import evolve

from devtwin.evidence.lines import Span, Text, digest, inside, nearest, numbered
from devtwin.evidence.syntax.symbols import Extent, declared, extents, scope_at, spans_of
from devtwin.evidence.verdict import CHANGED, Verdict
from devtwin.model.source import Fingerprint, Source
from devtwin.model.vocabulary import Freshness

# With more copies than this, their text and the lines around them must do.
_MOST_SCOPED_COPIES = 100
_FEW_LINES = 3


def fingerprint_of(text: Text, span: Span) -> Fingerprint:
    anchor = text.longest(span)
    return Fingerprint(text.digest_of(span), text.checksums[anchor], anchor - span[0])


def range_fingerprint(source: Source, text: Text, span: Span) -> Fingerprint:
    path, (start, end) = source.path, span
    assert path
    fingerprint = evolve(
        fingerprint_of(text, span),
        above=text.landmark(range(start - 1, -1, -1)),
        below=text.landmark(range(end, text.line_count)),
    )
    # Lines that end with a whole function go stale when it grows, as that symbol would.
    last = (s for s in extents(path, text, span) if start <= s.named_at and s.span[1] == end)
    if symbol := min(last, key=lambda each: each.depth, default=None):
        fingerprint = evolve(fingerprint, depth=symbol.depth, whole=symbol.span[0] == start)
    copies = copies_in(path, text, evolve(source, fingerprint=fingerprint))
    is_ambiguous = fingerprint.whole or 1 < len(copies) <= _MOST_SCOPED_COPIES
    if is_ambiguous and (within := _scope(path, text, start)):
        # Equal lines in other functions are not the ones cited.
        others = sum(
            _scope(path, text, first) != within for first, _ in copies[:_MOST_SCOPED_COPIES]
        )
        fingerprint = evolve(fingerprint, within=within, namesakes=others)
        copies = copies_in(path, text, evolve(source, fingerprint=fingerprint))
    region = text.between(fingerprint)
    assert region
    gap, between = region[1] - region[0], len(inside(copies, region))
    return evolve(fingerprint, copies=len(copies) or 1, gap=gap, between=between)


def copies_in(path: str, text: Text, source: Source) -> list[Span]:
    """Where the cited lines stand, within the same symbols and ending as they did."""
    fingerprint, spans = source.fingerprint, text.matches(source)
    assert fingerprint
    if len(spans) > _MOST_SCOPED_COPIES:
        spans = sorted(spans, key=lambda span: abs(span[0] + 1 - (source.lines or span)[0]))
        return (
            spans
            if fingerprint.depth is None
            else _complete(path, text, spans[:1], fingerprint) + spans[1:]
        )
    if spans and fingerprint.within:
        in_scope = [span for span in spans if _scope(path, text, span[0]) == fingerprint.within]
        if in_scope or fingerprint.namesakes or _is_anothers(path, text, spans[0], fingerprint):
            spans = in_scope
    return spans if fingerprint.depth is None else _complete(path, text, spans, fingerprint)


def _complete(path: str, text: Text, spans: list[Span], fingerprint: Fingerprint) -> list[Span]:
    def is_complete(start: int, end: int) -> bool:
        named = (s for s in extents(path, text, (start, end)) if start <= s.named_at < end)
        last = max(
            (s for s in named if s.depth == fingerprint.depth), key=lambda s: s.span, default=None
        )
        if last is None:
            # Only a parser that reads this file can say that the lines declare nothing any more.
            return declared(path, text.data) is None
        return last.span[1] <= end and not (fingerprint.whole and last.span[0] < start)

    return [span for span in spans if is_complete(*span)]


def range_verdict(text: Text, source: Source) -> Verdict | None:
    fingerprint = source.fingerprint
    assert fingerprint and source.path and source.lines
    length = source.lines[1] - source.lines[0] + 1
    spans, region = copies_in(source.path, text, source), text.between(fingerprint)
    here = inside(spans, region) if region else []
    gap = region[1] - region[0] if region else -1
    refilled = region is not None and 2 * (fingerprint.gap - gap) < length
    if fingerprint.copies == 1:
        # A few lines whose place is taken were edited, though equal ones were added elsewhere.
        stands = bool(here if length <= _FEW_LINES and refilled and gap else spans)
    elif gap == fingerprint.gap:
        # Of equal lines, only those between the landmarks were cited.
        stands = len(here) >= max(fingerprint.between, 1)
    else:
        stands = len(spans) >= fingerprint.copies and (
            len(here) >= fingerprint.between or not refilled
        )
    if stands:
        return Verdict(Freshness.CURRENT, source.path, numbered(nearest(here or spans, source)))
    if region and refilled and gap:
        return CHANGED._replace(lines=numbered(region))
    # One line of a whole function may well stand in others too; its name is asked for later.
    return CHANGED if text.lines_with(fingerprint.anchor) and not fingerprint.whole else None


def rewritten_in(path: str, former: Text, home: Text, copy: Span) -> bool:
    """A copy tells which function was cited. If its old file still has that, it was rewritten."""
    owner = _owner(path, home, copy)
    return owner is not None and bool(spans_of(path, former, owner.name))


def _is_anothers(path: str, text: Text, copy: Span, fingerprint: Fingerprint) -> bool:
    """Whether the class that a method was cited in still has it, so that the copy is another's."""
    if (owner := _owner(path, text, copy)) is None:
        return False
    ending = "." + owner.name.rpartition(".")[2]
    namesakes = [name for name in declared(path, text.data) or () if name.endswith(ending)]
    spans = (
        span for name in namesakes[:_MOST_SCOPED_COPIES] for span in spans_of(path, text, name)
    )
    return any(_scope(path, text, first) == fingerprint.within for first, _ in spans)


def _owner(path: str, text: Text, span: Span) -> Extent | None:
    """The symbol that the lines start with, or else stand in."""
    near = extents(path, text, span)
    return next((s for s in near if span[0] <= s.named_at < span[1]), near[-1] if near else None)


def _scope(path: str, text: Text, line: int) -> str | None:
    """A hash of the names of the classes and functions around a line; None at the top level."""
    return digest(scope.encode())[:12] if (scope := scope_at(path, text, line)) else None
