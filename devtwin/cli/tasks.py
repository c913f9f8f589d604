"""task, ready, board, ask, answer and batch."""

from functools import partial
from typing import Any

from devtwin.cli import options
from devtwin.cli.call import Call, UsageError
from devtwin.cli.command import command, group
from devtwin.model.text import counted
from devtwin.model.vocabulary import STATUS_FILTERS, Priority, TaskStatus
from devtwin.render import tasks as render

_tagged = options.many("--tag", "tags", "T", "Only tasks with this tag.")
_filters = options.together(
    options.word("--priority", Priority, "Only: "),
    _tagged,
    options.option("--assignee", "WHO", "Only this one's tasks; `me` is you."),
)


@command("ready", "ready --limit 5")
@_tagged
@options.paging()
def ready(call: Call, **chosen: Any) -> None:
    """List the tasks that can be started now.

    Status ready, not blocked or deferred, no question, no parent of open tasks and no part of
    one that must wait. By priority, then oldest.
    """
    from devtwin.verbs.tasks import listing

    call.show(
        listing.ready(call.session, **chosen), lambda page: render.task_table(page, call.width)
    )


@command("task list", "task list --status in-progress")
@options.word("--status", STATUS_FILTERS, "Only: ")
@_filters
@options.option("--parent", "T", "Only this task's children.")
@options.flag("--all", "Include closed tasks.", "closed")
@options.paging()
def list_tasks(call: Call, **chosen: Any) -> None:
    """List open tasks, by priority and then oldest."""
    from devtwin.verbs.tasks import listing

    listed = listing.list_tasks(call.session, **chosen)
    call.show(listed, lambda page: render.task_table(page, call.width))


@command("board", "board", "board --assignee me")
@_filters
@options.number("--limit", 10, "Show N in each column (default 10; 0 for all).")
def board(call: Call, **chosen: Any) -> None:
    """Show the tasks in a column for each status.

    In a narrow terminal or a pipe, the columns come one below the other.
    """
    from devtwin.render.board import board_text
    from devtwin.verbs.tasks import listing

    columns = listing.columns(call.session, **chosen)
    filtered = any(chosen[name] for name in ("priority", "tags", "assignee"))
    call.show(columns, lambda _: board_text(columns, call.width, filtered=filtered))


group("task", "Add, claim and close tasks.", "task claim --next")

_which = options.argument("task")
_fields = options.together(
    options.body,
    options.word("--priority", Priority),
    options.word("--status", TaskStatus),
    options.many("--tag", "tags", "T", "Add a tag."),
    options.many("--blocked-by", "blocked_by", "T", "It waits for this task."),
    options.option("--parent", "T", "It is a part of this task, or of `none`."),
    options.option("--assignee", "WHO", "Who should do it: a name, `me` or `none`."),
    options.option("--project", "ID", "Another project of this scope."),
    options.option("--defer", "DATE", "Not ready before this day; `none` clears."),
    options.option("--due", "DATE", "As 2027-01-31, tomorrow, friday, +3d or `none`."),
)


@command("task add", 'task add "Port the tests" --priority high --tag ci')
@options.argument("title")
@_fields
def add(call: Call, **fields: Any) -> None:
    """Add a task. It is ready and of normal priority unless you say otherwise."""
    from devtwin.verbs.tasks import editing

    added = editing.add_task(call.session, **options.given(call, fields))
    call.show(added, partial(render.task_done, "Added"))


@command("task show", "task show 1")
@_which
def show(call: Call, task: str) -> None:
    """Show a task with its text, links and comments."""
    from devtwin.verbs.tasks.detail import show_task

    call.show(show_task(call.session, task), lambda t: render.task_text(t, call.session.clock()))


@command("task edit", "task edit 1 --priority critical --tag release")
@_which
@options.option("--title", "TEXT", "A new title.")
@_fields
@options.many("--untag", "untag", "T", "Remove a tag.")
@options.many("--unblock", "unblock", "T", "It no longer waits for this task.")
@options.number("--expect-version", None, "Only if its `version` is still N.")
def edit(call: Call, **fields: Any) -> None:
    """Change the fields that you name."""
    from devtwin.verbs.tasks import editing

    edited = editing.edit_task(call.session, **options.given(call, fields))
    call.show(edited, partial(render.task_done, "Edited"))


@command("task comment", 'task comment 1 "The fixtures need a database"')
@_which
@options.argument("text", "[TEXT]")
@options.body
def comment(call: Call, task: str, text: str | None, **body: Any) -> None:
    """Comment on a task. This also keeps your claim on it from lapsing."""
    from devtwin.verbs.tasks import editing

    commented = editing.comment(call.session, task, options.text_or_body(call, text, body))
    call.show(commented, partial(render.task_done, "Commented on"))


@command("task claim", "task claim --next", "task claim 1 --take")
@options.argument("task", "[TASK]")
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
        raise UsageError("give a task or --next")
    claimed = claim_task(call.session, task, **how)
    call.show(claimed, lambda _: render.claimed_text(claimed, call.session.clock()))


@command("task release", "task release 1")
@_which
@options.flag("--force", "Release someone else's claim.")
@options.flag("--rivals", "Keep the holder's claim, and drop those made in other clones.")
@options.option("--keep", "WHO", "Keep this claimant's, and drop the others.")
def release(call: Call, **which: Any) -> None:
    """Give a claimed task back."""
    from devtwin.verbs.tasks.claims import release_task

    call.show(release_task(call.session, **which), partial(render.task_done, "Released"))


@command("task close", 'task close 1 --comment "Merged"')
@options.argument("task", "TASK...")
@options.option("--comment", "TEXT", "Say how it ended.")
def close(call: Call, task: tuple[str, ...], comment: str | None) -> None:
    """Mark tasks done, all or none, and say what that unblocked."""
    from devtwin.verbs.tasks import editing

    closed = editing.close_tasks(call.session, task, comment=comment)
    if task[1:] or closed.total > 1:
        call.show(closed, lambda _: render.closed_text(closed.items))
    else:
        call.show(closed.items[0], partial(render.task_done, "Closed"))


@command("task tree", "task tree", "task tree 1")
@options.argument("task", "[TASK]")
@options.flag("--all", "Include closed tasks.", "closed")
@options.paging()
def tree(call: Call, **chosen: Any) -> None:
    """Show the open tasks under their parents, or all the parts of one task."""
    from devtwin.verbs.tasks.tree import task_tree

    call.show(task_tree(call.session, **chosen), render.tree_text)


@command("task reopen", "task reopen 1")
@_which
def reopen(call: Call, task: str) -> None:
    """Make a closed task ready again."""
    from devtwin.verbs.tasks import editing

    call.show(editing.reopen_task(call.session, task), partial(render.task_done, "Reopened"))


@command("ask", 'ask "Do we still support Python 3.9?" --blocks 1')
@options.argument("text")
@options.body
@options.word("--priority", Priority)
@options.many("--tag", "tags", "T", "Add a tag.")
@options.many("--blocks", "blocks", "T", "This task waits for the answer.")
@options.option("--assignee", "WHO", "Who should answer.")
def ask(call: Call, **fields: Any) -> None:
    """Ask a question. The answer comes in your next brief."""
    from devtwin.verbs.tasks import questions

    call.show(
        questions.ask(call.session, **options.given(call, fields)),
        partial(render.task_done, "Asked"),
    )


@command("answer", 'answer 4 "No: 3.11 and newer" --decision')
@options.argument("task")
@options.argument("text", "[TEXT]")
@options.body
@options.flag("--decision", "Also record the answer as a decision.")
def answer(call: Call, task: str, text: str | None, decision: bool, **body: Any) -> None:
    """Answer a question and close it."""
    from devtwin.verbs.tasks import questions

    words = options.text_or_body(call, text, body)
    answered = questions.answer(call.session, task, words, decision=decision or None)
    call.show(answered, partial(render.task_done, "Answered"))


_MOST_BYTES = 256 * 1024 * 1024


@command("batch", "batch plan.jsonl")
@options.argument("file")
@options.flag("--dry-run", "Check every line, and write nothing.")
def batch(call: Call, file: str, dry_run: bool) -> None:
    """Run many writes as one: all of them or none.

    FILE is JSON Lines, or - for standard input. Later lines see earlier ones.

      {"command":"task add","title":"x","priority":"high","blockedBy":["12"]}
      {"command":"record add","title":"y","kind":"fact","source":["a.py:3-9"]}
    """
    from devtwin.verbs.batch import batch

    done = batch(call.session, call.read_text(file, _MOST_BYTES), dry_run=dry_run)
    call.show(done, lambda _: f"{'Would run' if dry_run else 'Ran'} {counted(done.total, 'line')}.")
