"""What became of a stale source, as far as this clone's history tells."""

from difflib import SequenceMatcher, unified_diff

from attrs import evolve, frozen

from devtwin.briefing.freshness.files import Files
from devtwin.briefing.freshness.lines import Span, Text
from devtwin.briefing.freshness.locate import locate, places
from devtwin.briefing.freshness.symbols import find_symbol, symbols_of
from devtwin.model.errors import DevtwinError
from devtwin.model.record import Source

_DIFF_LINES = 400
_COMMITS = 10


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


def explain(files: Files, source: Source) -> SourceChange:
    assert source.path and source.freshness
    now = follow(files, source)
    path = now.path if now and now.path else source.path
    return SourceChange(
        source=str(source),
        freshness=source.freshness,
        now=str(now) if now else None,
        diff=_folder_diff(files, source) if source.type == "folder" else _diff(files, source, now),
        commits=_commits(files, source),
        uncommitted=bool(files.worktree.dirty_below(path)),
    )


def follow(files: Files, source: Source) -> Source | None:
    """Today's place of what was cited, changed or not: by content, by symbol, or by diff."""
    assert source.path
    if source.fingerprint and (verdict := locate(files, source)).path:
        return Source(source.type, verdict.path, None, verdict.lines, source.symbol)
    worktree = files.worktree
    there = worktree.sees(source.path) or worktree.on_disk(source.path)
    if (path := source.path if there else _renamed(files, source)) is None:
        return None
    text = files.text(path)
    if text is None or source.fingerprint is None or source.lines is None:
        return Source(source.type, path, None, source.lines, source.symbol)
    shape, symbols = source.fingerprint.shape, symbols_of(path, text)
    name = source.symbol
    try:
        span = find_symbol(path, symbols, name).span if name else None
    except DevtwinError:
        span = None
    if span is None:
        if (span := _by_diff(files, source, text)) is None:
            return None
        # A renamed function is found by where it stands.
        there_now = (s for s in symbols if text.grown(s.span, shape)[0] == span[0])
        symbol = next(there_now, None) if shape else None
        if name and symbol is None:
            return None
        span, name = symbol.span if symbol else span, name and str(symbol)
    start, end = text.grown(span, shape)
    return Source("file", path, None, (start + 1, end), name)


def cited_text(files: Files, source: Source) -> Text | None:
    """The file as it was cited. A stored blob id counts only if the hashes agree with it."""
    text = files.blob(source.blob) if source.blob else None
    return text if places(text, source) else None


def _by_diff(files: Files, source: Source, new: Text) -> Span | None:
    assert source.lines
    if (old := cited_text(files, source)) is None:
        return None
    start, end = source.lines[0] - 1, source.lines[1]
    edges: list[int] = []
    for tag, a1, a2, b1, b2 in SequenceMatcher(None, old.lines, new.lines).get_opcodes():
        if a1 < end and a2 > start and b1 < b2:
            if tag == "equal" or a2 - a1 == b2 - b1:
                b1, b2 = b1 + max(start - a1, 0), b2 - max(a2 - end, 0)
            edges += [b1, b2]
    return (min(edges), max(edges)) if edges else None


def _renamed(files: Files, source: Source) -> str | None:
    if source.commit is None or source.type != "file":
        return None
    options = ("--name-status", "-z", "-M", "--diff-filter=R", "--no-relative")
    fields = files.worktree.repository.run("diff", *options, source.commit, "--").out.split("\0")
    return dict(zip(fields[1::3], fields[2::3], strict=False)).get(source.path or "")


def _diff(files: Files, source: Source, now: Source | None) -> str | None:
    if (old := cited_text(files, source)) is None:
        return None
    new = files.text(now.path) if now and now.path else None
    if b"\0" in old.data[:8000]:
        return "(binary content differs)"
    before, after = _part(old, source), _part(new, now) if new and now else []
    names = str(source), str(now or "(gone)")
    return _clipped(list(unified_diff(before, after, *names, lineterm="")))


def _part(text: Text, source: Source) -> list[str]:
    first, last = source.lines or (1, len(text.lines))
    return [line.decode(errors="replace") for line in text.lines[first - 1 : last]]


def _folder_diff(files: Files, source: Source) -> str | None:
    if source.commit is None or files.changed_since(source.commit) is None:
        return None
    listed = files.worktree.git_at_root("diff", "--name-status", source.commit, "--", source.path)
    return _clipped(listed)


def _clipped(lines: list[str]) -> str:
    more = [f"({len(lines) - _DIFF_LINES:,} more lines)"] if len(lines) > _DIFF_LINES else []
    return "\n".join(lines[:_DIFF_LINES] + more)


def _commits(files: Files, source: Source) -> tuple[str, ...]:
    worktree = files.worktree
    if source.commit is None or files.changed_since(source.commit) is None:
        return ()
    committed = files.at(worktree.head)
    if locate(committed, source).path:
        return ()
    now = follow(committed, source) or evolve(source, lines=None)
    target = [f"-L{now.lines[0]},{now.lines[1]}:{now.path}"] if now.lines else ["--", now.path]
    options = (f"-{_COMMITS}", "-s", "--no-show-signature", "--format=%h %s (%an, %as)")
    found = worktree.git_at_root("log", *options, f"{source.commit}..HEAD", *target)
    return tuple(filter(None, found))
