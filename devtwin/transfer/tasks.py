"""Brings a source's tasks onto the board: new ones whole, known ones only where they changed."""

from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import Any

from devtwin.model import codec, ids, limits
from devtwin.model.credentials import refuse_credentials
from devtwin.model.errors import DevtwinError
from devtwin.model.events import Event, TaskComment, TaskCreate, TaskEdit
from devtwin.model.events.erase import MARK, purged_fields
from devtwin.model.task_state import TaskState
from devtwin.model.vocabulary import TaskStatus
from devtwin.search.ties import task_ties
from devtwin.store.draft import texts_in
from devtwin.transfer.identities import MOST_SHARING_AN_ID, Identified, Identities
from devtwin.transfer.readers.items import Found, Link, TaskItem
from devtwin.transfer.report import BrokenLink, Report
from devtwin.transfer.ties import Ties
from devtwin.verbs.session import Session

# Beyond this a number is not counted as the board's highest, and later tasks could run into it.
_HIGHEST_KEPT_NUMBER = 100_000
_DELETED = "deleted"

_Names = tuple[str, ...]


class TaskImport:
    def __init__(
        self, session: Session, tool: str, name: str | None, report: Report, ties: Ties
    ) -> None:
        self._draft, self._project, self._report = session.draft, session.project, report
        self._identities = Identities(self._draft.base, self._project, tool, name)
        self._ties = ties
        #: Stands for an author whom the source does not name; whoever imports did not write it.
        self._tool = tool
        self._by_key: dict[tuple[str, str], list[Identified]] = {}
        #: For each new task that has been tried or checked, whether it can come in.
        self._sound: dict[str, bool] = {}
        self._kept_numbers: dict[str, int] = {}
        self._last_number = self._draft.base.highest_num

    def run(self, found: Found) -> None:
        identified = self._identify(sorted(found.tasks, key=_oldest_first))
        self._keep_numbers(identified)
        for each in self._report.watched("Importing", identified):
            links_before = len(self._report.links)
            try:
                self._bring(each)
            except DevtwinError as error:
                del self._report.links[links_before:]
                self._sound[each.id] = False
                self._report.fail(each.item.place, each.item.name, self._fault(each) or error)
        for item in found.deleted:
            self._close_deleted(item)

    def _identify(self, items: list[TaskItem]) -> list[Identified]:
        """Every item's id is settled first, since a link may lead to a later one."""
        by_key: dict[tuple[str, str], list[TaskItem]] = {}
        for item in items:
            by_key.setdefault((item.source, item.key), []).append(item)
        for key, sharing in by_key.items():
            while len(sharing) > MOST_SHARING_AN_ID:
                item, reason = sharing.pop(), f"{MOST_SHARING_AN_ID} others have its id; change it"
                self._report.fail(item.place, item.name, limits.too_large(reason))
            self._by_key[key] = self._identities.assign(sharing)
            if sharing[1:]:
                places, name = " and ".join(item.place for item in sharing), sharing[0].name
                self._report.notes.append(f"{places} share the id {name}; each is a task")
        identified = (each for sharing in self._by_key.values() for each in sharing)
        return sorted(identified, key=lambda each: _oldest_first(each.item))

    def _keep_numbers(self, identified: list[Identified]) -> None:
        """A GitHub issue keeps its number where it can, so that `#12` in a text stays true."""
        kept: dict[int, str] = {}
        for item, task_id, earlier in identified:
            if item.num and item.num <= _HIGHEST_KEPT_NUMBER and not earlier:
                if not self._draft.base.names.get(str(item.num)):
                    kept.setdefault(item.num, task_id)
        self._kept_numbers = {task_id: num for num, task_id in kept.items()}
        self._last_number = max([self._last_number, *kept])

    def _arrives(self, identified: Identified) -> bool:
        """Whether it will be on the board. One that is still to be tried is checked ahead."""
        if not identified.earlier and identified.id not in self._sound:
            self._sound[identified.id] = self._fault(identified) is None
        return bool(identified.earlier) or self._sound[identified.id]

    def _fault(self, of: Identified) -> DevtwinError | None:
        """What writing the task would raise, and in which comment."""
        try:
            _refuse_credentials_in(self._creation(of, None, (), None))
            limits.check_names("link", [""] * len(of.item.blocked_by))
        except DevtwinError as error:
            return error
        number = 1
        try:
            for comment in _comments(of._replace(earlier=None), self._tool):
                _refuse_credentials_in(comment)
                number += 1
        except DevtwinError as error:
            return error.at(f"comment {number}")
        return None

    def _target(self, of: Identified, link: Link, relation: str) -> str | None:
        item = of.item
        source = item.source if link.source is None else link.source
        if sharing := self._by_key.get((source, link.key)):
            meant = max(sharing, key=lambda each: _preference(each.item, link))
            target = meant.id if self._arrives(meant) else None
        else:
            target = self._identities.on_board(source, link.key)
        if target is None:
            self._report.links.append(BrokenLink(item.place, item.name, relation, link.name[:200]))
        return target

    def _links(self, of: Identified) -> tuple[str | None, tuple[str, ...]]:
        item = of.item
        parent = self._target(of, item.parent, "is part of") if item.parent else None
        blockers = {self._target(of, each, "is blocked by"): None for each in item.blocked_by}
        for link in item.mentions:
            self._target(of, link, "refers to")
        # A parent waits for its children, so a child that waited for it could never start.
        if of.id == parent or of.id in blockers or (parent and parent in blockers):
            self._report.notes.append(
                f"{item.place}: {item.name} waits for itself or its parent; that link was left out"
            )
        kept = tuple(each for each in blockers if each and each not in (of.id, parent))
        return None if parent == of.id else parent, kept

    def _new_ties(self, identified: Identified) -> tuple[str, ...] | None:
        """None if they stay as they are. Nothing looks for a closed task from the code."""
        item, before = identified.item, identified.earlier and identified.earlier.task
        if item.status == TaskStatus.DONE:
            return None
        body = before.body if before and "body" in item.unstated else item.body
        earlier = task_ties(self._draft.base, identified.id) if before else ()
        ties = self._ties.of(f"{item.title}\n{body}", earlier)
        return None if ties == tuple(earlier) else ties

    def _creation(
        self, of: Identified, parent: str | None, blockers: _Names, ties: _Names | None
    ) -> TaskCreate:
        item = of.item
        return TaskCreate(
            id=of.id,
            at=item.created_at or item.updated_at,
            by=item.author or self._tool,
            num=self._kept_numbers.get(of.id, self._last_number + 1),
            project=self._project.id,
            title=item.title,
            body=item.body,
            status=item.status,
            priority=item.priority,
            defer=item.defer,
            due=item.due,
            tags=item.tags,
            assignee=item.assignee,
            parent=parent,
            blocked_by=blockers,
            aliases=item.aliases,
            ties=ties,
            updated_at=item.updated_at,
        )

    def _bring(self, identified: Identified) -> None:
        item, task_id, earlier = identified
        linked = (*self._links(identified), self._new_ties(identified))
        events: list[Event] = []
        changes: list[str] = []
        if not earlier:
            events.append(self._creation(identified, *linked))
        elif changed := self._unpurged(task_id, _differences(earlier.task, item, *linked)):
            # To the second, since a tool may have come to round its times.
            now, then = (item.updated_at or "")[:19], earlier.changed_at[:19]
            if now and now < then:
                # An old branch or an old export must not undo a teammate's newer import.
                self._report.skip(item.place, item.name, "older than an earlier import")
                return
            at = item.updated_at if now > then else None
            events.append(TaskEdit(id=task_id, at=at, **changed))
            changes += (name.rpartition("_")[2] for name in changed)
        comments = list(_comments(identified, self._tool))
        self._draft.add(*events, *comments)
        self._sound[task_id] = True
        self._last_number += not earlier and task_id not in self._kept_numbers
        self._report.comments += len(comments)
        changes += ["comments"] if comments else []
        self._report.kept(item.place, item.name, task_id, new=not earlier, changes=changes)

    def _unpurged(self, task_id: str, changed: dict[str, Any]) -> dict[str, Any]:
        """The source may still hold what was purged from a field, so that field is left alone."""
        purged = purged_fields(self._draft.base.history(task_id)) if changed else set()
        return {name: to for name, to in changed.items() if name.rpartition("_")[2] not in purged}

    def _close_deleted(self, item: TaskItem) -> None:
        """The log forgets nothing, so a task that its source has since deleted is closed."""
        alive = (item.source, item.key) in self._by_key
        earlier = None if alive else self._identities.assign([item])[0].earlier
        if earlier and _DELETED not in earlier.task.tags:
            task_id = earlier.task.id
            self._draft.add(TaskEdit(id=task_id, status=TaskStatus.DONE, add_tags=(_DELETED,)))
            self._report.kept(item.place, item.name, task_id, new=False, changes=[_DELETED])
        else:
            self._report.skip(item.place, item.name, _DELETED)


def _preference(item: TaskItem, link: Link) -> tuple[bool, bool]:
    """Backlog.md gives an archived task's id out again; a link means the task in use."""
    return item.name.lower() == link.name.lower(), "archived" not in item.tags


def _refuse_credentials_in(event: Event) -> None:
    text = "\n".join(texts_in(codec.encode(event)))
    limits.byte_length(text)
    refuse_credentials(text)


def _oldest_first(item: TaskItem) -> tuple[str, int, str]:
    """Within one day or second, `task-9` comes before `task-10`, and that before `task-10.1`."""
    return item.created_at or "", len(item.key.partition(".")[0]), item.key


def _differences(
    before: TaskState, item: TaskItem, parent: str | None, blockers: _Names, ties: _Names | None
) -> dict[str, Any]:
    """The fields of the edit that leads from the last import to this one."""
    was = before.card()._asdict() | {"body": before.body, "assignee": before.assignee}
    now = item._asdict() | {"parent": parent}
    changed: dict[str, Any] = {
        name: now[name] or ""
        for name in ("title", "body", "status", "priority", "assignee", "parent", "defer", "due")
        if was[name] != now[name] and name not in item.unstated
    }
    changed |= {} if ties is None else {"ties": ties}
    sets = (("tags", before.tags, set(item.tags)), ("blockers", before.blocked_by, set(blockers)))
    for name, old, new in sets:
        added, removed = new - old, set() if name in item.unstated else old - new
        changed |= {f"add_{name}": tuple(sorted(added))} if added else {}
        changed |= {f"remove_{name}": tuple(sorted(removed))} if removed else {}
    return changed


def _comments(identified: Identified, tool: str) -> Iterator[TaskComment]:
    """The new ones. One is known by its author and text: tools renumber them, or number none."""
    item, earlier = identified.item, identified.earlier
    known, copies = (earlier.task.comments, earlier.task.copies) if earlier else ({}, {})
    unmatched = Counter((each.author, each.text) for each in known.values())
    # What was purged is known by its time alone.
    purged = [each.created_at[:19] for each in known.values() if MARK in each.author + each.text]
    numbers = Counter[str]()
    for comment in item.comments:
        author, time = comment.author or tool, (comment.created_at or "")[:19]
        if unmatched[author, comment.text]:
            unmatched[author, comment.text] -= 1
        elif same_time := [each for each in purged if each.startswith(time)]:
            purged.remove(same_time[0])
        else:
            for number in count(numbers[time]):
                comment_id = ids.textless_id(ids.COMMENT, identified.id, time, str(number))
                if comment_id not in known and comment_id not in copies:
                    break
            numbers[time] = number + 1
            at = comment.created_at or item.updated_at or item.created_at
            yield TaskComment(
                id=identified.id, at=at, by=author, comment=comment_id, text=comment.text
            )
