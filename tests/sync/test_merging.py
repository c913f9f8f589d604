"""What clones did apart comes together, and what cannot be settled is shown."""

import json
from datetime import timedelta

import pytest

from devtwin import brief
from devtwin.model.times import now
from tests.sync.scenes import assert_sound


def conflicts(clone):
    return [(each.kind, each.remedy) for each in brief(clone.store()).conflicts]


@pytest.mark.parametrize("order", [1, -1])
def test_tasks_made_while_another_pushes_reach_both_in_either_order(team, order):
    ana, ben = team.clones(2)
    ana.store().create("from ana")
    ben.store().create("from ben")
    first, second = [ana, ben][::order]
    for clone in (first, second, first):
        clone.store().share()
    assert ana.titles() == ["from ana", "from ben"]
    assert_sound(ana, ben)


def test_what_plain_git_fetched_survives_an_unrelated_edit(team):
    ana, ben = team.clones(2)
    task = team.shared_task("old")
    ana.store().create("fetched")
    ana.store().share()
    ben.git("fetch")
    ben.store().edit(task.id, title="edited")
    ben.git("update-ref", "-d", "refs/devtwin-remotes/origin/log")
    assert ben.titles() == ["edited", "fetched"]


@pytest.mark.parametrize("days", [-1, 1])
def test_a_close_and_a_retitling_with_a_wrong_clock_both_survive(team, days):
    ana, ben = team.clones(2)
    task = team.shared_task("port the tests")
    ana.store().close(task.id)
    skewed = ben.store()
    skewed.clock = lambda: now() + timedelta(days=days)
    skewed.edit(task.id, title="port all tests")
    team.sync_all()
    seen = [clone.store().task(task.id) for clone in (ana, ben)]
    assert {(each.status, each.title) for each in seen} == {("done", "port all tests")}
    ana.store().edit(task.id, title="the last word")
    team.sync_all()
    assert (ben.titles(), conflicts(ben)) == (["the last word"], [])


def test_fifty_linked_tasks_in_each_of_two_clones_keep_their_links(team):
    for clone in team.clones(2):
        lines = (
            {"command": "task add", "title": f"{clone.path.name} {n}", "blockedBy": [str(n)][:n]}
            for n in range(50)
        )
        clone.store().batch("\n".join(map(json.dumps, lines)))
    team.sync_all()
    tasks = {task.id: task for task in clone.store().list_tasks(limit=0).items}
    links = {task.title: [tasks[each].title for each in task.blocked_by] for task in tasks.values()}
    assert links == {
        f"{who} {n}": [f"{who} {n - 1}"][:n] for who in ("ana", "ben") for n in range(50)
    }
    assert len({task.ref for task in tasks.values()}) == 100
    assert_sound(*team.members)


def test_two_offline_inits_end_as_one_board(team):
    team.members = [team.clone("ana"), team.clone("ben")]
    for clone in team.members:
        records = clone.store().init().onboarded.records
    team.sync_all()
    assert (clone.store().list_records(limit=0).total, conflicts(clone)) == (len(records), [])
    assert_sound(*team.members)


def test_of_four_clones_that_claim_with_sync_at_once_one_wins(team):
    clones = team.clones(4)
    task = team.shared_task("only one")
    racing = [c.start("devtwin", "task", "claim", "1", "--sync", "--json") for c in clones]
    answers = [json.loads(process.communicate()[0]) for process in racing]
    (winner,) = [answer["result"]["assignee"] for answer in answers if answer["ok"]]
    refusals = [answer["error"]["message"] for answer in answers if not answer["ok"]]
    assert [f"claimed by {winner}" in message for message in refusals] == [True] * 3
    team.sync_all()
    assert [list(c.store().state.task(task.id).claimants) for c in clones] == [[winner]] * 4


def test_claim_next_with_sync_gives_each_clone_its_own_task(team):
    ana, ben = team.clones(2)
    for title in ("one", "two"):
        team.shared_task(title)
    assert [clone.store().claim(sync=True).title for clone in (ana, ben)] == ["one", "two"]


def test_a_synced_claim_outranks_an_earlier_one_made_offline(team):
    ana, ben = team.clones(2)
    task = team.shared_task("contested")
    ana.store().claim(task.id)
    ben.store().comment(task.id, "this makes my claim the later one")
    ben.store().claim(task.id, sync=True)
    team.sync_all()
    assert ana.store().task(task.id).assignee == "ben@example.com"


def test_rival_offline_claims_resolve_alike_and_the_loser_is_told(team):
    clones = {f"{clone.path.name}@example.com": clone for clone in team.clones(2)}
    task = team.shared_task("contested")
    for clone in clones.values():
        clone.store().claim(task.id)
    team.sync_all()
    (holder,) = {clone.store().task(task.id).assignee for clone in clones.values()}
    winner, (loser,) = clones.pop(holder), clones.values()
    assert f"you lost #1 to {holder}" in loser.run("brief")
    assert conflicts(winner) == [("rival-claims", "devtwin task release 1 --rivals")]
    loser.paste(conflicts(loser)[0][1])
    team.sync_all()
    assert (conflicts(winner), winner.store().task(task.id).assignee) == ([], holder)


def test_rival_successors_show_until_the_given_command_settles_them(team):
    ana, ben = team.clones(2)
    old = ana.store().add_record("use tabs", kind="decision")
    team.sync_all()
    ana.store().supersede("use two spaces", targets=[old.id])
    ben.store().supersede("use four spaces", targets=[old.id])
    team.sync_all()
    ((kind, remedy),) = conflicts(ana)
    assert (kind, conflicts(ben)) == ("rival-successors", conflicts(ana))
    ana.paste(remedy)
    team.sync_all()
    titles = [
        each.title for each in ben.store().list_records(limit=0).items if each.kind == "decision"
    ]
    assert (titles, conflicts(ben)) == (["use four spaces"], [])


@pytest.mark.parametrize("link", ["blocked_by", "parent"])
def test_a_cycle_made_by_a_merge_is_named_with_the_command_that_breaks_it(team, link):
    ana, ben = team.clones(2)
    one, two = team.shared_task("one"), team.shared_task("two")
    for clone, task, other in ((ana, one, two), (ben, two, one)):
        clone.store().edit(task.id, **{link: other.id if link == "parent" else [other.id]})
    team.sync_all()
    ((kind, remedy),) = conflicts(ana)
    assert (kind, conflicts(ben)) == ("cycle", conflicts(ana))
    ana.paste(remedy)
    assert (conflicts(ana), len(brief(ana.store()).ready)) == ([], 1)


def test_two_records_that_superseded_each_other_do_not_vanish_unremarked(team):
    ana, ben = team.clones(2)
    one, two = (ana.store().add_record(title, kind="fact") for title in ("tabs", "spaces"))
    team.sync_all()
    ana.store().supersede_by(one.id, targets=[two.id])
    assert conflicts(ana) == []
    ben.store().supersede_by(two.id, targets=[one.id])
    team.sync_all()
    ((kind, remedy),) = conflicts(ana)
    ana.paste(remedy)
    assert (kind, conflicts(ana)) == ("rival-successors", [])
