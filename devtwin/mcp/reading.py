"""The tools that read."""

from functools import partial
from typing import Any

from attrs import evolve

from devtwin.briefing.context import REMINDER
from devtwin.briefing.news import News, cursor_of
from devtwin.mcp.sizes import PAGE_ITEMS, listing, page_size, parts
from devtwin.mcp.tool import READS, Adapter, Reply, Tool
from devtwin.model.errors import invalid
from devtwin.model.record import Record
from devtwin.model.task import Task
from devtwin.model.vocabulary import one_of
from devtwin.render import lines
from devtwin.render.change_brief import change_text
from devtwin.render.digest import digest_text, in_turn, news_entry
from devtwin.render.findings import hits_text, other_branches_text
from devtwin.render.records import record_text
from devtwin.render.review import review_text
from devtwin.render.tasks import task_text, tree_text
from devtwin.verbs import briefs
from devtwin.verbs.finding.why import why as why_place
from devtwin.verbs.lookup import find_item
from devtwin.verbs.page import Page, page
from devtwin.verbs.parameters import Ref
from devtwin.verbs.records.viewing import show_record
from devtwin.verbs.session import Session
from devtwin.verbs.tasks.detail import show_task

_BRIEF = Adapter("brief")
_CHANGE = Adapter("brief --base")
_LISTS = {
    "ready": Adapter("ready", {"what": "ready"}),
    "tasks": Adapter("task list", {"what": "tasks"}, {"closed": "all"}),
    "tree": Adapter("task tree", {"what": "tree"}, {"closed": "all", "task": "parent"}),
    "records": Adapter("record list", {"what": "records"}, {"past": "all"}),
    "review": Adapter("review", {"what": "review"}),
    "changes": Adapter("changes", {"what": "changes"}, without=("since",)),
}
# Each comes with a diff.
_REVIEW_ITEMS = 10
_SEARCH = Adapter("search", renames={"only": "type", "past": "all"})
_SHOW_TASK = Adapter("task show", renames={"task": "id"})
_SHOW_RECORD = Adapter("record show", renames={"record": "id"})
_WHY = Adapter("why", renames={"place": "path"}, without=("limit",))


@Tool(
    READS,
    _BRIEF,
    _CHANGE,
    notes={
        "since": "An earlier brief's cursor",
        "base": "A branch: review the diff from it instead",
    },
    files=True,
)
def brief(session: Session, *, peek: bool = False, **arguments: Any) -> Reply:
    """Call first: what others changed since your last brief, open questions, who holds what,
    ready tasks, and records with their freshness. about, task or paths picks the records for
    that work. Marks the changes seen, unless peek or since. In any tool, cwd is your worktree.
    """
    if "base" in arguments:
        return Reply(change_text(_CHANGE.run(session, arguments)))
    digest = _BRIEF.run(session, arguments)
    told = digest_text(digest, session.clock())
    seen = partial(briefs.mark_seen, session, digest.cursor, in_full=told.in_full)
    return Reply(
        f"{told.text}\n\nCursor: {digest.cursor}", None if peek or "since" in arguments else seen
    )


@Tool(READS, *_LISTS.values(), notes={"what": tuple(_LISTS), "freshness": "stale, or a label"})
def list_(
    session: Session,
    *,
    what: str,
    cursor: str | None = None,
    limit: int = PAGE_ITEMS,
    offset: int = 0,
    **filters: Any,
) -> str | Reply:
    """A page of tasks you can start now (ready), open tasks, their tree, current records, stale
    ones with diffs (review), or unread changes. all adds closed and superseded items. assignee can
    be "me".
    """
    what, limit = one_of(_LISTS, what, "list"), page_size(limit)
    if what == "changes":
        return _changes(session, _LISTS[what].run(session, filters), cursor, limit, offset)
    filters |= {"cursor": cursor} if cursor else {}
    limit = min(limit, _REVIEW_ITEMS) if what == "review" else limit
    listed = _LISTS[what].run(session, filters | {"limit": limit, "offset": offset})
    if what == "review":
        return f"{REMINDER}\n{review_text(listed)}"
    if what == "records":
        return listing(listed, offset, "records", partial(lines.record_entry, size=160)).text
    if what == "tree":
        rows = tree_text(Page(listed.items, len(listed.items))).split("\n") if listed.items else []
        return listing(evolve(listed, items=rows), offset, "tasks", "  {}".format).text
    noun = "ready tasks" if what == "ready" else "tasks"
    return listing(listed, offset, noun, partial(_task_entry, session)).text


def _changes(session: Session, news: News, began_at: str | None, limit: int, offset: int) -> Reply:
    now = cursor_of(session.state)
    began_at = began_at if offset else now
    entries = page(in_turn(news), partial(news_entry, size=1000), limit, offset, "nothing new")
    also = f' and cursor "{began_at}"' if began_at else ""
    text, is_last = listing(entries, offset, "changes", str, also)
    if not is_last:
        return Reply(text)
    # A write between two pages reorders the list, and a change may have slipped past the reader.
    if began_at != now:
        return Reply(f"{text}\nThese stay unread: not all pages were of one state of the board.")
    return Reply(text, partial(briefs.mark_read, session))


def _task_entry(session: Session, task: Task) -> str:
    who = task.assignee and ("you" if task.assignee == session.identity else task.assignee)
    facts = [
        lines.status(task),
        who and lines.name(who),
        task.waiting_for and f"waits for {lines.some(task.waiting_for)}",
        task.tags and f"tags {lines.some(task.tags)}",
    ]
    return f"  {lines.task_line(task)} ({'; '.join(fact for fact in facts if fact)})"


@Tool(READS, _SEARCH, notes={"type": ("task", "record")}, files=True)
def search(session: Session, *, limit: int = PAGE_ITEMS, offset: int = 0, **arguments: Any) -> str:
    """Search records, tasks and comments, best match first. all adds closed and superseded."""
    hits = _SEARCH.run(session, arguments | {"limit": page_size(limit), "offset": offset})
    return listing(hits, offset, "matches", lambda hit: "  " + hits_text(Page([hit], 1))).text


@Tool(READS, _SHOW_TASK, _SHOW_RECORD, notes={"id": "12 or rec_3fa9"})
def show(session: Session, *, id: Ref, part: int = 1) -> str:
    """A task with its comments, or a record with a diff of what made it stale."""
    item, now = find_item(session, str(id)), session.clock()
    if isinstance(item, Record):
        pieces = parts(record_text(show_record(session, item.id), now))
    else:
        pieces = parts(task_text(show_task(session, item.id), now))
    if part > len(pieces):
        raise invalid(f"there is no part {part}: the last is {len(pieces)}")
    part = max(part, 1)
    head = f"Part {part} of {len(pieces)}. " if pieces[1:] else ""
    more = f"\n… more: repeat this call with part {part + 1}" if pieces[part:] else ""
    return f"{head}{REMINDER}\n{pieces[part - 1]}{more}"


@Tool(READS, _WHY, notes={"path": "path, path:10-40 or path#Symbol"}, files=True)
def why(session: Session, *, path: str, offset: int = 0) -> str:
    """Before changing code: the records that cite it, and open tasks that name it."""
    found = why_place(session, path, limit=offset + PAGE_ITEMS)
    items: list[Record | Task] = [*found.records, *found.tasks]
    where = lines.title(found.place) or "this repository"
    nothing = f"no current record cites {where}, and no open task names it"

    def entry(item: Record | Task) -> str:
        if isinstance(item, Task):
            return _task_entry(session, item)
        return lines.record_entry(item, 1000)

    shown = Page(items[offset : offset + PAGE_ITEMS], sum(found.totals.values()), reason=nothing)
    text = listing(shown, offset, "records and tasks", entry).text
    return text if offset else "\n\n".join([text, *other_branches_text(found, most=5)])
