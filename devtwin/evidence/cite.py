"""Hashes what a source cites, so that it can be checked later."""

import os
from collections.abc import Iterable
from itertools import islice

from attrs import evolve

from devtwin.evidence.files import Files, is_kin
from devtwin.evidence.lines import Span, Text, digest, numbered
from devtwin.evidence.locate import places
from devtwin.evidence.meaning import cited_code
from devtwin.evidence.ranges import fingerprint_of, range_fingerprint
from devtwin.evidence.syntax.symbols import find_symbol, spans_of
from devtwin.git.worktree import FILE_BYTES
from devtwin.model.checks import check_path
from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.limits import too_large
from devtwin.model.project import is_within
from devtwin.model.source import Fingerprint, Source

_MOST_TWINS = 8
_LINES_FOR_A_PATTERN = 10_000


class Citer:
    def __init__(self, files: Files, folder: str) -> None:
        self._files, self._folder = files, folder
        self._worktree = files.worktree

    def cite(self, place: Source) -> Source:
        """The place with the hashes of what stands there now."""
        path, files, worktree = place.path, self._files, self._worktree
        if not path:
            raise invalid("the whole repository is no source; cite a file or a folder in it")
        check_path(path)
        text = files.text(path)
        folder_digest = None if text else files.folders.digest(path)
        on_disk = worktree.on_disk(path)
        if not (text or folder_digest or on_disk):
            raise _not_found(worktree.repository.root, path)
        is_folder = folder_digest or (on_disk and os.path.isdir(on_disk))
        if is_folder and (place.lines or place.symbol):
            raise invalid(f"{path} is a folder, and has no lines or symbols")
        source = Source("folder" if is_folder else "file", path, None, place.lines, place.symbol)
        if not (text or is_folder) and worktree.sees(path) and is_within(path, self._folder):
            return self._unread(source, path)
        # Not even a hash of an ignored file is shared: a short secret could be guessed from it.
        if not (text or folder_digest) or not is_within(path, self._folder):
            return source
        source = evolve(source, blob=files.clean_id(path), commit=worktree.head)
        if text is None:
            equal = files.since(None).appeared.get(source.blob or "", [])
            twins = _few([other for other in equal if other != path])
            return evolve(source, fingerprint=Fingerprint(folder_digest or "", twins=twins))
        files.list_kin(path)  # Git lists where twins may be while the file is parsed.
        if source.blob is None:
            source = evolve(source, blob=files.blob_id(path))
        if source.symbol:
            source = self._symbol(source, path, text)
        elif source.lines:
            fingerprint = range_fingerprint(source, text, _checked_span(source, text))
            source = evolve(source, fingerprint=fingerprint)
        else:
            source = evolve(source, fingerprint=Fingerprint(text.digest))
        assert source.fingerprint
        fingerprint = evolve(source.fingerprint, twins=self._twins(source, path, text))
        return evolve(source, fingerprint=fingerprint)

    def _unread(self, source: Source, path: str) -> Source:
        """A file too large to read is known by git's hash of it alone."""
        if (blob := self._files.clean_id(path)) is None or source.lines or source.symbol:
            raise too_large(
                f"{path} is unreadable or over {FILE_BYTES >> 20} MiB; "
                "such a file can be cited only whole, and as it is committed"
            )
        fingerprint = Fingerprint(digest(blob.encode()), twins=None)
        return evolve(source, blob=blob, commit=self._worktree.head, fingerprint=fingerprint)

    def _symbol(self, source: Source, path: str, text: Text) -> Source:
        name = find_symbol(path, text, source.symbol or "")
        (span,) = spans_of(path, text, name)
        fingerprint = evolve(fingerprint_of(text, span), code=cited_code(self._files, path, name))
        return evolve(source, lines=numbered(span), symbol=name, fingerprint=fingerprint)

    def _twins(self, source: Source, path: str, text: Text) -> tuple[str, ...] | None:
        first, last = source.lines or (1, min(text.line_count, _LINES_FOR_A_PATTERN))
        line = max(map(bytes.strip, text.part((first - 1, last))), key=len, default=b"")
        # A binary file is searched for by its longest stretch that git can take as a pattern.
        if not (line := max(line[:200].split(b"\0"), key=len)):
            return None
        suspects = self._files.sharing_text(source, os.fsdecode(line))
        kin = (other for other in suspects if is_kin(path, other))
        return _few(other for other in kin if places(other, self._files.text(other), source))


def _few(twins: Iterable[str]) -> tuple[str, ...] | None:
    found = sorted(islice(twins, _MOST_TWINS + 1))
    return tuple(found) if len(found) <= _MOST_TWINS else None


def _checked_span(source: Source, text: Text) -> Span:
    assert source.lines
    first, last = source.lines
    if not 0 < first <= last:
        raise invalid(f"{source} is no range of lines; write the first, then the last, from 1")
    if last > text.line_count:
        raise DevtwinError(
            Code.SOURCE_NOT_FOUND, f"{source} does not exist: the file has {text.line_count} lines"
        )
    return first - 1, last


def _not_found(root: str, path: str) -> DevtwinError:
    from difflib import get_close_matches

    folder, name = os.path.split(path)
    beside = os.listdir(full) if os.path.isdir(full := os.path.join(root, folder)) else []
    if (file := name.partition(":")[0]) in beside:
        advice = f"cite a symbol as {file}#Name, or lines as {file}:10-40"
    elif close := get_close_matches(name, beside, 1, 0.8):
        advice = f"did you mean {os.path.join(folder, close[0])}?"
    else:
        advice = "a source is typed relative to the current folder"
    return DevtwinError(Code.SOURCE_NOT_FOUND, f"{path} does not exist; {advice}")
