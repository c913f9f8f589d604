"""What a purge erases and what it leaves, and who may ask for one."""

import json
import os
import pty

import pytest

from devtwin import DevtwinError, MemoryLog, Store, brief
from devtwin.model.plain import plain
from tests.support.importing import beads, bring, issue
from tests.sync.erasure import SECRET, traces


@pytest.fixture
def store():
    return Store(MemoryLog(), identity="ana")


def test_one_comment_goes_with_the_decision_that_copied_it(store):
    asked = store.ask("Which password?")
    store.comment(asked.id, "no idea")
    store.answer(asked.id, SECRET, decision=True)
    assert [each.ref[:4] for each in store.purge(["1/2"]).items] == ["rec_", "#1"]
    shown = store.task(1)
    assert (shown.title, [c.text for c in shown.comments]) == (
        "Which password?",
        ["no idea", "[erased]"],
    )
    store.purge([shown.comments[0].id[:10]])
    assert [each.text for each in store.task(1).comments] == ["[erased]"] * 2
    assert SECRET not in "".join(store.export().lines())
    assert brief(store).context.records == []


def test_the_text_goes_from_every_field_and_a_full_title_stays_readable(store):
    store.create("x" * 495 + " abcd", tags=["k-abcd"], assignee="abcd", body="abcd\nabcd")
    store.add_record("t", kind="fact", sources=["url:https://e.example/abcd"], when="abcd failed")
    store.purge(text="abcd")
    assert store.task(1).title.endswith("x *")
    texts = [json.dumps(plain(each)) for each in (store.task(1), store.list_records().items)]
    assert not any(mark in text for text in texts for mark in ('abcd"', "abcd "))
    assert store.state.problems.items() == []


def test_the_words_of_the_format_itself_are_left_alone(store):
    store.create("make it high", priority="high")
    store.purge(text="high")
    assert (store.task(1).title, store.task(1).priority) == ("make it [erased]", "high")


def test_the_record_that_a_purged_one_replaced_keeps_its_text(repo):
    old = repo.store().add_record("It was so", kind="fact", sources=["src/search.py:1-2"])
    repo.write("src/search.py", "changed = 1\n" * 3)
    new = repo.store().supersede(SECRET, targets=[old.id], sources=["src/search.py:1-2"])
    assert [each.id for each in repo.store().purge([new.id]).items] == [new.id]
    assert repo.store().record(old.id).title == "It was so"


def test_a_project_keeps_its_name_and_folder(repo):
    repo.store().onboard(folder="docs")
    (repo / "docs").store().create("fix the docs")
    assert repo.store().purge(text="docs").left_in == ("a project's id, scope or paths",)
    assert (repo / "docs").titles() == ["fix the [erased]"]


def test_a_purge_erases_only_what_was_previewed(store):
    store.create(SECRET)
    shown = store.preview_purge(text=SECRET)
    assert [each.title for each in shown.items] == ["[erased]"]
    store.create(f"also {SECRET}")
    with pytest.raises(DevtwinError, match="changed since the preview"):
        store.purge(text=SECRET, expect=shown.token)


def test_refusals_write_nothing(repo):
    repo.store().create(SECRET)
    agent = {"CLAUDE_CODE_SESSION_ID": "1"}
    assert (
        repo.error("purge", "1", "--yes", "--as", "ana", env=agent)["code"]
        == "DEVTWIN_NEEDS_A_PERSON"
    )
    assert repo.error("purge", "1")["details"]["preview"]["items"][0]["ref"] == "#1"
    assert SECRET not in repo.error("purge", "--text", SECRET, status=2)["message"]
    assert "4 characters" in repo.error("purge", "--text", "-", "--yes", stdin="a\n")["message"]
    assert (
        repo.error("purge", "--text", "-", "--yes", stdin="absent")["code"] == "DEVTWIN_NOT_FOUND"
    )


@pytest.mark.parametrize(("answer", "titles"), [("y", ["[erased]"]), ("", [SECRET])])
def test_it_asks_on_the_terminal_while_the_text_comes_through_a_pipe(repo, answer, titles):
    repo.store().create(SECRET)
    child, terminal = pty.fork()
    if not child:
        os.execvp("sh", ["sh", "-c", f"echo {SECRET} | devtwin purge --text - --cwd {repo.path}"])
    said = b""
    while b"[y/N]" not in said:
        said += os.read(terminal, 4096)
    os.write(terminal, answer.encode() + b"\n")
    os.waitpid(child, 0)
    os.close(terminal)
    assert b"#1" in said and SECRET.encode() not in said
    assert repo.titles() == titles


def test_an_old_export_does_not_bring_it_back(repo, tmp_path):
    repo.store().add_record(SECRET, kind="fact")
    (tmp_path / "old.jsonl").write_text("".join(repo.store().export().lines()))
    repo.store().purge(text=SECRET)
    repo.store().import_from("devtwin", tmp_path / "old.jsonl")
    assert traces(repo) == []


@pytest.mark.parametrize("whole", [False, True], ids=["text", "items"])
def test_importing_the_source_again_does_not_bring_it_back(repo, whole):
    repo.write("docs/adr/0001-use.md", f"# 1. Use\n\nStatus: accepted\n\n## Decision\n\n{SECRET}\n")
    row = issue("a-1", f"about {SECRET}", description=SECRET)
    done = [*beads(repo, row).items, *bring(repo, "adr", "docs/adr").items]
    repo.store().purge(**{"items": [each.id for each in done]} if whole else {"text": SECRET})
    beads(repo, row | {"status": "closed"})
    bring(repo, "adr", "docs/adr")
    assert (traces(repo), repo.json("task", "show", "1")["status"]) == ([], "done")
