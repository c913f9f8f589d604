"""Brings a source's tasks onto the board: new ones whole, known ones only where they changed."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from devtwin.importers.items import Found, Link, LooseLink, Progress, Skip, TaskItem
from devtwin.model import ids, limits
from devtwin.model.credentials import refuse_credentials
from devtwin.model.errors import DevtwinError
from devtwin.model.events import Event, TaskComment, TaskCreate, TaskEdit
from devtwin.store.task_fold import TaskFold
from devtwin.verbs.session import Session
from devtwin.verbs.transfer.identities import Earlier, Identities
from devtwin.verbs.transfer.report import Report

# Beyond this a number is not counted as the board's highest, and later tasks could run into it.
_HIGHEST_KEPT_NUMBER = 100_000
_MOST_SHARING_AN_ID = 9
_DELETED = "deleted"


class _Placed(NamedTuple):
    item: TaskItem
    id: str
    earlier: Earlier | None


class TaskImport:
    def __init__(self, session: Session, tool: str, name: str | None, report: Report) -> None:
        self._draft, self._project, self._report = session.draft, session.project, report
        self._identities = Identities(self._draft.base, self._project, tool, name)
        #: Stands for an author whom the source does not name; whoever imports did not write it.
        self._tool = tool
        self._placed: dict[tuple[str, str], list[_Placed]] = {}

    def run(self, found: Found, progress: Progress) -> None:
        # Only once it is known what can come in is it known which links lead somewhere.
        for key, sharing in self._sound(found.tasks).items():
            assigned = self._identities.assign(sharing)
            self._placed[key] = [_Placed(i, *a) for i, a in zip(sharing, assigned, strict=True)]
            if sharing[1:]:
                places = " and ".join(item.place for item in sharing)
                self._report.notes.append(
                    f"{places} share the id {sharing[0].name}; each is a task"
                )
        placed = sorted((p for each in self._placed.values() for p in each), key=_oldest_first)
        numbers = self._numbers([each for each in placed if not each.earlier])
        for done, each in enumerate(placed):
            progress("Importing", done, len(placed))
            try:
                self._bring(each, numbers.get(each.id, 0))
            except DevtwinError as error:
                self._fail(each.item, error)
        for item in found.deleted:
            self._close_deleted(item)

    def _fail(self, item: TaskItem, error: DevtwinError) -> None:
        self._report.skip(Skip(item.place, item.name[:80], error.message, failed=True))

    def _sound(self, items: list[TaskItem]) -> dict[tuple[str, str], list[TaskItem]]:
        by_key: dict[tuple[str, str], list[TaskItem]] = {}
        for item in sorted(items, key=lambda item: item.created_at or ""):
            try:
                _check(item)
                sharing = by_key.setdefault((item.source, item.key), [])
                if len(sharing) == _MOST_SHARING_AN_ID:
                    raise limits.too_large(f"{len(sharing)} others have its id; give it its own")
                sharing.append(item)
            except DevtwinError as error:
                self._fail(item, error)
        return by_key

    def _numbers(self, new: list[_Placed]) -> dict[str, int]:
        """A GitHub issue keeps its number where it can, so that `#12` in a text stays true."""
        state = self._draft.base
        kept: dict[int, str] = {}
        for each in new:
            num = each.item.num
            if num and num <= _HIGHEST_KEPT_NUMBER and not state.names.get(str(num)):
                kept.setdefault(num, each.id)
        numbers = {task_id: num for num, task_id in kept.items()}
        rest = [each.id for each in new if each.id not in numbers]
        after = max(state.highest_num, *kept, 0)
        return numbers | {task_id: num for num, task_id in enumerate(rest, after + 1)}

    def _target(self, of: _Placed, link: Link, relation: str) -> str | None:
        item = of.item
        if sharing := self._placed.get((item.source, link.key)):
            # Backlog.md gives an archived task's id out again; links mean the task in use.
            target: str | None = max(
                sharing,
                key=lambda each: (
                    each.item.name.lower() == link.name.lower(),
                    "archived" not in each.item.tags,
                ),
            ).id
        else:
            target = self._identities.on_board(item.source, link.key)
        if target is None:
            self._report.links.append(LooseLink(item.place, item.name, relation, link.name))
        return target

    def _links(self, of: _Placed) -> tuple[str | None, tuple[str, ...]]:
        item = of.item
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

    def _bring(self, placed: _Placed, num: int) -> None:
        item, before = placed.item, placed.earlier and placed.earlier.task
        parent, blockers = self._links(placed)
        events: list[Event] = []
        changes: list[str] = []
        if before is None:
            events.append(
                TaskCreate(
                    id=placed.id,
                    at=item.created_at or item.updated_at,
                    by=item.author or self._tool,
                    num=num,
                    project=self._project.id,
                    title=item.title,
                    body=item.body,
                    status=item.status,
                    priority=item.priority,
                    tags=item.tags,
                    assignee=item.assignee,
                    parent=parent,
                    blocked_by=blockers,
                    aliases=item.aliases,
                    updated_at=item.updated_at,
                )
            )
        elif changed := _differences(before, item, parent, blockers):
            is_later = (item.updated_at or "") > before.updated_at
            events.append(
                TaskEdit(id=placed.id, at=item.updated_at if is_later else None, **changed)
            )
            changes += (name.rpartition("_")[2] for name in changed)
        known = before.comments if before else {}
        comments = [each for each in _comments(placed, self._tool) if each.comment not in known]
        self._draft.add(*events, *comments)
        self._report.comments += len(comments)
        changes += ["comments"] if comments else []
        self._report.kept(item.place, item.name, placed.id, new=before is None, changes=changes)

    def _close_deleted(self, item: TaskItem) -> None:
        """The log forgets nothing, so a task that its source has since deleted is closed."""
        alive = (item.source, item.key) in self._placed
        earlier = None if alive else self._identities.assign([item])[0][1]
        if earlier and _DELETED not in earlier.task.tags:
            self._draft.add(TaskEdit(id=earlier.task.id, status="done", add_tags=(_DELETED,)))
            self._report.kept(item.place, item.name, earlier.task.id, new=False, changes=[_DELETED])
        else:
            self._report.skip(Skip(item.place, item.name, _DELETED))


def _check(item: TaskItem) -> None:
    """Raise now what writing the task would raise."""
    limits.check_title(item.title)
    limits.check_body(item.body)
    limits.check_names("tag", item.tags)
    limits.check_names("id", item.aliases)
    limits.check_names("link", [link.name for link in item.blocked_by])
    people = [item.author or "", item.assignee or ""]
    limits.check_names("name", people)
    texts = [item.title, *item.tags, *item.aliases, *people]
    limits.byte_length("".join(texts))
    refuse_credentials("\n".join([item.body, *texts]))
    for number, comment in enumerate(item.comments, 1):
        try:
            limits.check_body(comment.text)
            limits.check_names("name", [comment.author or ""])
            refuse_credentials(f"{comment.author}\n{comment.text}")
        except DevtwinError as error:
            raise error.at(f"comment {number}") from None


def _oldest_first(placed: _Placed) -> tuple[str, str]:
    """Within one day or second, `task-9` comes before `task-10`."""
    item = placed.item
    return item.created_at or "", re.sub(r"\d+", lambda digits: digits[0].zfill(9), item.key)


def _differences(
    before: TaskFold, item: TaskItem, parent: str | None, blockers: tuple[str, ...]
) -> dict[str, Any]:
    """The fields of the edit that leads from the last import to this one."""
    was = (
        before.title,
        before.body,
        before.status,
        before.priority,
        before.assignee,
        before.parent,
    )
    now = (item.title, item.body, item.status, item.priority, item.assignee, parent)
    names = ("title", "body", "status", "priority", "assignee", "parent")
    changed: dict[str, Any] = {
        name: new or ""
        for name, old, new in zip(names, was, now, strict=True)
        if old != new and name not in item.unstated
    }
    sets = {
        "add_tags": set(item.tags) - before.tags,
        "remove_tags": set() if "tags" in item.unstated else before.tags - set(item.tags),
        "add_blockers": set(blockers) - before.blocked_by,
        "remove_blockers": before.blocked_by - set(blockers),
    }
    return changed | {name: tuple(sorted(members)) for name, members in sets.items() if members}


def _comments(placed: _Placed, tool: str) -> Iterator[TaskComment]:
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
