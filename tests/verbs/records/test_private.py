"""A private record is this clone's alone until it is shared, and nothing shared betrays it."""

import json

import pytest

from devtwin import DevtwinError, MemoryLog, Store, brief
from tests.sync.erasure import SECRET, reaches, traces
from tests.sync.scenes import LOG, assert_sound

CITED = ["src/search.py:1-2"]


def keep(store, title=SECRET, **fields):
    return store.add_record(title, kind="constraint", sources=CITED, private=True, **fields)


def test_it_is_marked_in_this_clones_brief_search_lists_and_file_hook(repo):
    repo.run("record", "add", SECRET, "--kind", "constraint", "--source", *CITED, "--private")
    for words in (["brief"], ["search", SECRET], ["why", "src/search.py"], ["record", "list"]):
        (line,) = [line for line in repo.run(*words).splitlines() if SECRET in line]
        assert "private" in line
    assert SECRET in repo.run("log")
    read = {
        "hook_event_name": "PostToolUse",
        "session_id": "s",
        "cwd": str(repo.path),
        "tool_name": "Read",
        "tool_input": {"file_path": str(repo.path / "src/search.py")},
    }
    told = repo.run("brief", "--hook", "claude", stdin=json.dumps(read))
    assert SECRET in told and "private" in told


def test_nothing_that_happens_to_it_moves_a_ref_a_clock_or_a_count(team, pair):
    ana, ben = pair
    store, before = ana.store(), ana.tip()
    first = keep(store)
    store.confirm(first.id)
    store.revalidate(first.id, sources=["src/search.py:1-3"])
    second = store.supersede(f"{SECRET} again", targets=[first.id])
    store.dispute(second.id, note=SECRET)
    store.retire(keep(store, "another").id)
    assert (second.private, ana.tip(), brief(store).unshared) == (True, before, 0)
    store.create("shared")
    assert store.state.clock == ben.store().state.clock + 1
    ana.git("push", "--mirror")
    team.sync_all()
    assert traces(team.remote) == traces(team.remote, first.id) == []
    assert "objects" not in traces(ana)


def test_it_is_in_no_export_or_handoff(repo):
    def packets():
        return [
            repo.run(*words)
            for words in (["export"], ["export", "--format", "markdown"], ["handoff"])
        ]

    before = packets()
    record = keep(repo.store())
    assert packets() == before
    assert repo.error("handoff", record.id)["details"]["remedy"].startswith("devtwin record share")


def test_it_is_in_nothing_written_for_a_pull_request(repo):
    keep(repo.store())
    repo.git("switch", "-qc", "work")
    repo.write("src/search.py", "changed\n" * 5)
    repo.commit()
    for command, form in (("brief", "markdown"), ("check", "github")):
        assert SECRET not in repo.run(command, "--base", "main", "--format", form, status=None)


@pytest.mark.parametrize(
    "write",
    [
        lambda s, own, shared: s.add_record("x", kind="fact", sources=[f"record:{own}"]),
        lambda s, own, shared: s.supersede_by(own, targets=[shared]),
        lambda s, own, shared: s.supersede("x", targets=[shared, own]),
        lambda s, own, shared: s.create("x", body=f"see {own}"),
    ],
)
def test_a_shared_write_that_would_name_it_is_refused(repo, write):
    store = repo.store()
    own, shared = keep(store), store.add_record("shared", kind="fact")
    before = store.state.tips
    with pytest.raises(DevtwinError, match="private"):
        write(store, own.id, shared.id)
    assert store.log.tips() == before


def test_a_shared_record_replaces_it_without_a_shared_write(repo):
    store = repo.store()
    own, shared = keep(store), store.add_record("shared", kind="fact")
    before = repo.tip()
    store.supersede_by(shared.id, targets=[own.id])
    assert (store.record(own.id).live, repo.tip()) == (False, before)


def test_sharing_publishes_it_with_its_confirmation_but_not_what_it_replaced(team, pair):
    ana, ben = pair
    ben.run("brief")
    store = ana.store()
    draft = keep(store)
    record = store.supersede("Fit to print", targets=[draft.id], sources=CITED)
    store.revalidate(record.id, sources=["src/search.py:1-3"])
    store.confirm(record.id)
    assert "Shared" in ana.run("record", "share", record.id)
    team.sync_all()
    for clone in (ana, ben):
        shown = clone.store().record(record.id)
        assert (shown.private, shown.status, shown.sources[0].lines) == (False, "confirmed", (1, 3))
    assert "Fit to print" in ben.run("changes")
    assert not reaches(team.remote) and not reaches(team.remote, draft.id)
    assert "Fit to print" not in ana.read(".git/devtwin/private.log")
    assert ana.store().record(draft.id).superseded_by == (record.id,)
    ana.store().dispute(record.id, note="now for all")
    team.sync_all()
    assert ben.store().record(record.id).note == "now for all"


def test_an_agent_shares_only_its_own(repo):
    agent = {"CLAUDE_CODE_SESSION_ID": "1"}
    own = repo.json("record", "add", "mine", "--kind", "fact", "--private", env=agent)
    refusal = repo.error("record", "share", keep(repo.store()).id, env=agent)
    assert refusal["code"] == "DEVTWIN_NEEDS_A_PERSON"
    assert repo.json("record", "share", own["id"], env=agent)["private"] is False


def test_a_batch_of_both_kinds_is_all_or_nothing_and_its_commit_says_nothing(repo):
    lines = [
        {"command": "record add", "title": SECRET, "kind": "fact", "private": True},
        {"command": "task add", "title": "shared"},
    ]
    batch = "\n".join(map(json.dumps, lines))
    hook = repo.write(".git/hooks/reference-transaction", "#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    with pytest.raises(DevtwinError):
        repo.store().batch(batch)
    hook.unlink()
    assert traces(repo) == []
    repo.store().batch(batch)
    assert (repo.titles(), reaches(repo, SECRET, LOG)) == (["shared"], False)
    assert_sound(repo)


def test_purging_it_writes_nothing_shared(repo):
    record, before = keep(repo.store()), repo.tip()
    repo.store().search(SECRET)
    repo.store().purge([record.id])
    assert (traces(repo), repo.tip()) == ([], before)


def test_a_board_in_memory_keeps_and_shares_one_too():
    store = Store(MemoryLog(), identity="ana")
    record = store.add_record(SECRET, kind="fact", private=True)
    assert SECRET not in "".join(store.export().lines())
    assert store.share_record(record.id).private is False
    assert SECRET in "".join(store.export().lines())


def test_binding_a_scope_says_that_it_is_shared(repo):
    assert "shared like any other" in repo.run("project", "onboard", "--scope", "personal")


def test_sharing_a_successor_that_came_with_new_code_leaves_its_predecessors_text_here(repo):
    old = keep(repo.store())
    repo.write("src/search.py", "changed = 1\n" * 3)
    new = repo.store().supersede("It is so now", targets=[old.id], sources=CITED)
    repo.store().share_record(new.id)
    assert (reaches(repo, "It is so now"), reaches(repo)) == (True, False)
