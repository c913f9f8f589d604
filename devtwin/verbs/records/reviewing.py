"""`review`: the records that need upkeep, by the commit that caused it, and verdicts on them."""

from collections.abc import Sequence

from devtwin.briefing import suggestions
from devtwin.briefing.selection import live_cards
from devtwin.briefing.suggestions import Suggestion
from devtwin.model import ids
from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.events import RecordDraft
from devtwin.model.record import Record, RecordCard
from devtwin.model.remedy import Remedy
from devtwin.model.text import unix_lines
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Judgement, RecordStatus, Word
from devtwin.verbs.briefs import stale_in
from devtwin.verbs.page import PAGE_SIZE, Page, page
from devtwin.verbs.records import judging, revalidation
from devtwin.verbs.records.guards import for_a_person, live_record
from devtwin.verbs.records.viewing import RecordDetail, show_record, whole
from devtwin.verbs.session import Session
from devtwin.verbs.writing import writes


class Cause(Word):
    """Why records are in a review, in the order of its groups."""

    TYPES_ONLY = "types-only"
    COMMIT = "commit"
    UNCOMMITTED = "uncommitted"
    UNKNOWN = "unknown"
    PROPOSED = "proposed"


@frozen
class DraftedVerdict:
    verdict: Judgement
    note: str
    author: str


@frozen
class ReviewItem:
    record: RecordDetail
    #: Stands for the record and its change as shown. Pass it back with a verdict.
    seen: str
    draft: DraftedVerdict | None
    #: A proposal that would replace it. It outranks a draft.
    successor: Record | None

    @property
    def has_verdict(self) -> bool:
        return bool(self.draft or self.successor) or self.record.status == RecordStatus.PROPOSED


@frozen
class ReviewGroup:
    cause: Cause
    commit: str | None
    items: list[ReviewItem]


@frozen
class Review:
    groups: list[ReviewGroup]
    #: How many stale records and proposals there are, on all pages.
    total: int
    next_offset: int | None
    #: What merged, reverted or abandoned branches have left to do.
    suggestions: list[Suggestion]

    @property
    def items(self) -> list[ReviewItem]:
        return [item for group in self.groups for item in group.items]


def review(session: Session, *, limit: int = PAGE_SIZE, offset: int = 0) -> Review:
    """Stale records, each with the smallest diff that bears on it, and then proposals."""
    state, checker, project = session.state, session.checker(), session.project
    live, stale = live_cards(state, project), stale_in(session, project)
    successors = proposed_successors(session)
    paired = {successors[each].id for each in stale & successors.keys()}
    due = [card.id for card in live if card.id in stale]
    due += (c.id for c in live if c.status == RecordStatus.PROPOSED and c.id not in paired)
    # Finding a cause reads history, so only the page's records are put in groups.
    listed = page(due, lambda each: _item(session, each, successors), limit, offset)
    groups: dict[tuple[Cause, str | None], ReviewGroup] = {}
    for item in listed.items:
        cause = _cause(item.record)
        groups.setdefault(cause, ReviewGroup(*cause, [])).items.append(item)
    in_order = sorted(groups.values(), key=lambda group: (group.cause.rank, group.commit))
    offered = suggestions.in_project(state, checker, project, (i.record for i in listed.items))
    return Review(in_order, listed.total, listed.next_offset, offered)


def with_status(session: Session, status: RecordStatus) -> list[RecordCard]:
    """Live records, oldest first, so that one which arrives pushes none aside."""
    own = session.project.ids
    cards = (c for c in session.state.live_records if c.status == status and c.project in own)
    return sorted(cards, key=lambda card: (card.created_at, card.id))


def proposed_successors(session: Session) -> dict[str, Record]:
    """By the id of each record that they would replace; the newest, where there are several."""
    proposals = (whole(session, card) for card in with_status(session, RecordStatus.PROPOSED))
    return {old: record for record in proposals for old in record.supersedes}


def _cause(record: RecordDetail) -> tuple[Cause, str | None]:
    changes = record.changes
    if record.status == RecordStatus.PROPOSED:
        return Cause.PROPOSED, None
    if changes and all(change.types_only for change in changes):
        return Cause.TYPES_ONLY, None
    if commit := next((change.cause for change in changes if change.cause), None):
        return Cause.COMMIT, commit
    return Cause.UNCOMMITTED if any(c.uncommitted for c in changes) else Cause.UNKNOWN, None


def _item(session: Session, record_id: str, successors: dict[str, Record]) -> ReviewItem:
    record = show_record(session, record_id)
    judged, successor, draft = _what_is_judged(session, record), successors.get(record.id), None
    for logged in session.state.history(record.id):
        if isinstance(event := logged.event, RecordDraft) and event.seen == judged:
            draft = DraftedVerdict(event.verdict, event.note, logged.author)
    successor = successor and session.checker().labelled(successor)
    seen = checksum_of(judged, record.status, draft, successor and successor.id)
    return ReviewItem(record, seen, draft, successor)


def _what_is_judged(session: Session, record: RecordDetail) -> str:
    """A checksum that is the same in every clone that has this record and this code."""
    from devtwin.evidence.explain import content_today  # It loads the parser.

    files = session.checker_of(record).files
    traced = {change.source for change in record.changes if change.now}
    contents = [content_today(files, each) for each in record.sources if str(each) in traced]
    return checksum_of(record.record_hash, [change.source for change in record.changes], contents)


def checksum_of(*facts: object) -> str:
    return ids.sha256(ascii(facts).encode())[:16]


@writes(show_record)
def draft_verdict(session: Session, record: str, *, verdict: str, note: str) -> str:
    """Say whether a stale record still holds, for a person to accept. It changes nothing else."""
    found = show_record(session, live_record(session, record).id)
    if not found.changes or found.status == RecordStatus.PROPOSED:
        raise invalid(
            f"{ids.short(found.id)} is not stale here, so it needs no verdict; if it is wrong, "
            "dispute it",
            remedy=Remedy("record dispute", record=ids.short(found.id), note="TEXT"),
        )
    judgement = Judgement.parse(verdict)
    if judgement == Judgement.HOLDS and (lost := [c.source for c in found.changes if not c.now]):
        raise invalid(
            f"{lost[0]} is gone, so the record cannot hold as it stands; propose a successor that "
            "cites where the code is now",
            remedy=Remedy("record supersede", title="TITLE", targets=[ids.short(found.id)]),
        )
    seen = _what_is_judged(session, found)
    session.draft.add(RecordDraft(id=found.id, verdict=judgement, note=unix_lines(note), seen=seen))
    return found.id


def accept_verdicts(
    session: Session, records: Sequence[str], *, seen: Sequence[str] = ()
) -> Page[RecordDetail]:
    """Carry out the drafted verdicts on those records, and confirm those that are proposals.

    With `seen`, from each one's item of a review, only if nothing has changed since.
    """
    if session.is_agent:
        remedy = Remedy("review", accept=True, records=records)
        raise for_a_person("only a person accepts a verdict", remedy)
    return _settle(session, records, seen, None)


def judge(
    session: Session, records: Sequence[str], *, verdict: str, seen: Sequence[str] = ()
) -> Page[RecordDetail]:
    """Give one verdict on them all, whatever was drafted. `seen` is as for `accept_verdicts`."""
    return _settle(session, records, seen, Judgement.parse(verdict))


def _settle(
    session: Session, records: Sequence[str], seen: Sequence[str], verdict: Judgement | None
) -> Page[RecordDetail]:
    if isinstance(records, str) or not records:
        raise invalid("name the records, as a list", remedy=Remedy("review"))
    with session.write():
        successors = proposed_successors(session)
        chosen = dict.fromkeys(live_record(session, each).id for each in records)
        items = [_item(session, each, successors) for each in chosen]
        for item in items:
            name = ids.short(item.record.id)
            if seen and item.seen not in seen:
                message = f"{name} or its code changed in the meantime, so nothing was written"
                raise DevtwinError(Code.OUTDATED, message, remedy=Remedy("review"))
            if not (verdict or item.has_verdict):
                message = f"{name} has no verdict on the code as it is now, so nothing was written"
                raise invalid(message, remedy=Remedy("review"))
        done = dict.fromkeys(_carry_out(session, item, verdict) for item in items)
    return Page([show_record(session, each) for each in done], len(done))


def _carry_out(session: Session, item: ReviewItem, verdict: Judgement | None) -> str:
    """With no verdict, the one that it has."""
    record: Record = item.record
    note = None
    if item.successor and not verdict:
        record = item.successor
    elif item.draft and not verdict:
        verdict, note = item.draft.verdict, item.draft.note
    if verdict == Judgement.OBSOLETE:
        return judging.retire(session, record.id, note=note).id
    if record.status == RecordStatus.PROPOSED:
        return judging.confirm(session, record.id).id
    return revalidation.revalidate(session, record.id).id
