"""What clones did without knowing of each other, and what each is told afterwards."""

import json

import pytest

from devtwin import DevtwinError
from devtwin.render.digest import digest_text

ANA, BEN = "ana@example.com", "ben@example.com"
CLAUDE = {"CLAUDE_CODE_SESSION_ID": "1"}


def conflicts(clone):
    return clone.store().my_brief().conflicts


def later(clone, writes):
    store = clone.store()
    for _ in range(writes):
        store.create("raises the clock")


@pytest.mark.parametrize(
    ("status", "ana_waits", "ben_waits", "ben_finishes"),
    [
        ("review", 1, 0, False),
        ("review", 0, 3, False),
        ("done", 0, 3, False),
        ("review", 0, 3, True),
    ],
)
def test_finishing_what_another_claims_is_a_conflict(
    team, pair, status, ana_waits, ben_waits, ben_finishes
):
    ana, ben = pair
    task = team.shared_task("t").id
    later(ana, ana_waits)
    later(ben, ben_waits)
    ana.store().claim(task)
    ana.store().edit(task, status=status)
    ben.store().claim(task)
    if ben_finishes:
        ben.store().edit(task, status="review")
    team.sync_all()
    merged = ben.store().task(task)
    assert (merged.status, merged.assignee, merged.claim) == (status, ANA, None)
    assert [each.kind for each in conflicts(ana)] == ["rival-finish"]
    (conflict,) = conflicts(ben)
    assert "stop work on it" in conflict.message
    ben.paste(conflict.remedy)
    assert (conflicts(ben), ben.store().task(task).status) == ([], status)


def test_the_loser_of_a_settled_claim_is_told_to_stop(team, pair):
    ana, ben = pair
    task = team.shared_task("t").id
    later(ben, 1)
    for clone in (ana, ben):
        clone.store().claim(task)
    team.sync_all()
    assert ben.store().release(task, keep="me").assignee == BEN
    team.sync_all()
    told = ana.run("brief")
    assert "#1 t (no longer yours: stop work on it)" in told
    assert "Conflicts" not in told


def test_one_name_in_two_clones_is_a_conflict_too(team, pair):
    one, two = pair
    task = team.shared_task("t").id
    later(two, 1)
    for clone in (one, two):
        clone.store("bot").claim(task)
    team.sync_all()
    assert "stop work" in two.store("bot").my_brief().conflicts[0].message
    assert two.store("bot").release(task).status == "in-progress"
    assert conflicts(two) == []


def test_two_answers_are_a_conflict_until_someone_answers_knowing_both(team, pair):
    ana, ben = pair
    differing, same = (ana.store().ask(text).id for text in ("Which port?", "Which host?"))
    team.sync_all()
    for clone, port in ((ana, "80"), (ben, "443")):
        clone.store().answer(differing, port, decision=True)
        clone.store().answer(same, "Ours", decision=True)
    team.sync_all()
    (conflict,) = conflicts(ana)
    assert f'"80" by {ANA}' in conflict.message
    assert f'"443" by {BEN}' in conflict.message
    ana.store().answer(differing, "8443")
    decisions = ana.store().list_records(kind="decision").items
    assert (conflicts(ana), sorted(each.body for each in decisions)) == ([], ["8443", "Ours"])


def test_a_number_that_was_shown_never_leads_to_another_task(team, pair):
    ana, ben = pair
    issues = ({"id": f"x-{title}", "title": title, "status": "open"} for title in "ABC")
    file = ana.write("i.jsonl", "\n".join(map(json.dumps, issues)))
    ben.store().create("own")
    for clone in (ana, ben):
        clone.run("import", "beads", file)
    assert ben.store().task(2).title == "A"
    team.sync_all()
    with pytest.raises(DevtwinError, match="could be any of"):
        ben.store().close(2)
    tasks = ben.store().list_tasks().items
    assert [ben.store().task(task.ref).id for task in tasks] == [task.id for task in tasks]


def test_a_decision_keeps_the_options_and_stays_retired(repo):
    store = repo.store()
    store.ask("Which cache?", body="A: Redis\nB: none")
    (decision,) = store.answer(1, "B", decision=True).records
    assert decision.body == "B\n\nThe question was:\n\nA: Redis\nB: none"
    assert store.answer(1, "B, really", decision=False).records == ()
    store.retire(decision.id)
    assert store.answer(1, "A").records == ()


def test_one_who_claims_before_any_brief_hears_every_note(repo):
    repo.store("ben").claim(repo.store().create("t").id)
    for n in range(5):
        repo.store().comment(1, f"note {n}")
    ben = repo.store("ben")
    told = digest_text(ben.my_brief(), ben.clock()).text
    assert "… 2 earlier: devtwin task show 1\n    > note 2\n    > note 3\n    > note 4\n" in told


def test_an_answer_and_its_correction_reach_the_agents_next_worktree(repo):
    repo.worktree("first").run("ask", "Which port?", env=CLAUDE)
    repo.store().answer(1, "80")
    repo.store().comment(1, "Sorry, 443")
    second = repo.worktree("second")
    told = second.run("brief", env=CLAUDE)
    assert "Which port? (yours): " in told
    assert f"answered, closed, commented by {ANA}\n    > 80\n    > Sorry, 443" in told
    assert "Which port?" not in second.run("brief", env=CLAUDE)
