"""sync, offer, accept, purge, doctor and deinit."""

import os
from contextlib import suppress

from devtwin import posix
from devtwin.cli import options
from devtwin.cli.call import Call, UsageError
from devtwin.cli.command import command
from devtwin.model import limits
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.plain import plain
from devtwin.model.remedy import Remedy
from devtwin.model.text import inline
from devtwin.render.sharing import synced_text
from devtwin.verbs import sharing

_YES = ("y", "yes")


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
    from devtwin.agents.setup.check import check_agents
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


@command("offer", "offer", "offer --remote origin --branch ben/board")
@options.option("--remote", "NAME", "A remote that you may push to (default: origin).")
@options.option("--branch", "B", "The branch (default: devtwin-offer-ID).")
def offer(call: Call, remote: str | None, branch: str | None) -> None:
    """Hand your writes over on a branch, where you may not push the board."""
    from devtwin.render.offering import offered_text
    from devtwin.verbs import offering

    call.show(offering.offer(call.session, remote=remote, branch=branch), offered_text)


@command("accept", "accept", "accept --remote origin --dry-run")
@options.option("--remote", "NAME|URL", "Where to look (default: the board's remote).")
@options.option("--branch", "B", "One offer (default: all of them).")
@options.many("--commit", "commits", "HASH", "Take in the offer that was shown at this commit.")
@options.flag("--yes", "Do not ask.")
@options.flag("--dry-run", "Show the writes, and take nothing in.")
def accept(
    call: Call,
    remote: str | None,
    branch: str | None,
    commits: tuple[str, ...],
    yes: bool,
    dry_run: bool,
) -> None:
    """Show the writes that others have offered, and take them in."""
    from devtwin.render.offering import offers_text, taken_text
    from devtwin.verbs import offering

    session, unasked = call.session, (yes or bool(commits)) and not dry_run
    found = offering.accept(
        session, remote=remote, branch=branch, commits=commits, dry_run=not unasked
    )
    shown = [each.commit[:16] for each in found.offers if each.writes]
    asks = not (unasked or dry_run or call.as_json or session.is_agent) and session.interactive
    remedy = Remedy("accept", remote=remote, branch=branch, commit=shown)
    end = taken_text(found) if unasked else f"Nothing was taken in. To do so: {inline(remedy)}"
    call.show(found, lambda _: offers_text(found) + (f"\n{end}" if shown and not asks else ""))
    if shown and asks and input("Take these writes in? [y/N] ").strip().lower() in _YES:
        call.show(offering.accept(session, remote=remote, branch=branch, commits=shown), taken_text)


@command("purge", "purge 12 rec_9431 7/2", "purge --text -")
@options.argument("items", "[ID]...")
@options.option("--text", "-", "Erase the text on standard input wherever it stands.")
@options.flag("--format", "Take back a format number that was raised by mistake.")
@options.flag("--dry-run", "Only show what would go.")
@options.flag("--yes", "Do not ask.")
def purge(
    call: Call, items: tuple[str, ...], text: str | None, format: bool, dry_run: bool, yes: bool
) -> None:
    """Erase text from the board and its history, in every clone.

    An ID is a task, a record or a comment; 7/2 is the second comment on task 7. It shows what
    will go, and asks. Only a person can purge.
    """
    from getpass import getpass

    from devtwin.render.purging import purge_text
    from devtwin.verbs import purging

    if text not in (None, "-"):
        raise UsageError(
            "give the text on standard input, with --text -. An argument stays in your shell's "
            "history, so remove this one from there"
        )
    if bool(items) + bool(text) + format != 1:
        raise UsageError("give ids, or --text -, or --format")
    if text and os.isatty(0):
        text = getpass("Text to erase (not shown): ")
    elif text:
        text = call.read_text("-", limits.BODY_BYTES)
    expect = None
    if dry_run or not yes:
        shown = purging.preview(call.session, items, text=text, format=format)
        if dry_run or not call.as_json:
            call.show(shown, purge_text)
        if dry_run:
            return
        if call.as_json or not _agrees():
            message = "nothing was erased; answer yes on a terminal, or add --yes"
            raise DevtwinError(Code.NEEDS_A_PERSON, message, preview=plain(shown))
        expect = shown.token
    done = purging.purge(call.session, items, text=text, format=format, expect=expect)
    call.show(done, purge_text)


def _agrees() -> bool:
    """Standard input may have brought the text, so this asks the terminal itself."""
    with suppress(OSError), open(posix.TERMINAL, "r+b", buffering=0) as terminal:
        terminal.write(b"Go ahead? [y/N] ")
        return terminal.readline().decode(errors="replace").strip().lower() in _YES
    return False
