"""What `project onboard` and `sync` report."""

from typing import TYPE_CHECKING, Protocol

from devtwin.git.repository import LOG_REF
from devtwin.model.text import counted, inline
from devtwin.render import lines

if TYPE_CHECKING:
    from devtwin.verbs.projects.onboarding import Onboarded
    from devtwin.verbs.sharing import Synced


class Wired(Protocol):
    """A result that says how plain git now carries the board."""

    @property
    def remote(self) -> str | None: ...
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
    return "\n".join(said)


def readable_by(done: Wired) -> str:
    command = "devtwin sync" if done.hook_line else "git push"
    return (
        f"`{command}` publishes the board to {inline(done.remote or '')}: it is readable by all "
        "who can read that remote (devtwin init --no-sync keeps it local)."
    )


def hook_advice(done: Wired) -> list[str]:
    if not done.hook_line:
        return []
    return [
        "Your hooks were left as they are. For `git push` to publish the board, make this the "
        f"first command in {inline(done.hook_file or '')}:",
        f"  {done.hook_line}",
    ]


def synced_text(done: "Synced") -> str:
    traffic = f"received {counted(done.received, 'write')}, sent {done.sent:,}"
    traffic = traffic if done.received or done.sent else "nothing new"
    where = done.remote if done.ref == LOG_REF else f"{done.remote} ({done.ref})"
    said = [f"Synced with {inline(where)}: {traffic}."]
    if done.shared_numbers:
        refs = lines.some(done.shared_numbers, 6)
        said.append(f"Two clones used the same task numbers, so these go by longer ones: {refs}")
    if done.conflicts:
        said.append(f"{counted(done.conflicts, 'conflict')} to settle: devtwin brief --peek")
    said += [readable_by(done), *hook_advice(done)] if done.newly_shared else []
    return "\n".join(said)
