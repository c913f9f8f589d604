"""Reads the log since a cursor, and sums it up as news."""

from collections import Counter
from collections.abc import Callable
from itertools import groupby

from attrs import evolve

from devtwin.briefing.news import Change, News, tips_of
from devtwin.briefing.pending import told_here
from devtwin.briefing.tasks import Tasks, is_question
from devtwin.model import events, ids
from devtwin.model.actor import in_any_worktree
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.events import LoggedEvent
from devtwin.model.events.task_work import displaced
from devtwin.model.events.undo import was_added_in_error, without_undone
from devtwin.model.record import Record
from devtwin.model.remedy import Remedy
from devtwin.model.task import Task, TaskCard
from devtwin.model.text import counted
from devtwin.model.vocabulary import Did, RecordStatus, TaskStatus
from devtwin.store import layout, restores
from devtwin.store.clone_log import CloneLog
from devtwin.store.log import FROM_GIT, Log, UnknownTipError
from devtwin.store.reader import Reader


def news_since(
    log: Log, tasks: Tasks, identity: str, cursor: str, label: Callable[[Record], Record]
) -> News:
    state = tasks.state
    # A set difference, not a clock comparison: a fetched event can be older than the cursor.
    added = log.news if isinstance(log, CloneLog) else log.added
    try:
        files = added(state.tips.values(), tips_of(cursor))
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
            elif restorer or actor != identity or _is_from_git(logged):
                written.append(logged)
    by_item: dict[str, list[LoggedEvent]] = {}
    for logged in sorted(without_undone(written), key=lambda logged: logged.order):
        by_item.setdefault(logged.event.id, []).append(logged)

    of_tasks, of_records = [], []
    for item_id, heard in reversed(by_item.items()):
        history = [e for e in heard if not isinstance(e.event, events.TaskBranch)]
        if not history:
            continue
        if item_id.startswith(ids.TASK):
            card = tasks.card(item_id)
            if card and card.project in tasks.project.ids:
                lost = _has_lost(tasks, card, history)
                yours = not lost and _is_own(tasks, card)
                of_tasks.append(evolve(_change(tasks.view(card), None, history, yours), lost=lost))
        elif (record := state.record(item_id)) and record.project in tasks.project.ids:
            if record.retired and was_added_in_error(state.history(item_id)):
                history = [each for each in history if not _is_from_git(each)]
            if not (history := history and told_here(state, history, identity)):
                continue
            record = evolve(record, body="") if record.status == RecordStatus.PROPOSED else record
            # The successor is the news; it says what it replaces.
            if (change := _change(None, label(record), history, False)).what != [Did.SUPERSEDED]:
                of_records.append(change)
    of_tasks.sort(key=_importance)
    summaries = (_import_summary(tasks, *key, items) for key, items in imported.items())
    return News(of_tasks, of_records, list(filter(None, summaries)))


def _change(
    task: Task | None, record: Record | None, history: list[LoggedEvent], yours: bool
) -> Change:
    what: dict[str, None] = {}
    by_actor: dict[str, dict[str, str]] = {}
    for logged in history:
        words = dict.fromkeys(logged.event.words())
        what |= words
        said = {word: _with_its_value(word, logged.event) for word in words}
        by_actor.setdefault(FROM_GIT if _is_from_git(logged) else logged.actor, {}).update(said)
    what_by = {actor: list(said.values()) for actor, said in by_actor.items()}
    texts = [text for text, _ in groupby(filter(None, (e.event.remark() for e in history)))]
    return Change(task, record, list(what), list(what_by), _text(history), yours, what_by, texts)


def _is_from_git(logged: LoggedEvent) -> bool:
    """Git did it, and the event's actor only happened to make the next write."""
    return logged.via == FROM_GIT or isinstance(logged.event, events.RecordTrack)


def _with_its_value(word: str, event: events.Event) -> str:
    """The value comes from the event, since someone else may have changed the task again."""
    if isinstance(event, events.TaskClaim) and event.holder:
        return "sent back" if event.was == TaskStatus.REVIEW else f"handed to {event.holder}"
    if isinstance(event, events.TaskEdit) and word == "status":
        is_returned = (event.was, event.status) == (TaskStatus.REVIEW, TaskStatus.READY)
        return "sent back" if is_returned else f"moved to {event.status}"
    if isinstance(event, events.TaskEdit) and word == "assignee":
        return f"assigned to {event.assignee or 'nobody'}"
    return word


def _has_lost(tasks: Tasks, card: TaskCard, news: list[LoggedEvent]) -> bool:
    reader = tasks.reader
    if tasks.holds(card) or (not card.hold and reader.name == card.assignee):
        return False
    return any(rival.is_at(reader) for rival in card.rivals) or reader.name in displaced(
        logged.event for logged in news
    )


def _is_own(tasks: Tasks, card: TaskCard) -> bool:
    """Whether the reader has the task, or asked or claimed one that is now closed.

    What an agent asked is its own in whichever worktree it works next.
    """
    # Another session in the same worktree has the reader's name, but not the reader's work.
    if card.hold and card.hold.is_at(tasks.reader):
        return tasks.holds(card)
    if tasks.holds(card) or tasks.reader.answers_to(card.assignee):
        return True
    reader = in_any_worktree(tasks.reader.name)
    history = tasks.state.history(card.id) if card.status == TaskStatus.DONE else ()
    if is_question(card):
        return any(in_any_worktree(each.actor) == reader for each in history)
    own = (each.event for each in history if each.actor == tasks.reader.name)
    return any(isinstance(event, events.TaskClaim) and not event.holder for event in own)


def _importance(change: Change) -> tuple[bool, bool, int]:
    assert change.task
    concerns_reader = change.yours or change.lost
    return not concerns_reader, change.task.status == TaskStatus.DONE, change.task.priority.rank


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
