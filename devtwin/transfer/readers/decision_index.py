"""Finds a decision record by its file, its number or its title."""

import os
import re
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from devtwin.model.markup import DOCUMENTS
from devtwin.model.text import clip
from devtwin.transfer.readers.discovery import number_of
from devtwin.transfer.readers.fields import letters
from devtwin.transfer.readers.items import RecordItem

_NAME = re.compile(
    r"\[(?P<label>[^\[\]]*)\]\((?P<path>[^()]*)\)"
    r"|(?P<word>(?:(?:adr|decision|record)s?[ #]+(?:no\. )?)?"
    r"(?:[a-z./_-]{0,200}\d|\w+-)[a-z\d./_-]*)",
    re.IGNORECASE,
)
_BETWEEN = re.compile(r"(?i)(?:[\s,&*_`'\"\[\]#、和と]|(?:and|the|et|l|y|el|la|und|das|e|o|a)\b)*")
_BARE = re.compile(r"(?i)(?:[a-z]{1,10}[-_ #]*(?:no\. )?)?0*(\d{1,8})")
#: What may follow the names of records that are replaced whole.
_AFTER_A_WHOLE = re.compile(
    r"(?i)$|[.;:()（）|–—，。-]|(?:because|which|since|as|on \d|in (?:full|its|their|favou?r)"
    r"|by|is|was|has|are|were|with|to|entirely|completely|fully|see)\b"
)
_A_PIECE = re.compile(
    r"(?i)[(（]?(?:§|sections?\b|addendum\b|amendment\b|D\d|(?:decision|point) \d)"
)


class Named(NamedTuple):
    #: Each record with the words that name it. None if there is no such record.
    records: dict[str, RecordItem | None]
    #: The phrase names records, and not just something in them.
    is_whole: bool


class DecisionIndex:
    def __init__(self, records: list[RecordItem]) -> None:
        self._by_name: dict[str | int, list[RecordItem]] = {}
        self._by_path = {record.key: record for record in records}
        # Files that are named by their date all have one number, the year.
        self._best = cache(self._best_of)
        for record in records:
            for name in {letters(record.name), letters(record.title), number_of(record.name)}:
                if name is not None:
                    self._by_name.setdefault(name, []).append(record)

    def named(self, origin: RecordItem, phrase: str) -> Named:
        records: dict[str, RecordItem | None] = {}
        is_whole, end = True, 0
        for name in _NAME.finditer(phrase):
            word = (name["word"] or "").rstrip(".-_")
            record = self._one(origin, word) if word else self._linked(origin, *name.group(1, 2))
            follows = _BETWEEN.fullmatch(phrase, end, name.start())
            if records and not follows:
                break
            if not word or (follows and (record or _BARE.fullmatch(word))) or "adr" in word.lower():
                records[clip(word or name["path"] or name["label"], 120)] = record
                is_whole, end = is_whole and bool(follows), name.end()
        if not records:
            titled = self._one(origin, phrase)
            return Named({clip(phrase, 120): titled}, bool(titled))
        rest = (
            phrase[end:].lstrip(" ,*_`'\"]") if phrase[end : end + 2] not in ("'s", "’s") else "s"
        )
        titles = tuple(letters(each.title)[:12] for each in records.values() if each)
        ends = (
            phrase[end - 1] == "." or _AFTER_A_WHOLE.match(rest) or letters(rest).startswith(titles)
        )
        return Named(records, is_whole and bool(ends) and not _A_PIECE.match(rest))

    def at(self, origin: RecordItem, link: str) -> RecordItem | None:
        """A link may leave out the file's ending, or be to the page that is made of it."""
        path = unquote(link.partition("#")[0]).strip()
        beside = os.path.normpath(os.path.join(os.path.dirname(origin.key), path))
        name = os.path.basename(path.rstrip("/"))
        if "://" in path and _BARE.fullmatch(name):
            return None
        return self._by_path.get(beside) or (
            self._one(origin, name) if re.search(r"\d", name) else None
        )

    def _linked(self, origin: RecordItem, label: str, path: str) -> RecordItem | None:
        """A link outlives the renaming of its file if the number stays."""
        number = "" if "://" in path else str(number_of(os.path.basename(path)[:200]) or "")
        return self.at(origin, path) or self._one(origin, number) or self._one(origin, label)

    def _one(self, origin: RecordItem, name: str) -> RecordItem | None:
        name = os.path.basename(name) if " " not in name else name
        name = os.path.splitext(name)[0] if name.endswith((*DOCUMENTS, ".html")) else name
        bare = _BARE.fullmatch(name)
        key = int(bare[1]) if bare else letters(name)
        return self._best(key, os.path.dirname(origin.key)) if name else None

    def _best_of(self, key: str | int, folder: str) -> RecordItem | None:
        records = self._by_name.get(key, [])
        beside = [each for each in records if os.path.dirname(each.key) == folder]
        # An addendum or a translation shares its record's number, under a longer name.
        first = [r for r in beside if all(other.name.startswith(r.name) for other in beside)]
        return next((each[0] for each in (first, records) if len(each) == 1), None)
