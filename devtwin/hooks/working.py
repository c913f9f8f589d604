"""After a tool call and at a prompt: rules out, from small local files, that anything is due."""

import os
from zlib import crc32

from devtwin.agents.hosts import Hook
from devtwin.agents.rules import rules_for
from devtwin.agents.session_memory import SessionMemory
from devtwin.agents.watch_list import WatchList, may_cite, writes_since
from devtwin.evidence.marks import HOMES, known_homes
from devtwin.git.checkout import Checkout, Version, checkout_of
from devtwin.hooks.event import HookCall
from devtwin.hooks.tools import ToolUse, tool_use
from devtwin.model.text import inline
from devtwin.posix import file_stamp

_MOST_RULES = 10


def while_working(call: HookCall) -> None:
    cwd = call.cwd
    use = tool_use(call.payload, cwd) if call.hook == Hook.TOOL else ToolUse([], [])
    _note_pushes(use)
    here = checkout_of(cwd)
    # Each file is answered for by the repository that holds it, wherever the session stands.
    homes = {path: checkout_of(os.path.dirname(path)) for path in use.read + use.edited}
    said = []
    for checkout in dict.fromkeys(filter(None, [here, *homes.values()])):
        if checkout.may_have_a_board():
            read, edited = (
                [os.path.relpath(path, checkout.root) for path in paths if homes[path] == checkout]
                for paths in (use.read, use.edited)
            )
            said += _due(call, checkout, ToolUse(read, edited, use.output), checkout == here)
    if said:
        call.say("\n\n".join(said))


def _note_pushes(use: ToolUse) -> None:
    """Before 2.54, git runs no hook of devtwin's for a push that moves no ref here."""
    for folder, words in use.pushes:
        refused = "failed to push" in use.output
        has_connected = refused or "fatal: " not in use.output
        if has_connected and (checkout := checkout_of(folder)) and checkout.may_have_a_board():
            from devtwin.git.repository import Repository
            from devtwin.hooks.push import remember

            remember(Repository(checkout.root), words, refused=refused)


def _due(call: HookCall, checkout: Checkout, use: ToolUse, is_here: bool) -> list[str]:
    """`use` has paths from the checkout's root."""
    # Taken before the board is read, so that a write meanwhile shows as a change next time.
    version, memory = checkout.version(), call.memory(checkout)
    if call.host.delegating_tool:
        _follow_delegation(call, memory)
    memory.note_files(use.read, use.edited)
    pointers = _rules_not_loaded(call, memory, use.read + use.edited)
    watched = _watch_list(memory, version, use.read + use.edited)
    cited = _unseen(memory, use.read + use.edited, version, watched)
    recalls = use.output and (watched is None or memory.unheard(watched.recalled_by(use.output)))
    has_news = not memory.subagent and _may_have_news(memory, version)
    if not (cited or recalls or has_news or (memory.latest("brief_due") and not memory.subagent)):
        return pointers

    from devtwin.git.repository import Repository

    repository = Repository(call.cwd if is_here else checkout.root)
    from devtwin.hooks.answers import after_tool_or_prompt

    paths = list(cited.values())
    said = after_tool_or_prompt(
        call, repository, memory, use, paths, version, watched, has_news=has_news
    )
    memory.tell(cited)
    return said + pointers


def _watch_list(memory: SessionMemory, version: Version, paths: list[str]) -> WatchList | None:
    """The saved one, if no write since then can have been about those paths."""
    watched = WatchList.load(memory.watch_file, memory.checkout)
    if not watched or (writes := writes_since(memory.checkout, watched.version, version)) is None:
        return None
    cited = {path for write in writes for path in write.paths}
    marks = {mark for write in writes for mark in write.marks}
    is_outdated = any(may_cite(cited, marks, memory.checkout.root, path) for path in paths)
    return None if is_outdated else watched


def _unseen(
    memory: SessionMemory, paths: list[str], version: Version, watched: WatchList | None
) -> dict[str, str]:
    """The paths that a record may cite, by keys that change when the file or its records may."""
    root, unseen = memory.checkout.root, {}
    homes = {home for _, home in known_homes(memory.checkout.local_file(HOMES))} if paths else ()
    for path in paths:
        stamps = [file_stamp(os.path.join(root, path)), watched.version if watched else version]
        if watched and may_cite(watched.awaited, (), root, path):
            stamps.append(file_stamp(memory.checkout.reflog))
        key = f"{path} {crc32(repr(stamps).encode())}"
        if memory.unheard([key]) and (
            not watched or path in homes or may_cite(watched.paths, watched.marks, root, path)
        ):
            unseen[key] = path
    return unseen


def _may_have_news(memory: SessionMemory, version: Version) -> bool:
    writes = writes_since(memory.checkout, memory.latest("version"), version)
    names = set(memory.latest("names") or ())
    return writes is None or any(not names.isdisjoint(write.names) for write in writes)


def _rules_not_loaded(call: HookCall, memory: SessionMemory, paths: list[str]) -> list[str]:
    """Points, once, to each rule for those files that only another host would load."""
    root = memory.checkout.root
    rules = [rule for path in paths for rule in rules_for(root, path)]
    loaded = {rule.key for rule in rules if rule.family in call.host.guides}
    files = {rule.key: rule.file for rule in reversed(rules)}
    unheard = memory.unheard(files.keys() - loaded)
    due = list(dict.fromkeys(rule.key for rule in rules if rule.key in unheard))[:_MOST_RULES]
    if not (new := memory.tell(due)):
        return []
    places = (os.path.relpath(f"{root}/{files[key]}", call.cwd) for key in due if key in new)
    names = ", ".join(map(inline, places))
    return [f"devtwin: this repository has rules for that file in {names}."]


def _follow_delegation(call: HookCall, memory: SessionMemory) -> None:
    """Whatever runs between the start of the delegating tool and its end is a subagent's."""
    running = memory.latest("subagents") or []
    if running and (call.hook == Hook.PROMPT or call.tool == call.host.delegating_tool):
        running = running[:-1] if call.hook == Hook.TOOL else []
        memory.note(subagents=running)
    elif running:
        memory.subagent = running[-1]
