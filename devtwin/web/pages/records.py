"""Lists of records, one record, and what a person decides about one."""

from typing import Any

from devtwin.model.errors import Code, DevtwinError
from devtwin.model.ids import short
from devtwin.model.record import Record
from devtwin.model.text import clip
from devtwin.model.vocabulary import RecordStatus
from devtwin.verbs.finding import history
from devtwin.verbs.guarded_writes import unchanged_record
from devtwin.verbs.records import recording
from devtwin.verbs.records.cited_code import cited_code, sources_today
from devtwin.verbs.records.lineage import lineage
from devtwin.verbs.records.overview import survey
from devtwin.verbs.records.revalidation import revalidate
from devtwin.verbs.records.viewing import show_record
from devtwin.web.routes import Done, Visit, action, page

_PAGE_SIZE = 30
_VERDICTS = {
    "confirm": (recording.confirm, "Confirmed"),
    "dispute": (recording.dispute, "Disputed"),
    "retire": (recording.retire, "Retired"),
    "reject": (recording.retire, "Rejected"),
}


def _page_of(record: Record) -> str:
    return f"/records/{short(record.id)}"


def _named(record: Record) -> str:
    return f"“{clip(record.title, 80)}”"


def _sources(visit: Visit) -> list[str]:
    return list(filter(None, map(str.strip, visit["sources"].splitlines())))


def _content(visit: Visit) -> dict[str, Any]:
    return {name: visit[name] for name in ("title", "kind", "body", "status")} | {
        "sources": _sources(visit),
        "branch": visit.get("branch"),
        "revision": visit.get("revision"),
    }


@page("/records", "records.html", worktree=True)
def list_records(visit: Visit) -> dict[str, Any]:
    found = survey(
        visit.session,
        visit.site.freshness,
        text=visit.get("q"),
        kind=visit.get("kind"),
        status=visit.get("status"),
        freshness=visit.get("freshness"),
        past=bool(visit["past"]),
        limit=_PAGE_SIZE,
        offset=visit.offset(),
    )
    return {"listed": found.records, "counts": found.counts, "size": _PAGE_SIZE}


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
        "lineage": lineage(session, record.id),
        "history": history.log(session, record.id, limit=_PAGE_SIZE, offset=visit.offset()),
        "size": _PAGE_SIZE,
    }


@page("/records/{record}/supersede", "record_form.html", worktree=True)
def successor_form(visit: Visit) -> dict[str, Any]:
    record = show_record(visit.session, visit["record"])
    return {"record": record, "sources": sources_today(visit.session, record)}


@action("/records")
def create(visit: Visit) -> Done:
    record = recording.add_record(visit.session, **_content(visit))
    return Done(f"Recorded {_named(record)}", _page_of(record))


@action("/records/{record}/supersede")
def supersede(visit: Visit) -> Done:
    with unchanged_record(visit.session, visit["record"], visit["seen_mark"]) as old:
        new = recording.supersede(visit.session, targets=[old.id], **_content(visit))
    verb = "Proposed to supersede" if new.status == RecordStatus.PROPOSED else "Superseded"
    return Done(f"{verb} {_named(old)}", _page_of(new))


@action("/records/{record}/judge")
def judge(visit: Visit) -> Done:
    session, verdict = visit.session, visit["verdict"]
    with unchanged_record(session, visit["record"], visit["seen_mark"]) as record:
        if verdict == "revalidate":
            revalidate(session, record.id, sources=_sources(visit))
            return Done(f"Revalidated {_named(record)}")
        if verdict == "confirm-and-revalidate":
            revalidate(session, record.id)
            recording.confirm(session, record.id, note=visit.get("note"))
            return Done(f"Confirmed and revalidated {_named(record)}")
        if verdict == "keep":
            recording.supersede_by(session, record.id, targets=visit["rivals"].split())
            return Done(f"Kept {_named(record)}")
        if verdict not in _VERDICTS:
            raise DevtwinError(Code.INVALID_INPUT, f"{verdict[:20]!r} cannot be done to a record")
        write, said = _VERDICTS[verdict]
        write(session, record.id, note=visit.get("note"))
        return Done(f"{said} {_named(record)}")
