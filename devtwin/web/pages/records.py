"""Lists of records, one record, and the forms that write one."""

from typing import Any

from devtwin.model.ids import short
from devtwin.model.record import Record
from devtwin.model.vocabulary import RecordStatus, Standing
from devtwin.verbs import inbox
from devtwin.verbs.finding import history
from devtwin.verbs.guarded_writes import unchanged
from devtwin.verbs.records import private
from devtwin.verbs.records.cited_code import cited_code, linked_file, sources_today
from devtwin.verbs.records.overview import lineage, overview, pending_by_branch
from devtwin.verbs.records.viewing import show_record, similar
from devtwin.web.pages.judging import named
from devtwin.web.replies import Done
from devtwin.web.routes import action, page, with_undo
from devtwin.web.visit import Visit

_PAGE_SIZE = 30


def _page_of(record: Record) -> str:
    return f"/records/{short(record.id)}"


@page("/records", "records.html", worktree=True)
def list_records(visit: Visit) -> dict[str, Any]:
    found = overview(
        visit.session,
        text=visit.get("q"),
        kind=visit.get("kind"),
        status=visit.get("status"),
        freshness=visit.get("freshness"),
        past=bool(visit["past"]),
        pending_on=visit.get("pending"),
        limit=_PAGE_SIZE,
        offset=visit.offset(),
    )
    return {
        "listed": found.records,
        "counts": found.counts,
        "pending": pending_by_branch(visit.session),
        "standings": list(Standing),
        "size": _PAGE_SIZE,
    }


@page("/records/new", "record_form.html")
def new_record(visit: Visit) -> dict[str, Any]:
    return {"record": None, "sources": []}


@page("/records/{record}", "record.html", worktree=True)
def one_record(visit: Visit) -> dict[str, Any]:
    session = visit.session
    record = show_record(session, visit["record"])
    return {
        "record": record,
        "excerpts": cited_code(session, record),
        "lineage": lineage(session, record),
        "proposed": inbox.proposed_successors(session, record.id),
        "similar": similar(session, record) if record.live else [],
        "history": history.log(session, record.id, limit=_PAGE_SIZE, offset=visit.offset()),
        "size": _PAGE_SIZE,
    }


@page("/records/{record}/supersede", "record_form.html", worktree=True)
def successor_form(visit: Visit) -> dict[str, Any]:
    record = show_record(visit.session, visit["record"])
    return {"record": record, "sources": sources_today(visit.session, record)}


@page("/files/{path:path}", "file.html", worktree=True)
def one_file(visit: Visit) -> dict[str, Any]:
    return {"path": visit["path"], "text": linked_file(visit.session, visit["path"])}


@action("/records")
def create(visit: Visit) -> Done:
    record = visit.run("record add")
    return Done(f"Recorded {named(record)}", _page_of(record))


@action("/records/{record}/supersede")
@with_undo
def supersede(visit: Visit) -> Done:
    with unchanged(visit.session, visit["record"], visit["seen_checksum"]) as old:
        # Left out, an empty title would mean another operation, and an empty `when` the old one.
        as_typed = {name: visit[name] for name in ("title", "when")}
        sources = visit.arguments("record supersede").get("sources") or ["none"]
        new = visit.run("record supersede", targets=[old.id], sources=sources, **as_typed)
    verb = "Proposed to supersede" if new.status == RecordStatus.PROPOSED else "Superseded"
    return Done(f"{verb} {named(old)}", _page_of(new))


@action("/records/{record}/share")
def share(visit: Visit) -> Done:
    with unchanged(visit.session, visit["record"], visit["seen_checksum"]) as record:
        private.share(visit.session, record.id)
    return Done(f"Shared {named(record)}")
