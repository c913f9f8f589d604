"""offer and accept."""

import click

from devtwin.cli import options
from devtwin.cli.command import Call, command
from devtwin.model.remedy import Remedy
from devtwin.model.text import inline
from devtwin.render.offering import offered_text, offers_text, taken_text
from devtwin.verbs import offering


@command("offer", "offer", "offer --remote origin --branch ben/board")
@click.option("--remote", metavar="NAME", help="A remote that you may push to (default: origin).")
@click.option("--branch", metavar="B", help="The branch (default: devtwin-offer-ID).")
def offer(call: Call, remote: str | None, branch: str | None) -> None:
    """Hand your writes over on a branch, where you may not push the board."""
    call.show(offering.offer(call.session, remote=remote, branch=branch), offered_text)


@command("accept", "accept", "accept --remote origin --dry-run")
@click.option("--remote", metavar="NAME|URL", help="Where to look (default: the board's remote).")
@click.option("--branch", metavar="B", help="One offer (default: all of them).")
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
    session, unasked = call.session, (yes or bool(commits)) and not dry_run
    found = offering.accept(
        session, remote=remote, branch=branch, commits=commits, dry_run=not unasked
    )
    shown = [each.commit[:16] for each in found.offers if each.writes]
    asks = not (unasked or dry_run or call.as_json or session.is_agent) and session.interactive
    remedy = Remedy("accept", remote=remote, branch=branch, commit=shown)
    end = taken_text(found) if unasked else f"Nothing was taken in. To do so: {inline(remedy)}"
    call.show(found, lambda _: offers_text(found) + (f"\n{end}" if shown and not asks else ""))
    if shown and asks and click.confirm("Take these writes in?"):
        call.show(offering.accept(session, remote=remote, branch=branch, commits=shown), taken_text)
