"""Rewrites the log's files without some of their text, and leaves all else in them as it is.

It works on stored JSON and not on events, so fields from a later version are covered too. The
result depends only on the files, so clones that do the same rewriting make the same files.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from functools import partial, reduce
from typing import Any

from devtwin.model import codec
from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.events import ProjectBind, RecordContent
from devtwin.model.events.erase import MARK
from devtwin.model.ids import sha256
from devtwin.store import layout
from devtwin.store.reader import EntryHead, parse_stored

#: A shorter string stands in too many places that were not meant.
SHORTEST = 4
# For a text that the usual mark would take over its limit.
_SHORT_MARK = "*"
_MOST_WORDS_TO_ALIGN = 4000
_PROSE = frozenset(["title", "body", "text", "note", "fullText", "when"])
_PROSE_SOURCES = ("url", "note", "command", "user")
# A string may stand in these by chance, and they mean nothing once changed.
_STRUCTURE = frozenset(
    """id type kind level status priority time at updatedAt due defer via project scope
    what was undoes verdict seen shape freshness""".split()
)
_NAME = re.compile(r"(tsk|rec|com)_[0-9a-f]{24}")
_DIGEST = re.compile(r"[0-9a-f]{8,}")
# People type these, so there a run of hex digits may be the very secret.
_TYPED = _PROSE | set(
    "tags addTags removeTags aliases assignee actor by origin path symbol branch ties".split()
)
_HASH = re.compile(rb"[0-9a-f]{64}")

#: From a field's name and text, and the mark to use, to its new text.
Scrub = Callable[[str, str, str], str]


def all_prose(key: str, text: str, mark: str) -> str:
    return mark if key in _PROSE and text else text


def occurrences(strings: Collection[str], whole: Collection[str] = ()) -> Scrub:
    """Erases `strings` wherever they stand, and a text that is one of `whole`."""
    longest_first = sorted({MARK, *strings}, key=lambda each: (-len(each), each))
    pattern = re.compile("|".join(map(re.escape, longest_first)))
    return lambda key, text, mark: mark if text in whole else pattern.sub(mark, text)


def _mapped(data: Any, change: Callable[[str, str], str], key: str = "") -> Any:
    if isinstance(data, str):
        return change(key, data)
    if isinstance(data, list):
        return [_mapped(each, change, key) for each in data]
    if isinstance(data, dict):
        alias = {"ref": "note"} if data.get("type") in _PROSE_SOURCES else {}
        return {name: _mapped(each, change, alias.get(name) or name) for name, each in data.items()}
    return data


def _is_text(key: str, text: str) -> bool:
    is_name = key not in _PROSE and _NAME.fullmatch(text)
    return not (key in _STRUCTURE or is_name or (key not in _TYPED and _DIGEST.fullmatch(text)))


def fields(data: Any) -> list[tuple[str, str]]:
    """Every string in the data, with the name of its field."""
    found: list[tuple[str, str]] = []

    def note(key: str, text: str) -> str:
        found.append((key, text))
        return text

    _mapped(data, note)
    return found


def events_in(entry: Mapping[str, Any]) -> list[dict[str, Any]]:
    listed = entry.get("events")
    return [each for each in listed if type(each) is dict] if type(listed) is list else []


def item_of(event: Mapping[str, Any]) -> str:
    return str(event.get("id"))


def _decodes(data: Any, decode: Callable[[Any], object]) -> bool:
    try:
        decode(data)
    except DevtwinError:
        return False
    return True


def _scrubbed(data: Any, scrub: Scrub | None, decode: Callable[[Any], object]) -> Any:
    """What could be read before can be read afterwards."""
    if scrub is None:
        return data

    def change(mark: str, key: str, text: str) -> str:
        return scrub(key, text, mark) if _is_text(key, text) else text

    for mark in (MARK, _SHORT_MARK):
        after = _mapped(data, partial(change, mark))
        if after == data or _decodes(after, decode) or not _decodes(data, decode):
            return after
    raise invalid("that text is part of a name that the board cannot do without")


class Rewriter:
    """Changes a set of files step by step, and keeps account of what replaces what."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = dict(files)
        self.gone: dict[str, str | None] = {}
        self.written: dict[str, bytes] = {}
        self.dropped: dict[str, bytes] = {}
        #: Each path that is gone and must not be published, to what a tombstone calls it.
        self.aliases: dict[str, str] = {}
        #: Each task and record that was changed, to the names of the fields.
        self.touched: dict[str, set[str]] = {}

    def parsed(self, path: str) -> dict[str, Any] | None:
        with suppress(DevtwinError):
            data = self.files.get(path, b"")
            if layout.is_genuine(path, data) and type(parsed := parse_stored(data)) is dict:
                return parsed
        return None

    def _of_kind(self, folder: str, paths: Iterable[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        for path in sorted(paths):
            if path.removeprefix(layout.PRIVATE).startswith(folder):
                if parsed := self.parsed(path):
                    yield path, parsed

    def drop(self, path: str) -> None:
        self.gone[path] = None
        self.dropped[path] = self.files.pop(path)

    def replace(self, path: str, parsed: dict[str, Any], made_of: Collection[str] = ()) -> str:
        """Returns the path of the replacement."""
        prefix = layout.PRIVATE if layout.is_private(path) else ""
        parsed = {**parsed, "salt": self._salt(made_of or [path])}
        if name := layout.entry_name(path.removeprefix(prefix)):
            # Entries of one clock are ordered by their hash, so the first one is remembered.
            was = parsed.get("was") or self._was(*name, path)
            data = codec.serialise({**parsed, "was": was}) + b"\n"
            new = prefix + layout.entry_path(name[0], data)
        else:
            data = codec.serialise(parsed) + b"\n"
            is_record = path.startswith(f"{prefix}records/")
            digest = sha256(data)
            new = prefix + (layout.record_path(digest) if is_record else f"restores/{digest}.json")
        self.drop(path)
        self.gone[path] = new
        self.files[new] = self.written[new] = data
        return new

    def _salt(self, made_of: Collection[str]) -> str:
        """Every clone makes the same, and whoever has only this cannot work out the old salts."""
        return sha256(b"salt" + b"".join(map(self._data, made_of)))[:24]

    def _data(self, path: str) -> bytes:
        return self.files[path] if path in self.files else self.dropped[path]

    def _was(self, clock: int, digest: str, path: str) -> str:
        return digest

    def finish(self) -> Mapping[str, str | None]:
        """`gone`, as a tombstone is to state it. This may still add to `written`."""
        return self.gone

    def latest(self, path: str) -> str:
        while path not in self.files and (later := self.gone.get(path)):
            path = later
        return path

    def _entries_naming(self, hashes: Collection[str]) -> list[tuple[str, dict[str, Any]]]:
        wanted = set(map(str.encode, hashes))
        files = self.files.items() if wanted else ()
        naming = (path for path, data in files if not wanted.isdisjoint(_HASH.findall(data)))
        return list(self._of_kind("log/", naming))

    def owners(self, paths: Iterable[str] | None = None) -> dict[str, set[str]]:
        """The hash of each content among the paths, to the records that are bound to it."""
        contents = (path for path in (self.files if paths is None else paths) if "records/" in path)
        owners: dict[str, set[str]] = {}
        for _, entry in self._entries_naming(list(map(hash_of, contents))):
            # A successor's basis names its predecessor's content too, and does not own it.
            for event in (each for each in events_in(entry) if "hash" in each):
                owners.setdefault(str(event["hash"]), set()).add(item_of(event))
        return owners

    def entries_of(self, item: str) -> list[str]:
        entries = self._of_kind("log/", self.files)
        return [path for path, entry in entries if item in map(item_of, events_in(entry))]

    def scrub(
        self, paths: Collection[str], choose: Callable[[Collection[str]], Scrub | None]
    ) -> None:
        """`choose` gives the scrub for what belongs to some tasks, records or comments."""
        paths = set(paths)
        owners, renamed = self.owners(paths), {}
        for path, content in list(self._of_kind("records/", paths)):
            own, earlier = owners.get(hash_of(path), set()), content.get("supersedes")
            about = [*own, *(f"after {each}" for _, each in fields(earlier))]
            after = _scrubbed(content, choose(about), _decode_content)
            if after != content:
                renamed[hash_of(path)] = hash_of(self.replace(path, after))
                for item in own:
                    self._touch(item, content, after)
        for path, said in list(self._of_kind("restores/", paths)):
            if (after := _scrubbed(said, choose(()), len)) != said:
                self.replace(path, after)
        for path, entry in list(self._of_kind("log/", paths)):
            head = {key: value for key, value in entry.items() if key != "events"}
            after = {**entry, **_scrubbed(head, choose(()), _decode_head)}
            if type(entry.get("events")) is list:
                after["events"] = [self._event(each, choose) for each in entry["events"]]
            if after != entry:
                self.replace(path, after)
        self.rename_contents(renamed)

    def _event(self, event: Any, choose: Callable[[Collection[str]], Scrub | None]) -> Any:
        if type(event) is not dict:
            return _scrubbed(event, choose(()), repr)
        if event.get("type") == ProjectBind.type:
            return event
        about = [str(event[key]) for key in ("id", "comment") if key in event]
        after = _scrubbed(event, choose(about), codec.decode_event)
        if after != event:
            self._touch(item_of(event), event, after)
        return after

    def _touch(self, item: str, before: dict[str, Any], after: dict[str, Any]) -> None:
        self.touched.setdefault(item, set()).update(
            key for key in after if after[key] != before[key]
        )

    def rename_contents(self, renamed: Mapping[str, str]) -> None:
        """Make events name the replacements of contents."""
        for path, entry in self._entries_naming(renamed):
            if (after := with_hashes(entry, renamed)) != entry:
                self.replace(path, after)

    def unite(self, paths: Collection[str]) -> str | None:
        """Replace several rewritings of one file by one that lacks what any of them lacks."""
        versions = {path: parsed for path in sorted(paths) if (parsed := self.parsed(path))}
        if len(versions) < 2:
            return None
        united = common_to(versions.values())
        return min(self.replace(path, united, versions) for path in versions)


def with_hashes(data: Any, renamed: Mapping[str, str]) -> Any:
    return _mapped(data, lambda key, text: text if key in _PROSE else renamed.get(text, text))


def without_text(entry: dict[str, Any]) -> bytes:
    """What no purge changes in an entry. Its time and ids tell it from every other."""

    def kept(key: str, text: str) -> str:
        return "" if _is_text(key, text) or _HASH.fullmatch(text.encode()) else text

    return codec.serialise(_mapped({**entry, "salt": "", "was": ""}, kept))


def hash_of(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(".json")


def _decode_content(data: Any) -> RecordContent:
    return codec.decode_stored(data, RecordContent)


def _decode_head(data: Any) -> EntryHead:
    return codec.decode_stored(data, EntryHead)


def common_to(versions: Iterable[dict[str, Any]]) -> dict[str, Any]:
    return reduce(_common, versions)


def _common(one: Any, other: Any, key: str = "") -> Any:
    if type(one) is type(other) is dict:
        return {name: _common(each, other.get(name, each), name) for name, each in one.items()}
    if type(one) is type(other) is list and len(one) == len(other):
        return [_common(a, b, key) for a, b in zip(one, other, strict=True)]
    if type(one) is type(other) is str and one != other and _is_text(key, one):
        common = _common_text(one, other)
        # No longer than either, it is within the limits that they are within.
        fits = len(common) <= max(len(one), len(other)) or len(common) <= 200 or key != "title"
        return common if fits else common.replace(MARK, _SHORT_MARK)
    return one


def _common_text(one: str, other: str) -> str:
    """Line by line where the lines still match, since aligning takes quadratic time."""
    if "\n" in one and one.count("\n") == other.count("\n"):
        return "\n".join(map(_common_text, one.split("\n"), other.split("\n")))
    if one == other:
        return one
    ours, theirs = (re.findall(rf"{re.escape(MARK)}|\w+|\W", text) for text in (one, other))
    if max(len(ours), len(theirs)) > _MOST_WORDS_TO_ALIGN:
        return MARK
    steps = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    return "".join("".join(ours[a:b]) if step == "equal" else MARK for step, a, b, _, _ in steps)


def erased_strings(original: str, replacement: str) -> list[str]:
    """What stood where the replacement has marks."""
    first, *kept = replacement.split(MARK)
    found, at = [], len(first)
    for place, part in enumerate(kept, 1):
        if place < len(kept) and not part:
            continue
        end = original.find(part, at + SHORTEST) if place < len(kept) else len(original) - len(part)
        if end < at:
            return []
        found.append(original[at:end])
        at = end + len(part)
    return [piece for each in found for piece in each.split(MARK) if piece]
