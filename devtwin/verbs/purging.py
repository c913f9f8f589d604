"""`purge`: erases text from the board and its history, here and then in every clone."""

import json
import re
from collections.abc import Collection, Sequence
from typing import Any

from attrs import evolve

from devtwin.model import ids, limits, times
from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.events import RecordErase, RecordRetire, TaskErase
from devtwin.model.events.erase import MARK
from devtwin.model.events.tasks import fold_task
from devtwin.model.remedy import Remedy
from devtwin.model.task import Comment
from devtwin.model.task_state import TaskState
from devtwin.model.text import one_line, unix_lines
from devtwin.model.values import frozen
from devtwin.store import layout, redaction
from devtwin.store.clone_log import PURGE
from devtwin.store.git_log import split_tips
from devtwin.store.redaction import Rewriter
from devtwin.store.tombstones import tombstone_file, tombstone_files
from devtwin.store.withholding import WithholdingRewriter
from devtwin.verbs.lookup import find_item, find_task
from devtwin.verbs.records import origins
from devtwin.verbs.session import Session

_Stored = dict[str, Any]
_FIELD_WORDS = {"text": "comment", "addTags": "tags", "removeTags": "tags", "by": "author"}


@frozen
class Erased:
    id: str
    ref: str
    #: Without the text, if one string is erased.
    title: str
    what: tuple[str, ...]


@frozen(kw_only=True)
class Purge:
    items: list[Erased]
    #: How many files of the log are rewritten.
    files: int
    #: The remote is known to have some of them.
    shared: bool
    #: Something that can confirm a guess at the text will be pushed: a file's hash, or an id.
    guessable: bool = False
    #: Pass it as `expect`, to erase only if this is still what would go.
    token: str
    #: The format number that is taken back.
    format: int | None = None
    #: Where the text still stands in this clone, out of reach.
    left_in: tuple[str, ...] = ()
    done: bool = False


def preview(
    session: Session, items: Sequence[str] = (), *, text: str | None = None, format: bool = False
) -> Purge:
    """What `purge` would erase. It changes nothing."""
    session.board.refresh()
    return _plan(session, items, text, format)[0]


def purge(
    session: Session,
    items: Sequence[str] = (),
    *,
    text: str | None = None,
    format: bool = False,
    expect: str | None = None,
) -> Purge:
    """Erase the text of tasks, records and comments, or one string wherever it stands.

    With `format`, take back a format number that was raised by mistake.
    """
    now = times.stamp(session.clock())
    with session.board.write(session.identity, now, via=PURGE, any_format=format) as draft:
        plan, rewriter, whole = _plan(session, items, text, format)
        if expect not in (None, plan.token):
            raise DevtwinError(
                Code.OUTDATED, "the board has changed since the preview, so nothing was erased"
            )
        state, said = session.state.stored, {"actor": session.identity, "time": now}
        for item in plan.items:
            kind = TaskErase if item.id.startswith(ids.TASK) else RecordErase
            draft.add(kind(id=item.id, what=item.what))
            if item.id in whole and item.id in state.live_cards:
                draft.add(RecordRetire(id=item.id))
        named = sorted(each for each in whole if each not in state.private_ids)
        files = tombstone_files(rewriter.finish(), **said, items=named)
        files |= {path: data for path, data in rewriter.written.items() if path in rewriter.files}
        files.update(tombstone_file(**said, format=ids.sha256(each)) for each in _raised(session))
        for path, data in files.items():
            draft.add_file(path, data)
    return evolve(plan, done=True, left_in=plan.left_in + _still_reached(session, rewriter))


def _plan(
    session: Session, items: Sequence[str], text: str | None, format: bool
) -> tuple[Purge, Rewriter, set[str]]:
    if session.is_agent:
        raise DevtwinError(
            Code.NEEDS_A_PERSON, "only a person can purge; tell them what should be erased"
        )
    if isinstance(items, str) or bool(items) + (text is not None) + format != 1:
        raise invalid("give a list of tasks, records or comments, or one text, or the format")
    if format:
        return _take_back(session), Rewriter({}), set()
    rewriter = _rewriter(session)
    before, whole = dict(rewriter.files), set[str]()
    left_in: list[str] = []
    if text is None:
        whole = {each for typed in items for each in _named(session, str(typed), rewriter)}
        rewriter.scrub(
            before, lambda about: None if whole.isdisjoint(about) else redaction.all_prose
        )
        scrub = redaction.occurrences(())
    else:
        scrub = redaction.occurrences(spellings := _spellings(text))
        rewriter.scrub(before, lambda _: scrub)
        _drop_damaged(rewriter, spellings)
        names = (n for p in session.state.projects for n in (p.scope, p.path, *p.docs, *p.ids))
        if any(spelling in name for name in names for spelling in spellings):
            left_in.append("a project's id, scope or paths")
    if not rewriter.gone:
        found = f"only {left_in[0]}, which cannot be erased," if left_in else "nothing on the board"
        raise DevtwinError(Code.NOT_FOUND, f"{found} holds that text, so nothing was erased")
    gone, originals = sorted(rewriter.gone.keys() & before.keys()), Rewriter(before)
    erased = (_erased(session, *each, scrub) for each in sorted(rewriter.touched.items()))
    plan = Purge(
        items=list(filter(None, erased)),
        files=len(gone),
        shared=_is_shared(session, gone),
        guessable=any(_can_be_guessed(session, originals, rewriter, path) for path in gone),
        token=ids.sha256(" ".join(gone).encode())[:16],
        left_in=tuple(left_in),
    )
    return plan, rewriter, whole


def _can_be_guessed(session: Session, originals: Rewriter, rewriter: Rewriter, path: str) -> bool:
    """By the hash of a file with no salt, or by an id that was made from the text."""
    stored = originals.parsed(path)
    if stored is None or layout.is_private(path):
        return False
    if "salt" not in stored and path not in rewriter.aliases:
        return True
    after = rewriter.parsed(rewriter.latest(path)) or {}
    pairs = zip(redaction.events_in(stored), redaction.events_in(after), strict=False)
    return any(_tells_of_text(session, stored, old, new) for old, new in pairs if old != new)


def _tells_of_text(session: Session, entry: _Stored, old: _Stored, new: _Stored) -> bool:
    """Whether an event's id was made from what it lost."""
    state, item = session.state.stored, redaction.item_of(old)
    lost = {name for name in old if old[name] != new.get(name)}
    if "origin" in old:
        if str(old["origin"]).startswith(origins.of_answer("")):
            # Its id is random since entries have a salt.
            return "salt" not in entry
        return "origin" in lost or not ids.is_textless(item)
    if not str(entry.get("via")).startswith("import"):
        return False
    if "comment" in old:
        return not ids.is_textless(str(old["comment"]))
    names = redaction.fields(old.get("aliases"))
    shares_its_name = any(state.names[name.lower()][1:] for _, name in names)
    return "aliases" in lost or ("title" in lost and shares_its_name and not ids.is_textless(item))


def _rewriter(session: Session) -> Rewriter:
    log, files = session.log, {}
    for file in log.added(session.state.tips.values(), ()):
        if (data := log.read(file)) is None:
            raise DevtwinError(
                Code.STORE_DAMAGED,
                f"this clone lacks {file.path}, which may hold the text, so nothing was erased",
                remedy=Remedy("sync"),
            )
        if file.path not in files or layout.is_genuine(file.path, data):
            files[file.path] = data
    return WithholdingRewriter(session.git_log, files) if session.repository else Rewriter(files)


def _spellings(typed: str) -> set[str]:
    """The text, and what a title or a body makes of it."""
    text = typed.strip()
    limits.check_body(text)
    if len(text) < redaction.SHORTEST or text in MARK:
        raise invalid(f"the text must have {redaction.SHORTEST} characters or more to be erased")
    return {
        each for each in (text, unix_lines(text), one_line(text)) if len(each) >= redaction.SHORTEST
    }


def _drop_damaged(rewriter: Rewriter, spellings: Collection[str]) -> None:
    """No one reads such a file, and it cannot be rewritten."""
    forms = [json.dumps(each, ensure_ascii=a)[1:-1] for each in spellings for a in (True, False)]
    for path, data in list(rewriter.files.items()):
        holds = any(form.encode() in data for form in forms)
        if holds and path.startswith(("log/", "records/")) and not rewriter.parsed(path):
            rewriter.drop(path)


def _named(session: Session, typed: str, rewriter: Rewriter) -> list[str]:
    """The item, the decisions that copied their text from it, and a comment's second copy."""
    state, comment = session.state.stored, None
    if nth := re.fullmatch(r"(.+)/([0-9]{1,9})", typed):
        item = find_task(session, nth[1]).id
        comments = list(_task(session, item).comments.values())
        if not 0 < int(nth[2]) <= len(comments):
            raise DevtwinError(Code.NOT_FOUND, f"{nth[1]} has no comment number {nth[2]}")
        comment = comments[int(nth[2]) - 1]
    elif typed.startswith(ids.COMMENT):
        item, comment = _find_comment(session, typed, rewriter)
    else:
        item = find_item(session, typed).id
    decisions = (state.record(each.record) for each in state.origins[origins.of_answer(item)])
    copies = [r.id for r in decisions if r and (not comment or r.body == comment.text)]
    if comment:
        copies += (copy for copy, of in _task(session, item).copies.items() if of == comment.id)
    return [comment.id if comment else item, *copies]


def _task(session: Session, task_id: str) -> TaskState:
    task = fold_task(session.state.history(task_id))
    assert task
    return task


def _find_comment(session: Session, typed: str, rewriter: Rewriter) -> tuple[str, Comment]:
    holding = (path for path, data in rewriter.files.items() if typed.encode() in data)
    events = (each for path in holding for each in redaction.events_in(rewriter.parsed(path) or {}))
    tasks = {
        redaction.item_of(each) for each in events if str(each.get("comment")).startswith(typed)
    }
    folds = filter(None, (fold_task(session.state.history(task)) for task in tasks))
    found = [
        (task.id, task.comments[task.copies.get(name, name)])
        for task in folds
        for name in (*task.comments, *task.copies)
        if name.startswith(typed)
    ]
    if len(found) > 1:
        raise DevtwinError(Code.AMBIGUOUS, f"{typed!r} could be any of {len(found)} comments")
    if not found:
        raise DevtwinError(Code.NOT_FOUND, f"there is no comment {typed[:60]!r}")
    return found[0]


def _erased(session: Session, item: str, fields: set[str], scrub: redaction.Scrub) -> Erased | None:
    state = session.state
    if card := state.task(item):
        ref, title, words = state.ref(card), card.title, _FIELD_WORDS
    elif record := state.record(item):
        ref, title, words = ids.short(item), record.title, _FIELD_WORDS | {"text": "document"}
    else:
        return None
    what = sorted({words.get(field, field)[: limits.NAME_CHARACTERS] for field in fields})
    return Erased(item, ref, scrub("title", title, MARK), tuple(what[: limits.LIST_ITEMS]))


def _is_shared(session: Session, paths: Collection[str]) -> bool:
    if session.repository is None:
        return False
    log = session.git_log
    _, fetched = split_tips(log.tips())
    return not {file.path for file in log.added(fetched, ())}.isdisjoint(paths)


def _raised(session: Session) -> list[bytes]:
    log = session.log
    formats = (log.read(file) or b"" for file in log.find(session.state.tips, layout.FORMAT_PATH))
    return [each for each in formats if (layout.format_version(each) or 0) > layout.FORMAT_VERSION]


def _take_back(session: Session) -> Purge:
    if not _raised(session):
        raise DevtwinError(Code.NOT_FOUND, "the board's format is not above this devtwin's")
    version = session.state.format_version
    shared = _is_shared(session, [layout.FORMAT_PATH])
    return Purge(items=[], files=1, shared=shared, token=str(version), format=version)


def _still_reached(session: Session, rewriter: Rewriter) -> tuple[str, ...]:
    if session.repository is None:
        return ()
    objects = session.git_log.objects
    is_there = any(objects.has(objects.blob_id(data)) for data in rewriter.dropped.values())
    place = "git's objects: delete any ref or reflog of your own that leads there, and run git gc"
    return (place,) * is_there
