"""Brings a source's decisions and memories onto the board, as versions of what it had before."""

import os
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from attrs import evolve

from devtwin.model import events
from devtwin.model.basis import Basis
from devtwin.model.credentials import refuse_credentials
from devtwin.model.errors import DevtwinError
from devtwin.model.events import Event, RecordAdd, RecordContent, RecordDocument
from devtwin.model.events.erase import purged_fields
from devtwin.model.events.records import BasedEvent
from devtwin.model.limits import BODY_BYTES, byte_length
from devtwin.model.record import Record, tied_path
from devtwin.model.source import Source
from devtwin.model.text import clip, counted
from devtwin.model.vocabulary import Kind, RecordStatus
from devtwin.store.draft import content_hash
from devtwin.transfer.identities import imported_events
from devtwin.transfer.readers.items import Found, RecordItem
from devtwin.transfer.readers.links import Links
from devtwin.transfer.report import Report
from devtwin.transfer.ties import Ties
from devtwin.verbs.records import following, origins
from devtwin.verbs.records.revalidation import rebinding
from devtwin.verbs.session import Session

_VERDICTS = (events.RecordSetStatus, events.RecordRetire, events.RecordSupersede)


class _AsImported(NamedTuple):
    """A record's status as earlier imports left it, whatever people have done since."""

    status: RecordStatus
    ended: bool = False
    superseded: bool = False


class _Planned(NamedTuple):
    item: RecordItem
    id: str
    content: RecordContent
    previous: Record | None
    #: None if the previous version stands.
    add: RecordAdd | None
    before: _AsImported


class RecordImport:
    def __init__(self, session: Session, name: str | None, report: Report, ties: Ties) -> None:
        self._session, self._report, self._name = session, report, name
        self._state, self._project = session.draft.base, session.project
        self._prefix = f"import:{self._project.scope}/{self._project.path}:"
        self._taken: set[str] = set()
        self._ties = ties

    def run(self, found: Found) -> None:
        items, report = found.records, self._report
        self._taken = {self._usual_origin(item.kind, item.file, item.key) for item in items}
        planned: dict[str, _Planned] = {}
        for item in report.watched("Importing", items):
            try:
                planned[item.key] = self._plan(item)
            except DevtwinError as error:
                report.fail(item.place, item.name, error)
        replaced: dict[str, list[str]] = {}
        for each in planned.values():
            for key in each.item.successors:
                replaced.setdefault(key, []).append(each.id)
        for key, each in planned.items():
            successors = [planned[key].id for key in each.item.successors if key in planned]
            if each.previous and purged_fields(self._state.history(each.previous.id)):
                report.skip(each.item.place, None, "purged on this board")
                continue
            try:
                self._bring(each, replaced.get(key, []), successors, self._document(each, planned))
            except DevtwinError as error:
                report.fail(each.item.place, each.item.name, error)
        if outside := sum(bool(item.file) and not self._path(item.file) for item in items):
            report.notes.append(
                f"{counted(outside, 'decision')} came from outside this repository and cannot go "
                "stale; for that, move the files into it and import them again"
            )
        for file in found.not_decisions:
            self._retire_mistaken(file)

    def _retire_mistaken(self, file: str) -> None:
        """An earlier import took it for a decision. It stays if someone has written to it since."""
        record = origins.latest(self._state, self._usual_origin(Kind.DECISION, file))
        if record and record.live and all(e.is_imported for e in self._state.history(record.id)):
            note = "Its file is only a template or an index"
            self._session.draft.add(events.RecordRetire(id=record.id, note=note))
            name = os.path.basename(file)
            self._report.notes.append(f"{name} is no decision, so its record was retired")

    def _path(self, file: str | None) -> str | None:
        """In the repository, if it is there."""
        repository = self._session.repository
        return repository.relative(file) if file and repository else None

    def _usual_origin(self, kind: Kind, file: str | None, key: str = "") -> str:
        """No path of this machine goes onto the board, so a file elsewhere goes by its folder."""
        if path := self._path(file):
            return f"{self._prefix}{kind}:{path}"
        key = "/".join(file.split(os.sep)[-2:]) if file else key
        return f"{self._prefix}{kind}:{self._name or ''}:{key}"

    @cached_property
    def _orphans(self) -> dict[str, str]:
        """The origins of imported decisions that no file is named after: by path, and by title."""
        state, worktree, found = self._state, self._session.worktree, {}
        for origin in sorted(set(state.origins) - self._taken):
            is_decision = origin.startswith(self._prefix + "decision:")
            if is_decision and (record := origins.latest(state, origin)):
                if path := next((each.path for each in record.sources), None):
                    found[path] = origin
                if not (path and worktree and worktree.on_disk(path)):
                    found["\0" + record.title] = origin
        return found

    def _origin(self, item: RecordItem) -> str:
        """A file that was renamed, or moved into the repository, is still the same record."""
        origin, path = self._usual_origin(item.kind, item.file, item.key), self._path(item.file)
        if path and not self._state.origins.get(origin):
            earlier = self._orphans.get(path) or self._orphans.get("\0" + item.title)
            if earlier and earlier not in self._taken:
                self._taken.add(origin := earlier)
        while origins.latest(self._session.state, origin + "+"):
            origin += "+"
        return origin

    def _sources(self, item: RecordItem) -> tuple[Source, ...]:
        if path := self._path(item.file):
            return (self._session.citer.cite(Source("file", path)),)
        return (Source("note", ref=os.path.basename(item.file)),) if item.file else ()

    def _plan(self, item: RecordItem) -> _Planned:
        text = "\n".join((item.title, item.body, item.text, item.name, item.ended or ""))
        byte_length(text)
        refuse_credentials(text)
        content = RecordContent(
            kind=item.kind, title=item.title, body=item.body, sources=self._sources(item)
        )
        origin = self._origin(item)
        # A version that was imported on another branch counts only if this one has none.
        here = origins.latest(self._session.state, origin)
        previous = here or origins.latest(self._state, origin)
        if previous:
            before = self._as_imported(previous)
            revived = before.ended and not (item.ended or previous.live)
            stands = origins.says_the_same(previous, content) or self._is_judged(previous, content)
            if (stands and not revived) or purged_fields(self._state.history(previous.id)):
                return _Planned(item, previous.id, content, previous, None, before)
            # A next version would be a second successor, which is a conflict. A `+` starts anew.
            origin += "+" * (before.superseded and not previous.live)
        add = origins.next_version(
            origin,
            content,
            previous,
            project=self._project.id,
            status=item.status,
            at=item.created_at,
        )
        return _Planned(item, add.id, content, previous, add, _AsImported(item.status))

    def _is_judged(self, previous: Record, content: RecordContent) -> bool:
        """A better excerpt of a file that has not changed must not undo someone's verdict on it."""
        history = self._state.history(previous.id)
        is_touched = any(
            not each.is_imported and isinstance(each.event, _VERDICTS) for each in history
        )
        is_cited = any(source.fingerprint for source in content.sources)
        return is_touched and is_cited and not _has_changed(previous.sources, content.sources)

    def _document(self, of: _Planned, planned: dict[str, _Planned]) -> RecordDocument:
        """The places that it names, and its whole text with links to other records."""

        def record_id(link: str) -> str | None:
            target = planned.get(of.item.linked(link) or "")
            return target.id if target else None

        text = Links(of.item.text).redirected(of.item.text, record_id)
        text, earlier = clip(text, BODY_BYTES), of.previous.ties if of.previous else ()
        said = text or f"{of.item.title}\n{of.item.body}"
        ties = () if of.item.ended else self._ties.of(said, earlier, self._path(of.item.file))
        return RecordDocument(id=of.id, text=text, ties=ties)

    def _as_imported(self, record: Record) -> _AsImported:
        """What another branch imported does not count, unless the record is that branch's."""
        state = self._session.state
        here = state.record(record.id)
        absent = {each.work for each in state.absent(record.id) if here and not here.pending}
        said = [
            event
            for event in (logged.event for logged in imported_events(self._state, record.id))
            if not (isinstance(event, BasedEvent) and event.basis and event.basis.id in absent)
        ]
        statuses = [each.status for each in said if isinstance(each, RecordAdd)][:1]
        statuses += [each.status for each in said if isinstance(each, events.RecordSetStatus)]
        kinds = set(map(type, said))
        superseded = events.RecordSupersede in kinds
        ended = superseded or events.RecordRetire in kinds
        return _AsImported(statuses[-1] if statuses else record.status, ended, superseded)

    def _bring(
        self,
        planned: _Planned,
        replaces: list[str],
        successors: list[str],
        document: RecordDocument,
    ) -> None:
        item, record_id, content, previous, add, before = planned
        written: dict[str, Event] = {}
        contents: tuple[RecordContent, ...] = ()
        live = [previous] if previous and previous.live else []
        rebound = None
        if add:
            supersedes = tuple(dict.fromkeys([each.id for each in live] + replaces))
            contents = (evolve(content, supersedes=supersedes),)
            basis = following.basis(self._session, *contents, ends=live)
            written["text"] = evolve(add, hash=content_hash(*contents), basis=basis)
        elif previous and previous.live and not item.ended:
            supersedes = tuple(dict.fromkeys([*previous.supersedes, *replaces]))
            if _has_changed(previous.sources, content.sources) or supersedes != previous.supersedes:
                sources = content.sources + previous.sources[len(content.sources) :]
                content = evolve(content, title=previous.title, body=previous.body)
                contents = (evolve(content, sources=sources, supersedes=supersedes),)
                rebound = rebinding(self._session, previous, *contents)
                written["file"] = evolve(rebound, confirmed=None)
        kept = None if add else previous
        binding = rebound.hash if rebound else kept.record_hash[7:] if kept else None
        said: dict[str, BasedEvent] = {}
        if item.status != before.status and not item.ended:
            said["status"] = events.RecordSetStatus(id=record_id, status=item.status, hash=binding)
        # Only the first successor ends it: two would be a conflict in every brief.
        if item.ended and successors and not before.superseded:
            said["superseded"] = events.RecordSupersede(id=record_id, successor=successors[0])
        elif item.ended and not before.ended:
            said["retired"] = events.RecordRetire(id=record_id, note=item.ended)
        known = (kept.full_text, kept.ties) if kept else ("", ())
        is_rewritten = (document.text, document.ties) != known
        basis = None
        if kept and (said or is_rewritten):
            basis = rebound.basis if rebound else self._basis(kept, successors)
        written |= {name: evolve(event, basis=basis) for name, event in said.items()}
        if is_rewritten:
            if kept and not (basis and (basis.edits or basis.fits or basis.outdates)):
                basis = self._basis_of_ties(kept, document.ties)
            written["document"] = evolve(document, hash=binding, basis=basis)
        self._session.draft.add(*written.values(), contents=contents)
        self._report.kept(item.place, item.name, record_id, new=not previous, changes=list(written))

    def _basis(self, record: Record, successors: list[str]) -> Basis | None:
        """The edits that an import reports: to its file, or to that of a successor accepted now."""
        known = (each for each in successors[:1] if self._state.record(each))
        heirs = filter(None, map(self._session.state.record, known))
        return following.basis(self._session, ends=[record, *heirs])

    def _basis_of_ties(self, record: Record, ties: tuple[str, ...]) -> Basis | None:
        """The code that a text has come to name, if only this branch has it."""
        new = {tied_path(tie) for tie in ties if tie not in record.ties}
        with suppress(DevtwinError):
            sources = tuple(self._session.citer.cite(Source("file", path)) for path in sorted(new))
            places = RecordContent(kind=record.kind, title=record.title, sources=sources)
            if sources and (basis := following.basis(self._session, places)) and basis.edits:
                return evolve(basis, fits=None)
        return None


def _has_changed(before: tuple[Source, ...], now: tuple[Source, ...]) -> bool:
    """Whether the file has changed or moved since the record cited it."""

    def version(source: Source) -> tuple[str, str | None]:
        return str(source), source.fingerprint.digest if source.fingerprint else None

    return not set(map(version, now)) <= set(map(version, before))
