"""One ranked search over records, tasks and comments."""

import re
from collections.abc import Sequence

from attrs import evolve

from devtwin.model import ids
from devtwin.model.errors import invalid
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Kind, RecordStatus, TaskStatus, one_of
from devtwin.search.index import Card, Documents, Field, Index, fields_of
from devtwin.search.passages import passage, prose_of, weight_in
from devtwin.search.ranking import Match, matches
from devtwin.search.words import Term, terms
from devtwin.verbs.lookup import tasks_named
from devtwin.verbs.page import Page, page
from devtwin.verbs.records.viewing import has_status
from devtwin.verbs.session import Session
from devtwin.verbs.tasks.listing import filtered_tasks

_MOST_CHARACTERS = 20_000
_SNIPPET = 160
_PROSE = ("body", "comment", "note")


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
    #: Where the snippet is from: `id`, `title`, `body`, `comment`, `note`, `tags`, `sources`,
    #: `earlier title` or `author`.
    field: str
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
    query = terms(text[:_MOST_CHARACTERS])
    if not query:
        raise invalid("there is no word to search for")
    only = only and one_of(("task", "record"), only.removesuffix("s"), "type")
    documents = _documents(session, only, kind, status, tags, past)
    ranked = matches(documents, query, by_author=True)
    named = [] if kind or status or tags else _named(session, text, only)
    if named:
        ranked = [Match(True, 0, each) for each in named] + [m for m in ranked if m.id not in named]
    hint = None if past else "no open task or current record matches; --all looks in the rest too"
    hits = page(
        ranked, lambda m: _hit(session, m, [] if m.id in named else query), limit, offset, hint
    )
    session.checker().remember()
    if ranked and not ranked[0].has_every_term:
        return evolve(hits, reason="nothing has every word; these have some")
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


def _documents(
    session: Session,
    only: str | None,
    kind: str | None,
    status: str | None,
    tags: Sequence[str],
    past: bool,
) -> Documents:
    status = status and one_of((*TaskStatus, *RecordStatus, "accepted"), status, "status")
    kind = kind and Kind.parse(kind)
    state, own = session.state, session.project.ids
    index, shelves = Index(session.board, state), [Documents()]
    if only != "record" and not kind and (not status or status in set(TaskStatus)):
        if status or tags:
            cards = filtered_tasks(session, status=status, tags=tags, closed=past)
            past_too, wanted = (
                any(c.status == TaskStatus.DONE for c in cards),
                {c.id for c in cards},
            )
            tasks = Documents.joined(index.tasks(closed=each) for each in {False, past_too})
            shelves.append(tasks.where(map(wanted.__contains__, tasks.ids)))
        else:
            tasks = Documents.joined(index.tasks(closed=each) for each in {False, past})
            shelves.append(tasks.where(map(own.__contains__, tasks.projects)))
    if only != "task" and not tags and status not in set(TaskStatus):
        for is_past in {False, past}:
            records = state.past_records if is_past else state.live_records
            chosen = [c for c in records if c.project in own and kind in (None, c.kind)]
            chosen = [card for card in chosen if has_status(session, card, status)]
            shelves.append(index.records(chosen))
    return Documents.joined(shelves)


def _hit(session: Session, match: Match, query: list[Term]) -> Hit:
    state, task = session.state, session.tasks().card(match.id)
    record = None if task else state.record(match.id)
    item = task or record
    assert item
    field = _best_field(fields_of(state, item), query) if query else Field("id", item.id)
    text = prose_of(record) if record and field.name == "body" else field.text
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
        snippet=passage(text, query, _SNIPPET),
        comment_id=field.comment_id,
    )


def _best_field(fields: list[Field], query: list[Term]) -> Field:
    """Prose that has a term explains a hit. A path or a name does only if it adds to the title."""
    title, *others = fields
    in_title = weight_in(title.text, query)
    weighed = ((weight_in(field.text, query), field) for field in others)
    telling = [(w, f) for w, f in weighed if w > (0 if f.name in _PROSE else in_title)]
    return max(telling, key=lambda pair: pair[0])[1] if telling else title
