"""Reads the log since a cursor, and sums it up as news."""

from collections import Counter
from collections.abc import Callable, Iterator

from attrs import evolve

from devtwin.briefing.cursor import tips_of
from devtwin.briefing.news import Change, News
from devtwin.briefing.tasks import Tasks, is_question
from devtwin.model import events, ids
from devtwin.model.actor import means
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.events import LoggedEvent
from devtwin.model.record import Record
from devtwin.model.remedy import Remedy
from devtwin.model.task import Task, TaskCard
from devtwin.model.text import counted
from devtwin.model.vocabulary import RecordStatus, TaskStatus
from devtwin.store import layout, restores
from devtwin.store.log import Log, UnknownTipError
from devtwin.store.reader import Reader
from devtwin.store.state import State


def news_since(
    log: Log, tasks: Tasks, identity: str, cursor: str, label: Callable[[Record], Record]
) -> News:
    state = tasks.state
    # A set difference, not a clock comparison: a fetched event can be older than the cursor.
    try:
        files = log.added(state.tips.values(), tips_of(cursor))
    except UnknownTipError:
        raise DevtwinError(
            Code.UNKNOWN_CURSOR, "this clone has not seen that cursor", remedy=Remedy("sync")
        ) from None
    reader, restorers = Reader(log, state.tips), restores.restorers(log, files)
    written: list[LoggedEvent] = []
    imported: dict[tuple[str, str], set[str]] = {}
    for file in sorted(file for file in files if layout.is_entry(file.path)):
        restorer = restorers.get((layout.entry_name(file.path) or (0, ""))[1])
        if restorer == identity:
            continue
        for logged in reader.entry(file, but_by=None if restorer else identity).events:
            actor, via = (restorer, restores.VIA) if restorer else (logged.actor, logged.via)
            if via and via.startswith("import"):
                imported.setdefault((actor, via), set()).add(logged.event.id)
            else:
                written.append(logged)
    by_item: dict[str, list[LoggedEvent]] = {}
    for logged in sorted(written, key=lambda logged: logged.order):
        by_item.setdefault(logged.event.id, []).append(logged)

    of_tasks, of_records = [], []
    for item_id, history in reversed(by_item.items()):
        if item_id.startswith(ids.TASK):
            card = tasks.card(item_id)
            if card and card.project in tasks.project.ids:
                yours = _is_own(identity, card, history, state)
                of_tasks.append(_change(tasks.view(card), None, history, yours))
        elif (record := state.record(item_id)) and record.project in tasks.project.ids:
            record = evolve(record, body="") if record.status == RecordStatus.PROPOSED else record
            # The successor is the news; it says what it replaces.
            if (change := _change(None, label(record), history, False)).what != ["superseded"]:
                of_records.append(change)
    of_tasks.sort(key=_importance)
    summaries = (_import_summary(tasks, *key, items) for key, items in imported.items())
    return News(of_tasks, of_records, list(filter(None, summaries)))


def _change(
    task: Task | None, record: Record | None, history: list[LoggedEvent], yours: bool
) -> Change:
    what: dict[str, None] = {}
    by_actor: dict[str, dict[str, None]] = {}
    for logged in history:
        words = dict.fromkeys(logged.event.words())
        what |= words
        by_actor.setdefault(logged.actor, {}).update(words)
    deeds = {actor: list(words) for actor, words in by_actor.items()}
    return Change(task, record, list(what), list(deeds), _text(history), yours, deeds)


def _is_own(identity: str, card: TaskCard, news: list[LoggedEvent], state: State) -> bool:
    """Whether the reader holds the task, or asked or claimed one that is now closed."""
    if means(card.assignee or "", identity) or identity in (
        *card.claimants,
        *_displaced(news),
    ):
        return True
    own = (
        e.event
        for e in (state.history(card.id) if card.status == TaskStatus.DONE else ())
        if e.actor == identity
    )
    return any(is_question(card) or isinstance(event, events.TaskClaim) for event in own)


def _importance(change: Change) -> tuple[bool, bool, int]:
    assert change.task
    return not change.yours, change.task.status == TaskStatus.DONE, change.task.priority.rank


def _displaced(history: list[LoggedEvent]) -> Iterator[str]:
    for logged in history:
        if isinstance(logged.event, events.TaskClaim):
            yield from logged.event.takes
        elif isinstance(logged.event, events.TaskRelease):
            yield from logged.event.claimants


def _text(history: list[LoggedEvent]) -> str | None:
    latest = None
    for logged in reversed(history):
        if isinstance(logged.event, events.TaskComment) and logged.event.answer:
            return logged.event.text
        latest = latest or logged.event.remark()
    return latest


def _import_summary(tasks: Tasks, actor: str, via: str, item_ids: set[str]) -> str | None:
    counts: Counter[str] = Counter()
    for item_id in item_ids:
        is_task = item_id.startswith(ids.TASK)
        item = tasks.state.task(item_id) if is_task else tasks.state.record(item_id)
        if item and item.project in tasks.project.ids:
            counts["task" if is_task else "record"] += 1
    # The names come last: anyone can choose theirs, and a line that they began could pose as ours.
    tool = via.removeprefix("import ")
    amounts = " and ".join(counted(counts[noun], noun) for noun in sorted(counts, reverse=True))
    return f"imported {amounts} from {tool}, by {actor}" if counts else None
