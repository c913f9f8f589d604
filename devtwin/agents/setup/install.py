"""Plans every change first, so that one bad file leaves all of them as they were."""

import os
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from pathlib import Path, PurePath
from typing import NamedTuple

from devtwin.agents.hosts import HOSTS, Hook, Host
from devtwin.agents.setup.notes import SetupNotes
from devtwin.agents.setup.target import SetupTarget
from devtwin.model.errors import DevtwinError
from devtwin.model.text import unix_lines
from devtwin.model.values import frozen

SKILL = "skill"
_SKILLS = Path(__file__).parents[2] / "skills"


class Action(StrEnum):
    CREATED = "created"
    CHANGED = "changed"
    DELETED = "deleted"
    KEPT = "kept"


@frozen
class FileChange:
    path: str
    action: Action
    #: What went in or came out, or else why the file was kept.
    parts: tuple[str, ...]
    links_to: str | None = None


@frozen
class SetUp:
    host: str
    user: bool
    dry_run: bool
    removed: bool
    #: Whether the Stop hook is there afterwards.
    stop: bool
    files: list[FileChange]


class _Edit(NamedTuple):
    name: str
    before: str | None
    after: str | None
    parts: list[str]

    @property
    def action(self) -> Action:
        if self.before == self.after:
            return Action.KEPT
        if self.before is None:
            return Action.CREATED
        return Action.DELETED if self.after is None else Action.CHANGED


def setup(
    target: SetupTarget,
    host: str,
    *,
    stop: bool = False,
    remove: bool = False,
    dry_run: bool = False,
) -> SetUp:
    chosen, notes = HOSTS[host], SetupNotes(target.notes_file)
    if remove:
        edits = [*_remove_entries(target, chosen, notes), *_remove_skills(target, chosen, notes)]
    else:
        edits = [*_add_entries(target, chosen, notes, stop), *_add_skills(target, chosen, notes)]
    has_stop = not remove and (stop or Hook.STOP in installed_parts(target, chosen))
    changes = [edit for edit in edits if edit.before != edit.after]
    for edit in changes:
        target.check_writable(edit.name)
    files = [_described(target, edit) for edit in edits if edit.parts]
    if not dry_run:
        (_take_out if remove else _put_in)(target, notes, changes)
    return SetUp(host, target.user, dry_run, remove, has_stop, files)


def installed_parts(target: SetupTarget, host: Host) -> list[str]:
    found: list[str] = []
    for name, parts in target.parts(host).items():
        # Settings that never mention devtwin are not its business, however they are written.
        if "devtwin" in (text := target.read(name) or ""):
            with target.settings(name, text, host) as settings:
                found += filter(settings.has, parts)
    return found


def _add_entries(target: SetupTarget, host: Host, notes: SetupNotes, stop: bool) -> Iterator[_Edit]:
    for name, parts in target.parts(host).items():
        before = target.read(name)
        with target.settings(name, before or "", host) as settings:
            wanted = [p for p in parts if stop or p != Hook.STOP or settings.has(p)]
            lacking = list(filter(settings.add, wanted))
        if lacking:
            bare, had = _bare(target, host, name, before or "")
            original = notes.original(name, bare) if had else before
            notes.note_original(name, _bare(target, host, name, settings.text)[0], original)
            yield _Edit(name, before, settings.text, lacking)


def _remove_entries(target: SetupTarget, host: Host, notes: SetupNotes) -> Iterator[_Edit]:
    for name in target.parts(host):
        before = target.read(name)
        bare, had = _bare(target, host, name, before or "")
        after = notes.original(name, bare)
        notes.forget(name)
        if after is None and os.path.islink(target.path(name)):
            after = "" if name.endswith(".toml") else "{}\n"
        if had:
            yield _Edit(name, before, after, had)


def _bare(target: SetupTarget, host: Host, name: str, text: str) -> tuple[str, list[str]]:
    """The file without devtwin's entries, and which those were."""
    with target.settings(name, text, host) as settings:
        had = [part for part in target.parts(host)[name] if settings.remove(part)]
        return settings.text, had


def skill_files() -> dict[str, str]:
    """The text of each shipped file, by its path in a folder of skills."""
    paths = sorted(path for path in _SKILLS.glob("*/**/*") if path.is_file())
    return {str(path.relative_to(_SKILLS)): path.read_text(encoding="utf-8") for path in paths}


def _skills(target: SetupTarget, host: Host, notes: SetupNotes) -> Iterator[tuple[_Edit, bool]]:
    """The copy of each shipped file, and whether someone has edited the one that is there."""
    for path, shipped in skill_files().items():
        name = f"{target.layout(host).skills}/{path}"
        there = target.read(name)
        is_same = unix_lines(there or "") == shipped
        edited = there is not None and not is_same and not notes.is_copy(name, there)
        yield _Edit(name, there, there if is_same else shipped, [SKILL]), edited


def _add_skills(target: SetupTarget, host: Host, notes: SetupNotes) -> Iterator[_Edit]:
    for edit, edited in _skills(target, host, notes):
        if edited:
            yield _kept(edit, "it differs from this version's; delete it to get that")
        else:
            notes.note_copy(edit.name, edit.after or "")
            if edit.before != edit.after:
                yield edit


def _remove_skills(target: SetupTarget, host: Host, notes: SetupNotes) -> Iterator[_Edit]:
    folder = target.layout(host).skills
    sharers = [h for h in HOSTS.values() if h is not host and target.layout(h).skills == folder]
    users = [other.title for other in sharers if _is_set_up(target, other)]
    for edit, edited in _skills(target, host, notes):
        if edit.before is None:
            notes.forget(edit.name)
        elif users or edited:
            yield _kept(edit, f"{users[0]} uses it" if users else "it differs from this version's")
        else:
            notes.forget(edit.name)
            yield edit._replace(after=None)


def _is_set_up(target: SetupTarget, host: Host) -> bool:
    try:
        return bool(installed_parts(target, host))
    except DevtwinError:
        return True


def _kept(edit: _Edit, why: str) -> _Edit:
    return edit._replace(after=edit.before, parts=[why])


def _described(target: SetupTarget, edit: _Edit) -> FileChange:
    real = os.path.realpath(path := target.path(edit.name))
    is_elsewhere = not real.startswith(os.path.join(os.path.realpath(target.root), ""))
    links_to = real if os.path.islink(path) or (is_elsewhere and real != path) else None
    return FileChange(target.shown(edit.name), edit.action, tuple(edit.parts), links_to)


def _folders(edits: list[_Edit]) -> list[str]:
    """The folders around the files, the deepest first."""
    names = {str(folder) for edit in edits for folder in PurePath(edit.name).parents[:-1]}
    return sorted(names, reverse=True)


def _put_in(target: SetupTarget, notes: SetupNotes, edits: list[_Edit]) -> None:
    for name in _folders(edits):
        if os.path.isdir(target.path(name)) and not os.listdir(target.path(name)):
            notes.note_empty_folder(name)
    notes.save()
    for edit in edits:
        target.write(edit.name, edit.after)


def _take_out(target: SetupTarget, notes: SetupNotes, edits: list[_Edit]) -> None:
    for edit in edits:
        target.write(edit.name, edit.after)
    for name in _folders(edits):
        with suppress(OSError):
            if not os.listdir(target.path(name)) and not notes.forget(name):
                os.rmdir(target.path(name))
    notes.save()
