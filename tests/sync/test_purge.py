"""A purge erases text from every clone and from the remote's history, and nothing else."""

import json
import os
import pty
import shutil

import pytest

from devtwin import DevtwinError, MemoryLog, Store, brief
from devtwin.model.plain import plain
from devtwin.store import erasing, layout
from devtwin.verbs.sharing import push_along
from tests.support.importing import beads, bring, issue
from tests.support.released import Released
from tests.support.world import Team
from tests.sync.erasure import SECRET, reaches, traces
from tests.sync.scenes import LOG, assert_sound, named, plant, script, unprivileged


def assert_gone(team, *clones):
    assert not reaches(team.remote)
    for clone in clones:
        clone.titles()
        assert traces(clone) == []
    assert_sound(*clones)


def leak(team):
    task = team.shared_task("deploy", body=f"log in with {SECRET} first\nthen run it")
    record = (
        team.members[0]
        .store()
        .add_record(
            "Staging", kind="environment", body=f"password {SECRET}", sources=["src/search.py:1-2"]
        )
    )
    team.sync_all()
    return task, record


def test_what_was_never_shared_never_leaves_the_clone(team):
    (ana,) = team.clones(1)
    before = team.remote.tip()
    record = ana.store().add_record(f"It is {SECRET}", kind="fact")
    ana.store().create("later")
    ana.run("search", "it")
    done = ana.json("purge", record.id, "--yes")
    assert (done["shared"], done["leftIn"], traces(ana)) == (False, [], [])
    team.remote.git("config", "receive.denyNonFastForwards", "true")
    ana.store().share()
    assert traces(team.remote) == []
    team.remote.git("merge-base", "--is-ancestor", before, LOG)
    assert team.join("ben").titles() == ["later"]


@pytest.mark.parametrize("packed", [False, True], ids=["loose", "packed"])
def test_a_shared_text_goes_from_the_remote_and_from_every_clone(team, packed):
    ana, ben = team.clones(2)
    for clone in (ana, ben):
        clone.git("config", "core.logAllRefUpdates", "always")
    task, record = leak(team)
    for clone in (ana, ben):
        clone.store().search("password")
        clone.git(*(["gc", "-q"] if packed else ["status"]))
    mine = ben.git("hash-object", "-w", "--stdin", stdin="unreachable, but the user's")
    assert "rotate" in ana.run("purge", "--text", "-", "--yes", stdin=SECRET + "\n")
    assert traces(ana) == []
    ana.git("fetch")
    ana.store().share()
    ben.git("pull")
    assert_gone(team, ben, ana, team.join("cat"))
    assert ben.store().task(task.id).body == "log in with [erased] first\nthen run it"
    assert ben.store().record(record.id).body == "password [erased]"
    assert ben.git("cat-file", "-t", mine) == "blob"
    ben.git("gc", "-q")


@pytest.mark.parametrize("option", ["--filter=blob:none", "--filter=tree:0", "--depth=1"])
def test_a_partial_or_shallow_clone_drops_it_too(team, option):
    ana, ben = team.join("ana"), team.join("ben", option)
    task, _ = leak(team)
    ben.store().comment(task.id, f"offline, with {SECRET}")
    ana.store().purge(text=SECRET)
    ana.store().share()
    ben.git("fetch")
    ben.titles()
    ben.store().share()
    assert (reaches(team.remote), traces(ben)) == (False, [])
    assert ben.store().task(task.id).comments[0].text == "offline, with [erased]"


def test_what_hooks_and_searches_remember_goes_too(repo):
    cited = ["src/search.py:1-2"]
    repo.store().add_record(SECRET, kind="constraint", sources=cited, when=f"{SECRET} failed")
    repo.store().create(f"rotate {SECRET}")
    repo.replace("src/search.py", repo.read("src/search.py"), "changed = 1\n" * 3)
    read = {"tool_name": "Read", "tool_input": {"file_path": str(repo.path / "src/search.py")}}
    for name in ("SessionStart", "PostToolUse", "Stop"):
        event = {"hook_event_name": name, "session_id": "s", "cwd": str(repo.path), **read}
        repo.run("brief", "--hook", "claude", stdin=json.dumps(event))
    for words in (["search", "rotate"], ["review"], ["why", "src/search.py"]):
        repo.run(*words)
    # A search remembers words, not the text whole.
    assert "devtwin/search.jsonl" in traces(repo, word := SECRET.partition("-")[2])
    repo.store().purge(text=SECRET)
    assert traces(repo, word) == []


def test_a_plain_push_carries_a_purge(team):
    (ana,) = team.clones(1)
    leak(team)
    ana.store().purge(text=SECRET)
    ana.commit()
    ana.git("push")
    assert_gone(team, ana)


def test_all_else_is_unchanged_and_none_of_it_is_news(team):
    ana, ben = team.clones(2)
    task = team.shared_task("contested")
    # Edits at one clock are ordered by the hashes of their entries, which a rewrite changes.
    for round in range(5):
        edited = team.shared_task(f"round {round}")
        for clone in (ana, ben):
            clone.store().edit(edited.id, title=f"by {clone.path.name}", body=SECRET)
    team.sync_all()
    ben.run("brief")
    ana.store().create("unread")
    ana.store().share()

    def view(clone):
        tasks = clone.store().list_tasks(limit=0).items
        return sorted((each.num, each.id, each.title, each.created_at) for each in tasks)

    before, whole = view(ana), plain(ana.store().task(task.id))
    ana.store().purge(text=SECRET)
    team.sync_all()
    assert (view(ana), view(ben), plain(ben.store().task(task.id))) == (before, before, whole)
    for _ in range(2):
        news = sorted((each["what"], each["by"]) for each in ben.json("brief", "--peek")["changed"])
        assert news == [(["created"], ["ana@example.com"])] + [(["purged body"], news[0][1])] * 5
        ben.git("gc", "-q", "--prune=now")
    last = ben.store().history().items[0]
    assert (last.actor, last.what) == ("ana@example.com", ("purged body",))


@pytest.mark.parametrize("by", ["text", "id"])
@pytest.mark.parametrize("first", ["the purge", "the copies"])
def test_offline_writes_survive_without_the_text_that_they_copied(team, by, first):
    ana, ben = team.clones(2)
    task, record = leak(team)
    offline = ben.store()
    offline.edit(task.id, body=offline.task(task.id).body + "\nand check it")
    offline.revalidate(record.id, sources=["src/search.py:1-3"])
    offline.supersede("Staging now", targets=[record.id], body=f"password {SECRET}\nand more")
    offline.comment(task.id, "a later comment")
    offline.create("a later task")
    ana.store().purge(text=SECRET) if by == "text" else ana.store().purge([task.id, record.id])
    for clone in (ana, ben, ana) if first == "the purge" else (ben, ana, ben):
        clone.store().share()
    assert_gone(team, ana, ben)
    shown = ana.store().task(task.id)
    assert shown.body.endswith("\nand check it")
    assert [each.text for each in shown.comments] == ["a later comment"]
    assert "a later task" in ana.titles()
    assert ana.store().state.problems.items() == []


def test_two_purges_of_one_file_at_once_both_hold(team):
    ana, ben = team.clones(2)
    text = f"use {SECRET} or else swordfish-77 here"
    task = team.shared_task("two", body=text)
    record = ana.store().add_record("two", kind="fact", body=text)
    team.sync_all()
    ben.store().comment(task.id, f"an unshared copy: {text}")
    ana.store().purge(text=SECRET)
    ben.store().purge(text="swordfish-77")
    team.sync_all()
    assert_gone(team, ana, ben)
    assert not reaches(team.remote, "swordfish") and traces(ana, "swordfish") == []
    store = ana.store()
    bodies = {store.task(task.id).body, store.record(record.id).body}
    assert bodies == {"use [erased] or else [erased] here"}
    assert [each.type for each in store.history(task.id).items].count("task.create") == 1


def test_what_the_released_version_pushes_again_is_removed_again(team):
    ana, ben = team.clones(2)
    leak(team)
    ana.store().purge(text=SECRET)
    ana.store().share()
    Released(ben.path).run("sync")
    assert reaches(team.remote)
    ana.store().share()
    assert_gone(team, ana)
    Released(ben.path).run("sync")
    (newcomer := team.clone("cat")).store().share()
    assert_gone(team, newcomer)


def test_a_remote_put_back_from_a_backup_does_not_bring_it_back(team, tmp_path):
    ana, ben = team.clones(2)
    leak(team)
    shutil.copytree(team.url, tmp_path / "backup")
    ana.store().purge(text=SECRET)
    team.sync_all()
    shutil.rmtree(team.url)
    shutil.copytree(tmp_path / "backup", team.url)
    ben.git("fetch")
    ben.git("update-ref", "-d", LOG)
    assert (ben.titles(), traces(ben)) == (["deploy"], [])
    ben.store().share()
    assert_gone(team, ben)


def test_a_file_that_someone_removed_with_plain_git_goes_from_history_too(team):
    (ana,) = team.clones(1)
    team.shared_task(f"oops {SECRET}")
    who = ("-c", "user.name=Eve", "-c", "user.email=eve@example.com")
    undone = team.remote.git(*who, "commit-tree", LOG + "~^{tree}", "-p", LOG, "-m", "revert")
    team.remote.git("update-ref", LOG, undone)
    ana.git("fetch")
    ana.store().purge(text=SECRET)
    ana.store().share()
    assert_gone(team, ana)


def test_a_board_on_a_branch_leaves_nothing_in_the_remote_tracking_branch(team):
    (ana,) = team.clones(1)
    ana.git("config", "devtwin.remoteRef", "refs/heads/devtwin")
    ana.store().share()
    ben = team.join("ben")
    leak(team)
    ben.git("fetch")
    ana.store().purge(text=SECRET)
    ana.store().share()
    ben.git("fetch")
    assert_gone(team, ana, ben)
    assert team.join("cat").titles() == ["deploy"]


def test_a_local_board_and_a_sha256_one_are_purged_too(tmp_path):
    ana = Team(tmp_path / "team", "--object-format=sha256").join("ana")
    ana.store().create(SECRET)
    ana.git("gc", "-q")
    ana.store().init(sync=False)
    ana.store().purge(["1"])
    assert (ana.titles(), traces(ana)) == (["[erased]"], [])


@pytest.mark.parametrize("step", ["_move_local", "_stand_in", "_finish"])
def test_the_next_command_finishes_a_purge_that_was_cut_off(team, monkeypatch, step):
    (ana,) = team.clones(1)
    leak(team)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(erasing, step, lambda *_, **__: 1 / 0)
        ana.store().purge(text=SECRET)
    assert (ana.titles(), traces(ana)) == (["deploy"], [])
    ana.store().share()
    assert_gone(team, ana)


def test_a_clone_that_cannot_be_written_to_no_longer_shows_it(team):
    ana, ben = team.clones(2)
    leak(team)
    ana.store().purge(text=SECRET)
    ana.store().share()
    ben.git("fetch")
    ben.paste("chmod -R a-w .git")
    shown = ben.call(*unprivileged(), "devtwin", "task", "show", "1").stdout
    ben.paste("chmod -R u+w .git")
    assert "log in with [erased]" in shown


def test_a_commit_of_the_users_own_is_not_broken_and_is_named(repo):
    repo.store().create(SECRET)
    repo.git("tag", "backup", LOG)
    assert "ref or reflog of your own" in repo.run("purge", "1", "--yes")
    repo.git("fsck", "--strict")


def test_an_old_export_does_not_bring_it_back(repo, tmp_path):
    repo.store().add_record(SECRET, kind="fact")
    (tmp_path / "old.jsonl").write_text("".join(repo.store().export().lines()))
    repo.store().purge(text=SECRET)
    repo.store().import_from("devtwin", tmp_path / "old.jsonl")
    assert traces(repo) == []


def test_a_damaged_file_that_holds_it_goes_whole(team):
    (ana,) = team.clones(1)
    plant(team.remote, named(b"not JSON " + SECRET.encode()))
    ana.git("fetch")
    ana.store().purge(text=SECRET)
    ana.store().share()
    assert_gone(team, ana)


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


def test_a_format_raised_by_mistake_is_taken_back_for_everyone(team):
    ana, ben = team.clones(2)
    plant(team.remote, {layout.FORMAT_PATH: b'{"version":99}\n'})
    team.sync_all()
    assert "purge --format" in ben.error("task", "add", "x")["message"]
    assert "Took back format 99" in ana.run("purge", "--format", "--yes")
    team.sync_all()
    ben.store().create("again")
    team.sync_all()
    assert team.join("cat").store().state.format_version == layout.FORMAT_VERSION
    assert ana.titles() == ["again"]


@pytest.mark.parametrize("ref", [LOG, "refs/heads/devtwin"])
def test_writes_travel_where_force_pushes_are_forbidden_and_the_history_goes_later(team, ref):
    ana, ben = team.clones(2)
    ana.git("config", "devtwin.remoteRef", ref)
    leak(team)
    team.remote.git("config", "devtwin.protected", "true")
    script(
        team.remote,
        "hooks/update",
        "git config devtwin.protected >/dev/null || exit 0\n"
        'git merge-base --is-ancestor $2 $3 || { echo "protected branch"; exit 1; }',
    )
    ana.store().purge(text=SECRET)
    assert f"still in the history of {ref}" in ana.run("sync")
    ana.git("fsck")
    with pytest.raises(DevtwinError, match="still has purged text"):
        push_along(ana.store(), "origin", [])
    assert not reaches(team.remote, SECRET, f"{ref}^{{tree}}")
    cat = team.join("cat")
    for clone in (ben, cat, ana):
        clone.store().create(clone.path.name)
        assert "protected branch" in clone.store().share().unpurged[ref]
        assert traces(clone) == []
    tips = team.remote.git("show-ref")
    ben.store().share()
    assert sorted(ben.titles()) == ["ana", "ben", "cat", "deploy"]
    assert team.remote.git("show-ref") == tips
    team.remote.git("config", "--unset", "devtwin.protected")
    assert cat.store().share().unpurged == {}
    team.sync_all()
    assert_gone(team, ana, ben, cat)


def test_it_goes_from_a_ref_that_the_board_left_an_offer_and_a_mirrors_leftover(team):
    ana, ben = team.clones(2)
    ben.store().create(f"offered {SECRET}")
    ben.store().offer()
    ana.store().accept()
    ana.store().share()
    team.remote.git("update-ref", "refs/devtwin-remotes/origin/log", LOG)
    ana.git("config", "devtwin.remoteRef", "refs/heads/devtwin")
    ana.store().share()
    ana.store().purge(text=SECRET)
    assert ana.store().share().unpurged == {}
    assert ben.store().share().ref == "refs/heads/devtwin"
    assert_gone(team, ana, ben)
    assert (ana.store().accept().offers, ben.titles()) == ([], ["offered [erased]"])


def test_an_offer_made_before_the_purge_does_not_bring_it_back(team):
    ana, ben = team.clones(2)
    task, _ = leak(team)
    ben.run("task", "edit", task.id, "--body", f"log in with {SECRET} first\nthen wait")
    ben.store().offer()
    ana.store().purge(text=SECRET)
    (stale,) = ana.store().accept().offers
    assert "offer again" in stale.problem
    ana.store().share()
    ben.store().offer()
    assert [each.problem for each in ana.store().accept().offers] == [None]
    ana.store().share()
    assert "[erased] first\nthen wait" in ana.json("task", "show", task.id)["body"]
    assert not (reaches(team.remote) or reaches(ana))


def test_an_offer_whose_author_purged_the_teams_text_waits_for_the_same_purge(team):
    ana, ben = team.clones(2)
    leak(team)
    ben.store().purge(text=SECRET)
    ben.store().offer()
    assert "purge the same here" in ana.store().accept().offers[0].problem


@pytest.mark.parametrize("whole", [False, True], ids=["text", "items"])
def test_importing_the_source_again_does_not_bring_it_back(repo, whole):
    repo.write("docs/adr/0001-use.md", f"# 1. Use\n\nStatus: accepted\n\n## Decision\n\n{SECRET}\n")
    row = issue("a-1", f"about {SECRET}", description=SECRET)
    done = [*beads(repo, row).items, *bring(repo, "adr", "docs/adr").items]
    repo.store().purge(**{"items": [each.id for each in done]} if whole else {"text": SECRET})
    beads(repo, row | {"status": "closed"})
    bring(repo, "adr", "docs/adr")
    assert (traces(repo), repo.json("task", "show", "1")["status"]) == ([], "done")
