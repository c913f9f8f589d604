"""A folder of decision records, and which of them supersedes which."""

import os
import re
from collections.abc import Sequence
from functools import partial

from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.limits import BODY_BYTES
from devtwin.model.markup import DOCUMENTS
from devtwin.model.text import clip
from devtwin.model.vocabulary import Kind, RecordStatus
from devtwin.transfer.readers import decision, discovery, files
from devtwin.transfer.readers.dates import time_of
from devtwin.transfer.readers.decision import Decision, Standing
from devtwin.transfer.readers.decision_index import DecisionIndex
from devtwin.transfer.readers.fields import Values
from devtwin.transfer.readers.files import SourcePath
from devtwin.transfer.readers.items import Found, RecordItem
from devtwin.transfer.readers.languages import words
from devtwin.transfer.readers.links import INLINE, Links
from devtwin.transfer.readers.outline import MOST_LINES
from devtwin.transfer.report import BrokenLink, Report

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
#: The keys of an old and a new record, to whether the one replaces all of the other.
_Pairs = dict[tuple[str, str], bool]


def read(source: SourcePath, report: Report) -> Found:
    found = Found()
    read_decisions(_files(source), found, report)
    if not found.records and not report.has_failures:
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
    return [(file, folder) for folder in folders or [source] for file in files.files_below(folder)]


def read_decisions(
    located: Sequence[tuple[SourcePath, SourcePath]], found: Found, report: Report
) -> None:
    """Each file is given with the folder that it was found in."""
    decisions: _Decisions = {}
    for file, folder in report.watched("Reading", located):
        try:
            reason = _add_decision(file, folder, decisions, report)
        except DevtwinError as error:
            report.fail(files.place_of(file, error), None, error)
            continue
        if reason:
            report.skip(file.name, None, reason)
        if reason in ("template", "index"):
            found.not_decisions.append(os.path.realpath(file.path))
    found.records = [record for record, _ in decisions.values()]
    index = DecisionIndex(found.records)
    _end_superseded(decisions, _supersessions(decisions, index, report), report)
    for record in found.records:
        record.linked = partial(_linked_key, index, record)
    unstated = (r.name for r, parsed in decisions.values() if parsed.standing == Standing.UNSTATED)
    if names := ", ".join(unstated):
        report.notes.append(f"no status was found in these, so they are only observed: {names}")


def _add_decision(
    file: SourcePath, folder: SourcePath, decisions: _Decisions, report: Report
) -> str | None:
    """Returns why the file is no decision, if it is none."""
    stem, parent = os.path.splitext(file.base_name)[0], file / ".."
    # A decision may have a folder to itself, as in `0003-use-redis/README.md`.
    if _INDEX.fullmatch(stem) and re.match(r"(?i)(adr.?)?\d+[-_]\D", parent.base_name):
        stem = parent.base_name
    if reason := files.why_unread(file, folder, DOCUMENTS):
        return reason
    if _TEMPLATE.fullmatch(stem) or _TEMPLATE.fullmatch(parent.base_name):
        return "template"
    if _INDEX.fullmatch(stem):
        return "index"
    text = files.read_text(file)
    parsed = _with_status_of_folder(decision.parse(text, file.name), parent.base_name)
    if reason := _why_not_by_content(stem, parsed, folder):
        return reason
    if (path := os.path.realpath(file.path)) in decisions:
        return "link to another file"
    decisions[path] = _record(path, files.place_in(file, text), stem, parsed, report), parsed
    return None


def _why_not_by_content(stem: str, parsed: Decision, folder: SourcePath) -> str | None:
    if parsed.is_template:
        return "template"
    if parsed.status:
        return None
    lines = [line for line in parsed.text.split("\n") if line.strip() and line[0] != "#"]
    if sum(bool(INLINE.search(line)) for line in lines) > max(1, (len(lines) - 1) // 2):
        return "index"
    numbered = discovery.number_of(stem) is not None and discovery.is_adr_folder(folder)
    return None if parsed.decides or (numbered and parsed.body) else "with no status or decision"


def _with_status_of_folder(parsed: Decision, name: str) -> Decision:
    """Some teams give a status by the folder, as in `adr/rejected/`."""
    standing = decision.standing_of(name.removesuffix("s")) if name.isalpha() else Standing.UNKNOWN
    is_told = parsed.standing == Standing.UNSTATED and standing != Standing.UNKNOWN
    return parsed._replace(status=name, standing=standing) if is_told else parsed


def _record(path: str, place: str, stem: str, parsed: Decision, report: Report) -> RecordItem:
    standing, status = parsed.standing, parsed.status
    if standing == Standing.UNKNOWN:
        unknown = f"the status {clip(status, 60)!r} is unknown"
        report.notes.append(f"{place}: {unknown}, so it goes to review")
    if parsed.text.count("\n") >= MOST_LINES or clip(parsed.text, BODY_BYTES) != parsed.text:
        report.notes.append(f"{place}: it is too long to be read whole; split it")
    dated_name = re.match(r"\d{8}(?!\d)|\d{4}-\d\d-\d\d", stem)
    date = Values(place, report).time(parsed.date) or time_of(dated_name[0] if dated_name else "")
    is_dropped = standing in (Standing.REJECTED, Standing.WITHDRAWN)
    ended = status[:1].upper() + status[1:] if is_dropped else None
    return RecordItem(
        place=place,
        name=stem,
        key=path,
        kind=Kind.DECISION,
        title=parsed.title or re.sub(r"^\d+|[-_]+", " ", stem).strip() or stem,
        body=parsed.body,
        text=parsed.text,
        status=_STATUSES.get(standing, RecordStatus.OBSERVED),
        created_at=date or (time_of(status) if standing == Standing.ACCEPTED else None),
        file=path,
        ended="Superseded" if standing == Standing.SUPERSEDED else ended,
    )


def _linked_key(index: DecisionIndex, origin: RecordItem, link: str) -> str | None:
    target = index.at(origin, link)
    return target.key if target and target is not origin else None


def _supersessions(decisions: _Decisions, index: DecisionIndex, report: Report) -> _Pairs:
    """Either record may be the one that says so. If either says `in part`, it is not whole."""
    is_whole: _Pairs = {}
    for record, parsed in decisions.values():
        claims = [(said, index.named(record, said.others)) for said in parsed.supersessions]
        # Those that it says remain in force: by number, which two records may share.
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
                    report.links.append(BrokenLink(record.place, record.name, relation, name))
                    if said.is_replaced and record.ended:
                        record.ended = f"Superseded by {name}"
                elif other and other is not record:
                    pair = (record.key, other.key) if said.is_replaced else (other.key, record.key)
                    is_kept = not said.is_replaced and discovery.number_of(other.name) in kept
                    is_whole[pair] = whole and not is_kept and is_whole.get(pair, True)
        # As in `Superseded, see ADR 7`.
        if parsed.standing == Standing.SUPERSEDED and not claims:
            named = index.named(record, Links(parsed.text).inline(parsed.status))
            others = (other for other in named.records.values() if other and other is not record)
            is_whole |= {(record.key, other.key): True for other in others}
    return is_whole


def _end_superseded(decisions: _Decisions, pairs: _Pairs, report: Report) -> None:
    for (old_key, new_key), whole in pairs.items():
        (old, old_parsed), (new, new_parsed) = decisions[old_key], decisions[new_key]
        if whole or old_parsed.standing == Standing.SUPERSEDED:
            if new_parsed.standing != Standing.REJECTED or old.ended:
                old.successors.append(new_key)
                if new.status != RecordStatus.PROPOSED:
                    old.ended = old.ended or "Superseded"
        elif not old.ended:
            report.notes.append(f"{old.place}: {new.name} replaces only a part of it, so it stays")
