"""sync, doctor and deinit."""

from devtwin.cli import options
from devtwin.cli.command import Call, command
from devtwin.render.sharing import synced_text
from devtwin.verbs import sharing


@command("sync", "sync")
@options.flag("--accept-url", "Publish the whole board to a URL that does not hold it yet.")
@options.flag("--accept-board", "Merge the remote's board, though it is not this one, for good.")
def sync(call: Call, accept_url: bool, accept_board: bool) -> None:
    """Fetch, merge and push the board.

    It uses the remote in `git config devtwin.remote`, else origin, and the ref in
    devtwin.remoteRef, else refs/devtwin/log.
    """
    done = sharing.sync(call.session, accept_url=accept_url, accept_board=accept_board)
    call.show(done, synced_text)


@command("doctor", "doctor --fix")
@options.flag("--fix", "Repair what can be repaired. Nothing is discarded.")
def doctor(call: Call, fix: bool) -> None:
    """Check the store and its wiring; exit with 1 on a problem."""
    from devtwin.hooks.installation import check_agents
    from devtwin.upkeep.doctor import doctor
    from devtwin.upkeep.report import health_text

    health = doctor(call.session, fix=fix, more={"agents": check_agents})
    call.show(health, health_text)
    call.status = 0 if health.healthy else 1


@command("deinit", "deinit")
def deinit(call: Call) -> None:
    """Remove the refspec and the git hooks. The board stays."""
    call.show(
        sharing.deinit(call.session),
        lambda done: (
            f"Plain git no longer carries the board. It is kept under {done['kept']}; "
            "devtwin init undoes this."
        ),
    )
