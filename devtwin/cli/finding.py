"""search, why, check, log and handoff."""

import os
from functools import partial
from typing import Any

from devtwin.cli import options
from devtwin.cli.call import Call, UsageError
from devtwin.cli.command import command
from devtwin.model.plain import plain
from devtwin.model.vocabulary import Kind, RecordStatus, TaskStatus
from devtwin.render import findings


@command("search", "search retry upload --type record")
@options.argument("words", "TEXT...")
@options.word("--type", ("task", "record"), "Only: ", "only")
@options.word("--kind", Kind, "Only records of this kind: ")
@options.word("--status", (*TaskStatus, *RecordStatus, "accepted"), "Only: ")
@options.many("--tag", "tags", "T", "Only tasks with this tag.")
@options.flag("--all", "Include closed tasks and superseded records.", "past")
@options.paging(20)
def search(call: Call, words: tuple[str, ...], **chosen: Any) -> None:
    """Search records, tasks and comments, best match first.

    Words match by their start, in any case or accent, also inside snake_case and camelCase.
    """
    from devtwin.verbs.finding.search import search

    call.show(search(call.session, " ".join(words), **chosen), findings.hits_text)


@command("why", "why src/search.py:12")
@options.argument("place", "PATH[:LINE]")
@options.number("--limit", 50, "Show N of each (0 for all).")
def why(call: Call, place: str, limit: int) -> None:
    """Show the records that cite a place, and tasks that name it."""
    from devtwin.verbs.finding.why import why

    call.show(why(call.session, place, limit=limit), findings.why_text)


@command("check", "check", "check --base main --format github")
@options.option("--base", "REV", "Only those that this branch made stale.")
@options.option(
    "--format",
    "text|github",
    "`github` annotates a pull request.",
    "form",
    default="text",
    choices=["text", "github"],
)
@options.flag("--guides", "Instead, list what agents' guides and decisions name that is gone.")
def check(call: Call, base: str | None, form: str, guides: bool) -> None:
    """List stale records, and exit with 1 if there are any.

    With --base it also lists what the branch wrote to records. In a checkout where nobody has run
    `init`, as in CI, it fetches the board first; before a commit it passes there instead.
    """
    from devtwin.render.records import checked_text, dead_references_text, github_annotations
    from devtwin.verbs.fresh_checkout import fetch_unless_joined
    from devtwin.verbs.records.staleness import Checked, check

    if guides:
        if base or form != "text":
            raise UsageError("--guides takes neither --base nor --format")
        from devtwin.verbs.finding.guides import check_guides

        call.show(dead := check_guides(call.session), dead_references_text)
        call.status = 1 if dead.items else 0
        return
    # Git tells the hooks of a commit which index it is made from.
    if base != "HEAD" and "GIT_INDEX_FILE" not in os.environ:
        fetch_unless_joined(call.session)
    elif not (call.session.state.projects and call.repository.commit_of("HEAD")):
        call.show(Checked([], 0, 0, None, {}), checked_text)
        return
    checked = check(call.session, base=base)
    call.show(checked, github_annotations if form == "github" else checked_text)
    call.status = 1 if checked.items else 0


@command("log", "log", "log 1")
@options.argument("item", "[ID]")
@options.paging()
def log(call: Call, **chosen: Any) -> None:
    """Show the history of the board, or of one task or record."""
    from devtwin.verbs.finding.history import log

    render = findings.item_log if chosen["item"] else partial(findings.log_table, width=call.width)
    call.show(log(call.session, **chosen), render)


@command("handoff", "handoff --task 1")
@options.argument("items", "[ID]...")
@options.many("--task", "tasks", "T", "A task to include.")
@options.many("--record", "records", "ID", "A record to include.")
@options.option("--for", "TEXT", "Choose records that bear on this work.", "about")
@options.number("--max-bytes", 65_536, "Fail beyond N (default 65536; 0 for no limit).")
def handoff(call: Call, about: str | None, max_bytes: int, **named: tuple[str, ...]) -> None:
    """Print a Markdown packet for someone without the board.

    With no record named it holds those of a brief; with nothing named, your claimed tasks too.
    It holds nothing personal, and fails rather than cut anything.
    """
    from devtwin.render.handoff import packet
    from devtwin.verbs.finding.handoff import handoff

    chosen = handoff(
        call.session, [*named["items"], *named["tasks"], *named["records"]], about=about
    )
    markdown = packet(chosen, max_bytes)
    ids = {"records": [r.id for r in chosen.records], "tasks": [t.id for t in chosen.tasks]}
    receipt = {"receipt": plain(chosen.receipt), "packetHash": chosen.packet_hash}
    call.show({"markdown": markdown, **ids, **receipt}, lambda _: markdown)
