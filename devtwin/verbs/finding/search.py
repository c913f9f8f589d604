"""One ranked search over records, tasks and comments."""

import re
from collections.abc import Sequence

from attrs import evolve

from devtwin.briefing.selection import catalogue
from devtwin.model import ids
from devtwin.model.errors import invalid
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Kind, RecordStatus, Standing, TaskStatus, one_of
from devtwin.search.index import Index, narrowed, with_index
from devtwin.search.passages import passage, prose_of, weight_in
from devtwin.search.ranking import Match, Matches
from devtwin.search.segments import Card, Field, FieldName, Segment
from devtwin.search.words import Term, terms
from devtwin.verbs.lookup import tasks_named
from devtwin.verbs.page import Page, page
from devtwin.verbs.session import Session

_NOTHING_OPEN = "no open task or current record matches; the option `all` looks in the rest too"
_SNIPPET = 160
_PROSE = (FieldName.BODY, FieldName.COMMENT, FieldName.NOTE)


@frozen(kw_only=True)
class Hit:
    #: `task` or `record`.
    type: str
    id: str
    ref: str
    num: int | None = None
    title: str
    status: str
    kind: str | None = None
    priority: str | None = None
    freshness: str | None = None
    private: bool = False
    score: float
    has_every_word: bool
    #: Where the snippet is from.
    field: FieldName
    snippet: str
    comment_id: str | None


def search(
    session: Session,
    text: str,
    *,
    only: str | None = None,
    kind: str | None = None,
    status: str | None = None,
    tags: Sequence[str] = (),
    past: bool = False,
    limit: int = 20,
    offset: int = 0,
) -> Page[Hit]:
    """Items with that id, then those with every word, then those with some.

    `past` adds closed and superseded ones.
    """
    query = terms(text)
    if not query:
        raise invalid("there is no word to search for")
    only = only and one_of(("task", "record"), only.removesuffix("s"), "type")
    status = status and one_of((*TaskStatus, *RecordStatus, Standing.ACCEPTED), status, "status")
    kind = Kind.parse(kind) if kind else None
    has_tasks = only != "record" and not kind and (not status or status in set(TaskStatus))
    has_records = only != "task" and not tags and status not in set(TaskStatus)

    named = [] if kind or status or tags else _named(session, text, only)
    hint = None if past else _NOTHING_OPEN

    def hits_in(index: Index) -> Page[Hit]:
        tasks = _tasks(session, index, status, tags, past) if has_tasks else []
        records = index.records(_record_ids(session, kind, status, past)) if has_records else []
        found = Matches(tasks + records, query, first=named)
        hits = page(found, lambda match: _hit(session, match, query), limit, offset, hint)
        if found and not found.has_any_complete:
            return evolve(hits, reason="nothing has every word; these have some")
        return hits

    hits = with_index(session.board, session.state, hits_in)
    if any(hit.freshness for hit in hits.items):
        session.checker().remember()
    return hits


def _named(session: Session, text: str, only: str | None) -> list[str]:
    """The items that the text is an id or a number of, in any spelling."""
    name, state = text.strip().lower().removeprefix("#"), session.state
    # A short run of hexadecimal digits, such as `add`, is likelier a word.
    is_id = re.fullmatch(r"(?:(?:rec|tsk)_[0-9a-f]{2}|[0-9a-f]{6})[0-9a-f]*", name)
    cards: list[Card] = []
    if only != "record" and (is_id or re.fullmatch(r"\S*[0-9-]\S*", name)):
        if is_id or not re.fullmatch("[0-9a-f]*[a-f][0-9a-f]*", name):
            cards += sorted(tasks_named(state, name))
    if only != "task" and is_id:
        start = ids.RECORD + name.removeprefix(ids.RECORD)
        cards += sorted(
            c for c in state.live_records + state.past_records if c.id.startswith(start)
        )
    return [card.id for card in cards if session.sees(card.project)]


def _tasks(
    session: Session, index: Index, status: str | None, tags: Sequence[str], past: bool
) -> list[Segment]:
    if not (status or tags):
        own = session.project.ids
        return index.tasks(own) + (index.tasks(own, closed=True) if past else [])
    from devtwin.verbs.tasks.listing import filtered_tasks

    cards = filtered_tasks(session, status=status, tags=tags, closed=past)
    projects, shelves = {c.project for c in cards}, {c.status == TaskStatus.DONE for c in cards}
    segments = [each for closed in shelves for each in index.tasks(projects, closed=closed)]
    return narrowed(segments, {card.id for card in cards})


def _record_ids(session: Session, kind: str | None, status: str | None, past: bool) -> set[str]:
    state, project = session.state, session.project
    cards = state.past_records if past else []
    if not (kind or status):
        earlier = (card.id for card in cards if card.project in project.ids)
        return catalogue(session.board, state, project).live_ids.union(earlier)
    from devtwin.verbs.records.viewing import has_status

    own = (card for card in state.live_records + cards if card.project in project.ids)
    return {c.id for c in own if kind in (None, c.kind) and has_status(session, c, status)}


def _hit(session: Session, match: Match, query: list[Term]) -> Hit:
    state, item_id, segment = session.state, match.id, match.segment
    record = state.record(item_id) if item_id.startswith(ids.RECORD) else None
    task = None if record else session.tasks().card(item_id)
    item = task or record
    assert item
    field = _best_field(segment.fields[item_id], query) if segment else Field(FieldName.ID, item_id)
    text = prose_of(record) if record and field.name == FieldName.BODY else field.text
    return Hit(
        type="task" if task else "record",
        id=item.id,
        ref=state.ref(task) if task else ids.short(item.id),
        num=task.num if task else None,
        title=item.title,
        status=record.standing if record else item.status,
        private=bool(record and record.private),
        kind=record.kind if record else None,
        priority=task.priority if task else None,
        freshness=session.checker().label(record) if record else None,
        score=round(match.points, 3),
        has_every_word=match.has_every_term,
        field=field.name,
        snippet=passage(text, query if segment else [], _SNIPPET),
        comment_id=field.comment_id,
    )


def _best_field(fields: Sequence[Field], query: list[Term]) -> Field:
    """Prose that has a term explains a hit. A path or a name does only if it adds to the title."""
    title, *others = fields
    in_title = weight_in(title.text, query)
    weighed = ((weight_in(field.text, query), field) for field in others)
    telling = [(w, f) for w, f in weighed if w > (0 if f.name in _PROSE else in_title)]
    return max(telling, key=lambda pair: pair[0])[1] if telling else title
