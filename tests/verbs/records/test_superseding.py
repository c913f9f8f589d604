"""No record leaves the brief unless someone who may take it out meant to."""

import pytest

from devtwin import DevtwinError
from devtwin.model import ids

AGENT = {"CLAUDE_CODE_SESSION_ID": "1"}


def test_an_agents_shell_can_propose_but_neither_confirm_nor_undo_a_confirmation(repo):
    rule = repo.store().add_record("rule", kind="constraint", status="confirmed")
    for args in (
        ("add", "x", "--kind", "fact", "--status", "confirmed"),
        ("confirm", rule.id),
        ("retire", rule.id),
        ("revalidate", rule.id),
    ):
        assert repo.error("record", *args, env=AGENT)["code"] == "DEVTWIN_NEEDS_A_PERSON"
    heir = repo.json("record", "supersede", "new", "--target", rule.id, env=AGENT)
    shown = repo.store().record(rule.id)
    assert (heir["status"], shown.live, shown.confirmed_by) == ("proposed", True, "ana@example.com")


def test_a_confirmation_prevails_over_a_rejection_in_another_clone(team, pair):
    ana, ben = pair
    old = ana.store().add_record("old", kind="constraint")
    new = ana.store().supersede("new", targets=[old.id], status="proposed")
    team.sync_all()
    ana.store().confirm(new.id)
    ben.store().retire(new.id)
    team.sync_all()
    assert [r.title for r in ben.store().list_records(kind="constraint").items] == ["new"]


def test_a_successor_for_one_branch_cannot_take_a_record_from_the_others(repo):
    old = repo.store().add_record("Use SQL", kind="decision")
    with pytest.raises(DevtwinError, match="whole project"):
        repo.store().supersede("Use files", targets=[old.id], branch="main")


def test_a_successor_with_no_source_cites_its_predecessors_code_as_it_is_today(repo):
    store = repo.store()
    cited = [["src/search.py#search", "note:Ben said so"], ["src/search.py#search", "README.md"]]
    olds = [store.add_record("old", kind="fact", sources=each).id for each in cited]
    repo.replace("src/search.py", "page=0", "page=1")
    (repo.path / "README.md").unlink()
    repo.error("record", "supersede", "--target", *olds, status=2)

    said = repo.run("record", "supersede", "both", "--target", *olds)

    assert "does not cite what is gone: README.md\n" in said
    (heir,) = repo.store().why("src/search.py").records
    assert (list(map(str, heir.sources)), heir.freshness) == (["src/search.py#search"], "current")
    repo.replace("src/search.py", "page=1", "page=2")
    assert repo.store().record(heir.id).freshness == "needs-revalidation"


@pytest.mark.parametrize(("given", "cited"), [("README.md", ["README.md"]), ("None", [])])
def test_a_successor_with_a_source_cites_only_that(repo, given, cited):
    store = repo.store()
    old = store.add_record("old", kind="fact", sources=["src/search.py#search"])
    heir = store.supersede("new", targets=[old.id], sources=[given])
    assert (list(map(str, heir.sources)), heir.dropped) == (cited, ())


def test_the_body_of_a_proposal_is_in_no_form_of_the_brief(repo):
    repo.run("brief")
    repo.store("ben").add_record("an idea", kind="fact", status="proposed", body="unreviewed")
    for command in ("brief --peek", "brief --peek --json", "context brief", "changes --json"):
        told = repo.run(*command.split())
        assert ("an idea" in told, "unreviewed" in told) == (True, False)


def test_a_tasks_number_never_means_the_record_whose_id_begins_with_it(repo, monkeypatch):
    repo.store().create("t")
    with monkeypatch.context() as patch:
        patch.setattr(ids, "random_id", lambda prefix: prefix + "1" * 24)
        repo.store().add_record("Fifty to a page", kind="fact")
    error = repo.error("record", "retire", "1")
    assert (error["message"], error["details"]["remedy"]) == (
        "#1 is a task, not a record",
        "devtwin task show 1",
    )
    assert repo.store().record("1111").live
