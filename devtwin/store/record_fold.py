"""One record from its events."""

from collections.abc import Callable, Sequence
from sys import intern

from devtwin.model.events import (
    LoggedEvent,
    RecordAdd,
    RecordContent,
    RecordSetStatus,
)
from devtwin.model.events.erase import MARK
from devtwin.model.events.records import RecordEvent, RecordState
from devtwin.model.record import CitedPath, Record, RecordCard
from devtwin.model.source import Source
from devtwin.model.variants import Document, Fate, Standing, Variants
from devtwin.model.vocabulary import RecordStatus

Contents = Callable[[str], RecordContent]

# Without a bound, a megabyte of events that all name one content would unfold into gigabytes.
# A small one is no larger than the events that name it, give or take a small factor.
_SMALL = 2048
_SOURCE_BYTES = 200
_MOST_BYTES = 2 * 1024 * 1024
_LEAST_USES = 16


def most_uses(content: RecordContent) -> int | None:
    """How many events may name a large content, since the fold copies it for each."""
    size = len(content.body) + sum(len(str(each)) + _SOURCE_BYTES for each in content.sources)
    return max(_LEAST_USES, _MOST_BYTES // size) if size > _SMALL else None


def first_add(history: Sequence[LoggedEvent]) -> tuple[LoggedEvent, RecordAdd] | None:
    """Clones that onboard or import the same thing each add it; the first one counts."""
    adds = ((logged, logged.event) for logged in history if isinstance(logged.event, RecordAdd))
    return next(adds, None)


def confirmations(history: Sequence[LoggedEvent]) -> list[LoggedEvent]:
    return [
        logged
        for logged in history
        if isinstance(logged.event, RecordAdd | RecordSetStatus)
        and logged.event.status == RecordStatus.CONFIRMED
    ]


def fold_record(
    history: Sequence[LoggedEvent], contents: Contents, next_of_origin: str | None = None
) -> tuple[Record, Variants]:
    """The record where every write to it has arrived, and what may be otherwise elsewhere."""
    found = first_add(history)
    assert found
    first, add = found
    state = RecordState([Standing(add.status)])
    state.fates += [Fate(successor=next_of_origin)] if next_of_origin else []
    for logged in (first, *history):
        assert isinstance(logged.event, RecordEvent)
        logged.event.apply(state, logged)
    # Another clone's add of the same thing notes another commit, and so has another hash.
    seen = (e.event.hash for e in history if isinstance(e.event, RecordAdd) and e is not first)
    if any(_is_alike(contents(add.hash), contents(h)) for h in state.confirmed.intersection(seen)):
        state.confirmed.add(add.hash)
    bindings = tuple(
        each._replace(sources=contents(each.hash).sources, confirmed=each.hash in state.confirmed)
        for each in state.bindings
    )
    latest = (state.documents or [Document()])[-1]
    is_one_text = not any(each.work or each.binding != latest.binding for each in state.documents)
    variants = Variants(
        bindings=bindings,
        standings=tuple(state.standings),
        fates=tuple(state.fates),
        works=state.tracked_works(),
        documents=() if is_one_text else tuple(state.documents),
        is_only_accepted=all(logged.is_imported for logged in confirmations(history)),
    )
    content = contents(bindings[-1].hash)
    record = Record(
        id=add.id,
        record_hash="",
        project=add.project,
        kind=content.kind,
        status=add.status,
        title=content.title,
        body=content.body,
        sources=(),
        applicability=content.applicability,
        author=first.author,
        created_at=first.when,
        supersedes=content.supersedes,
        origin=add.origin,
        private=first.is_private,
        when=None if content.when == MARK else content.when,
        full_text=latest.text,
        ties=latest.ties,
        branch_ended=state.branch_ended,
    )
    return variants.resolved(record, variants.candidates(())[0], variants.in_effect(())), variants


def _is_alike(one: RecordContent, other: RecordContent) -> bool:
    """Of two adds with one id, whose sources are the same."""
    return (one.title, one.body) == (other.title, other.body)


def record_card(record: Record, variants: Variants, version: int) -> RecordCard:
    """Its places are those of every binding, since any of them may be a checkout's."""
    sources = [source for binding in variants.bindings[::-1] for source in binding.sources]
    places = [CitedPath(intern(each.path), _checksum(each)) for each in sources if each.path]
    places += (CitedPath(path, None) for source in sources for path in source.imports)
    return RecordCard(
        record.id,
        intern(record.project),
        record.kind,
        record.status,
        record.title,
        record.created_at,
        len(record.body.encode()),
        tuple(dict.fromkeys(places)),
        version,
        record.when,
        record.applicability.branch,
        (record.origin or "").startswith("onboard:"),
    )


def _checksum(source: Source) -> int | str | None:
    if source.fingerprint is None:
        return None
    anchor = source.fingerprint.anchor
    return source.fingerprint.digest[:8] if anchor is None else anchor
