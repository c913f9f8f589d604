"""After a tool call and at a prompt: rules out, from small local files, that anything is due."""

import os

from devtwin.agents.hosts import Hook
from devtwin.agents.rules import rules_for
from devtwin.agents.session_memory import SessionMemory
from devtwin.agents.watch_list import WatchList
from devtwin.git.checkout import Checkout, checkout_of, file_version
from devtwin.hooks.event import HookCall
from devtwin.hooks.tools import ToolUse, tool_use
from devtwin.model.text import inline
from devtwin.store import audiences

_MOST_RULES = 10


def while_working(call: HookCall) -> None:
    cwd = call.cwd
    use = tool_use(call.payload, cwd) if call.hook == Hook.TOOL else ToolUse([], [])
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


def _due(call: HookCall, checkout: Checkout, use: ToolUse, is_here: bool) -> list[str]:
    """`use` has paths from the checkout's root."""
    # Taken before the board is read, so that a write meanwhile shows as a change next time.
    version, memory = checkout.version(), call.memory(checkout)
    if call.host.delegating_tool:
        _follow_delegation(call, memory)
    memory.note_files(use.read, use.edited)
    pointers = _rules_not_loaded(call, memory, use.read + use.edited)
    earlier = _before_writes_to_tasks(checkout, version)
    watched = WatchList.load(memory.watch_file, [version, *earlier])
    version = _as_last_seen(memory, earlier) or version
    looks = {
        f"{path} {file_version(os.path.join(checkout.root, path))} {version}": path
        for path in use.read + use.edited
    }
    unseen = memory.unheard(looks)
    cited = {
        look: path
        for look, path in looks.items()
        if look in unseen and (watched is None or watched.may_cite(checkout.root, path))
    }
    recalls = use.output and (watched is None or memory.unheard(watched.recalled_by(use.output)))
    has_news = not memory.subagent and (
        memory.latest("version") != version or memory.latest("owed")
    )
    if not (cited or recalls or has_news):
        return pointers

    from devtwin.git.repository import Repository

    repository = Repository(call.cwd if is_here else checkout.root)
    from devtwin.hooks.answers import meanwhile

    said = meanwhile(call, repository, memory, use, list(cited.values()), version, watched)
    memory.tell(cited)
    return said + pointers


def _before_writes_to_tasks(checkout: Checkout, version: str) -> dict[str, list[str]]:
    """Earlier versions, latest first, each with whom the write that ended it may concern."""
    tip, rest = version.rsplit(" ", 1)
    earlier = audiences.leading_to(checkout.local_file(audiences.FILE), tip)
    return {f"{old_tip} {rest}": audience for old_tip, audience in earlier.items()}


def _as_last_seen(memory: SessionMemory, earlier: dict[str, list[str]]) -> str | None:
    """The version that the session saw last, if nothing since then concerns it."""
    seen, names = memory.latest("version"), set(memory.latest("names") or ())
    for version, audience in earlier.items() if names else ():
        if not names.isdisjoint(audience):
            break
        if version == seen:
            return version
    return None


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
