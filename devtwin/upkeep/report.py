"""What `init` and `doctor` report."""

from devtwin.model.text import inline
from devtwin.render.sharing import onboarded_text, readable_by
from devtwin.render.style import Tone, painted
from devtwin.upkeep.doctor import Health, Outcome
from devtwin.upkeep.initialise import Initialised

_TONES = {Outcome.PROBLEM: Tone.BAD, Outcome.NOTE: Tone.DOUBT}


def initialised_text(done: Initialised) -> str:
    said = [
        onboarded_text(done.onboarded) if done.onboarded else f"Joined the board of {done.project}."
    ]
    if done.remote:
        said += readable_by(done)
    elif done.local_only:
        said.append("The board stays in this clone (devtwin init --sync shares it).")
    else:
        said.append("No remote carries the board yet; once there is one, run devtwin sync.")
    said += [f"Warning: {inline(done.offline)}; try devtwin sync later."] if done.offline else []
    if done.board_upstream:
        said.append(
            "upstream has a board too. To merge this one into it for good: "
            "git config devtwin.remote upstream && devtwin sync --accept-board"
        )
    said += [f"Found more to bring in: {inline(command)}" for command in done.imports]
    return "\n".join([*said, "Next: devtwin brief"])


def health_text(health: Health) -> str:
    said = []
    for finding in health.findings:
        message = f": {inline(finding.message)}" if finding.message else ""
        said.append(
            painted(f"{finding.status:<8}", _TONES.get(finding.status, Tone.GOOD))
            + finding.check
            + message
        )
        said += [f"          {inline(finding.remedy)}"] if finding.remedy else []
    return "\n".join(said)
