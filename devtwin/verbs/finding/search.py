"""One ranked search over records, tasks and comments."""

import re
from collections.abc import Sequence

from attrs import evolve, frozen

from devtwin.model import ids
from devtwin.model.errors import invalid
from devtwin.model.record import RecordCard
from devtwin.model.task import TaskCard
from devtwin.model.text import one_line
from devtwin.model.vocabulary import Kind, RecordStatus, TaskStatus, one_of
from devtwin.search.ranking import documents, scores, texts_of
from devtwin.search.words import Term, searchable, terms
from devtwin.verbs.page import Page, page
from devtwin.verbs.session import Session
from devtwin.verbs.tasks.listing import filtered_tasks

_MOST_TERMS = 64
_SNIPPET = 160
_STRETCH = 4000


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
    score: float
    #: Where the snippet is from: `title`, `body`, `comment`, `tags` or `sources`.
    field: str
    snippet: str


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
    """Items with every word, or failing that with any. `past` adds closed and superseded ones."""
    query = terms(text)[:_MOST_TERMS]
    if not query:
        raise invalid("there is no word to search for")
    state = session.state
    cards: list[TaskCard | RecordCard] = []
    docs = []
    for shelf, each in _shelves(session, only, kind, status, tags, past):
        cards += each
        docs += documents(state, shelf, each)
    found = scores(docs, query, prefer_complete=True)
    ranked = sorted((-score.points, cards[place].id, place) for place, score in found.items())

    def view(row: tuple[float, str, int]) -> Hit:
        card, score = cards[row[2]], round(-row[0], 3)
        field, snippet = _snippet(card.title, texts_of(state, card), query)
        shared = {"id": card.id, "title": card.title, "status": card.status}
        shared |= {"field": field, "snippet": snippet}
        if isinstance(card, TaskCard):
            own = {"ref": state.ref(card), "priority": card.priority}
            return Hit(type="task", score=score, num=card.num, **shared, **own)
        record = state.record(card.id)
        assert record
        shared["status"] = record.standing
        own = {"ref": ids.short(card.id), "freshness": session.checker().label(record)}
        return Hit(type="record", score=score, num=None, kind=card.kind, **shared, **own)

    hint = None if past else "no open task or current record matches; --all looks in the rest too"
    hits = page(ranked, view, limit, offset, hint)
    session.checker().remember()
    if ranked and found[ranked[0][2]].terms < len(query):
        return evolve(hits, reason="nothing has every word; these have some")
    return hits


def _shelves(
    session: Session,
    only: str | None,
    kind: str | None,
    status: str | None,
    tags: Sequence[str],
    past: bool,
) -> list[tuple[str, list[TaskCard] | list[RecordCard]]]:
    only = only and one_of(("task", "record"), only.removesuffix("s"), "type")
    status = status and one_of((*TaskStatus, *RecordStatus), status, "status")
    kind = kind and Kind.parse(kind)
    shelves: list[tuple[str, list[TaskCard] | list[RecordCard]]] = []
    if only != "record" and not kind and status not in set(RecordStatus):
        tasks = filtered_tasks(session, status=status, tags=tags, closed=past)
        shelves.append(("open", [card for card in tasks if card.status != TaskStatus.DONE]))
        shelves.append(("closed", [card for card in tasks if card.status == TaskStatus.DONE]))
    if only != "task" and not tags and status not in set(TaskStatus):
        state, own = session.state, session.project.ids
        for shelf in ("live", "past") if past else ("live",):
            records = state.live_records if shelf == "live" else state.past_records
            chosen = [c for c in records if c.project in own and kind in (None, c.kind)]
            shelves.append((shelf, [card for card in chosen if status in (None, card.status)]))
    return [(shelf, cards) for shelf, cards in shelves if cards]


def _snippet(title: str, texts: list[tuple[str, str]], query: list[Term]) -> tuple[str, str]:
    """The passage that has most of the terms, starting a little before the first of them."""

    def matched(text: str) -> int:
        words = searchable(text)
        return sum(any(spelling in words for spelling in term) for term in query)

    in_title = matched(title)

    def worth(pair: tuple[str, str]) -> int:
        # A path or a tag that only repeats the title's words explains nothing.
        terms = matched(pair[1])
        return terms if pair[0] in ("body", "comment") or terms > in_title else 0

    field, text = max(
        [("title", title), *texts], key=lambda p: 0.5 if p[0] == "title" else worth(p)
    )
    text = one_line(text)
    if len(text) <= _SNIPPET:
        return field, text
    step = _SNIPPET // 4
    stretch = max(
        range(0, len(text), _STRETCH), key=lambda n: matched(text[n : n + _STRETCH + step])
    )
    starts = range(max(stretch - 2 * step, 0), min(stretch + _STRETCH, len(text)), step)
    start = max(starts, key=lambda n: matched(text[n : n + 3 * step]))
    # The earliest window that is as good ends with the match, so one step on it is in the middle.
    start += step if start else 0
    start = min(start, len(text) - _SNIPPET + 15) if start else 0
    if start and (space := re.search(" ", text[max(start - 15, 0) : start])):
        start += space.end() - 15
    passage = text[start : start + _SNIPPET].strip()
    return field, "…" * (start > 0) + passage + "…" * (start + _SNIPPET < len(text))
