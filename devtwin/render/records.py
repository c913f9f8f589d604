"""Records as text."""

from datetime import datetime
from typing import TYPE_CHECKING

from attrs import evolve

from devtwin.model.ids import short
from devtwin.model.record import Record
from devtwin.model.remedy import Remedy
from devtwin.model.text import counted, inline, quoted
from devtwin.model.times import ago
from devtwin.model.vocabulary import Freshness, Kind, RecordStatus
from devtwin.render import lines
from devtwin.render.branches import (
    elsewhere_line,
    pending_place,
    pending_text,
    suggestion_entry,
    write_entry,
    write_text,
)
from devtwin.render.style import Tone, command, painted, spelled
from devtwin.render.table import table
from devtwin.render.tasks import facts_text

if TYPE_CHECKING:
    from devtwin.evidence.explain import SourceChange
    from devtwin.verbs.finding.guides import DeadInGuides
    from devtwin.verbs.page import Page
    from devtwin.verbs.records.staleness import Checked
    from devtwin.verbs.records.viewing import RecordDetail

_DIFF_TONES = {"+": Tone.GOOD, "-": Tone.BAD}


def record_table(listed: "Page[Record]", width: int | None = None) -> str:
    rows = [
        [short(r.id), r.kind, r.standing + ", private" * r.private, r.title, lines.freshness(r)]
        for r in listed.items
    ]
    head = ["record", "kind", "status", "title", "freshness"]
    if any(record.pending for record in listed.items):
        head.append("waits for")
        for row, record in zip(rows, listed.items, strict=True):
            row.append(pending_place(record.pending) if record.pending else "")
    return (table(head, rows, width) or "No records.") + lines.rest_of(listed)


def record_text(record: "RecordDetail", now: datetime) -> str:
    applies, checked_at = record.applicability, record.revalidated_at
    facts = {
        "kind": record.kind,
        "status": record.standing + " in its document" * (record.live and record.accepted),
        "private": "it stays in this clone" if record.private else None,
        "note": record.note,
        "freshness": lines.freshness(record),
        "waits for": pending_text(record.pending) if record.pending else None,
        "branch": applies.branch,
        "revision": applies.revision,
        "cites": ", ".join(map(lines.source_line, record.sources)),
        "recalled by": record.when,
        "names": ", ".join(tie for tie in record.ties if tie not in record.lost_ties),
        "names what is gone": ", ".join(record.lost_ties),
        "supersedes": ", ".join(map(short, record.supersedes)),
        "superseded by": ", ".join(map(short, record.superseded_by)),
        "created": f"{ago(record.created_at, now)} by {record.author}",
        "confirmed by": record.confirmed_by,
        "revalidated": checked_at and f"{ago(checked_at, now)} by {record.revalidated_by}",
        "id": record.id,
        "hash": record.record_hash,
    }
    parts = [f"{short(record.id)} {inline(record.title)}\n{facts_text(facts)}"]
    parts += [quoted(record.body)] if record.body.strip() else []
    parts += [f"The whole document\n{quoted(record.document)}"] if record.document else []
    parts += map(_change_text, record.changes)
    parts += ["\n".join(map(elsewhere_line, record.elsewhere))] if record.elsewhere else []
    parts += (suggestion_entry(suggestion).lstrip() for suggestion in record.suggestions)
    if record.changes and record.live:
        renew = Remedy("record revalidate", record=short(record.id))
        who = ", the user can run" if record.needs_a_person else ""
        parts.append(
            f"If it still holds{who}: {renew if who else spelled(renew)}\n"
            f"If not: {command('record supersede', title='TITLE', targets=[short(record.id)])}"
        )
    return "\n\n".join(parts)


def _change_text(change: "SourceChange") -> str:
    is_lost = change.diff or change.freshness == Freshness.SOURCE_MISSING
    fate = "is gone" if change.now is None and is_lost else "changed"
    moved = f", and is now {change.now}" if change.now not in (None, change.source) else ""
    remarks = f": {lines.remarks_text(change.remarks)}" if change.remarks else ""
    said = [f"Source {inline(f'{change.source} {fate}{moved}{remarks}')}"]
    said += [f"  in {inline(commit)}" for commit in change.commits]
    said += ["  in uncommitted edits"] if change.uncommitted else []
    if change.diff is None:
        said.append("  (no diff: this branch never had what was cited; it may be work on another)")
    elif change.diff:
        said += diff_lines(change.diff, "  ")
    return "\n".join(said)


def diff_lines(diff: str, indent: str) -> list[str]:
    sign = len(indent) + 2
    lines = quoted(diff, indent + "| ").split("\n")
    return [painted(line, _DIFF_TONES.get(line[sign : sign + 1], Tone.QUOTE)) for line in lines]


def record_done(verb: str, record: "RecordDetail") -> str:
    said = [f"{verb} {lines.record_line(record)}"]
    said += [f"  cites {lines.source_line(source)}" for source in record.sources]
    if record.supersedes and verb == "Recorded":
        when = " once a person confirms it" if record.status == RecordStatus.PROPOSED else ""
        said.append(f"  supersedes {', '.join(map(short, record.supersedes))}{when}")
    elif record.replaces and verb == "Restored":
        said.append(f"  supersedes {', '.join(map(short, record.replaces))}")
    if record.reach:
        said.append(f"  {inline(record.reach)}")
    if record.dropped:
        said.append(f"  does not cite what is gone: {inline(', '.join(record.dropped[:5]))}")
        where = command("record revalidate", record=short(record.id), sources=["PATH"])
        said.append(f"  to cite where that is now: {where}")
    for other in record.similar:
        said.append(f"This is much like {lines.record_line(other)}")
        replace = command("record supersede", targets=[short(other.id)], by=short(record.id))
        said.append(f"  to replace that one: {replace}")
    return "\n".join(said)


def checked_text(checked: "Checked") -> str:
    writes = ["Written on this branch", *map(write_entry, checked.writes), ""]
    return "\n".join([*(writes if checked.writes else ()), _stale_text(checked)])


def _stale_text(checked: "Checked") -> str:
    since = " on this branch" if checked.base else ""
    if not checked.items:
        return f"No record went stale{since} ({checked.checked:,} checked)."
    entries = []
    for record in checked.items:
        stale = (each for each in record.sources if each.freshness not in (None, Freshness.CURRENT))
        entries.append("\n  ".join([lines.record_line(record), *map(lines.source_line, stale)]))
    entries += (f"To restore:\n{suggestion_entry(each)}" for each in checked.suggestions)
    summary = f"{checked.total:,} of {counted(checked.checked, 'record')} went stale{since}."
    return "\n".join([*entries, "", f"{summary} See why: devtwin record show ID"])


def dead_references_text(found: "DeadInGuides") -> str:
    said = []
    for each in found.items:
        fate = f"moved to {each.now}" if each.now else "went"
        cause = lines.title(each.commit or "uncommitted changes")
        said.append(inline(f"{each.file}:{each.line}: {each.name} {fate} in {cause}"))
    nothing = f"No guide or decision names what is gone ({found.checked:,} checked)."
    if found.shallow and found.checked:
        said.append("This clone is shallow, so it cannot tell of most names: git fetch --unshallow")
    return "\n".join(said) or nothing


def github_annotations(checked: "Checked") -> str:
    """Workflow commands, which GitHub Actions shows beside the cited lines."""

    def escaped(text: str, also: str = "") -> str:
        return "".join(f"%{ord(c):02X}" if c in "%" + also else c for c in inline(text))

    # Annotations are for a pull request, and so for others.
    checked = evolve(checked, items=[record for record in checked.items if not record.private])
    said = []
    for record in checked.items:
        for source, now in checked.places[record.id]:
            span = ",line={},endLine={}".format(*now) if now else ""
            name = short(record.id)
            where = f"file={escaped(source.path or '', ',:')}{span},title=Stale record {name}"
            message = (
                f"{record.title} ({source}: {source.freshness}). "
                f"See why: devtwin record show {name}"
            )
            said.append(f"::error {where}::{escaped(message)}")
    said = said or [_stale_text(checked)]
    for write in (each for each in checked.writes if not each.record.private):
        record = write.record
        is_binding = record.kind in (Kind.CONSTRAINT, Kind.DECISION)
        level = "warning" if is_binding and write.action != "added" else "notice"
        paths = [f"file={escaped(s.path, ',:')}," for s in record.sources if s.path]
        where = f"{''.join(paths[:1])}title=Record {short(record.id)} {write.action}"
        said.append(f"::{level} {where}::{escaped(f'{record.title} ({write_text(write)})')}")
    return "\n".join(said)
