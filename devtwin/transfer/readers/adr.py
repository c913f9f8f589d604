"""A folder of decision records, and which of them supersedes which."""

import os
import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.text import clip
from devtwin.model.vocabulary import Kind, RecordStatus
from devtwin.transfer.readers import decision, discovery
from devtwin.transfer.readers.decision import Decision
from devtwin.transfer.readers.fields import Values, letters, time_of
from devtwin.transfer.readers.files import (
    SourcePath,
    files_below,
    place_in,
    place_of,
    read_text,
    why_unread,
)
from devtwin.transfer.readers.items import Found, LooseLink, Progress, RecordItem, Skip

NOT_A_DECISION = "not a decision"
_ABOUT_THE_FOLDER = re.compile(
    r"(?:readme|_?index|toc|summary|contributing|changelog)\b.*"
    r"|[\dxn_-]*(?:(?:m?adr|decision|record)[_-]?)*template(?:[_-](?:bare|minimal|short|full))*",
    re.IGNORECASE,
)
_LINK = re.compile(r"\[([^\[\]]*)\]\(<?([^()#>]*)[^()]*\)")
_BARE = re.compile(r"(?:[a-z]{1,10}[-_]?)?0*(\d{1,8})", re.IGNORECASE)
_FILLERS = {"adr", "adrs", "decision", "record", "and", "no", "the", "&", "-", ""}


def read(source: SourcePath, now: str, progress: Progress) -> Found:
    found = Found()
    read_decisions(_files(source), found, progress)
    if not found.records and not any(each.failed for each in found.skipped):
        raise invalid(
            f"{source.name} holds no decision record; those are Markdown files with a status or "
            "a Decision heading, in a folder such as docs/adr"
        )
    return found


def _files(source: SourcePath) -> list[tuple[SourcePath, SourcePath]]:
    """Each file with the folder that it was found in. A whole repository is never searched."""
    if not source.is_folder:
        return [(source, SourcePath(os.path.dirname(os.path.realpath(source.path)), ""))]
    folders = [] if discovery.is_adr_folder(source) else discovery.adr_folders(source)
    if not folders and ".git" in (names := discovery.names_in(source)):
        return [(source / n, source) for n in names if discovery.number_of(n) is not None]
    return [(file, folder) for folder in folders or [source] for file in files_below(folder)]


def read_decisions(
    files: Sequence[tuple[SourcePath, SourcePath]], found: Found, progress: Progress
) -> None:
    """Add each file, given with the folder that it was found in, as a record or a skip."""
    decisions: dict[str, tuple[RecordItem, Decision]] = {}
    for done, (file, folder) in enumerate(files):
        progress("Reading", done, len(files))
        name = os.path.basename(file.name)
        stem = os.path.splitext(name)[0]
        reason = why_unread(file, folder)
        try:
            if not reason and not _ABOUT_THE_FOLDER.fullmatch(stem):
                parsed = decision.parse(text := read_text(file))
                if _is_decision(stem, parsed, folder):
                    record = _record(file, place_in(file, text), stem, parsed, found)
                    if decisions.setdefault(record.key, (record, parsed))[0] is record:
                        continue
                    reason = "link to another file"
        except DevtwinError as error:
            found.skipped.append(Skip(place_of(file, error), None, error.message, failed=True))
        else:
            found.skipped.append(Skip(file.name, None, reason or NOT_A_DECISION))
    found.records += [record for record, _ in decisions.values()]
    _link(decisions, found)


def _is_decision(stem: str, parsed: Decision, folder: SourcePath) -> bool:
    if parsed.status.count("|") > 1 and "accepted" in parsed.status.lower():
        return False  # A template, which lists the statuses to choose from.
    numbered = discovery.number_of(stem) is not None and discovery.is_adr_folder(folder)
    return parsed.recognised or (numbered and bool(parsed.body))


def _record(file: SourcePath, place: str, stem: str, parsed: Decision, found: Found) -> RecordItem:
    standing = parsed.standing
    if standing == "unknown":
        status = clip(parsed.status, 60)
        found.notes.append(f"{place}: the status {status!r} is unknown, so it goes to review")
    day = re.match(r"\d{4}-\d\d-\d\d\b", parsed.date)
    date = Values(found.notes).time(place, day[0] if day else parsed.date)
    dated_name = re.match(r"\d{8}(?!\d)|\d{4}-\d\d-\d\d", stem)
    statuses = {"superseded": "confirmed", "ended": "observed", "unknown": "proposed"}
    ended = parsed.status if standing == "ended" else "Superseded" * (standing == "superseded")
    return RecordItem(
        place=place,
        name=stem,
        key=os.path.realpath(file.path),
        kind=Kind.DECISION,
        title=parsed.title or re.sub(r"^\d+|[-_]+", " ", stem).strip() or stem,
        body=parsed.body,
        status=statuses.get(standing, standing),
        created_at=date or (time_of(dated_name[0]) if dated_name else None),
        file=os.path.realpath(file.path),
        ended=ended[:1].upper() + ended[1:] or None,
    )


def _link(decisions: dict[str, tuple[RecordItem, Decision]], found: Found) -> None:
    """Either record may be the one that says so."""
    index = _Index([record for record, _ in decisions.values()])

    def targets(record: RecordItem, relation: str, phrases: list[str]) -> Iterator[RecordItem]:
        for name, target in dict(p for each in phrases for p in index.named(record, each)).items():
            if target is None:
                found.loose_links.append(LooseLink(record.place, record.name, relation, name))
                if relation == "is superseded by":
                    record.ended = f"Superseded by {name}"
            elif target is not record:
                yield target

    for record, parsed in decisions.values():
        for new in targets(record, "is superseded by", parsed.superseded_by):
            record.successors.append(new.key)
        for old in targets(record, "supersedes", parsed.supersedes):
            never_held = parsed.standing == "ended" and "reject" in parsed.status.lower()
            if not never_held and not decisions[old.key][1].partly_superseded:
                old.successors.append(record.key)
                if record.status != RecordStatus.PROPOSED:
                    old.ended = old.ended or "Superseded"


class _Index:
    """Finds a record by its file, its number or its title."""

    def __init__(self, records: list[RecordItem]) -> None:
        self._by_name: dict[str | int, list[RecordItem]] = {}
        self._by_path = {record.key: record for record in records}
        for record in records:
            names = {letters(record.name), letters(record.title), discovery.number_of(record.name)}
            for name in names:
                if name is not None:
                    self._by_name.setdefault(name, []).append(record)

    def named(self, origin: RecordItem, phrase: str) -> list[tuple[str, RecordItem | None]]:
        """The records that a phrase begins by naming, each with the words that name it."""
        if links := _LINK.findall(phrase):
            return [
                (clip(path or label, 120), self._linked(origin, label, unquote(path).strip()))
                for label, path in links
            ]
        named = []
        for word in re.split(r"[\s,]+", phrase):
            word = word.strip("[]()`*_#.:;'\"")
            if word.lower() in _FILLERS:
                continue
            target = self._one(origin, word) if re.search(r"\d|\w-\w", word) else None
            if not target and not _BARE.fullmatch(word):
                break
            named.append((word, target))
        return named or [(clip(phrase, 120), self._one(origin, phrase))]

    def _linked(self, origin: RecordItem, label: str, path: str) -> RecordItem | None:
        """A link outlives the renaming of its file if the number stays."""
        beside = os.path.normpath(os.path.join(os.path.dirname(origin.key), path))
        if beside in self._by_path:
            return self._by_path[beside]
        name = os.path.basename(path.rstrip("/"))
        number = "" if "://" in path else str(discovery.number_of(name[:200]) or "")
        return self._one(origin, name) or self._one(origin, number) or self._one(origin, label)

    def _one(self, origin: RecordItem, name: str) -> RecordItem | None:
        name = os.path.basename(name).removesuffix(".md") if " " not in name else name
        bare = _BARE.fullmatch(name)
        records = self._by_name.get(int(bare[1]) if bare else letters(name), []) if name else []
        beside = [r for r in records if os.path.dirname(r.key) == os.path.dirname(origin.key)]
        return next((each[0] for each in (beside, records) if len(each) == 1), None)
