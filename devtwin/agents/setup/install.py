"""Plans every change first, so that one bad file leaves all of them as they were."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from typing import NamedTuple

from devtwin.agents.hosts import HOSTS, Hook, Host
from devtwin.agents.setup.receipt import Receipt
from devtwin.agents.setup.target import SetupTarget
from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.text import unix_lines
from devtwin.model.values import frozen

SKILL = "skill"
_SKILLS = Path(__file__).parents[2] / "skills"


@frozen
class FileChange:
    path: str
    #: `created`, `changed`, `deleted` or `kept`.
    action: str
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


def setup(
    site: SetupTarget, host: str, *, stop: bool = False, remove: bool = False, dry_run: bool = False
) -> SetUp:
    if host not in HOSTS:
        raise invalid(f"{host!r} is not a host; choose from {', '.join(HOSTS)}")
    chosen, receipt = HOSTS[host], Receipt(site.receipt)
    if remove:
        edits = [*_remove_entries(site, chosen, receipt), *_remove_skills(site, chosen, receipt)]
    else:
        edits = [*_add_entries(site, chosen, receipt, stop), *_add_skills(site, chosen, receipt)]
    has_stop = not remove and (stop or Hook.STOP in installed_parts(site, chosen))
    changes = [edit for edit in edits if edit.before != edit.after]
    for edit in changes:
        site.check_writable(edit.name)
    files = [_described(site, edit) for edit in edits if edit.parts]
    if not dry_run:
        (_take_out if remove else _put_in)(site, receipt, changes)
    return SetUp(host, site.user, dry_run, remove, has_stop, files)


def installed_parts(site: SetupTarget, host: Host) -> list[str]:
    found: list[str] = []
    for name, parts in site.parts(host).items():
        # Settings that never mention devtwin are not its business, however they are written.
        if "devtwin" in (text := site.read(name) or ""):
            with site.settings(name, text, host) as settings:
                found += filter(settings.has, parts)
    return found


def _add_entries(site: SetupTarget, host: Host, receipt: Receipt, stop: bool) -> Iterator[_Edit]:
    for name, parts in site.parts(host).items():
        before = site.read(name)
        with site.settings(name, before or "", host) as settings:
            wanted = [p for p in parts if stop or p != Hook.STOP or settings.has(p)]
            lacking = list(filter(settings.add, wanted))
        if lacking:
            bare, had = _bare(site, host, name, before or "")
            original = receipt.original(name, bare) if had else before
            receipt.note_original(name, _bare(site, host, name, settings.text)[0], original)
            yield _Edit(name, before, settings.text, lacking)


def _remove_entries(site: SetupTarget, host: Host, receipt: Receipt) -> Iterator[_Edit]:
    for name in site.parts(host):
        before = site.read(name)
        bare, had = _bare(site, host, name, before or "")
        after = receipt.original(name, bare)
        receipt.forget(name)
        if after is None and os.path.islink(site.path(name)):
            after = "" if name.endswith(".toml") else "{}\n"
        if had:
            yield _Edit(name, before, after, had)


def _bare(site: SetupTarget, host: Host, name: str, text: str) -> tuple[str, list[str]]:
    """The file without devtwin's entries, and which those were."""
    with site.settings(name, text, host) as settings:
        had = [part for part in site.parts(host)[name] if settings.remove(part)]
        return settings.text, had


def skill_files() -> dict[str, str]:
    """The text of each shipped file, by its path in a folder of skills."""
    paths = sorted(path for path in _SKILLS.glob("*/**/*") if path.is_file())
    return {str(path.relative_to(_SKILLS)): path.read_text(encoding="utf-8") for path in paths}


def _skills(site: SetupTarget, host: Host, receipt: Receipt) -> Iterator[tuple[_Edit, bool]]:
    """The copy of each shipped file, and whether someone has edited the one that is there."""
    for path, shipped in skill_files().items():
        name = f"{site.layout(host).skills}/{path}"
        there = site.read(name)
        is_same = unix_lines(there or "") == shipped
        edited = there is not None and not is_same and not receipt.is_copy(name, there)
        yield _Edit(name, there, there if is_same else shipped, [SKILL]), edited


def _add_skills(site: SetupTarget, host: Host, receipt: Receipt) -> Iterator[_Edit]:
    for edit, edited in _skills(site, host, receipt):
        if edited:
            yield _kept(edit, "it differs from this version's; delete it to get that")
        else:
            receipt.note_copy(edit.name, edit.after or "")
            if edit.before != edit.after:
                yield edit


def _remove_skills(site: SetupTarget, host: Host, receipt: Receipt) -> Iterator[_Edit]:
    folder = site.layout(host).skills
    sharers = [h for h in HOSTS.values() if h is not host and site.layout(h).skills == folder]
    users = [other.title for other in sharers if _is_set_up(site, other)]
    for edit, edited in _skills(site, host, receipt):
        if edit.before is None:
            receipt.forget(edit.name)
        elif users or edited:
            yield _kept(edit, f"{users[0]} uses it" if users else "it differs from this version's")
        else:
            receipt.forget(edit.name)
            yield edit._replace(after=None)


def _is_set_up(site: SetupTarget, host: Host) -> bool:
    try:
        return bool(installed_parts(site, host))
    except DevtwinError:
        return True


def _kept(edit: _Edit, why: str) -> _Edit:
    return edit._replace(after=edit.before, parts=[why])


def _described(site: SetupTarget, edit: _Edit) -> FileChange:
    action = "created" if edit.before is None else "deleted" if edit.after is None else "changed"
    real = os.path.realpath(path := site.path(edit.name))
    is_elsewhere = not real.startswith(os.path.join(os.path.realpath(site.root), ""))
    links_to = real if os.path.islink(path) or (is_elsewhere and real != path) else None
    action = "kept" if edit.before == edit.after else action
    return FileChange(site.shown(edit.name), action, tuple(edit.parts), links_to)


def _folders(edits: list[_Edit]) -> list[str]:
    """The folders around the files, the deepest first."""
    names = {str(folder) for edit in edits for folder in PurePath(edit.name).parents[:-1]}
    return sorted(names, reverse=True)


def _put_in(site: SetupTarget, receipt: Receipt, edits: list[_Edit]) -> None:
    for name in _folders(edits):
        if os.path.isdir(site.path(name)) and not os.listdir(site.path(name)):
            receipt.note_empty_folder(name)
    receipt.save()
    for edit in edits:
        site.write(edit.name, edit.after)


def _take_out(site: SetupTarget, receipt: Receipt, edits: list[_Edit]) -> None:
    for edit in edits:
        site.write(edit.name, edit.after)
    for name in _folders(edits):
        with suppress(OSError):
            if not os.listdir(site.path(name)) and not receipt.forget(name):
                os.rmdir(site.path(name))
    receipt.save()
