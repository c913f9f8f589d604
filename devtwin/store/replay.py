"""Carries a purge over to writes that were made without knowing of it.

An offline clone's edit or revalidation may copy the erased text. The text is stored nowhere, but
such a write always arrives together with the file that it was copied from, and comparing that
file with its replacement shows what was erased.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from devtwin.model.events.erase import MARK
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
    item_of,
    occurrences,
    without_text,
)
from devtwin.store.tombstones import Erased, Tombstone, tombstone_files

# A shorter line of an erased text is too likely to have been written anew.
_SHORTEST_LINE = 8
_IMPORTED = ("title", "body", "text")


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
    _erase_from_repeats(rewriter, {each for path in erased for each in standing(path)})
    tombstones = tombstone_files(rewriter.finish())
    erased.add(tombstones.items(), rewriter.aliases)
    return {
        path: data for path, data in rewriter.written.items() if path not in erased
    } | tombstones


def _erase_from_repeats(rewriter: Rewriter, replacements: Collection[str]) -> None:
    """Two clones that import one thing each write it, and neither may ever have the other's."""
    versions: dict[tuple[str, ...], set[str]] = {}
    purged: set[tuple[str, ...]] = set()
    for path, data in rewriter.files.items():
        if layout.is_entry(path) and re.search(rb'"via": ?"(import|onboard)', data):
            for place, text in _imported_texts(rewriter, rewriter.parsed(path) or {}):
                versions.setdefault(place, set()).add(text)
                purged.update([place] if path in replacements and MARK in text else ())
    left: dict[str, dict[str, str]] = {}
    for place in (each for each in sorted(purged) if len(versions[each]) > 1):
        item, field = place[:2]
        common = common_to({field: text} for text in sorted(versions[place]))[field]
        left.setdefault(item, {}).update(dict.fromkeys(versions[place], common))

    def scrub_for(about: Collection[str]) -> Scrub | None:
        new = {old: text for item in about for old, text in left.get(item, {}).items()}
        return (
            (lambda key, text, mark: new.get(text, text) if key in _IMPORTED else text)
            if new
            else None
        )

    if left:
        rewriter.scrub(rewriter.files, scrub_for)


def _imported_texts(
    rewriter: Rewriter, entry: Mapping[str, Any]
) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each with its item, its field, and what else the same event has in every clone."""
    added = set()
    for event in events_in(entry):
        item, kind = str(event.get("comment") or item_of(event)), event.get("type")
        when = event.get("at") if kind == "task.edit" else None
        if kind == "record.add":
            added.add(item)
            event = rewriter.parsed(layout.record_path(str(event.get("hash")))) or {}
        if item in added or when or kind in ("task.create", "task.comment"):
            texts = ((field, event.get(field)) for field in _IMPORTED)
            yield from (((item, f, str(when)), text) for f, text in texts if type(text) is str)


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
