"""board."""

from typing import Any

from devtwin.cli import options
from devtwin.cli.command import Call, command
from devtwin.cli.task_lists import filters
from devtwin.render.board import board_text
from devtwin.verbs.tasks import listing


@command("board", "board", "board --assignee me")
@filters
@options.limit(10, "Show N in each column (default 10; 0 for all).")
def board(call: Call, **chosen: Any) -> None:
    """Show the tasks in a column for each status.

    In a narrow terminal or a pipe, the columns come one below the other.
    """
    columns = listing.columns(call.session, **chosen)
    filtered = any(chosen[name] for name in ("priority", "tags", "assignee"))
    call.show(columns, lambda _: board_text(columns, call.width, filtered=filtered))
