"""init."""

from devtwin.cli import options
from devtwin.cli.call import Call
from devtwin.cli.command import command
from devtwin.upkeep import initialise
from devtwin.upkeep.report import initialised_text


@command("init", "init", "init --no-sync --preference language=en")
@options.many("--preference", "preferences", "K=V", "A personal preference, shown in your briefs.")
@options.option("--sync", None, "Share the board through git.")
@options.option("--no-sync", None, "Keep the board local.", "sync", action="store_false")
def init(call: Call, preferences: tuple[str, ...], sync: bool | None) -> None:
    """Onboard this repository, or join the board that its remote has.

    Safe to repeat. It changes none of your files, your index or your branches.
    """
    chosen = options.pairs(preferences, "--preference", "KEY=VALUE")
    call.show(initialise.init(call.session, preferences=chosen, sync=sync), initialised_text)
