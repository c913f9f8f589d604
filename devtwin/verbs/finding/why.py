"""What the board says about a place in the code."""

import os
from functools import partial

from devtwin.briefing.pending import Elsewhere, elsewhere
from devtwin.briefing.selection import catalogue, in_brief_order
from devtwin.model.project import Project
from devtwin.model.record import Record
from devtwin.model.source import Source
from devtwin.model.task import Task
from devtwin.model.values import frozen
from devtwin.search.index import Index, cited_in, with_index
from devtwin.search.places import citing, may_cite, may_lead_to
from devtwin.search.ties import tasks_tied
from devtwin.store.lanes import sort_key
from devtwin.verbs.page import PAGE_SIZE, page
from devtwin.verbs.records.sources import split_place
from devtwin.verbs.records.viewing import labelled
from devtwin.verbs.session import Session


@frozen
class Why:
    place: str
    records: list[Record]
    tasks: list[Task]
    totals: dict[str, int]
    #: Whether anything is at that path now.
    exists: bool
    #: Records on that file that wait for code which is not here, and other such writes.
    pending: list[Record]
    elsewhere: list[Elsewhere]


def why(session: Session, place: str, *, limit: int = PAGE_SIZE) -> Why:
    """The current records that cite a path, its lines or a symbol, and open tasks that name it."""
    where = split_place(session.git, place)
    if where.symbol:
        where = session.citer.cite(where)
    state, path, found = session.state, where.path or "", []
    pending: list[Record] = []
    # In a monorepo, the innermost project knows most about a file.
    for project in sorted(session.projects_at(path), key=lambda each: -len(each.path)):
        checker = session.checker(project)
        found += _records_citing(session, project, where)
        waiting = in_brief_order(c for c in state.pending_records if c.project in project.ids)
        ids, suspects = [card.id for card in waiting], may_cite(waiting, path, checker.worktree)
        pending += (checker.labelled(r) for _, r in citing(state, checker, ids, suspects, path))
        checker.remember()
    records = page(found, partial(labelled, session), limit, 0)
    tasks, total = _tasks_naming(session, path, where.symbol, limit) if path else ([], 0)
    totals = {"records": records.total, "tasks": total}
    exists = os.path.lexists(os.path.join(session.git.root, where.path or ""))
    shown = (record.id for record in records.items)
    others = list(elsewhere(state, shown)) if state.absences else []
    return Why(str(where), records.items, tasks, totals, exists, pending[: limit or None], others)


def _records_citing(session: Session, project: Project, where: Source) -> list[Record]:
    state, checker = session.state, session.checker(project)
    every = catalogue(session.board, state, project)
    ids, path = [*every.ids, *every.ended], where.path or ""
    fits = may_lead_to(path, checker.worktree)
    suspects = with_index(session.board, state, lambda index: cited_in(index.records(ids), fits))
    found = citing(state, checker, ids, suspects, path, where.lines, where.symbol)
    return [record for _, record in found]


def _tasks_naming(
    session: Session, path: str, symbol: str | None, limit: int
) -> tuple[list[Task], int]:
    """The most urgent, and how many there are."""
    state, tasks, own = session.state, session.tasks(), session.project.ids

    def naming(index: Index) -> list[list[str]]:
        return [segment.naming(path) for segment in index.tasks(own)]

    tied = [
        card.id for card in tasks_tied(state, session.moves, path, symbol) if card.project in own
    ]
    by_segment = with_index(session.board, state, naming)
    first = {*tied, *(each for named in by_segment for each in named[: limit or None])}
    cards = sorted(filter(None, map(tasks.card, first)), key=sort_key)
    return list(map(tasks.view, cards[: limit or None])), len(set(tied).union(*by_segment))
