import os
import pty
import select

import pytest

from devtwin import DevtwinError
from tests.mcp.conftest import Caller

AGENT = {"CODEX_THREAD_ID": "t"}
CODE = """\
LIMIT = 3
def a(n):
    return n + 1
def b():
    return LIMIT
def c(n):
    return n
"""


@pytest.fixture
def aged(repo):
    """Confirmed records A, A2, B and C, which three commits have made stale."""
    repo.write("m.py", CODE)
    repo.commit()
    store, repo.ids = repo.store(), {}
    for title in ("A", "A2", "B", "C"):
        source = f"m.py#{title[0].lower()}"
        added = store.add_record(title, kind="fact", status="confirmed", sources=[source])
        repo.ids[title] = added.id
    for old, new, subject in [
        ("+ 1", "+ 2", "Add two"),
        ("= 3", "= 9", "Raise"),
        ("c(n)", "c(n: int)", "Type"),
    ]:
        repo.replace("m.py", old, new)
        repo.commit(subject)
    return repo


def standing(repo):
    records = repo.store().list_records(kind="fact", past=True).items
    return {r.title: f"{r.standing} {r.freshness}" if r.live else r.standing for r in records}


def test_records_are_grouped_by_cause_and_a_shared_diff_is_printed_once(aged):
    groups = aged.json("review")["groups"]
    named = {
        (g["commit"] or g["cause"]).split(" ", 1)[-1].partition(" (")[0]: sorted(
            i["record"]["title"] for i in g["items"]
        )
        for g in groups
    }
    assert named == {"types-only": ["C"], "Add two": ["A", "A2"], "Raise": ["B"]}
    text = aged.run("review")
    assert (text.count("return n + 2"), text.count("the diff is above")) == (1, 1)
    assert "+LIMIT = 9" in text


def test_an_agent_drafts_on_confirmed_records_and_only_a_person_accepts_them_together(aged):
    ids = aged.ids
    agent = Caller(aged)
    assert " (2 records)" in agent.call("list", what="review")
    agent.call("update_record", record=ids["C"], action="draft", verdict="holds", note="Typed")
    aged.run("record", "draft", ids["A"], "--verdict", "obsolete", "--note", "Adds two", env=AGENT)
    aged.run("record", "supersede", "B9", "--target", ids["B"], "--source", "m.py#b", env=AGENT)
    assert standing(aged)["C"] == "confirmed needs-revalidation"
    (command,) = (
        line.partition("runs: ")[2] for line in aged.run("review").split("\n") if "runs: " in line
    )
    assert aged.error(*command.split()[1:], env=AGENT)["code"] == "DEVTWIN_NEEDS_A_PERSON"
    aged.paste(command)
    assert standing(aged) == {
        "A": "retired",
        "A2": "confirmed needs-revalidation",
        "B": "superseded",
        "B9": "confirmed current",
        "C": "confirmed current",
    }


def test_a_verdict_is_void_once_the_code_has_changed_again(aged):
    store, record = aged.store(), aged.ids["A"]
    store.draft_verdict(record, verdict="holds", note="Still adds")
    (seen,) = (item.seen for item in store.review().items if item.draft)
    aged.replace("m.py", "n + 2", "n - 2")
    assert [item for item in store.review().items if item.draft] == []
    with pytest.raises(DevtwinError, match="no verdict on the code as it is now"):
        store.accept_verdicts([record])
    with pytest.raises(DevtwinError, match="changed in the meantime"):
        store.judge([record], verdict="holds", seen=[seen])


# Longer than the diff that is shown of it.
LONG = "N = 1\ndef f(a: int):\n" + "    g(1)\n" * 220 + "    return 7\n"


@pytest.mark.parametrize(
    ("source", "later", "lapses"),
    [
        ("d/m.py#f", ("return 8", "return 9"), True),
        ("d/m.py#f", ("a: str", "a: bytes"), True),
        ("d/m.py#f", ("N = 1", "N = 2"), True),
        ("d/m.py:2-223", ("return 8", "return 9"), True),
        ("d/m.py", ("return 8", "return 9"), True),
        ("d/", ("return 8", "return 9"), True),
        ("d/m.py#f", ("def f(a: str)", "import os\ndef f( a : str )"), False),
    ],
)
def test_a_draft_rests_on_the_content_and_not_on_its_diff(repo, source, later, lapses):
    repo.write("d/m.py", LONG)
    repo.commit()
    store = repo.store()
    record = store.add_record("F", kind="fact", status="confirmed", sources=[source]).id
    repo.write("d/m.py", LONG.replace("g(1)", "g(N)").replace("7", "8").replace("int", "str"))
    store.draft_verdict(record, verdict="holds", note="Still calls g")
    repo.commit()
    (drafted,) = (item for item in store.review().items if item.draft)
    assert "return 8" not in drafted.record.changes[0].diff
    repo.replace("d/m.py", *later)
    assert any(item.draft for item in store.review().items) != lapses


def test_at_a_terminal_one_key_settles_a_record_and_a_capital_its_group(aged):
    ours, terminal = pty.openpty()
    process = aged.start("devtwin", "review", stdin=terminal, stdout=terminal)
    screen, keys = b"", {b"types": b"y", b"Add two": b"N", b"Raise": b"s"}
    while process.poll() is None:
        screen += os.read(ours, 4096) if select.select([ours], [], [], 0.2)[0] else b""
        # A key is pressed until it is taken, as a terminal drops what is typed before it asks.
        if (
            screen.rstrip().endswith((b"quit", b"all 2"))
            and not select.select([ours], [], [], 0.5)[0]
        ):
            os.write(ours, keys[max(keys, key=screen.rfind)])
    assert process.returncode == 0, process.stderr.read()
    assert standing(aged) == {
        "A": "retired",
        "A2": "retired",
        "B": "confirmed needs-revalidation",
        "C": "confirmed current",
    }
