"""Hashes what a source cites, so that it can be checked later."""

import os
from zlib import crc32

from attrs import evolve

from devtwin.briefing.freshness.files import Files, is_kin
from devtwin.briefing.freshness.lines import Span, Text
from devtwin.briefing.freshness.locate import places
from devtwin.briefing.freshness.symbols import Symbol, find_symbol, shape_of, symbols_of
from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.events import check_path
from devtwin.model.project import is_within
from devtwin.model.record import Fingerprint, Source

_MOST_TWINS = 8
# One `git grep` beats reading every file, until there are this many sources to look for.
_MOST_GREPS = 8


class Citer:
    def __init__(self, files: Files, folder: str) -> None:
        self._files, self._folder = files, folder
        self._worktree = files.worktree
        self._symbols: dict[str, list[Symbol]] = {}
        self._greps = 0
        self._index: dict[int | str, set[str]] = {}
        self._indexed: set[str] = set()
        self._indexed_for: set[str] = set()

    def cite(self, place: Source) -> Source:
        """The place with the hashes of what stands there now."""
        path, files, worktree = place.path, self._files, self._worktree
        if not path:
            raise invalid("the whole repository is no source; cite a file or a folder in it")
        check_path(path)
        text = files.text(path)
        folder_digest = None if text else files.folder_digest(path)
        on_disk = worktree.on_disk(path)
        if not (text or folder_digest or on_disk):
            raise DevtwinError(
                "SOURCE_NOT_FOUND",
                f"{path} does not exist; a source is typed relative to the current folder",
            )
        is_folder = folder_digest or (on_disk and os.path.isdir(on_disk))
        if is_folder and (place.lines or place.symbol):
            raise invalid(f"{path} is a folder, and has no lines or symbols")
        source = Source("folder" if is_folder else "file", path, None, place.lines, place.symbol)
        # Not even a hash of an ignored file is shared: a short secret could be guessed from it.
        if not (text or folder_digest) or not is_within(path, self._folder):
            return source
        source = evolve(source, blob=files.clean_id(path), commit=worktree.head)
        if text is None:
            return evolve(source, fingerprint=Fingerprint(folder_digest or ""))
        if source.blob is None:
            source = evolve(source, blob=worktree.objects.blob_id(text.data))
        if source.lines or source.symbol:
            source = self._span(source, path, text)
        else:
            source = evolve(source, fingerprint=Fingerprint(text.digest))
        assert source.fingerprint
        marks = evolve(source.fingerprint, twins=self._twins(source, path, text))
        return evolve(source, fingerprint=marks)

    def symbols(self, path: str, text: Text) -> list[Symbol]:
        if path not in self._symbols:
            self._symbols[path] = symbols_of(path, text)
        return self._symbols[path]

    def _span(self, source: Source, path: str, text: Text) -> Source:
        symbols, shape, name = self.symbols(path, text), shape_of(path), None
        symbol: Symbol | None
        if source.symbol:
            symbol = find_symbol(path, symbols, source.symbol)
            span, name = text.grown(symbol.span, shape), str(symbol)
        else:
            span = _checked_span(source, text)
            # Lines that are exactly one function go stale when it grows, as that symbol would.
            ending_there = (s for s in symbols if s.span[1] == span[1])
            symbol = next((s for s in ending_there if text.grown(s.span, shape) == span), None)
        parent = symbol.names[-2] if name and symbol and len(symbol.names) > 1 else None
        anchor = text.longest(span)
        marks = Fingerprint(
            text.digest_of(span),
            anchor=crc32(text.lines[anchor]),
            offset=anchor - span[0],
            shape=shape if symbol else None,
            within=parent if parent and text.is_within(span, parent) else None,
        )
        marks = evolve(marks, copies=max(len(text.matches(marks, span[1] - span[0])), 1))
        return evolve(source, lines=(span[0] + 1, span[1]), symbol=name, fingerprint=marks)

    def _twins(self, source: Source, path: str, text: Text) -> tuple[str, ...] | None:
        first, last = source.lines or (1, len(text.lines))
        line = text.lines[text.longest((first - 1, last))].strip()[:200] if text.lines else b""
        if not line:
            return None
        self._greps += 1
        if self._greps <= _MOST_GREPS and b"\0" not in line:
            stem, ending = os.path.splitext(os.path.basename(path))
            suspects = self._worktree.files_containing(os.fsdecode(line), [ending, stem + "*"])
        else:
            suspects = self._indexed_suspects(source, path)
        twins = []
        for other in suspects:
            if is_kin(path, other) and places(self._files.text(other), source):
                twins.append(other)
                if len(twins) > _MOST_TWINS:
                    return None
        return tuple(sorted(twins))

    def _indexed_suspects(self, source: Source, path: str) -> list[str]:
        if path not in self._indexed_for:
            self._indexed_for.add(path)
            for other in {path, *self._files.kin(path)} - self._indexed:
                self._indexed.add(other)
                if text := self._files.text(other):
                    marks: list[int | str] = [text.digest, *text.checksums]
                    for mark in marks:
                        self._index.setdefault(mark, set()).add(other)
        assert source.fingerprint
        anchor = source.fingerprint.anchor
        return sorted(self._index.get(source.fingerprint.digest if anchor is None else anchor, ()))


def _checked_span(source: Source, text: Text) -> Span:
    assert source.lines
    first, last = source.lines
    if not 0 < first <= last:
        raise invalid(f"{source} is no range of lines; write the first, then the last, from 1")
    if last > len(text.lines):
        raise DevtwinError(
            "SOURCE_NOT_FOUND", f"{source} does not exist: the file has {len(text.lines)} lines"
        )
    return first - 1, last
