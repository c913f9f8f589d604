"""task."""

from functools import partial
from typing import Any

import click

from devtwin.cli import options
from devtwin.cli.command import Call, command, group
from devtwin.cli.task_lists import list_tasks
from devtwin.model.vocabulary import Priority, TaskStatus
from devtwin.render import tasks as render
from devtwin.verbs.tasks import editing
from devtwin.verbs.tasks.detail import show_task

task = group("task", "Add, claim and close tasks.", "task claim --next")
task.add_command(list_tasks)

_which = click.argument("task")
_fields = options.together(
    options.body,
    options.word("--priority", Priority),
    options.word("--status", TaskStatus),
    options.many("--tag", "tags", "T", "Add a tag."),
    options.many("--blocked-by", "blocked_by", "T", "It waits for this task."),
    click.option("--parent", metavar="T", help="It is a part of this task, or of `none`."),
    click.option("--assignee", metavar="WHO", help="Who should do it: a name, `me` or `none`."),
    click.option("--project", metavar="ID", help="Another project of this scope."),
    click.option("--defer", metavar="DATE", help="Not ready before this day; `none` clears."),
    click.option("--due", metavar="DATE", help="As 2027-01-31, tomorrow, friday, +3d or `none`."),
)


@command("add", 'task add "Port the tests" --priority high --tag ci', within=task)
@click.argument("title")
@_fields
def add(call: Call, **fields: Any) -> None:
    """Add a task. It is ready and of normal priority unless you say otherwise."""
    added = editing.add_task(call.session, **options.given(call, fields))
    call.show(added, partial(render.task_done, "Added"))


@command("show", "task show 1", within=task)
@_which
def show(call: Call, task: str) -> None:
    """Show a task with its text, links and comments."""
    call.show(show_task(call.session, task), lambda t: render.task_text(t, call.session.clock()))


@command("edit", "task edit 1 --priority critical --tag release", within=task)
@_which
@click.option("--title", metavar="TEXT", help="A new title.")
@_fields
@options.many("--untag", "untag", "T", "Remove a tag.")
@options.many("--unblock", "unblock", "T", "It no longer waits for this task.")
@click.option("--expect-version", type=int, metavar="N", help="Only if its `version` is still N.")
def edit(call: Call, **fields: Any) -> None:
    """Change the fields that you name."""
    edited = editing.edit_task(call.session, **options.given(call, fields))
    call.show(edited, partial(render.task_done, "Edited"))


@command("comment", 'task comment 1 "The fixtures need a database"', within=task)
@_which
@click.argument("text", required=False)
@options.body
def comment(call: Call, task: str, text: str | None, **body: Any) -> None:
    """Comment on a task. This also keeps your claim on it from lapsing."""
    commented = editing.comment(call.session, task, options.text_or_body(call, text, body))
    call.show(commented, partial(render.task_done, "Commented on"))


@command("claim", "task claim --next", "task claim 1 --take", within=task)
@click.argument("task", required=False)
@options.flag("--next", "Claim the top ready task.")
@options.many("--tag", "tags", "T", "With --next: only a task with this tag.")
@options.flag("--take", "Take it over from whoever holds it.")
@options.flag("--sync", "Let the remote decide, so that no other machine can win it too.")
def claim(call: Call, task: str | None, **how: Any) -> None:
    """Claim a task, and print the records that bear on it.

    A claim lapses when its holder has not touched the task for 24 hours, and ends when its
    worktree is removed.
    """
    from devtwin.verbs.tasks.claims import claim_task

    if how["next"] == (task is not None):
        raise click.UsageError("give a task or --next", click.get_current_context())
    claimed = claim_task(call.session, task, **how)
    call.show(claimed, lambda _: render.claimed_text(claimed, call.session.clock()))


@command("release", "task release 1", within=task)
@_which
@options.flag("--force", "Release someone else's claim.")
@options.flag("--rivals", "Keep the holder's claim, and drop those made in other clones.")
@click.option("--keep", metavar="WHO", help="Keep this claimant's, and drop the others.")
def release(call: Call, **which: Any) -> None:
    """Give a claimed task back."""
    from devtwin.verbs.tasks.claims import release_task

    call.show(release_task(call.session, **which), partial(render.task_done, "Released"))


@command("close", 'task close 1 --comment "Merged"', within=task)
@click.argument("task", nargs=-1, required=True)
@click.option("--comment", metavar="TEXT", help="Say how it ended.")
def close(call: Call, task: tuple[str, ...], comment: str | None) -> None:
    """Mark tasks done, all or none, and say what that unblocked."""
    closed = editing.close_tasks(call.session, task, comment=comment)
    if task[1:] or closed.total > 1:
        call.show(closed, lambda _: render.closed_text(closed.items))
    else:
        call.show(closed.items[0], partial(render.task_done, "Closed"))


@command("tree", "task tree", "task tree 1", within=task)
@click.argument("task", required=False)
@options.flag("--all", "Include closed tasks.", "closed")
@options.paging()
def tree(call: Call, **chosen: Any) -> None:
    """Show the open tasks under their parents, or all the parts of one task."""
    from devtwin.verbs.tasks.tree import task_tree

    call.show(task_tree(call.session, **chosen), render.tree_text)


@command("reopen", "task reopen 1", within=task)
@_which
def reopen(call: Call, task: str) -> None:
    """Make a closed task ready again."""
    call.show(editing.reopen_task(call.session, task), partial(render.task_done, "Reopened"))
