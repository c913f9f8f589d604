"""What became of a stale source, as far as this clone's history tells."""

from itertools import islice

from attrs import frozen

from devtwin.evidence.diff import edits, hunks
from devtwin.evidence.files import Files
from devtwin.evidence.lines import Span, Text, is_binary
from devtwin.evidence.locate import in_place, locate, places
from devtwin.evidence.symbols import Symbol, find_symbol, symbols_of
from devtwin.model.errors import DevtwinError
from devtwin.model.project import is_within
from devtwin.model.source import Source

_DIFF_LINES = 400
_COMMITS = 10
# How many of a file's latest commits are searched for the content that was cited.
_LOOK_BACK = 100
_GIT_SECONDS = 10


@frozen
class SourceChange:
    source: str
    freshness: str
    #: Where the changed content is now, if that is known.
    now: str | None
    #: None where this clone lacks the content that was cited.
    diff: str | None
    commits: tuple[str, ...]
    uncommitted: bool


def explain(files: Files, source: Source, folder: str) -> SourceChange:
    assert source.path and source.freshness
    now = follow(files, source)
    if not all(is_within(each.path or "", folder) for each in (source, now) if each):
        # A record must not be a way to read another project's files.
        return SourceChange(str(source), source.freshness, None, "", (), uncommitted=False)
    path = now.path if now and now.path else source.path
    committed = files.at(files.worktree.head)
    stands_at_head = bool(source.fingerprint and locate(committed, source).path)
    differs_from_head = source.type == "folder" or _content(files, now) != _content(
        committed, follow(committed, source)
    )
    return SourceChange(
        source=str(source),
        freshness=source.freshness,
        now=str(now) if now else None,
        diff=_folder_diff(files, source) if source.type == "folder" else _diff(files, source, now),
        commits=() if stands_at_head else _commits(committed, source),
        uncommitted=bool(files.worktree.dirty_below(path))
        and (stands_at_head or differs_from_head),
    )


def follow(files: Files, source: Source) -> Source | None:
    """Today's place of what was cited, changed or not: by content, by symbol, or by diff."""
    assert source.path
    if source.fingerprint and (verdict := locate(files, source)).path:
        return Source(source.type, verdict.path, None, verdict.lines, source.symbol)
    worktree = files.worktree
    is_ignored = source.path not in worktree.dirty and not source.fingerprint
    there = worktree.sees(source.path) or (is_ignored and worktree.on_disk(source.path))
    if (path := source.path if there else _renamed(files, source)) is None:
        return None
    text = files.text(path)
    if text is None or source.fingerprint is None or source.lines is None:
        return Source(source.type, path, None, source.lines, source.symbol)
    shape = source.fingerprint.shape
    symbols = (symbols_of(path, text) or []) if source.symbol else []
    symbol = _named(path, symbols, source.symbol)
    span = symbol.span if symbol else _by_diff(files, source, text)
    if span is None:
        return None
    if source.symbol and shape:
        if symbol is None and (symbol := _successor(files, source, text, symbols, span)) is None:
            return None
        span = text.outline(shape).grown(symbol.span)
    elif shape and source.fingerprint.depth is not None:
        outline = text.outline(shape)
        start = outline.grown(span)[0] if source.fingerprint.whole else span[0]
        span = start, outline.end(span[1], source.fingerprint.depth)
    # A name that is no longer the only one of its kind cannot be cited, but its lines can.
    name = str(symbol) if symbol and _named(path, symbols, str(symbol)) else None
    return Source("file", path, None, (span[0] + 1, span[1]), name)


def _named(path: str, symbols: list[Symbol], name: str | None) -> Symbol | None:
    try:
        found = find_symbol(path, symbols, name) if name else None
    except DevtwinError:
        return None
    # When `load` is deleted, `Cache.load` is not what became of it.
    return found if str(found) == name else None


def _successor(
    files: Files, source: Source, text: Text, symbols: list[Symbol], span: Span
) -> Symbol | None:
    """A renamed symbol is known by where it stands. One that only moved up is another."""
    old = _as_cited(files, source)
    assert old and source.path and source.fingerprint and source.fingerprint.shape
    outline = text.outline(source.fingerprint.shape)
    others = {str(symbol) for symbol in symbols_of(source.path, old[0]) or ()} - {source.symbol}
    near = (s for s in symbols if span[0] <= s.span[0] < span[1] and str(s) not in others)
    return next((s for s in islice(near, 8) if outline.grown(s.span)[0] <= span[0] + 1), None)


def _as_cited(files: Files, source: Source) -> tuple[Text, Span] | None:
    """A version of the file that holds what was cited, and where. A stored id proves nothing."""
    assert source.path
    text = files.blob(source.blob) if source.blob else None
    if not places(text, source):
        # What was cited before it was committed has a blob that git may never have seen.
        commit = _last_seen(files, source)
        text = files.at(commit).text(source.path) if commit else None
    if text is None or not (spans := places(text, source)):
        return None
    if source.lines is None:
        return text, (0, len(text.lines))
    verdict = in_place(text, source)
    lines = verdict.lines if verdict and verdict.path else None
    return text, (lines[0] - 1, lines[1]) if lines else spans[0]


def _last_seen(files: Files, source: Source) -> str | None:
    """The latest commit to the cited path after which the content still stood there."""
    assert source.path
    if source.fingerprint is None or files.worktree.head is None:
        return None
    options = (f"-{_LOOK_BACK}", files.worktree.head, "--", source.path)
    for commit in files.worktree.git_at_root("rev-list", *options, timeout=_GIT_SECONDS):
        then = files.at(commit)
        if source.type == "folder":
            if then.clean_id(source.path) == source.blob is not None:
                return commit
        elif (text := then.text(source.path)) and (verdict := in_place(text, source)):
            if verdict.path:
                return commit
    return None


def _by_diff(files: Files, source: Source, new: Text) -> Span | None:
    if (old := _as_cited(files, source)) is None:
        return None
    start, end = first, last = old[1]
    for a1, a2, b1, b2 in edits(old[0].lines, new.lines):
        line_for_line = a2 - a1 == b2 - b1
        if a2 <= start:
            first = start + b2 - a2
        elif a1 <= start and not line_for_line:
            first = b1
        if a1 < end:
            last = end + b2 - a2 if a2 <= end or line_for_line else b2
    while first < last and not new.lines[first].strip():
        first += 1
    return (first, last) if first < last else None


def _renamed(files: Files, source: Source) -> str | None:
    """Git's guess at the new name of a file that was also edited."""
    if source.type != "file" or (since := _known_commit(files, source)) is None:
        return None
    options = ("--name-status", "-z", "-M", "--diff-filter=R", "--no-relative", since)
    until = () if files.worktree.dirty else (files.worktree.head or "",)
    found = files.worktree.repository.start("diff", *options, *until, "--").wait(_GIT_SECONDS)
    fields = found.out.split("\0")
    return dict(zip(fields[1::3], fields[2::3], strict=False)).get(source.path or "")


def _known_commit(files: Files, source: Source) -> str | None:
    return _last_seen(files, source) or (
        source.commit if files.since(source.commit).known else None
    )


def _content(files: Files, now: Source | None) -> list[bytes]:
    text = files.text(now.path) if now and now.path else None
    if text is None or now is None:
        return []
    return text.lines[now.lines[0] - 1 : now.lines[1]] if now.lines else text.lines


def _diff(files: Files, source: Source, now: Source | None) -> str | None:
    if (old := _as_cited(files, source)) is None:
        return None
    text, (start, end) = old
    if is_binary(text.data):
        return "(binary content differs)"
    first = now.lines[0] if now and now.lines else 1
    lines = list(hunks(text.lines[start:end], _content(files, now), start + 1, first))
    return _clipped([f"--- {source}", f"+++ {now or '(gone)'}", *lines]) if lines else ""


def _folder_diff(files: Files, source: Source) -> str | None:
    assert source.path
    if (since := _known_commit(files, source)) is None:
        return None
    worktree = files.worktree
    listed = worktree.git_at_root("diff", "--name-status", since, "--", source.path)
    listed += [
        f"A\t{path}"
        for path in worktree.git_at_root("ls-files", "-o", "--exclude-standard", "--", source.path)
    ]
    return _clipped([line.replace("\t", " ") for line in listed])


def _clipped(lines: list[str]) -> str:
    more = [f"({len(lines) - _DIFF_LINES:,} more lines)"] if len(lines) > _DIFF_LINES else []
    return "\n".join(lines[:_DIFF_LINES] + more)


def _commits(committed: Files, source: Source) -> tuple[str, ...]:
    if (since := _known_commit(committed, source)) is None:
        return ()
    now = follow(committed, source)
    options = (f"-{_COMMITS}", "-s", "--no-show-signature", "--format=%h %s (%an, %as)")

    def log(*target: str | None) -> list[str]:
        arguments = ("log", *options, f"{since}..HEAD", *target)
        return list(filter(None, committed.worktree.git_at_root(*arguments, timeout=_GIT_SECONDS)))

    if now and now.lines and (found := log(f"-L{now.lines[0]},{now.lines[1]}:{now.path}")):
        return tuple(found)
    # Lines that are gone have no history. The first commit after they last stood took them.
    found = log("--", source.path, now.path if now else None)
    return tuple(found[-1:] if source.lines and len(found) < _COMMITS else found)
