"""What can happen to a record."""

import re
from abc import abstractmethod

from attrs import Factory

from devtwin.model import ids, limits
from devtwin.model.basis import Action, Basis, Work
from devtwin.model.checks import HASH, check_ids, check_name, require
from devtwin.model.errors import invalid
from devtwin.model.events.base import Event, LoggedEvent, check_ties
from devtwin.model.times import seconds
from devtwin.model.values import define, frozen
from devtwin.model.variants import Binding, Document, Fate, Standing
from devtwin.model.vocabulary import Did, Judgement, RecordStatus

_MOST_SIGHTINGS = 8


@define
class RecordState:
    """One record while its events are folded."""

    standings: list[Standing]
    #: Their sources are filled in at the end.
    bindings: list[Binding] = Factory(list)
    #: The hashes of the bindings that a person vouched for.
    confirmed: set[str] = Factory(set)
    fates: list[Fate] = Factory(list)
    works: dict[str, Work] = Factory(dict)
    sightings: dict[str, dict[Basis, None]] = Factory(dict)
    branch_ended: bool = False
    documents: list[Document] = Factory(list)

    def rest_on(self, basis: Basis | None, action: Action, logged: LoggedEvent) -> str | None:
        """Note a write's basis, and return the id of the work that the write waits for."""
        if basis is None:
            return None
        made = max(seconds(logged.time), 0)
        work = Work((basis,), made, logged.event.id, action, logged.author)
        return basis.id if self.works.setdefault(basis.id, work).rests_on_code else None

    def tracked_works(self) -> tuple[Work, ...]:
        def tracked(work: Work) -> Work:
            later = list(self.sightings.get(work.basis.id, ()))[-_MOST_SIGHTINGS:]
            return work._replace(sightings=(work.basis, *later))

        return tuple(map(tracked, self.works.values()))


@frozen(kw_only=True)
class RecordEvent(Event):
    def check_id(self) -> None:
        check_ids(ids.RECORD, self.id)

    @abstractmethod
    def apply(self, record: RecordState, logged: LoggedEvent) -> None:
        """Its effect, which may depend on nothing but the record's earlier events."""


@frozen(kw_only=True)
class BasedEvent(RecordEvent):
    """One that takes effect only where the work that it rests on has arrived."""

    basis: Basis | None = None


@frozen(kw_only=True)
class _NotedEvent(BasedEvent):
    note: str | None = None

    def check(self) -> None:
        limits.check_body(self.note or "")

    def remark(self) -> str | None:
        return self.note


@frozen(kw_only=True)
class RecordAdd(BasedEvent):
    type = "record.add"
    project: str
    hash: str
    status: RecordStatus
    #: Records that share an origin are versions of one thing, and the latest supersedes the rest.
    origin: str | None = None

    def check(self) -> None:
        check_name(self.project, "project id")
        require(HASH.fullmatch(self.hash), "hash", self.hash)
        limits.check_names("origin", [self.origin or ""], limits.REFERENCE_CHARACTERS)

    def words(self) -> list[str]:
        return [Did.CREATED]

    def apply(self, record: RecordState, logged: LoggedEvent) -> None:
        """The first one begins the fold, and a later one adds nothing."""
        if not record.bindings:
            work = record.rest_on(self.basis, Action.ADDED, logged)
            record.bindings.append(Binding(hash=self.hash, work=work))
            record.confirmed |= {self.hash} if self.status == RecordStatus.CONFIRMED else set()


@frozen(kw_only=True)
class RecordSetStatus(_NotedEvent):
    type = "record.status"
    status: RecordStatus
    #: Of a confirmation: the binding that the person saw. Without it, the latest.
    hash: str | None = None

    def check(self) -> None:
        require(self.hash is None or HASH.fullmatch(self.hash), "hash", self.hash)
        super().check()

    def words(self) -> list[str]:
        return [self.status]

    def apply(self, record: RecordState, logged: LoggedEvent) -> None:
        work = record.rest_on(self.basis, Action(self.status), logged)
        if work is None:
            record.standings.clear()
        record.standings.append(Standing(self.status, self.note, work))
        if self.status == RecordStatus.CONFIRMED:
            record.confirmed.add(self.hash or record.bindings[-1].hash)


@frozen(kw_only=True)
class RecordRetire(_NotedEvent):
    type = "record.retire"
    #: It turns down a proposal, and so yields to a confirmation made in another clone.
    rejects: bool = False

    def words(self) -> list[str]:
        return [Did.REJECTED if self.rejects else Did.RETIRED]

    def apply(self, record: RecordState, logged: LoggedEvent) -> None:
        work = record.rest_on(self.basis, Action(self.words()[0]), logged)
        record.fates.append(Fate(work=work, rejects=self.rejects, note=self.note))


@frozen(kw_only=True)
class RecordSupersede(BasedEvent):
    type = "record.supersede"
    successor: str
    #: The successor was not made for this, so in another clone it may have been superseded in turn.
    existing: bool = False

    def check(self) -> None:
        check_ids("rec_", self.successor)
        require(self.successor != self.id, "successor", self.successor)

    def words(self) -> list[str]:
        return [Did.SUPERSEDED]

    def apply(self, record: RecordState, logged: LoggedEvent) -> None:
        work = record.rest_on(self.basis, Action.SUPERSEDED, logged)
        record.fates.append(Fate(work=work, successor=self.successor))


@frozen(kw_only=True)
class RecordRestore(_NotedEvent):
    type = "record.restore"
    #: What had taken the record out in the writer's checkout: each `Fate.name`.
    undoes: tuple[str, ...]

    def check(self) -> None:
        require(self.undoes, "list of what it undoes", self.undoes)
        limits.check_names("successor", self.undoes)
        super().check()

    def words(self) -> list[str]:
        return [Did.RESTORED]

    def apply(self, record: RecordState, logged: LoggedEvent) -> None:
        work = record.rest_on(self.basis, Action.RESTORED, logged)
        record.fates.append(Fate(work=work, undoes=self.undoes))


@frozen(kw_only=True)
class RecordRevalidate(BasedEvent):
    type = "record.revalidate"
    hash: str
    #: The bindings that no longer count. Without it, as in format 1, the one before.
    replaces: tuple[str, ...] | None = None
    #: Whether a person renewed a confirmation by it. Without it, it keeps the status.
    confirmed: bool | None = None

    def check(self) -> None:
        for name in (self.hash, *(self.replaces or ())):
            require(HASH.fullmatch(name), "hash", name)

    def words(self) -> list[str]:
        return [Did.REVALIDATED]

    def apply(self, record: RecordState, logged: LoggedEvent) -> None:
        latest = record.bindings[-1].hash
        if latest in record.confirmed if self.confirmed is None else self.confirmed:
            record.confirmed.add(self.hash)
        replaces = (latest,) if self.replaces is None else self.replaces
        work = record.rest_on(self.basis, Action.REVALIDATED, logged)
        record.bindings.append(
            Binding(
                hash=self.hash, work=work, replaces=replaces, author=logged.author, when=logged.when
            )
        )


@frozen(kw_only=True)
class RecordTrack(RecordEvent):
    """What a clone has seen become of the work behind a write, for clones that cannot see it."""

    type = "record.track"
    #: A later sighting. Without one: the branch that the record is limited to, or waits for, ended.
    sighting: Basis | None = None

    def check(self) -> None:
        """A basis checks itself."""

    def words(self) -> list[str]:
        if self.sighting is None:
            return [Did.BRANCH_ENDED]
        return [Did.MERGED if self.sighting.is_on_main else Did.TRACKED]

    def apply(self, record: RecordState, logged: LoggedEvent) -> None:
        if self.sighting:
            record.sightings.setdefault(self.sighting.id, {})[self.sighting] = None
        else:
            record.branch_ended = True


@frozen(kw_only=True)
class RecordDocument(BasedEvent):
    """What an import knows of a record beyond its body. It is no evidence, and judges nothing."""

    type = "record.document"
    text: str = ""
    ties: tuple[str, ...] = ()
    #: The binding that it was read with. Without it, the first.
    hash: str | None = None

    def check(self) -> None:
        require(self.hash is None or HASH.fullmatch(self.hash), "hash", self.hash)
        limits.check_body(self.text)
        check_ties(self.ties)

    def words(self) -> list[str]:
        return [Did.DOCUMENT]

    def apply(self, record: RecordState, logged: LoggedEvent) -> None:
        work = record.rest_on(self.basis, Action.REVALIDATED, logged)
        binding = self.hash or record.bindings[0].hash
        record.documents.append(Document(self.text, self.ties, binding, work))


@frozen(kw_only=True)
class RecordDraft(RecordEvent):
    """An agent's opinion of a stale record, which waits for a person to accept it."""

    type = "record.draft"
    verdict: Judgement
    note: str
    #: A digest of the record and of the change that was judged. With any other, the draft is void.
    seen: str

    def check(self) -> None:
        require(re.fullmatch("[0-9a-f]{16}", self.seen), "digest", self.seen)
        if not self.note.strip():
            raise invalid("a verdict needs a reason; say in the note what you checked")
        limits.check_body(self.note)

    def words(self) -> list[str]:
        return [Did.REVIEWED]

    def remark(self) -> str:
        return self.note

    def apply(self, record: RecordState, logged: LoggedEvent) -> None:
        """It changes nothing. Accepting it is another event."""
