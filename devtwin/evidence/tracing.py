"""Follows a source back to the version that was cited, and on to where it is today."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

from attrs import evolve

from devtwin.evidence.diff import edits
from devtwin.evidence.files import Files
from devtwin.evidence.lines import Span, Text, nearest, numbered
from devtwin.evidence.locate import MOST_SUSPECTS, locate, places
from devtwin.evidence.ranges import range_verdict
from devtwin.evidence.syntax.symbols import declared, extents, spans_of
from devtwin.model.source import Source

#: How many of a file's latest commits are searched for the content that was cited.
LOOK_BACK = 100
GIT_SECONDS = 10
# In a longer file, changed lines are looked for this far from where they stood.
_WINDOW_LINES = 100_000
# How much of its words a symbol must share with a namesake elsewhere to have become that.
_LIKENESS = 0.5


def follow(files: Files, source: Source) -> Source | None:
    """Today's place of what was cited, changed or not: by content, by symbol, or by diff."""
    assert source.path
    if source.fingerprint and (verdict := locate(files, source)).path:
        return Source(source.type, verdict.path, None, verdict.lines, source.symbol)
    worktree = files.worktree
    is_ignored = source.path not in worktree.dirty and not source.fingerprint
    there = worktree.sees(source.path) or (is_ignored and worktree.on_disk(source.path))
    path = source.path if there else _renamed(files, source)
    text = files.text(path) if path else None
    if source.fingerprint is None or source.lines is None or (path and text is None):
        return Source(source.type, path, None, source.lines, source.symbol) if path else None
    if source.symbol:
        return _symbol_today(files, source, path, text)
    old = as_cited(files, source)
    if not (path and text and old and (span := by_diff(old, text))):
        return None
    fingerprint = source.fingerprint
    named = (each for each in extents(path, text, span) if span[0] <= each.named_at < span[1])
    if last := [each.span for each in named if each.depth == fingerprint.depth]:
        span = min(span[0], last[0][0]) if fingerprint.whole else span[0], max(span[1], last[-1][1])
    return Source("file", path, None, numbered(span))


def _symbol_today(
    files: Files, source: Source, path: str | None, text: Text | None
) -> Source | None:
    assert source.symbol
    if path and text and (spans := spans_of(path, text, source.symbol)):
        # A heading that is no longer the only one of its name cannot be cited, but its lines can.
        name = source.symbol if len(spans) == 1 else None
        return Source("file", path, None, numbered(nearest(spans, source)), name)
    if (old := as_cited(files, source)) is None:
        return None
    fresh = _new_names(source, old[0], path, text) if path and text else []
    bare = _bare(source.symbol)
    moved = [(path, name) for name in fresh if path and _bare(name) == bare]
    found = (_place(files, *each) for each in {*moved, *_arrivals(files, source, bare)})
    alike = [each for each in found if _likeness(files, old, each) >= _LIKENESS]
    alike = [each for each in alike if each.symbol == source.symbol] or alike
    if len(alike) == 1:
        return alike[0]
    # A renamed symbol is known by where it stands. One that only moved up is another.
    if path and text and (span := by_diff(old, text)):
        for each in extents(path, text, span):
            if each.name in fresh and span[0] <= each.named_at and each.span[0] <= span[0] + 1:
                return _place(files, path, each.name)
    return None


def _bare(symbol: str) -> str:
    """What a move leaves of a name: it may get another class, or be made public or private."""
    name = symbol.rpartition(".")[2].lstrip("_#")
    return name[:1].lower() + name[1:]


def _arrivals(files: Files, source: Source, bare: str) -> Iterator[tuple[str, str]]:
    """The symbols of that bare name that other files have gained since it was cited."""
    assert source.path and source.symbol
    before = files.at(source.commit) if files.since(source.commit).known else None
    whole, part = source.symbol.split("."), [bare[1:]]
    suspects = (files.mentioning(words, source.path, source.commit) for words in (whole, part))
    for path in list(dict.fromkeys(chain(*suspects)))[:MOST_SUSPECTS]:
        text = files.text(path)
        assert text
        names = [name for name in declared(path, text.data) or () if _bare(name) == bare]
        old = before.text(path) if before and names else None
        yield from ((path, name) for name in names if not (old and spans_of(path, old, name)))


def _new_names(source: Source, old: Text, path: str, text: Text) -> list[str]:
    before = set(declared(source.path or "", old.data) or ())
    return [name for name in declared(path, text.data) or () if name not in before]


def _place(files: Files, path: str, name: str) -> Source:
    text = files.text(path)
    assert text
    return Source("file", path, None, numbered(spans_of(path, text, name)[0]), name)


def _likeness(files: Files, old: tuple[Text, Span], place: Source) -> float:
    one, other = (
        Counter(b" ".join(lines).replace(b"(", b" ").split())
        for lines in (old[0].part(old[1]), content(files, place))
    )
    return 2 * (one & other).total() / max(one.total() + other.total(), 1)


def content(files: Files, place: Source | None) -> list[bytes]:
    text = files.text(place.path) if place and place.path else None
    return text.part(span_of(place, text)) if place and text else []


def span_of(place: Source, text: Text) -> Span:
    return (place.lines[0] - 1, place.lines[1]) if place.lines else (0, text.line_count)


def as_cited(files: Files, source: Source) -> tuple[Text, Span] | None:
    """A version of the file that holds what was cited, and where. A stored id proves nothing."""
    path = source.path
    assert path
    text = files.blob(source.blob) if source.blob else None
    if not places(path, text, source):
        # What was cited before it was committed has a blob that git may never have seen.
        commit = last_seen(files, source)
        text = files.at(commit).text(path) if commit else None
    if text is None or not (spans := places(path, text, source)):
        return None
    if source.lines is None:
        return text, (0, text.line_count)
    verdict = None if source.symbol else range_verdict(text, source)
    if verdict and verdict.path:
        return text, span_of(evolve(source, lines=verdict.lines), text)
    return text, nearest(spans, source)


def last_seen(files: Files, source: Source) -> str | None:
    """The latest commit to the cited path after which the content still stood there."""
    path = source.path
    assert path
    if source.fingerprint is None or files.worktree.head is None:
        return None
    options = (f"-{LOOK_BACK}", files.worktree.head, "--", path)
    for commit in files.worktree.git_at_root("rev-list", *options, timeout=GIT_SECONDS):
        then = files.at(commit)
        if source.type == "folder":
            if then.clean_id(path) == source.blob is not None:
                return commit
        elif (text := then.text(path)) and places(path, text, source):
            is_range = source.lines and not source.symbol
            if not is_range or ((verdict := range_verdict(text, source)) and verdict.path):
                return commit
    return None


def known_commit(files: Files, source: Source) -> str | None:
    return last_seen(files, source) or (source.commit if files.since(source.commit).known else None)


def by_diff(old: tuple[Text, Span], new: Text) -> Span | None:
    """The lines that took the place of the old ones."""
    text, span = old
    top = max(span[0] - _WINDOW_LINES, 0)
    window = top, span[1] + _WINDOW_LINES
    start, end = first, last = span[0] - top, span[1] - top
    lines = new.part(window)
    for a1, a2, b1, b2 in edits(text.part(window), lines):
        line_for_line = a2 - a1 == b2 - b1
        if a2 <= start:
            first = start + b2 - a2
        elif a1 <= start and not line_for_line:
            first = b1
        if a1 < end:
            last = end + b2 - a2 if a2 <= end or line_for_line else b2
    while first < last and not lines[first].strip():
        first += 1
    return (top + first, top + last) if first < last else None


def _renamed(files: Files, source: Source) -> str | None:
    """Git's guess at the new name of a file that was also edited."""
    if source.type != "file" or (since := known_commit(files, source)) is None:
        return None
    options = ("--name-status", "-z", "-M", "--diff-filter=R", "--no-relative", since)
    until = () if files.worktree.dirty else (files.worktree.head or "",)
    found = files.worktree.repository.start("diff", *options, *until, "--").wait(GIT_SECONDS)
    fields = found.out.split("\0")
    return dict(zip(fields[1::3], fields[2::3], strict=False)).get(source.path or "")
