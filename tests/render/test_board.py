"""`devtwin board`, and tables that fit a terminal."""

import pytest
from inline_snapshot import snapshot

from devtwin import MemoryLog, Store
from devtwin.render.board import board_text
from devtwin.render.table import width_of
from devtwin.render.tasks import task_table


@pytest.fixture
def store():
    store = Store(MemoryLog(), identity="ana@example.com")
    store.create("Page through the results of a search", priority="high", tags=["search"])
    store.create("検索結果をページごとに表示して、件数も出す", blocked_by=[1])
    store.create("Export to Excel")
    store.create("Drop the old importer", status="done")
    store.claim(1)
    return store


def test_columns_stand_side_by_side_where_they_fit(store):
    assert board_text(store.columns(), 100, filtered=False) == snapshot("""\
Blocked (1)              Ready (1)                In progress (1)          Done (1)
──────────────────────   ──────────────────────   ──────────────────────   ──────────────────────
#2                       #3                       #1 high                  #4
検索結果をページごとに   Export to Excel          Page through the         Drop the old importer
表示して、件数も出す                              results of a search
waits for #1                                      → ana@example.com\
""")


def test_a_narrow_terminal_gets_one_column_below_the_other(store):
    store.create("Import from Excel")
    assert board_text(store.columns(limit=1), 60, filtered=False) == snapshot("""\
Blocked (1)
  #2    検索結果をページごとに表示して、件数…   waits for #1

Ready (2)
  #3    Export to Excel
  … 1 more: devtwin task list --status ready

In progress (1)
  #1    high  Page through the results o…  → ana@example.com

Done (1)
  #4    Drop the old importer\
""")


def test_a_narrow_table_drops_columns_before_it_crowds_out_the_title(store):
    assert task_table(store.list_tasks(), 60) == snapshot("""\
task  priority  status       title
#1    high      in-progress  Page through the results of a …
#2    normal    blocked      検索結果をページごとに表示して…
#3    normal    ready        Export to Excel\
""")


def test_no_line_is_wider_than_the_terminal(store):
    for width in range(20, 200):
        text = board_text(store.columns(), width, filtered=False)
        lines = f"{text}\n{task_table(store.list_tasks(), width)}".split("\n")
        assert max(map(width_of, lines)) <= width


def test_the_command_says_why_it_is_empty_and_filters(repo):
    assert repo.run("board") == "No tasks yet. Add one: devtwin task add TITLE\n"
    repo.store().create("Export to Excel", tags=["export"])
    assert repo.run("board", "--tag", "search") == "No task matches.\n"
    totals = {status: column["total"] for status, column in repo.json("board").items()}
    assert totals == dict.fromkeys(["backlog", "blocked", "in-progress", "review", "done"], 0) | {
        "ready": 1
    }
