"""What `init`, `project onboard`, `sync` and `doctor` report."""

from typing import TYPE_CHECKING

from devtwin.git.repository import LOG_REF
from devtwin.model.text import counted, inline
from devtwin.render import lines

if TYPE_CHECKING:
    from devtwin.verbs.upkeep.doctor import Health
    from devtwin.verbs.upkeep.initialise import Initialised
    from devtwin.verbs.upkeep.onboarding import Onboarded
    from devtwin.verbs.upkeep.sharing import Synced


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


def _readable_by(done: "Initialised | Synced") -> str:
    command = "devtwin sync" if done.hook_line else "git push"
    return (
        f"`{command}` publishes the board to {inline(done.remote or '')}: it is readable by all "
        "who can read that remote (devtwin init --no-sync keeps it local)."
    )


def _hook_advice(done: "Initialised | Synced") -> list[str]:
    if not done.hook_line:
        return []
    return [
        "Your hooks were left as they are. For `git push` to publish the board, make this the "
        f"first command in {inline(done.hook_file or '')}:",
        f"  {done.hook_line}",
    ]


def initialised_text(done: "Initialised") -> str:
    said = [
        onboarded_text(done.onboarded) if done.onboarded else f"Joined the board of {done.project}."
    ]
    if done.remote:
        said.append(_readable_by(done))
    elif done.local_only:
        said.append("The board stays in this clone (devtwin init --sync shares it).")
    else:
        said.append("No remote carries the board yet; once there is one, run devtwin sync.")
    said += [f"Warning: {inline(done.offline)}; try devtwin sync later."] if done.offline else []
    said += _hook_advice(done)
    said += [f"Found more to bring in: {inline(command)}" for command in done.imports]
    return "\n".join([*said, "Next: devtwin brief"])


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
    said += [_readable_by(done), *_hook_advice(done)] if done.newly_shared else []
    return "\n".join(said)


def health_text(health: "Health") -> str:
    said = []
    for finding in health.findings:
        message = f": {inline(finding.message)}" if finding.message else ""
        said.append(f"{finding.status:<8}{finding.check}{message}")
        said += [f"          {inline(finding.remedy)}"] if finding.remedy else []
    return "\n".join(said)
