"""ready and task list."""

from typing import Any

import click

from devtwin.cli import options
from devtwin.cli.command import Call, command
from devtwin.model.vocabulary import Priority
from devtwin.render.tasks import task_table
from devtwin.verbs.tasks import listing

tagged = options.many("--tag", "tags", "T", "Only tasks with this tag.")
filters = options.together(
    options.word("--priority", Priority, "Only: "),
    tagged,
    click.option("--assignee", metavar="WHO", help="Only this one's tasks; `me` is you."),
)


@command("ready", "ready --limit 5")
@tagged
@options.paging()
def ready(call: Call, **chosen: Any) -> None:
    """List the tasks that can be started now.

    Status ready, not blocked or deferred, no question, no parent of open tasks and no part of
    one that must wait. By priority, then oldest.
    """
    call.show(listing.ready(call.session, **chosen), lambda page: task_table(page, call.width))


@command("list", "task list --status in-progress")
@options.word("--status", listing.STATUS_FILTERS, "Only: ")
@filters
@click.option("--parent", metavar="T", help="Only this task's children.")
@options.flag("--all", "Include closed tasks.", "closed")
@options.paging()
def list_tasks(call: Call, **chosen: Any) -> None:
    """List open tasks, by priority and then oldest."""
    listed = listing.list_tasks(call.session, **chosen)
    call.show(listed, lambda page: task_table(page, call.width))
