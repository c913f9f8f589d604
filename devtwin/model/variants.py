"""What a record is in one checkout, given which of the writes to it have arrived there."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from attrs import evolve

from devtwin.model.basis import Work
from devtwin.model.record import Record
from devtwin.model.source import Source
from devtwin.model.vocabulary import RecordStatus

#: What a restore calls a retirement that rests on no work.
RETIREMENT = "retirement"


class Binding(NamedTuple):
    """One look at the code, under which the record held."""

    hash: str
    sources: tuple[Source, ...] = ()
    #: The id of the work that it rests on.
    work: str | None = None
    #: Earlier bindings that no longer count, once this one has arrived.
    replaces: tuple[str, ...] = ()
    #: Whether a person vouched for the record with this evidence before them.
    confirmed: bool = False
    #: Of a revalidation: who made it, and when.
    author: str | None = None
    when: str | None = None


class Fate(NamedTuple):
    """A supersession, a restore, or else a retirement."""

    work: str | None = None
    successor: str | None = None
    #: The names of the earlier fates that a restore takes back.
    undoes: tuple[str, ...] = ()
    rejects: bool = False
    note: str | None = None

    @property
    def name(self) -> str:
        return self.successor or self.work or RETIREMENT


class Standing(NamedTuple):
    """A status, with the reason that was given for it."""

    status: RecordStatus
    note: str | None = None
    work: str | None = None


class Document(NamedTuple):
    """An imported record's whole text, and the places that it names."""

    text: str = ""
    ties: tuple[str, ...] = ()
    #: The hash of the binding that it was read with.
    binding: str | None = None
    work: str | None = None


class Variants(NamedTuple):
    """All of a record that may differ between checkouts, in the order of the log."""

    bindings: tuple[Binding, ...]
    #: The last that holds everywhere, and any later ones.
    standings: tuple[Standing, ...]
    fates: tuple[Fate, ...] = ()
    works: tuple[Work, ...] = ()
    #: Empty where every checkout has the same.
    documents: tuple[Document, ...] = ()
    #: Only imports have confirmed it.
    is_only_accepted: bool = False

    @property
    def status_can_differ(self) -> bool:
        is_partly_seen = len({binding.confirmed for binding in self.bindings}) > 1
        is_confirmed = self.standings[0].status == RecordStatus.CONFIRMED
        return len(self.standings) > 1 or (is_confirmed and is_partly_seen)

    @property
    def can_differ(self) -> bool:
        return bool(self.works or self.fates or self.bindings[1:] or self.documents)

    def in_effect(
        self, absent: Collection[str], exists: Callable[[str], bool] = lambda _: True
    ) -> list[Fate]:
        """The supersessions and retirements that hold where those works are absent."""
        holding: dict[str, Fate] = {}
        for fate in self.fates:
            if fate.work in absent or (fate.successor and not exists(fate.successor)):
                continue
            for name in fate.undoes:
                holding.pop(name, None)
            # A rejection, which a confirmation overrules, never weakens a retirement.
            if not (fate.undoes or (fate.rejects and fate.name in holding)):
                holding[fate.name] = fate
        return list(holding.values())

    def candidates(self, absent: Collection[str]) -> list[Binding]:
        """The bindings that count, the one to show if none matches first."""
        counting: dict[str, Binding] = {}
        for binding in self.bindings:
            for name in () if binding.work in absent else binding.replaces:
                counting.pop(name, None)
            if not (binding.work in absent and binding.hash in counting):
                counting.pop(binding.hash, None)
                counting[binding.hash] = binding
        return sorted(counting.values(), key=lambda each: each.work not in absent)[::-1]

    def resolved(
        self,
        record: Record,
        binding: Binding,
        fates: Collection[Fate],
        absent: Collection[str] = (),
    ) -> Record:
        """The record as it reads with that binding and those fates."""
        standing = next(each for each in reversed(self.standings) if each.work not in absent)
        is_proposed = standing.status == RecordStatus.PROPOSED
        ends = [f for f in fates if not f.successor and (is_proposed or not f.rejects)]
        is_unseen = standing.status == RecordStatus.CONFIRMED and not binding.confirmed
        status = RecordStatus.OBSERVED if is_unseen else standing.status
        if self.documents:
            document = self._document(binding, absent)
            record = evolve(record, full_text=document.text, ties=document.ties)
        return evolve(
            record,
            record_hash=f"sha256:{binding.hash}",
            sources=binding.sources,
            revalidated_by=binding.author,
            revalidated_at=binding.when,
            status=status,
            accepted=self.is_only_accepted and status == RecordStatus.CONFIRMED,
            superseded_by=tuple(sorted(fate.successor for fate in fates if fate.successor)),
            retired=bool(ends),
            rejected=bool(ends) and all(fate.rejects for fate in ends),
            note=ends[-1].note if ends else standing.note,
        )

    def _document(self, binding: Binding, absent: Collection[str]) -> Document:
        """The last that has arrived. After a revert, that of the binding which matches again."""
        arrived = [each for each in self.documents if each.work not in absent]
        own = [each for each in arrived if each.binding == binding.hash]
        return (own or arrived or [Document()])[-1]
