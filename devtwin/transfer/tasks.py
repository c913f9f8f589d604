"""Brings a source's tasks onto the board: new ones whole, known ones only where they changed."""

from collections.abc import Iterator
from typing import Any

from devtwin.model import ids, limits
from devtwin.model.credentials import refuse_credentials
from devtwin.model.errors import DevtwinError
from devtwin.model.events import Event, TaskComment, TaskCreate, TaskEdit
from devtwin.model.events.erase import purged_fields
from devtwin.model.task_state import TaskState
from devtwin.model.vocabulary import TaskStatus
from devtwin.search.ties import task_ties
from devtwin.transfer.identities import MOST_SHARING_AN_ID, Identities, Placed
from devtwin.transfer.readers.items import Found, Link, LooseLink, Progress, Skip, TaskItem
from devtwin.transfer.report import Report
from devtwin.transfer.ties import Ties
from devtwin.verbs.session import Session

# Beyond this a number is not counted as the board's highest, and later tasks could run into it.
_HIGHEST_KEPT_NUMBER = 100_000
_DELETED = "deleted"


class TaskImport:
    def __init__(
        self, session: Session, tool: str, name: str | None, report: Report, ties: Ties
    ) -> None:
        self._draft, self._project, self._report = session.draft, session.project, report
        self._identities = Identities(self._draft.base, self._project, tool, name)
        #: Stands for an author whom the source does not name; whoever imports did not write it.
        self._tool, self._ties = tool, ties
        self._placed: dict[tuple[str, str], list[Placed]] = {}
        #: For each new task that has been tried or checked, whether it can come in.
        self._sound: dict[str, bool] = {}
        self._kept_numbers: dict[str, int] = {}
        self._last_number = self._draft.base.highest_num

    def run(self, found: Found, progress: Progress) -> None:
        items = sorted(found.tasks, key=_oldest_first)
        placed = self._place(items)
        self._keep_numbers(placed)
        for done, each in enumerate(placed):
            progress("Importing", done, len(placed))
            links_before = len(self._report.links)
            try:
                self._bring(each)
            except DevtwinError as error:
                del self._report.links[links_before:]
                self._sound[each.id] = False
                self._fail(each.item, _fault(each.item) or error)
        for item in found.deleted:
            self._close_deleted(item)

    def _fail(self, item: TaskItem, error: DevtwinError) -> None:
        self._report.skip(Skip(item.place, item.name[:80], error.message, failed=True))

    def _place(self, items: list[TaskItem]) -> list[Placed]:
        """Every item's id is settled first, since a link may lead to a later one."""
        by_key: dict[tuple[str, str], dict[int, TaskItem]] = {}
        for position, item in enumerate(items):
            sharing = by_key.setdefault((item.source, item.key), {})
            if len(sharing) < MOST_SHARING_AN_ID:
                sharing[position] = item
            else:
                self._fail(item, limits.too_large(f"{len(sharing)} others have its id; change it"))
        placed: dict[int, Placed] = {}
        for key, sharing in by_key.items():
            group = list(sharing.values())
            self._placed[key] = self._identities.assign(group)
            placed.update(zip(sharing, self._placed[key], strict=True))
            if group[1:]:
                places = " and ".join(item.place for item in group)
                self._report.notes.append(f"{places} share the id {group[0].name}; each is a task")
        return [placed[position] for position in sorted(placed)]

    def _keep_numbers(self, placed: list[Placed]) -> None:
        """A GitHub issue keeps its number where it can, so that `#12` in a text stays true."""
        kept: dict[int, str] = {}
        for item, task_id, earlier in placed:
            if item.num and item.num <= _HIGHEST_KEPT_NUMBER and not earlier:
                if not self._draft.base.names.get(str(item.num)):
                    kept.setdefault(item.num, task_id)
        self._kept_numbers = {task_id: num for num, task_id in kept.items()}
        self._last_number = max([self._last_number, *kept])

    def _arrives(self, placed: Placed) -> bool:
        """Whether it will be on the board. One that is still to be tried is checked ahead."""
        if not placed.earlier and placed.id not in self._sound:
            self._sound[placed.id] = _fault(placed.item) is None
        return bool(placed.earlier) or self._sound[placed.id]

    def _target(self, of: Placed, link: Link, relation: str) -> str | None:
        item = of.item
        source = item.source if link.source is None else link.source
        if sharing := self._placed.get((source, link.key)):
            meant = max(sharing, key=lambda each: _fit(each.item, link))
            target = meant.id if self._arrives(meant) else None
        else:
            target = self._identities.on_board(source, link.key)
        if target is None:
            self._report.links.append(LooseLink(item.place, item.name, relation, link.name[:200]))
        return target

    def _links(self, of: Placed) -> tuple[str | None, tuple[str, ...]]:
        item = of.item
        if not (item.parent or item.blocked_by or item.mentions):
            return None, ()
        parent = self._target(of, item.parent, "is part of") if item.parent else None
        blockers = dict.fromkeys(
            self._target(of, each, "is blocked by") for each in item.blocked_by
        )
        for link in item.mentions:
            self._target(of, link, "refers to")
        # A parent waits for its children, so a child that waited for it could never start.
        if of.id == parent or of.id in blockers or (parent and parent in blockers):
            self._report.notes.append(
                f"{item.place}: {item.name} waits for itself or its parent; that link was left out"
            )
        kept = tuple(each for each in blockers if each and each not in (of.id, parent))
        return None if parent == of.id else parent, kept

    def _new_ties(self, placed: Placed) -> tuple[str, ...] | None:
        """None if they stay as they are. Nothing looks for a closed task from the code."""
        item, before = placed.item, placed.earlier and placed.earlier.task
        if item.status == TaskStatus.DONE:
            return None
        body = before.body if before and "body" in item.unstated else item.body
        earlier = task_ties(self._draft.base, placed.id) if before else ()
        ties = self._ties.of(f"{item.title}\n{body}", earlier)
        return None if ties == tuple(earlier) else ties

    def _bring(self, placed: Placed) -> None:
        item, before = placed.item, placed.earlier and placed.earlier.task
        parent, blockers = self._links(placed)
        ties = self._new_ties(placed)
        events: list[Event] = []
        changes: list[str] = []
        if before is None:
            events.append(
                TaskCreate(
                    id=placed.id,
                    at=item.created_at or item.updated_at,
                    by=item.author or self._tool,
                    num=self._kept_numbers.get(placed.id, self._last_number + 1),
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
            )
        elif changed := self._unpurged(placed, _differences(before, item, parent, blockers, ties)):
            assert placed.earlier
            # To the second, since a tool may have come to round its times.
            now, then = (item.updated_at or "")[:19], placed.earlier.changed_at[:19]
            if now and now < then:
                # An old branch or an old export must not undo a teammate's newer import.
                self._report.skip(Skip(item.place, item.name, "older than an earlier import"))
                return
            is_later = now > then
            events.append(
                TaskEdit(id=placed.id, at=item.updated_at if is_later else None, **changed)
            )
            changes += (name.rpartition("_")[2] for name in changed)
        known = before.comments if before else {}
        comments = [each for each in _comments(placed, self._tool) if each.comment not in known]
        self._draft.add(*events, *comments)
        self._sound[placed.id] = True
        self._last_number += before is None and placed.id not in self._kept_numbers
        self._report.comments += len(comments)
        changes += ["comments"] if comments else []
        self._report.kept(item.place, item.name, placed.id, new=before is None, changes=changes)

    def _unpurged(self, placed: Placed, changed: dict[str, Any]) -> dict[str, Any]:
        """The source may still hold what was purged from a field, so that field is left alone."""
        purged = purged_fields(self._draft.base.history(placed.id)) if changed else set()
        return {name: to for name, to in changed.items() if name.rpartition("_")[2] not in purged}

    def _close_deleted(self, item: TaskItem) -> None:
        """The log forgets nothing, so a task that its source has since deleted is closed."""
        alive = (item.source, item.key) in self._placed
        earlier = None if alive else self._identities.assign([item])[0].earlier
        if earlier and _DELETED not in earlier.task.tags:
            self._draft.add(
                TaskEdit(id=earlier.task.id, status=TaskStatus.DONE, add_tags=(_DELETED,))
            )
            self._report.kept(item.place, item.name, earlier.task.id, new=False, changes=[_DELETED])
        else:
            self._report.skip(Skip(item.place, item.name, _DELETED))


def _fit(item: TaskItem, link: Link) -> tuple[bool, bool]:
    """Backlog.md gives an archived task's id out again; a link means the task in use."""
    return item.name.lower() == link.name.lower(), "archived" not in item.tags


def _fault(item: TaskItem) -> DevtwinError | None:
    """What writing the task would raise, and in which comment."""
    people = [item.author or "", item.assignee or ""]
    texts = [item.title, *item.tags, *item.aliases, *people]
    try:
        limits.check_title(item.title)
        limits.check_body(item.body)
        limits.check_names("tag", item.tags)
        limits.check_names("id", item.aliases)
        limits.check_names("link", [""] * len(item.blocked_by))
        limits.check_names("name", people)
        limits.byte_length("".join(texts))
        refuse_credentials("\n".join([item.body, *texts]))
    except DevtwinError as error:
        return error
    for number, comment in enumerate(item.comments, 1):
        try:
            limits.check_body(comment.text)
            limits.check_names("name", [comment.author or ""])
            refuse_credentials(f"{comment.author}\n{comment.text}")
        except DevtwinError as error:
            return error.at(f"comment {number}")
    return None


def _oldest_first(item: TaskItem) -> tuple[str, int, str]:
    """Within one day or second, `task-9` comes before `task-10`, and that before `task-10.1`."""
    return item.created_at or "", len(item.key.partition(".")[0]), item.key


def _differences(
    before: TaskState,
    item: TaskItem,
    parent: str | None,
    blockers: tuple[str, ...],
    ties: tuple[str, ...] | None,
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
    sets = {
        "add_tags": set(item.tags) - before.tags,
        "remove_tags": set() if "tags" in item.unstated else before.tags - set(item.tags),
        "add_blockers": set(blockers) - before.blocked_by,
        "remove_blockers": set()
        if "blockers" in item.unstated
        else before.blocked_by - set(blockers),
    }
    return changed | {name: tuple(sorted(members)) for name, members in sets.items() if members}


def _comments(placed: Placed, tool: str) -> Iterator[TaskComment]:
    """A comment is known by its author and text: tools renumber comments, or number none."""
    item = placed.item
    seen: dict[str, int] = {}
    for comment in item.comments:
        said = f"{comment.author}\0{comment.text}"
        seen[said] = seen.get(said, 0) + 1
        yield TaskComment(
            id=placed.id,
            at=comment.created_at or item.updated_at or item.created_at,
            by=comment.author or tool,
            comment=ids.origin_id(ids.COMMENT, f"{placed.id}\0{seen[said]}\0{said}"),
            text=comment.text,
        )
