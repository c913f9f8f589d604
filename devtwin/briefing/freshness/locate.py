"""Where a source's content stands now, if it still does. In doubt, it does not."""

from typing import NamedTuple

from devtwin.briefing.freshness.files import Files
from devtwin.briefing.freshness.lines import Span, Text
from devtwin.model.record import Source

# A search for moved content gives up after reading this much, and the source is stale.
_SEARCH_BYTES = 32 * 1024 * 1024


class Verdict(NamedTuple):
    label: str
    path: str | None = None
    #: First and last line, counted from one.
    lines: tuple[int, int] | None = None


MISSING = Verdict("source-missing")
CHANGED = Verdict("needs-revalidation")
UNBOUND = Verdict("unbound-source")


def locate(files: Files, source: Source) -> Verdict:
    path, marks = source.path, source.fingerprint
    assert path and marks
    if source.blob and files.clean_id(path) == source.blob:
        return Verdict("current", path, source.lines)
    if source.type == "folder":
        found = files.folder_digest(path, source)
        if found is None:
            return _renamed(files, source) or MISSING
        return Verdict("current", path) if found == marks.digest else CHANGED
    text = files.text(path)
    if text is None:
        return _renamed(files, source) or _moved(files, source) or MISSING
    spans = places(text, source)
    if len(spans) >= marks.copies:
        first = source.lines[0] if source.lines else 0
        return _current(source, path, min(spans, key=lambda span: abs(span[0] + 1 - first)))
    if spans or _edited_in_place(text, source):
        return CHANGED
    return _moved(files, source) or CHANGED


def places(text: Text | None, source: Source) -> list[Span]:
    """Where the text holds the cited content. For a whole file that is one empty span."""
    marks = source.fingerprint
    if text is None or marks is None:
        return []
    if source.lines is None:
        return [(0, 0)] if text.digest == marks.digest else []
    return text.matches(marks, source.lines[1] - source.lines[0] + 1)


def _current(source: Source, path: str, span: Span) -> Verdict:
    return Verdict("current", path, (span[0] + 1, span[1]) if source.lines else None)


def _edited_in_place(text: Text, source: Source) -> bool:
    """If so, a copy of the old lines elsewhere is a backup and not a move."""
    assert source.fingerprint
    if source.symbol:
        return text.declares(source.symbol, source.fingerprint.shape)
    return source.lines is None or source.fingerprint.anchor in text.checksums


def _renamed(files: Files, source: Source) -> Verdict | None:
    """The one place where the very same blob or tree has appeared since it was cited."""
    assert source.fingerprint
    if source.fingerprint.twins != ():
        return None
    changed = files.changed_since(source.commit) or {}
    same = [path for path, entry in changed.items() if entry.id == source.blob]
    if len(same) == 1 and files.clean_id(same[0]):
        return Verdict("current", same[0], source.lines)
    return None


def _moved(files: Files, source: Source) -> Verdict | None:
    assert source.path and source.fingerprint
    twins = source.fingerprint.twins
    # Were a twin gone, the copy that turns up could be that twin and not what was cited.
    if twins is None or not all(places(files.text(twin), source) for twin in twins):
        return None
    found, read = [], 0
    for path in files.kin(source.path, source.commit):
        if path not in twins and (text := files.text(path)):
            if (read := read + len(text.data)) > _SEARCH_BYTES:
                return None
            found += [(path, span) for span in places(text, source)]
    homes = {path for path, _ in found}
    if len(homes) == 1 and len(found) == source.fingerprint.copies:
        return _current(source, *found[0])
    return None
