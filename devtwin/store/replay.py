"""Carries a purge over to writes that were made without knowing of it.

An offline clone's edit or revalidation may copy the erased text. The text is stored nowhere, but
such a write always arrives together with the file that it was copied from, and comparing that
file with its replacement shows what was erased.
"""

from collections.abc import Callable, Collection, Mapping

from devtwin.store import layout
from devtwin.store.redaction import (
    SHORTEST,
    Rewriter,
    Scrub,
    common_to,
    erased_strings,
    events_in,
    fields,
    hash_of,
    occurrences,
    without_text,
)
from devtwin.store.tombstones import Erased, Tombstone, tombstone_files

# A shorter line of an erased text is too likely to have been written anew.
_SHORTEST_LINE = 8


def replay(
    files: Mapping[str, bytes],
    erased: Erased,
    unaware: Mapping[str, Collection[str]],
    rewriting: Callable[[Mapping[str, bytes]], Rewriter] = Rewriter,
) -> dict[str, bytes]:
    """The files to add, tombstones included. `erased` learns of those.

    `unaware` has, for some tombstones, the paths that were written without knowing of them.
    """
    originals = Rewriter(files)
    rewriter = rewriting({path: data for path, data in files.items() if path not in erased})
    for name, paths in sorted(each for each in unaware.items() if each[1]):
        lost = _Lost(erased, originals)
        lost.learn(erased.tombstones[name])
        rewriter.scrub([rewriter.latest(path) for path in paths], lost.scrub_for)

    def standing(path: str) -> set[str]:
        heirs = (rewriter.latest(heir) for heir in erased.replacements(path))
        return {heir for heir in heirs if heir in rewriter.files}

    contents = sorted(path for path in erased if path.startswith("records/"))
    for path in contents:
        rewriter.unite(standing(path))
    heirs = {path: standing(path) for path in contents}
    heirs |= {p: {rewriter.latest(p)} for p in rewriter.gone if p.startswith("records/")}
    rewriter.rename_contents({hash_of(p): hash_of(min(new)) for p, new in heirs.items() if new})
    for path in sorted(path for path in erased if not path.startswith("records/")):
        rewriter.unite(standing(path))
    tombstones = tombstone_files(rewriter.finish())
    erased.add(tombstones.items(), rewriter.aliases)
    return {
        path: data for path, data in rewriter.written.items() if path not in erased
    } | tombstones


def pair_replacements(files: Mapping[str, bytes], erased: Erased) -> None:
    """Clones that withhold one file's hash each give it another alias. Tell `erased` of those."""
    replaced: dict[str, set[str]] = {}
    for path in erased:
        for heir in erased.replacements(path):
            replaced.setdefault(heir, set()).add(path)
    reader, alike = Rewriter(files), dict[bytes, list[str]]()
    for path in filter(layout.is_entry, replaced):
        if entry := reader.parsed(path):
            alike.setdefault(without_text(entry), []).append(path)
    for entries in (each for each in alike.values() if each[1:]):
        # Where the entries name contents, those replace one content too.
        texts = zip(*(fields(reader.parsed(path)) for path in entries), strict=False)
        contents = ({layout.record_path(text) for _, text in each} for each in texts)
        for heirs in (replaced.keys() & each for each in (entries, *contents)):
            for path in set().union(*(replaced[heir] for heir in heirs)):
                erased.add_replacements(path, heirs)


class _Lost:
    """The text that a purge took, held in memory for as long as the replay takes."""

    def __init__(self, erased: Erased, files: Rewriter) -> None:
        self._erased, self._files = erased, files
        self._whole = {item for each in erased.tombstones.values() for item in each.items}
        self._anywhere: set[str] = set()
        self._of_item: dict[str, set[str]] = {}
        self._scrubs: dict[frozenset[str], Scrub] = {}

    def learn(self, tombstone: Tombstone) -> None:
        files = self._files
        owners = files.owners(self._versions(tombstone.files)) if self._whole else {}
        for path in tombstone.files:
            heirs = list(filter(None, map(files.parsed, self._erased.replacements(path))))
            # Where another purge took the original, its replacement still holds this one's text.
            for before in filter(None, [files.parsed(path), *heirs] if heirs else ()):
                after = common_to(heirs)
                if path.startswith("records/"):
                    of_each = (owners.get(hash_of(each), ()) for each in self._versions([path]))
                    self._compare(before, after, set().union(*of_each))
                    continue
                self._compare(before.get("actor"), after.get("actor"), set())
                for old, new in zip(events_in(before), events_in(after), strict=False):
                    self._compare(old, new, {str(old.get(key)) for key in ("id", "comment")})

    def _versions(self, paths: Collection[str]) -> list[str]:
        return [each for path in paths for each in (path, *self._erased.replacements(path))]

    def _compare(self, before: object, after: object, items: set[str]) -> None:
        pairs = zip(fields(before), fields(after), strict=False)
        texts = [each for (_, a), (_, b) in pairs if a != b for each in erased_strings(a, b)]
        if items & self._whole:
            for item in items - {"None"}:
                self._of_item.setdefault(item, set()).update(texts)
        else:
            self._anywhere.update(text for text in texts if len(text) >= SHORTEST)

    def scrub_for(self, about: Collection[str]) -> Scrub:
        """An item's text is erased from its own later events, and from its successors."""
        items = frozenset({each.removeprefix("after ") for each in about} & self._of_item.keys())
        if items not in self._scrubs:
            texts = {text for item in items for text in self._of_item[item]}
            lines = {line.strip() for text in texts for line in (text, *text.splitlines())}
            strings = self._anywhere | {line for line in lines if len(line) >= _SHORTEST_LINE}
            self._scrubs[items] = occurrences(strings, texts)
        return self._scrubs[items]
