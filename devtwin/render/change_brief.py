"""The brief for a change: as text, and as Markdown for a pull request."""

from typing import TYPE_CHECKING

from devtwin.briefing.context import REMINDER
from devtwin.model.ids import short
from devtwin.model.record import Record
from devtwin.model.remedy import Remedy
from devtwin.model.text import clip, counted
from devtwin.model.vocabulary import Freshness
from devtwin.render import lines
from devtwin.render.branches import write_entry, write_text
from devtwin.render.budget import Section, fit
from devtwin.render.digest import MOST_BYTES
from devtwin.render.markdown import code, escaped, fenced

if TYPE_CHECKING:
    from devtwin.verbs.change_brief import ChangeBrief

_STALE = "Made stale by this branch"
_WRITES = "Written on this branch"
_RECORDS = "Constraints and decisions on the changed files"
_NOTHING = "No record bears on this change."
# GitHub refuses a comment of over 65,536 characters.
_MARKDOWN_CHARACTERS = 60_000
_BODY_BYTES = 600


def _sound(brief: "ChangeBrief") -> list[Record]:
    stale = {record.id for record in brief.stale}
    return [record for record in brief.records if record.id not in stale]


def _scope(brief: "ChangeBrief") -> str:
    files = counted(brief.changed_files, "file")
    return f"{files} changed since {lines.name(brief.base)} ({brief.fork[:7]})"


def change_text(brief: "ChangeBrief") -> str:
    head = f"Brief for a change to {lines.name(brief.project)}: {_scope(brief)}\n{REMINDER}"
    rest = Remedy("brief", base=lines.name(brief.base), json=True)
    sections = [
        Section(_STALE, brief.stale, lines.record_entry, rest),
        Section(_WRITES, brief.writes, write_entry, rest),
        Section(_RECORDS, _sound(brief), lines.record_entry, rest),
    ]
    return head + (fit(sections, MOST_BYTES - len(head.encode()) - 1) or f"\n\n{_NOTHING}")


def change_markdown(brief: "ChangeBrief") -> str:
    """Stored text goes in code spans and fences, where it can neither link nor mention anyone."""
    groups = {
        _STALE: [_record(each) for each in brief.stale],
        _WRITES: [f"{_subject(each.record)}: {code(write_text(each))}" for each in brief.writes],
        _RECORDS: [_record(each) for each in _sound(brief)],
    }
    parts = ["### Records and this change", f"{escaped(_scope(brief))}."]
    room = _MARKDOWN_CHARACTERS // len(groups)
    for heading, entries in groups.items():
        shown: list[str] = []
        size = 0
        for entry in entries:
            if (size := size + len(entry) + 1) > room:
                shown.append(f"- and {len(entries) - len(shown):,} more")
                break
            shown.append(entry)
        parts += [f"#### {heading}", "\n".join(shown)] if shown else []
    return "\n\n".join(parts if any(groups.values()) else [*parts, _NOTHING])


def _subject(record: Record) -> str:
    labels = [record.kind, record.standing]
    labels += [record.freshness] if record.freshness != Freshness.CURRENT else []
    return f"- {code(lines.title(record.title))} ({', '.join(labels)}; {short(record.id)})"


def _record(record: Record) -> str:
    cites = ", ".join(code(lines.source_line(source)) for source in record.sources[:5])
    said = [_subject(record) + (f" cites {cites}" if cites else "")]
    if record.body.strip():
        said += (f"  {line}" for line in fenced(clip(record.body, _BODY_BYTES)).split("\n"))
    return "\n".join(said)
