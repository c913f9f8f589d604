"""Bindings, confirmations, restoring, limits to a branch, and how each interface tells of them."""

import pytest

from devtwin import MemoryLog, Store
from devtwin.model.ids import short
from tests.support.agents import wired
from tests.support.branching import change, constraint, merge, seen, suggestions, with_code

AGENT = {"CLAUDE_CODE_SESSION_ID": "s-1"}


@pytest.fixture
def ana(repo):
    return with_code(repo)


def test_a_confirmation_holds_for_the_evidence_that_the_person_saw(team):
    ana = with_code(team.join("ana"))
    ana.git("push", "-q")
    record = constraint(ana, "The limit is 3", "a.py#limit")
    ana.store().share()
    ben = team.join("ben")
    ana.store().confirm(record.id)
    change(ben, "return 3", "return 4")
    ben.run("record", "revalidate", record.id, env=AGENT)
    ben.git("push", "-q")
    team.sync_all()

    def standing():
        [listed] = ana.store().list_records(kind="constraint").items
        confirmed = ana.store().list_records(kind="constraint", status="confirmed").total
        return listed.status, listed.freshness, confirmed

    assert standing() == ("confirmed", "current", 1)
    ana.git("pull", "-q")
    assert standing() == ("observed", "current", 0)
    ana.store().confirm(record.id)
    assert standing() == ("confirmed", "current", 1)


def test_a_dispute_about_a_branchs_own_change_stays_on_that_branch(ana):
    record = constraint(ana, "It is 3", "a.py#limit", status="confirmed")
    change(ana, "return 3", "return 4", branch="fix", commit=False)
    ana.run("record", "dispute", record.id, "--note", "It is 4 now", env=AGENT)

    def standing():
        shown = ana.store().record(record.id)
        return shown.status, shown.note, ana.store().context_brief().disputed_ids

    disputed = ("disputed", "It is 4 now", [record.id])
    assert standing() == disputed
    ana.commit()
    ana.git("checkout", "-q", "main")
    assert standing() == ("confirmed", None, [])
    merge(ana, "fix", "squash")
    assert standing() == disputed


def test_showing_one_record_leaves_what_is_kept_of_the_others_right(ana):
    limited = constraint(ana, "limited", branch="spike")
    change(ana, "return 3", "return 4", branch="fix")
    constraint(ana, "added", "a.py#limit")
    ana.git("checkout", "-q", "main")
    assert seen(ana)["added"] == "pending"
    merge(ana, "fix", "squash")
    ana.store().record(limited.id)
    assert "added" in [each.title for each in ana.store().context_brief().records]


def test_a_board_in_memory_has_no_branches_and_still_restores():
    store = Store(MemoryLog(), identity="owner")
    old = store.add_record("old", kind="fact")
    store.supersede("new", targets=[old.id])
    store.restore(old.id)
    store.revalidate(old.id)
    assert [each.title for each in store.list_records().items] == ["old"]


def test_a_branch_with_a_very_long_name(ana):
    change(ana, "return 3", "return 4", branch="/".join(["long" * 20] * 4))
    constraint(ana, "It is 4", "a.py#limit")
    assert seen(ana) == {"It is 4": "current"}


def test_a_record_is_current_again_when_code_goes_back_to_an_earlier_binding(ana):
    record = constraint(ana, "Small", "a.py#limit")
    change(ana, "return 3", "return 4")
    ana.store().revalidate(record.id)
    ana.git("revert", "--no-edit", "HEAD")
    assert seen(ana) == {"Small": "current"}


@pytest.mark.parametrize("sources", [[], ["a.py#third"]])
def test_citing_another_place_leaves_no_binding_that_could_never_go_stale(ana, sources):
    record = constraint(ana, "Small", *sources)
    ana.store().revalidate(record.id, sources=["a.py#limit"])
    change(ana, "return 3", "return 4")
    assert seen(ana) == {"Small": "needs-revalidation"}


def test_each_lost_source_needs_a_new_place(ana):
    record = constraint(ana, "Both", "a.py#limit", "a.py#other", "src/search.py")
    ana.git("rm", "-q", "a.py")
    ana.write("b.py", "ONE = 1\nTWO = 2\n")
    error = ana.error("record", "revalidate", record.id, "--source", "b.py#ONE")
    assert "a.py#limit, a.py#other cannot be traced" in error["message"]
    done = ana.store().revalidate(record.id, sources=["b.py#ONE", "b.py#TWO"])
    assert list(map(str, done.sources)) == ["src/search.py", "b.py#ONE", "b.py#TWO"]


@pytest.mark.parametrize("sources", [["none"], ["a.py#limit"]])
def test_after_a_revert_the_predecessor_is_offered_and_restored(ana, sources):
    old = constraint(ana, "It is 3", "a.py#limit")
    change(ana, "return 3", "return 4", branch="fix")
    new = ana.store().supersede("It is 4", targets=[old.id], sources=sources)
    ana.git("checkout", "-q", "main")
    merge(ana, "fix", "squash")
    assert suggestions(ana) == set()
    ana.git("branch", "merged")
    ana.git("revert", "--no-edit", "HEAD")
    assert suggestions(ana) == {("It is 3", "reverted")}
    restoring = f"devtwin record restore {short(old.id)}"
    assert restoring in ana.run("brief")
    assert restoring in ana.run("record", "show", new.id)
    assert f"supersedes {short(new.id)}" in ana.paste(restoring)
    assert (seen(ana), suggestions(ana)) == ({"It is 3": "current"}, set())
    assert ana.json("brief")["conflicts"] == []
    ana.git("checkout", "-q", "merged")
    assert seen(ana) == {"It is 4": "current"}


@pytest.mark.parametrize("is_new", [True, False])
def test_a_brief_that_leaves_out_the_successor_still_offers_its_predecessor(ana, is_new):
    old = ana.store().add_record("It is 3", kind="fact", sources=["a.py#limit"])
    change(ana, "return 3", "return 4")
    if is_new:
        new = ana.store().supersede("It is 4", targets=[old.id], sources=["none"])
    else:
        new = ana.store().add_record("It is 4", kind="fact", sources=["a.py#limit"])
        ana.store().supersede(targets=[old.id], by=new.id)
    assert suggestions(ana) == set()
    ana.git("revert", "--no-edit", "HEAD")
    brief = ana.store().context_brief(about="zebras")
    assert new.id not in [each.id for each in brief.records]
    assert [each.id for each in brief.suggestions] == [old.id]


def test_a_merge_is_news_to_whoever_logs_it_but_is_not_their_doing(ana):
    change(ana, "return 3", "return 4", branch="fix")
    ana.store("bot").add_record("It is 4", kind="fact", sources=["a.py#limit"])
    ana.git("checkout", "-q", "main")
    ana.run("brief")
    ana.run("brief", "--as", "bot")
    merge(ana, "fix", "squash")
    ana.store().add_record("Any write logs the merge", kind="fact")
    assert "It is 4: merged\n" in ana.run("brief")
    assert "merged" not in ana.run("brief", "--as", "bot")


def test_after_a_revert_a_retired_record_is_offered(ana):
    record = constraint(ana, "It is 3", "a.py#limit")
    change(ana, "return 3", "return 4", branch="fix")
    ana.store().retire(record.id)
    ana.git("checkout", "-q", "main")
    merge(ana, "fix", "squash")
    assert suggestions(ana) == set()
    ana.git("revert", "--no-edit", "HEAD")
    assert suggestions(ana) == {("It is 3", "reverted")}
    # Retiring it again says that it is meant to stay out.
    ana.store().retire(record.id)
    assert (seen(ana), suggestions(ana)) == ({}, set())


def test_restore_brings_back_what_was_retired_rejected_or_merged_into_another(ana):
    store = ana.store()
    retired, one, other = (constraint(ana, title).id for title in ("retired", "one", "other"))
    rejected = constraint(ana, "rejected", status="proposed").id
    store.sync()
    store.update_records("retire", [retired, rejected])
    store.supersede("both", targets=[one, other])
    assert store.record(rejected).standing == "rejected"
    assert ana.error("record", "restore", rejected, env=AGENT)["code"] == "DEVTWIN_NEEDS_A_PERSON"
    restored = ana.json("record", "restore", retired, rejected, one)
    assert [each["status"] for each in restored["items"]] == ["observed", "proposed", "observed"]
    assert seen(ana).keys() == {"retired", "rejected", "one", "both"}
    before = ana.tip()
    assert ana.json("record", "restore", retired)["id"] == retired
    assert ana.tip() == before


def test_several_records_are_written_all_or_none(ana):
    one, other = constraint(ana, "one"), constraint(ana, "other", status="proposed")
    assert ana.error("record", "dispute", one.id, other.id)["code"] == "DEVTWIN_INVALID_INPUT"
    assert ana.run("record", "confirm", one.id, other.id).count("Confirmed") == 2


def test_superseding_a_proposal_replaces_what_it_would_have_replaced(ana):
    old = constraint(ana, "old", status="confirmed")

    def supersede(title, target, **settings):
        return ana.json("record", "supersede", title, "--target", target, **settings)["id"]

    first = supersede("first try", old.id, env=AGENT)
    second = supersede("second try", first, env=AGENT)
    assert seen(ana).keys() == {"old", "second try"}
    supersede("the person's", second)
    assert seen(ana).keys() == {"the person's"}


def test_a_proposal_that_is_confirmed_on_main_still_waits_for_its_branch(ana):
    old = constraint(ana, "It is 3", "a.py#limit", status="confirmed")
    change(ana, "return 3", "return 4", branch="fix")
    new = ana.json("record", "supersede", "It is 4", "--target", old.id, env=AGENT)
    ana.git("checkout", "-q", "main")
    assert ana.store().context_brief().review == []
    ana.store().confirm(new["id"])
    assert seen(ana) == {"It is 3": "current", "It is 4": "pending"}
    merge(ana, "fix", "rebase")
    assert seen(ana) == {"It is 4": "current"}


def test_two_branches_that_supersede_one_record_conflict_only_once_both_have_merged(ana):
    old = constraint(ana, "old", "a.py#limit", "a.py#third")
    for branch, edit in (("one", ("return 3", "return 4")), ("two", ("[1, 2]", "[1]"))):
        change(ana, *edit, branch=branch)
        ana.store().supersede(branch, targets=[old.id], sources=["none"])
        ana.git("checkout", "-q", "main")
    for branch, conflicts in (("one", 0), ("two", 1)):
        merge(ana, branch, "squash")
        assert len(ana.json("brief")["conflicts"]) == conflicts


def test_rewording_a_successor_on_its_branch_changes_nothing_on_main(ana):
    old = constraint(ana, "old", "a.py#limit")
    change(ana, "return 3", "return 4", branch="fix")
    first = ana.store().supersede("first", targets=[old.id], sources=["none"])
    ana.store().supersede("second", targets=[first.id])
    ana.git("checkout", "-q", "main")
    assert seen(ana) == {"old": "current", "second": "pending"}
    merge(ana, "fix", "squash")
    assert seen(ana) == {"second": "current"}


@pytest.mark.parametrize("end", ["merge", "squash", "deleted"])
def test_a_record_limited_to_a_branch_is_offered_once_that_has_ended(ana, end):
    ana.git("checkout", "-q", "-b", "spike")
    record = constraint(ana, "Only here", branch="spike")
    change(ana, "return 3", "return 4")
    ana.git("checkout", "-q", "main")

    def in_brief():
        return "Only here" in [each.title for each in ana.store().context_brief().records]

    assert (in_brief(), suggestions(ana)) == (True, set())
    ana.git("branch", "-D", "spike") if end == "deleted" else merge(ana, "spike", end)
    assert (in_brief(), suggestions(ana)) == (False, {("Only here", "branch-ended")})
    ana.store().create("any write logs that it has ended")
    assert (in_brief(), suggestions(ana)) == (False, {("Only here", "branch-ended")})
    ana.run("record", "promote", record.id)
    assert (seen(ana), suggestions(ana)) == ({"Only here": "current"}, set())


def test_pending_writes_are_counted_and_explained_but_are_no_news(ana):
    old = constraint(ana, "It is 3", "a.py#limit")
    gone = constraint(ana, "It is small", "a.py#limit")
    ana.run("brief")
    change(ana, "return 3", "return 4", branch="fix")
    new = ana.store("bot").supersede("It is 4", targets=[old.id], sources=["a.py#limit"])
    ana.store("bot").retire(gone.id)
    ana.git("checkout", "-q", "main")

    brief = ana.json("brief", "--peek")
    assert (brief["context"]["pendingIds"], brief["changedRecords"]) == ([new.id], [])
    text = ana.run("brief")
    assert "1 record about code that is not here: from fix" in text
    assert "It is 4" not in text
    shown = ana.run("record", "show", new.id)
    assert "code from fix (bot), which is not here" in shown
    assert "revalidate" not in shown
    assert ana.json("record", "show", new.id)["freshness"] == "different-branch"
    rivalry = f"On fix, bot superseded {short(old.id)} with {short(new.id)}"
    assert rivalry in ana.run("record", "show", old.id)
    why = ana.run("why", "a.py")
    assert rivalry in why
    assert "It is 4: waits for code from fix" in why

    merge(ana, "fix", "squash")
    ana.store("bot").create("any write logs the merge")
    ana.store("bot").create("but only once")
    assert [each.what for each in ana.store().history(new.id).items].count(("merged",)) == 1
    assert {each["record"]["id"] for each in ana.json("brief")["changedRecords"]} == {
        new.id,
        gone.id,
    }


def test_onboarding_again_on_a_branch_leaves_main_its_own_summary(ana):
    def summary():
        return [r.body for r in ana.store().list_records(kind="brief").items if not r.pending]

    before = summary()
    change(ana, "small web service", "large web service", branch="fix", path="README.md")
    ana.store().init()
    after = summary()
    ana.git("checkout", "-q", "main")
    assert summary() == before != after
    tip = ana.tip()
    ana.store().init()
    assert ana.tip() == tip
    merge(ana, "fix", "squash")
    assert summary() == after


def test_the_file_hook_says_once_what_another_branch_has_done(ana):
    old = constraint(ana, "It is 3", "a.py#limit")
    change(ana, "return 3", "return 4", branch="fix")
    ana.store("bot").revalidate(old.id)
    change(ana, "50", "25", path="src/search.py")
    constraint(ana, "Pages are short", "src/search.py#PAGE_SIZE")
    ana.git("checkout", "-q", "main")
    agent = wired(ana)
    assert f"On fix, bot revalidated {short(old.id)}" in agent.use("a.py")
    assert agent.use("a.py") is None
    assert "Pages are short: waits for code from fix" in agent.use("src/search.py")


def test_a_ring_of_successors_is_settled_by_restoring_one(team):
    ana, ben = team.clones(2)
    one, other = constraint(ana, "one").id, constraint(ana, "other").id
    team.sync_all()
    ana.store().supersede_by(one, targets=[other])
    ben.store().supersede_by(other, targets=[one])
    team.sync_all()
    [ring] = ana.json("brief")["conflicts"]
    ana.paste(ring["remedy"])
    assert (len(seen(ana)), ana.json("brief")["conflicts"]) == (1, [])
