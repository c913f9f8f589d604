"""Importing twice: the same source, a changed one, another one, and in two clones."""

import json
import shutil

import pytest

from tests.support.importing import EXAMPLES, beads, bring, counts, decisions, edge, issue
from tests.support.released import Released
from tests.sync.erasure import SECRET

SOURCES = {"beads": ".beads", "backlog": "backlog", "adr": "docs/adr", "github": "issues.json"}
JANUARY, MARCH = "2026-01-01T00:00:00Z", "2026-03-01T00:00:00Z"


@pytest.mark.parametrize("tool", SOURCES)
def test_an_import_is_one_commit_and_a_second_run_is_none(repo, tool):
    shutil.copytree(EXAMPLES, repo.path, dirs_exist_ok=True)
    repo.commit()
    before = repo.tip()
    rehearsal = bring(repo, tool, SOURCES[tool], dry_run=True)
    assert repo.tip() == before
    first = bring(repo, tool, SOURCES[tool])
    tip = repo.tip()
    second = bring(repo, tool, SOURCES[tool])

    assert rehearsal.items == first.items
    assert repo.git("rev-parse", f"{tip}^") == before
    assert (second.unchanged, repo.tip()) == (first.created, tip)
    assert repo.git("status", "--porcelain") == ""


def test_a_changed_source_changes_only_that_and_local_edits_stay(repo):
    other = issue("a-2")
    beads(repo, issue("a-1", "old", labels=["x", "y"], assignee="raj"), other)
    store = repo.store()
    store.edit("a-1", priority="high", tags=["mine"])
    store.close("a-2")

    changed = issue("a-1", "new", labels=["y", "z"], dependencies=[edge("a-2")])
    done = beads(repo, changed | {"comments": [{"text": "hello"}]}, other)
    task = repo.store().task("a-1")

    assert [(item.outcome, item.reason) for item in done.items] == [
        ("updated", "title, assignee, tags, blockers, comments"),
        ("unchanged", None),
    ]
    assert (task.title, task.priority, task.assignee) == ("new", "high", None)
    assert task.tags == ("mine", "y", "z")
    assert repo.store().task("a-2").status == "done"


def test_an_old_export_does_not_undo_a_newer_one(repo):
    old = issue("a-1", updated_at=JANUARY)
    beads(repo, old)
    beads(repo, issue("a-1", status="closed", updated_at=MARCH))

    assert [item.reason for item in beads(repo, old).items] == ["older than an earlier import"]
    assert repo.store().task("a-1").status == "done"


def test_renumbered_comments_are_not_new_and_repeated_ones_all_count(repo):
    said = [{"id": 1, "text": "+1"}, {"id": 2, "text": "+1"}]
    beads(repo, issue("a-1", comments=said))
    done = beads(repo, issue("a-1", comments=[c | {"id": f"uuid-{c['id']}"} for c in said]))

    assert counts(done) == {"unchanged": 1}
    assert [comment.author for comment in repo.store().task("a-1").comments] == ["beads", "beads"]


def test_an_issue_deleted_since_is_closed_once(repo):
    beads(repo, issue("a-1"))
    gone = issue("a-1", "(deleted)", deleted_at=MARCH)

    assert counts(beads(repo, gone)) == {"updated": 1}
    assert counts(beads(repo, gone)) == {"skipped": 1}
    task = repo.store().task("a-1")
    assert (task.title, task.status, task.tags) == ("about a-1", "done", ("deleted",))


def test_a_changed_memory_is_the_next_version_and_a_retired_one_stays_so(repo):
    def memory(value):
        return {"_type": "memory", "key": "port", "value": value}

    beads(repo, memory("8080"))
    assert counts(beads(repo, memory("9090"))) == {"updated": 1}
    (record,) = repo.store().list_records(kind="fact").items
    repo.store().retire(record.id)

    assert (record.body, len(record.supersedes)) == ("9090", 1)
    assert counts(beads(repo, memory("9090"))) == {"unchanged": 1}
    assert repo.store().list_records(kind="fact").items == []


def test_two_sources_that_share_an_id_stay_apart(repo):
    ours = [issue("bd-1", "ours", created_at=JANUARY)]
    theirs = [issue("bd-1", "theirs", created_at=MARCH), issue("bd-2", dependencies=[edge("bd-1")])]
    beads(repo, *ours)
    beads(repo, *theirs)

    assert counts(beads(repo, *ours)) == {"unchanged": 1}
    assert counts(beads(repo, *theirs)) == {"unchanged": 2}
    store = repo.store()
    assert [store.task(each).title for each in store.task("bd-2").blocked_by] == ["theirs"]


def test_a_name_keeps_apart_what_nothing_else_does(repo):
    beads(repo, issue("bd-1", "ours"))
    beads(repo, issue("bd-1", "theirs"), name="other")

    assert repo.titles() == ["ours", "theirs"]


def test_each_project_gets_its_own_copy(repo):
    beads(repo, issue("a-1"))
    (repo / "src").store().onboard()

    assert counts(beads(repo / "src", issue("a-1"))) == {"created": 1}
    assert (repo / "src").titles() == repo.titles() == ["about a-1"]


def test_two_clones_end_with_one_copy_and_a_third_hears_of_it_in_a_line(team, pair):
    (ana, ben), cat = pair, team.join("cat")
    cat.run("brief")
    for clone in (ana, ben):
        shutil.copytree(EXAMPLES, clone.path, dirs_exist_ok=True)
        bring(clone, "beads", ".beads")
    ana.store().edit("at-1", title="edited")
    ana.store().share()
    cat.store().share()
    news = cat.run("brief")
    for clone in (ana, ben):
        bring(clone, "adr", "docs/adr")
    team.sync_all()

    assert news.count("imported 4 tasks and 1 record from beads, by ana@example.com") == 1
    assert "created by" not in news
    assert ana.titles() == ben.titles() and len(ben.titles()) == 4
    assert ben.store().task("at-1").title == "edited"
    assert len(ben.store().task("at-1.1").comments) == 1
    assert (
        len(decisions(ben)) == len(ben.store().list_records(kind="decision", past=True).items) == 3
    )
    assert ben.store().my_brief().conflicts == []


def test_a_confirmation_survives_another_clones_import_at_another_commit(team, pair):
    ana, ben = pair
    shutil.copytree(EXAMPLES, ana.path, dirs_exist_ok=True)
    ana.commit()
    ana.git("push", "-q")
    ben.git("pull", "-q")
    ben.commit()
    ben.store().create("so that this import comes second in the log")
    for clone in pair:
        bring(clone, "adr", "docs/adr")
    ben.store().confirm(decisions(ben)["Search with trigrams"].id)
    team.sync_all()

    assert decisions(ana)["Search with trigrams"].status == "confirmed"


def test_what_the_released_version_imports_meanwhile_is_there_once(team):
    ana = team.clone("ana")
    old, ping = Released(ana.path), {"text": "ping", "created_at": JANUARY}
    row = issue("a-1", comments=[ping, ping, {"text": SECRET}])
    ana.write("issues.jsonl", json.dumps(row))
    ana.write("docs/adr/0001-queue.md", "# Queue\n\nStatus: proposed\n\n## Decision\n\nUse one.\n")
    ana.commit()
    old.run("init")
    ana.git("push", "-q", "--no-verify")
    old.run("sync")
    ben = team.join("ben")
    bring(ben, "adr", "docs/adr")
    bring(ben, "beads", "issues.jsonl")
    ben.store().confirm(decisions(ben)["Queue"].id)
    for words in (["import", "beads", "issues.jsonl"], ["import", "adr", "docs/adr"], ["sync"]):
        old.run(*words)
    ben.store().share()

    def texts():
        return [comment.text for comment in ben.store().task("a-1").comments]

    assert [each.status for each in decisions(ben).values()] == ["confirmed"]
    assert texts() == ["ping", "ping", SECRET]
    ben.store().purge(["a-1/3"])
    row["comments"] += [ping | {"created_at": MARCH}, ping | {"text": "pong"}]
    assert [beads(ben, row).comments for _ in range(2)] == [2, 0]
    assert texts() == ["ping", "ping", "[erased]", "ping", "pong"]
    assert SECRET not in ben.run("export")
