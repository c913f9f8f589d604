"""A write that is undone leaves its items as if it had never been made."""

import re

import pytest
from attrs import evolve

from devtwin import DevtwinError
from devtwin.verbs import purging
from devtwin.verbs.undo import undo, undoable
from tests.support.world import new_repository


def do_and_undo(store, act):
    with undoable(store) as write:
        act()
    undo(store, write)


def test_a_released_claim_goes_back_to_its_holder(ana, ben):
    ana.create("Port the tests")
    ben.claim(1)
    ana.sync()
    before = ana.task(1)
    do_and_undo(ana, lambda: ana.release(1, force=True))
    after = ana.task(1)
    assert (after.status, after.claim) == ("in-progress", before.claim)
    assert after.version == before.version + 2


def test_a_confirmed_successor_is_a_proposal_again_that_nobody_confirmed(ana, ben):
    old = ana.add_record("Use tabs", kind="decision")
    new = ben.supersede("Use spaces", targets=[old.id], status="proposed")
    ana.sync()
    before = [ana.record(each.id) for each in (old, new)]
    do_and_undo(ana, lambda: ana.confirm(new.id, note="yes"))
    assert [ana.record(each.id) for each in (old, new)] == before


def test_a_revalidation_is_taken_back_in_every_clone(team, pair):
    ana, ben = pair
    record = ana.store().add_record("Pages hold 50", kind="fact", sources=["src/search.py"])
    for clone in (ana, ben):
        clone.replace("src/search.py", "= 50", "= 20")
    store = ana.store()
    with undoable(store) as write:
        store.revalidate(record.id)
    team.sync_all()
    assert ben.store().record(record.id).freshness == "current"
    undo(ana.store(), write)
    team.sync_all()
    assert {c.store().record(record.id).freshness for c in (ana, ben)} == {"needs-revalidation"}


def test_an_answer_goes_with_the_decision_made_of_it(ana, ben):
    before = ben.ask("Tabs?")
    do_and_undo(ana, lambda: ana.answer(1, "Yes", decision=True))
    assert evolve(ana.task(1), version=before.version, updated_at=before.updated_at) == before
    assert ana.list_records().items == []
    ana.answer(1, "No", decision=True)
    assert [record.body for record in ana.list_records().items] == ["No"]


def test_nothing_is_undone_twice_or_under_someone_who_has_built_on_it(ana, ben):
    ana.create("Port the tests", status="backlog")
    with undoable(ana) as write:
        ana.edit(1, status="ready")
    with pytest.raises(DevtwinError, match="has changed since"):
        undo(ben, write)
    ben.claim(1)
    with pytest.raises(DevtwinError, match="#1 has changed since"):
        undo(ana, write)

    with undoable(ana) as write:
        ana.edit(1, priority="low")
    undo(ana, write)
    with pytest.raises(DevtwinError, match="has changed since"):
        undo(ana, write)


def test_what_devtwin_notes_of_a_branch_does_not_stand_in_the_way(repo):
    record = repo.store().add_record("Pages hold 50", kind="fact", sources=["src/search.py"])
    repo.git("switch", "-qc", "smaller")
    repo.replace("src/search.py", "= 50", "= 20")
    store = repo.store()
    with undoable(store) as write:
        store.revalidate(record.id)
    repo.commit()
    repo.git("branch", "-f", "main")
    repo.store().create("Any write notes the merge")
    assert repo.store().history(record.id).items[0].what == ("merged",)
    undo(repo.store(), write)
    assert repo.store().record(record.id).freshness == "needs-revalidation"


def test_only_who_has_heard_of_a_write_hears_of_its_undoing(repo):
    early, late = repo.store("early"), repo.store("late")
    early.ask("Tabs?")
    for reader in (early, late):
        reader.sync()
        reader.mark_read()
    ana = repo.store()
    with undoable(ana) as write:
        ana.answer(1, "Yes")
    early.sync()
    early.mark_read()
    undo(ana, write)
    heard = [[c.what for c in repo.store(name).changes().changed] for name in ("early", "late")]
    assert heard == [[["undid answered", "undid closed"]], []]


def test_a_record_that_an_undone_write_made_is_in_no_news_and_no_decision_log(repo):
    ana = repo.store()
    repo.store("robot").ask("Tabs?")
    ana.answer(1, "Tabs", decision=True)
    ana.reopen(1)
    old = ana.add_record("Use CSV", kind="decision")
    repo.store("robot").mark_read()
    before = repo.run("export", "--format", "markdown")
    do_and_undo(ana, lambda: ana.answer(1, "Spaces", decision=True))
    for status in ("confirmed", "proposed"):
        do_and_undo(ana, lambda s=status: ana.supersede("Use Excel", targets=[old.id], status=s))
    assert repo.store("robot").changes().changed == []
    after = repo.run("export", "--format", "markdown")
    assert re.findall("^#.*", after, re.M) == re.findall("^#.*", before, re.M)
    assert "Spaces" not in after


def test_what_was_undone_stays_so_through_a_purge_and_an_export(repo, tmp_path):
    ana = repo.store()
    ana.create("Port the tests", status="review")
    record = ana.add_record("Use tabs", kind="decision")
    do_and_undo(ana, lambda: ana.close(1, comment="The key is swordfish"))
    do_and_undo(ana, lambda: ana.retire(record.id, note="swordfish again"))
    purging.purge(
        ana, [], text="swordfish", expect=purging.preview(ana, [], text="swordfish").token
    )
    exported = repo.run("export")
    assert "swordfish" not in exported
    other = new_repository(tmp_path / "other")
    other.run("import", "devtwin", other.write("board.jsonl", exported))
    for store in (repo.store(), other.store()):
        assert (store.task(1).status, list(store.task(1).comments)) == ("review", [])
        assert store.record(record.id).live


def test_a_successor_undone_on_a_branch_is_not_told_of_in_review_or_by_its_merge(repo):
    cited = {"sources": ["src/search.py"]}
    old = repo.store().add_record("Pages hold 50", kind="fact", **cited)
    repo.git("switch", "-qc", "smaller")
    repo.replace("src/search.py", "= 50", "= 20")
    repo.commit()
    ana = repo.store()
    do_and_undo(ana, lambda: ana.supersede("Pages hold 20", targets=[old.id], **cited))
    assert "Pages hold 20" not in repo.run("brief", "--base", "main")
    repo.store("robot").mark_read()
    repo.git("branch", "-f", "main")
    repo.store().create("Any write notes the merge")
    assert [each.what for each in repo.store("robot").changes().changed] == [["created"]]
