"""A folder of decision records, and which of them supersedes which."""

import os
import re
from collections.abc import Sequence
from functools import partial

from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.markup import DOCUMENTS
from devtwin.model.text import clip
from devtwin.model.vocabulary import Kind, RecordStatus
from devtwin.transfer.readers import decision, discovery
from devtwin.transfer.readers.dates import time_of
from devtwin.transfer.readers.decision import Decision, Standing
from devtwin.transfer.readers.decision_index import DecisionIndex
from devtwin.transfer.readers.fields import Values
from devtwin.transfer.readers.files import (
    SourcePath,
    files_below,
    place_in,
    place_of,
    read_text,
    why_unread,
)
from devtwin.transfer.readers.items import Found, LooseLink, Progress, RecordItem, Skip
from devtwin.transfer.readers.languages import words
from devtwin.transfer.readers.links import INLINE, Links

_AFFIXES = r"(?:[\W\d_]|[xn]{2,}|m?adrs?|decision|record|bare|minimal|short|full)*+"
_TEMPLATE = re.compile(rf"(?i){_AFFIXES}{words('template')}{_AFFIXES}")
_INDEX = re.compile(rf"(?i){_AFFIXES}{words('index')}(?:{_AFFIXES}|[._-][a-z]{{2}}(?:[_-]\w\w)?)")
_STATUSES = {
    Standing.ACCEPTED: RecordStatus.CONFIRMED,
    Standing.SUPERSEDED: RecordStatus.CONFIRMED,
    Standing.PROPOSED: RecordStatus.PROPOSED,
    Standing.UNKNOWN: RecordStatus.PROPOSED,
}

_Decisions = dict[str, tuple[RecordItem, Decision]]


def read(source: SourcePath, now: str, progress: Progress) -> Found:
    found = Found()
    read_decisions(_files(source), found, progress)
    if not found.records and not any(each.failed for each in found.skipped):
        raise invalid(
            f"{source.name} holds no decision record; those are documents with a status or "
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
    decisions: _Decisions = {}
    for done, (file, folder) in enumerate(files):
        progress("Reading", done, len(files))
        stem = _stem(file)
        reason = why_unread(file, folder, DOCUMENTS) or _why_not_by_name(stem, file)
        try:
            if not reason:
                parsed = _placed(decision.parse(text := read_text(file), file.name), file)
                if not (reason := _why_not(stem, parsed, folder)):
                    record = _record(file, place_in(file, text), stem, parsed, found)
                    if decisions.setdefault(record.key, (record, parsed))[0] is record:
                        continue
                    reason = "link to another file"
        except DevtwinError as error:
            found.skipped.append(Skip(place_of(file, error), None, error.message, failed=True))
        else:
            found.skipped.append(Skip(file.name, None, reason))
            if reason in ("template", "index"):
                path, ended = os.path.realpath(file.path), f"Its file is only the folder's {reason}"
                found.not_decisions.append(
                    RecordItem(
                        place=file.name,
                        name=stem,
                        key=path,
                        kind=Kind.DECISION,
                        title=stem,
                        body="",
                        file=path,
                        ended=ended,
                    )
                )
    found.records += [record for record, _ in decisions.values()]
    index = DecisionIndex([record for record, _ in decisions.values()])
    _supersede(decisions, index, found)
    for record, _ in decisions.values():
        record.linked = partial(_linked_key, index, record)
    unstated = (r.name for r, parsed in decisions.values() if parsed.standing == Standing.UNSTATED)
    if names := ", ".join(unstated):
        found.notes.append(f"no status was found in these, so they are only observed: {names}")


def _folder_name(file: SourcePath) -> str:
    return os.path.basename(os.path.dirname(os.path.abspath(file.path)))


def _stem(file: SourcePath) -> str:
    """A decision may have a folder to itself, as in `0003-use-redis/README.md`."""
    stem = os.path.splitext(os.path.basename(file.name))[0]
    is_own_folder = _INDEX.fullmatch(stem) and re.match(
        r"(?i)(adr.?)?\d+[-_]\D", _folder_name(file)
    )
    return (
        _folder_name(file) if is_own_folder and not discovery.is_adr_folder(file / "..") else stem
    )


def _why_not_by_name(stem: str, file: SourcePath) -> str | None:
    if _TEMPLATE.fullmatch(stem) or _TEMPLATE.fullmatch(_folder_name(file)):
        return "template"
    return "index" if _INDEX.fullmatch(stem) else None


def _why_not(stem: str, parsed: Decision, folder: SourcePath) -> str | None:
    if parsed.is_template:
        return "template"
    if parsed.status:
        return None
    lines = [line for line in parsed.text.split("\n") if line.strip() and line[0] != "#"]
    if sum(bool(INLINE.search(line)) for line in lines) > max(1, (len(lines) - 1) // 2):
        return "index"
    numbered = discovery.number_of(stem) is not None and discovery.is_adr_folder(folder)
    return None if parsed.decides or (numbered and parsed.body) else "with no status or decision"


def _placed(parsed: Decision, file: SourcePath) -> Decision:
    """Some teams give a status by the folder, as in `adr/rejected/`."""
    name = _folder_name(file)
    standing = decision.standing_of(name.removesuffix("s")) if name.isalpha() else Standing.UNKNOWN
    is_told = parsed.standing == Standing.UNSTATED and standing != Standing.UNKNOWN
    return parsed._replace(status=name, standing=standing) if is_told else parsed


def _record(file: SourcePath, place: str, stem: str, parsed: Decision, found: Found) -> RecordItem:
    standing, status = parsed.standing, parsed.status
    if standing == Standing.UNKNOWN:
        found.notes.append(
            f"{place}: the status {clip(status, 60)!r} is unknown, so it goes to review"
        )
    dated_name = re.match(r"\d{8}(?!\d)|\d{4}-\d\d-\d\d", stem)
    date = Values(found.notes).time(place, parsed.date) or time_of(
        dated_name[0] if dated_name else ""
    )
    ended = (
        status[:1].upper() + status[1:]
        if standing in (Standing.REJECTED, Standing.WITHDRAWN)
        else None
    )
    return RecordItem(
        place=place,
        name=stem,
        key=os.path.realpath(file.path),
        kind=Kind.DECISION,
        title=parsed.title or re.sub(r"^\d+|[-_]+", " ", stem).strip() or stem,
        body=parsed.body,
        text=parsed.text,
        status=_STATUSES.get(standing, RecordStatus.OBSERVED),
        created_at=date or (time_of(status) if standing == Standing.ACCEPTED else None),
        file=os.path.realpath(file.path),
        ended="Superseded" if standing == Standing.SUPERSEDED else ended,
    )


def _linked_key(index: DecisionIndex, origin: RecordItem, link: str) -> str | None:
    target = index.at(origin, link)
    return target.key if target and target is not origin else None


def _supersede(decisions: _Decisions, index: DecisionIndex, found: Found) -> None:
    """Either record may be the one that says so. If either says `in part`, nothing ends."""
    is_whole: dict[tuple[str, str], bool] = {}
    for record, parsed in decisions.values():
        claims = [(said, index.named(record, said.others)) for said in parsed.supersessions]
        # By number, which two records may share.
        kept = {
            discovery.number_of(other.name if other else re.sub(r"^\D+", "", name))
            for said, named in claims
            for name, other in named.records.items()
            if said.only_limits
        } - {None}
        claims = [(said, named) for said, named in claims if not said.only_limits]
        # "It supersedes only the retry rules" qualifies whatever its front matter lists.
        hedges = any(said.in_part and not any(named.records.values()) for said, named in claims)
        for said, named in claims:
            # What follows a successor's name says where to read on, not how much is replaced.
            whole = not said.in_part and (said.is_replaced or (named.is_whole and not hedges))
            for name, other in named.records.items():
                if other is None and whole:
                    relation = "is superseded by" if said.is_replaced else "supersedes"
                    found.loose_links.append(LooseLink(record.place, record.name, relation, name))
                    if said.is_replaced and record.ended:
                        record.ended = f"Superseded by {name}"
                elif other and other is not record:
                    pair = (record.key, other.key) if said.is_replaced else (other.key, record.key)
                    is_kept = not said.is_replaced and discovery.number_of(other.name) in kept
                    is_whole[pair] = whole and not is_kept and is_whole.get(pair, True)
        # As in `Superseded, see ADR 7`.
        if parsed.standing == Standing.SUPERSEDED and not claims:
            for other in index.named(
                record, Links(parsed.text).inline(parsed.status)
            ).records.values():
                is_whole |= {(record.key, other.key): True} if other and other is not record else {}
    for (old_key, new_key), whole in is_whole.items():
        (old, old_parsed), (new, new_parsed) = decisions[old_key], decisions[new_key]
        if whole or old_parsed.standing == Standing.SUPERSEDED:
            if new_parsed.standing != Standing.REJECTED or old.ended:
                old.successors.append(new_key)
                if new.status != RecordStatus.PROPOSED:
                    old.ended = old.ended or "Superseded"
        elif not old.ended:
            found.notes.append(f"{old.place}: {new.name} replaces only a part of it, so it stays")
