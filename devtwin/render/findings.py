"""Search hits, `why` and the log as text."""

from typing import TYPE_CHECKING

from devtwin.model.text import inline, quoted
from devtwin.render import lines
from devtwin.render.branches import elsewhere_line, pending_line
from devtwin.render.style import ref
from devtwin.render.table import table

if TYPE_CHECKING:
    from devtwin.verbs.finding.history import LogLine
    from devtwin.verbs.finding.search import Hit
    from devtwin.verbs.finding.why import Why
    from devtwin.verbs.page import Page


def hits_text(hits: "Page[Hit]") -> str:
    said = [hits.reason.capitalize() + "."] if hits.reason else []
    for before, hit in zip([None, *hits.items], hits.items, strict=False):
        if before and before.has_every_word and not hit.has_every_word:
            said.append("\nThese have only some of the words:")
        marks = lines.labels(hit.kind, hit.status, hit.private, hit.freshness)
        said.append(f"{ref(hit.ref)} [{marks}] {lines.title(hit.title)}")
        if hit.field not in ("title", "id"):
            said.append(f"    {hit.field}: {inline(hit.snippet)}")
    return ("\n".join(said) or "Nothing matches.") + lines.rest_of(hits)


def why_text(why: "Why") -> str:
    place = inline(why.place) or "this repository"
    records = [lines.record_entry(record, 1000) for record in why.records]
    tasks = [f"  {lines.task_line(task)}" for task in why.tasks]
    parts = []
    for heading, entries, total in (
        (f"Records that cite {place}", records, why.totals["records"]),
        ("Tasks that name it", tasks, why.totals["tasks"]),
    ):
        more = [f"  … {rest:,} more: --limit 0"] if (rest := total - len(entries)) else []
        parts += ["\n".join([heading, *entries, *more])] if entries else []
    nothing = f"No current record cites {place}, and no open task names it."
    nothing += "" if why.exists else " That path does not exist."
    return "\n\n".join([*(parts or [nothing]), *other_branches_text(why)])


def other_branches_text(why: "Why", most: int | None = None) -> list[str]:
    entries = [*map(elsewhere_line, why.elsewhere), *map(pending_line, why.pending)][:most]
    return ["\n  ".join(["On other branches", *entries])] if entries else []


def log_table(listed: "Page[LogLine]", width: int | None = None) -> str:
    rows = []
    for line in listed.items:
        what = _actions(line) + (f": {lines.name(line.text)}" if line.text else "")
        rows.append((_minute(line), line.ref, what, line.title, line.actor))
    head = ("when (UTC)", "item", "what", "title", "by")
    return (table(head, rows, width) or "Nothing yet.") + lines.rest_of(listed)


def item_log(listed: "Page[LogLine]") -> str:
    """One item's history, with every text in full: an overwritten one can be had back from it."""
    said = []
    for line in listed.items:
        said.append(f"{_minute(line)}  {inline(f'{_actions(line)} by {line.actor}')}")
        texts = (line.event.get("title"), line.event.get("body"), line.text)
        said += [quoted(text) for text in texts if text]
    return "\n".join(said) + lines.rest_of(listed)


def _minute(line: "LogLine") -> str:
    return line.time[:16].replace("T", " ")


def _actions(line: "LogLine") -> str:
    shown = ("priority", "status", "assignee")
    words = (
        f"{w} {line.event[w] or 'none'}" if w in shown else lines.VERBS.get(w, w) for w in line.what
    )
    return ", ".join(words)
