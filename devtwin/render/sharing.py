"""What `project onboard` and `sync` report."""

from typing import TYPE_CHECKING, Protocol

from devtwin.git.repository import LOG_REF
from devtwin.model.project import DEFAULT_SCOPE
from devtwin.model.text import counted, inline
from devtwin.render import lines
from devtwin.render.style import command
from devtwin.sync.wiring import Pushes, Reach

if TYPE_CHECKING:
    from devtwin.verbs.projects import Onboarded
    from devtwin.verbs.sharing import Synced


class Wired(Protocol):
    """A result that says how plain git now carries the board."""

    @property
    def remote(self) -> str | None: ...
    @property
    def reach(self) -> Reach | None: ...
    @property
    def hook_line(self) -> str | None: ...
    @property
    def hook_file(self) -> str | None: ...


def onboarded_text(done: "Onboarded") -> str:
    changes = {"new": done.created, "superseded": done.superseded, "retired": done.retired}
    counts = ", ".join(f"{len(ids)} {what}" for what, ids in changes.items() if ids)
    verb = "Would onboard" if done.dry_run else "Onboarded"
    said = [
        f"{verb} {done.project}: {counted(len(done.records), 'record')} ({counts or 'no change'})"
    ]
    said += [f"  {lines.record_line(record)}" for record in done.records]
    said += [f"  skipped {inline(f'{name}: {why}')}" for name, why in done.skipped.items()]
    if done.scope != DEFAULT_SCOPE:
        said.append(
            f"The scope {done.scope} is shared like any other: all who can read the board can read "
            "it. To keep a record in this clone, add it with --private."
        )
    return "\n".join(said)


def readable_by(done: Wired) -> list[str]:
    """Who can read the board, and where plain git falls short of carrying it."""
    remote, reach = inline(done.remote or ""), done.reach
    if reach is None:
        return [
            f"{remote} is not known to hold this board, and gets nothing until you run "
            "devtwin sync --accept-url."
        ]
    publisher = "devtwin sync" if reach.push == Pushes.NONE else "git push"
    said = [
        f"`{publisher}` publishes the board to {remote}: it is readable by all who can read that "
        "remote (devtwin init --no-sync keeps it local)."
    ]
    if remote == "upstream":
        said.append("If you may not push there, `devtwin offer` hands your writes over on a fork.")
    if not reach.fetch:
        said.append(
            f"{remote} has no fetch refspec, so only `devtwin sync` brings the team's news."
        )
    if done.hook_line:
        is_never = reach.push == Pushes.NONE
        which = "`git push`" if is_never else "a push of a branch that is not fetched"
        said += [
            f"For {which} to publish the board, use git 2.54 or newer, or make this the first "
            f"command in {inline(done.hook_file or '')}:",
            f"  {done.hook_line}",
        ]
    return said


def unpurged_text(refusal: tuple[str, str]) -> str:
    ref, reason = map(inline, refusal)
    return (
        f"Purged text is still in the history of {ref}, which the remote would not replace: "
        f"{reason.removeprefix('error: ')}. Allow a force push there, and run {command('sync')}."
    )


def synced_text(done: "Synced") -> str:
    traffic = f"received {counted(done.received, 'write')}, sent {done.sent:,}"
    traffic = traffic if done.received or done.sent else "nothing new"
    where = done.remote if done.ref == LOG_REF else f"{done.remote} ({done.ref})"
    said = [f"Synced with {inline(where)}: {traffic}."]
    said += map(unpurged_text, done.unpurged.items())
    if done.shared_numbers:
        refs = lines.some(done.shared_numbers, 6)
        said.append(f"Two clones used the same task numbers, so these go by longer ones: {refs}")
    if done.conflicts:
        look = command("brief", peek=True)
        said.append(f"{counted(done.conflicts, 'conflict')} to settle: {look}")
    said += readable_by(done) if done.reach else []
    return "\n".join(said)
