"""What became of a source, as far as this clone's history tells."""

import re
from collections.abc import Iterator
from functools import cached_property

from devtwin.evidence import meaning
from devtwin.evidence.blame import causes
from devtwin.evidence.files import Files
from devtwin.evidence.hunks import Version, diff_of, narrowed, shortened
from devtwin.evidence.lines import Span, Text, is_binary
from devtwin.evidence.syntax.reading import alike
from devtwin.evidence.syntax.symbols import extents, spans_of, tree_of
from devtwin.evidence.syntax.tokens import Reader
from devtwin.evidence.tracing import as_cited, by_diff, follow, known_commit, span_of
from devtwin.evidence.uses import Definition, Uses
from devtwin.model.project import is_within
from devtwin.model.source import Remark, RemarkKind, Source
from devtwin.model.values import frozen

_DIFF_LINES = 400
# A longer stretch is compared line by line, and one longer still is not compared.
_MOST_TOKENISED_LINES = 5_000
_MOST_COMPARED_LINES = 500_000
# Of a class that reaches much further than the lines in question, only some members are read.
_MOST_BYTES_BEYOND = 2_000
_HOLDS_STATEMENTS = "class|block$|body|declaration_list|namespace|module|impl_item"
_GONE = Version("(gone)", Text(b""), (0, 0))
_NOT_YET = _GONE._replace(title="(new)")


@frozen
class SourceChange:
    source: str
    freshness: str
    #: Where the changed content is now, if that is known.
    now: str | None
    #: None where this clone lacks the content that was cited.
    diff: str | None
    #: Those that made a difference to it, newest first.
    commits: tuple[str, ...]
    uncommitted: bool
    remarks: tuple[Remark, ...] = ()

    @property
    def cause(self) -> str | None:
        """The commit that made it stale."""
        return self.commits[-1] if self.commits else None

    @property
    def types_only(self) -> bool:
        return any(remark.kind == RemarkKind.TYPES for remark in self.remarks)


def explain(files: Files, source: Source, folder: str) -> SourceChange:
    """Of a source that is labelled as stale."""
    assert source.path and source.freshness
    now = follow(files, source)
    if not all(is_within(each.path or "", folder) for each in (source, now) if each):
        # A record must not be a way to read another project's files.
        return SourceChange(str(source), source.freshness, None, "", (), uncommitted=False)
    kind = _Folder if source.type == "folder" else _Symbol if source.symbol else _Content
    change = kind(files, source, now, folder)
    committed = files.at(files.worktree.head)
    diff, is_dirty = change.diff(), any(map(files.worktree.dirty_below, change.paths))
    at_head = change.state_in(committed)
    commits: tuple[str, ...] = ()
    if at_head != change.cited and source.fingerprint:
        commits = causes(committed, change.paths, source.commit, change.state_in, change.cited)
    return SourceChange(
        source=str(source),
        freshness=source.freshness,
        now=str(now) if now else None,
        diff=None if diff is None else shortened("\n".join(diff), _DIFF_LINES),
        commits=commits,
        uncommitted=is_dirty and change.state_in(files) != at_head,
        remarks=source.remarks,
    )


def content_today(files: Files, source: Source) -> object:
    """Differs whenever a record that was revalidated now would go stale. A diff shows less."""
    if (now := follow(files, source)) is None or now.path is None:
        return None
    if (text := files.text(now.path)) is None:
        return files.folders.digest(now.path) or files.clean_id(now.path)
    if code := now.symbol and meaning.cited_code(files, now.path, now.symbol):
        return code.tokens[:16], [(name, value[:16]) for name, value in code.constants]
    return text.digest_of(span_of(now, text))


class _Content:
    """A whole file or a range of lines, then and now."""

    def __init__(self, files: Files, source: Source, now: Source | None, folder: str) -> None:
        self.files, self.source, self.now, self.folder = files, source, now, folder
        self.homes = list(dict.fromkeys(each.path for each in (now, source) if each and each.path))

    @property
    def paths(self) -> list[str]:
        """The files that bear on it."""
        return self.homes

    @cached_property
    def old(self) -> tuple[Text, Span] | None:
        return as_cited(self.files, self.source)

    @cached_property
    def cited(self) -> object:
        return self.source.fingerprint.digest if self.source.fingerprint else ""

    def state_in(self, files: Files) -> object:
        """Something that differs between two checkouts if, and only if, the content does."""
        text = next(filter(None, map(files.text, self.homes)), None)
        if text is None or self.source.lines is None or self.old is None:
            return text and text.digest
        if (span := by_diff(self.old, text)) is None:
            return self.cited if self.source.fingerprint and text.matches(self.source) else None
        named = (each for each in extents(self.homes[0], text, span) if span[0] <= each.named_at)
        fingerprint = self.source.fingerprint
        whole = [each.span for each in named if fingerprint and each.depth == fingerprint.depth]
        return text.digest_of((span[0], max([span[1], *(end for _, end in whole)])))

    def diff(self) -> list[str] | None:
        if self.old is None:
            return None
        if is_binary(self.old[0].data):
            return ["(binary content differs)"]
        text = self.files.text(self.now.path) if self.now and self.now.path else None
        old = Version(str(self.source), *self.old)
        new = Version(str(self.now), text, span_of(self.now, text)) if self.now and text else _GONE
        if max(end - start for start, end in (old.span, new.span)) > _MOST_COMPARED_LINES:
            return ["(too long to compare)"]
        old, new = narrowed(old, new)
        return diff_of(_with_code(old, self.source), _with_code(new, self.now))


class _Folder(_Content):
    @cached_property
    def cited(self) -> object:
        return self.source.blob or ""

    def state_in(self, files: Files) -> object:
        return files.clean_id(self.homes[-1])

    def diff(self) -> list[str] | None:
        if (since := known_commit(self.files, self.source)) is None:
            return None
        git, path = self.files.worktree.git_at_root, self.source.path
        listed = git("diff", "--name-status", since, "--", path)
        listed += [f"A\t{new}" for new in git("ls-files", "-o", "--exclude-standard", "--", path)]
        return [line.replace("\t", " ") for line in listed]


class _Symbol(_Content):
    """With the constants that the source's remarks name."""

    @cached_property
    def _symbol(self) -> Definition:
        return Definition(self.source.path or "", self.source.symbol or "")

    @cached_property
    def _today(self) -> Definition | None:
        now = self.now
        return Definition(now.path, now.symbol) if now and now.path and now.symbol else None

    @cached_property
    def _then(self) -> Uses | None:
        return meaning.as_cited(self.files, self.source, self.old[0]) if self.old else None

    @cached_property
    def _uses(self) -> Uses:
        return meaning.uses_of(self.files, self.source)

    @cached_property
    def _constants(self) -> list[str]:
        """Those that changed, by the names that the code has for them."""
        names = {each.name for each in self.source.remarks if each.kind == RemarkKind.CONSTANT}
        reading = self._uses.reading(self._today) if names and self._today else None
        used = reading.beginnings if reading else ()
        return [name for name in used if meaning.plainly(name) in names]

    @property
    def paths(self) -> list[str]:
        # Reading the constants finds the files that they come from today.
        self.state_in(self.files, self._uses)
        imports = self.source.imports if self._constants else {}
        return list(dict.fromkeys([*self.homes, *imports, *sorted(self._uses.files)]))

    @cached_property
    def cited(self) -> object:
        if self._then and (state := self._state(self._then, self._symbol)):
            return state
        return self.source.fingerprint.digest if self.source.fingerprint else ""

    def state_in(self, files: Files, uses: Uses | None = None) -> object:
        uses = uses or meaning.uses_of(files, self.source)
        names = dict.fromkeys(each.name for each in (self._symbol, self._today) if each)
        for symbol in (Definition(path, name) for path in self.homes for name in names):
            if state := self._state(uses, symbol):
                return state
            # A section of Markdown.
            if (text := files.text(symbol.path)) and (
                spans := spans_of(symbol.path, text, symbol.name)
            ):
                digests = [text.digest_of(span) for span in spans]
                return self.cited if self.cited in digests else digests[0]
        return None

    def _state(self, uses: Uses, symbol: Definition) -> list[str | None] | None:
        if (reading := uses.reading(symbol)) is None:
            return None
        if self.now is None:
            # Of what is gone, only its going matters.
            return ["there"]
        only_types = Remark(RemarkKind.TYPES) in self.source.remarks
        own = reading.typed if only_types else reading.untyped
        digests = [own, *(uses.value(symbol, name) for name in self._constants)]
        return [symbol.name, *(digest and digest[:16] for digest in digests)]

    def diff(self) -> list[str] | None:
        then, today = self._then, self._today
        old = then and _declared(then, self._symbol)
        new = today and _declared(self._uses, today)
        if not (then and today and old and new):
            return super().diff()
        others = [line for pair in self._changed_constants(then, today) for line in diff_of(*pair)]
        return diff_of(old, new, or_text=not self._constants) + others

    def _changed_constants(
        self, then: Uses, today: Definition
    ) -> Iterator[tuple[Version, Version]]:
        """Both versions of each constant that differs."""
        code = self.source.fingerprint and self.source.fingerprint.code
        stored = dict(code.constants) if code else {}
        before: list[Definition] = []
        after: list[Definition] = []
        for name in self._constants:
            # A stored blob id must not bring in a file that the record did not hash.
            if name not in stored or alike(stored[name], then.value(self._symbol, name)):
                before += then.constants(self._symbol, name)
                after += self._uses.constants(today, name)
        by_name = {each.name: each for each in after}
        pairs: list[tuple[Definition | None, Definition | None]] = []
        for each in dict.fromkeys(before):
            new = each if each in after else by_name.get(each.name)
            pairs.append((each, new or (after[0] if each == before[0] and after else None)))
        paired = {new for _, new in pairs}
        pairs += ((None, new) for new in by_name.values() if new not in paired)
        for old, new in pairs:
            if all(is_within(each.path, self.folder) for each in (old, new) if each):
                was, now = (
                    each and uses.reading(each, self._uses.depth_for(today))
                    for uses, each in ((then, old), (self._uses, new))
                )
                if not (was and now and alike(was.untyped, now.untyped)):
                    yield (
                        (old and _declared(then, old)) or _NOT_YET,
                        (new and _declared(self._uses, new)) or _GONE,
                    )


def _declared(uses: Uses, symbol: Definition) -> Version | None:
    if (reading := uses.reading(symbol)) is None:
        return None
    tree, tokens = reading.tree, reading.tokens
    span = tree.span(min(t.start for t in tokens), max(t.end for t in tokens)) if tokens else (0, 0)
    title = f"{symbol.path}#{symbol.name}"
    return Version(title, Text(tree.data), span, (tree, tokens), reading.conditions)


def _with_code(version: Version, place: Source | None) -> Version:
    text, (first, last) = version.text, version.span
    is_short = last - first <= _MOST_TOKENISED_LINES and last <= text.line_count
    if not (place and is_short and (tree := tree_of(place.path or "", text))):
        return version
    start, end = tree.line_starts[first], min(tree.line_starts[last], len(tree.data))
    reader, pending = Reader(tree), tree.root.children[::-1]
    while pending:
        if (node := pending.pop()).start_byte < end and start < node.end_byte:
            beyond = max(start - node.start_byte, node.end_byte - end)
            if beyond > _MOST_BYTES_BEYOND and re.search(_HOLDS_STATEMENTS, node.type):
                pending += node.children[::-1]
            else:
                reader.read(node)
    return version._replace(code=(tree, reader.tokens))
