"""One task, one holder."""

import json
import os
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import pytest

from devtwin import DevtwinError, MemoryLog, Store

START = datetime(2027, 1, 1, tzinfo=UTC)


@pytest.fixture
def at():
    """Someone's view of one board, so many hours after it began with one task."""
    log = MemoryLog()
    Store(log, "lead", clock=lambda: START).create("port the tests")
    return lambda hours, who: Store(log, who, clock=lambda: START + timedelta(hours=hours))


def race(repo, *args):
    places = [repo, repo.worktree("second")]
    running = [
        places[n % 2].start("devtwin", "task", "claim", *args, "--json", "--as", f"agent{n}")
        for n in range(8)
    ]
    return [json.loads(process.communicate()[0]) for process in running]


def test_of_eight_who_claim_one_task_one_wins_and_seven_are_told_who(repo):
    repo.store().create("only one")
    answers = race(repo, "1")
    (winner,) = [answer["result"]["assignee"] for answer in answers if answer["ok"]]
    assert [a["error"]["details"]["holder"] for a in answers if not a["ok"]] == [winner] * 7


def test_eight_who_claim_the_next_task_get_eight_tasks(repo):
    repo.store().batch('{"command":"task add","title":"t"}\n' * 8)
    assert sorted(answer["result"]["num"] for answer in race(repo, "--next")) == list(range(1, 9))
    assert "8 claimed" in repo.error("task", "claim", "--next")["message"]


def test_the_refusal_says_how_to_take_over_and_the_loser_hears_of_it(repo):
    repo.store("ben").claim(repo.store().create("t").id)
    repo.run("brief", "--as", "ben")
    refusal = repo.call("devtwin", "task", "claim", "1", status=1).stderr
    assert refusal == (
        "error: #1 is claimed by ben (just now)\n  take it over: devtwin task claim 1 --take\n"
    )
    repo.paste(refusal.split("over: ")[1])
    assert "#1 t (no longer yours: stop work on it): claimed by ana@example.com" in repo.run(
        "brief", "--as", "ben"
    )


def test_a_claim_lapses_after_a_day_in_which_its_holder_did_not_touch_the_task(at):
    at(0, "ana").claim(1)
    at(20, "ana").comment(1, "still at it")
    at(43, "lead").comment(1, "others do not keep it alive")
    assert at(43, "ben").ready().total == 0
    assert at(45, "ben").claim().assignee == "ben"
    assert at(45, "ana").my_brief().conflicts == []


def test_only_the_holder_releases_unless_forced(at):
    at(0, "ana").claim(1)
    with pytest.raises(DevtwinError, match="claimed by ana"):
        at(1, "ben").release(1)
    released = at(1, "ben").release(1, force=True)
    assert (released.status, released.assignee, released.claim) == ("ready", None, None)


def test_next_passes_over_a_task_meant_for_someone_else(at):
    at(0, "lead").edit(1, assignee="ana")
    at(0, "lead").create("anyone's")
    assert [at(1, who).claim().num for who in ("ben", "ana")] == [2, 1]


def test_moving_a_task_to_in_progress_claims_it_and_closing_keeps_who_did_it(at):
    assert at(0, "ana").edit(1, status="in-progress").claim.holder == "ana"
    done = at(1, "lead").close(1)
    assert (done.assignee, done.claim) == ("ana", None)
    with pytest.raises(DevtwinError, match="is done"):
        at(2, "ben").claim(1)


def test_an_agent_is_neither_its_person_nor_the_agent_of_another_worktree(repo):
    def who(place, **env):
        with patch.dict(os.environ, env):
            return place.store().identity

    second = repo.worktree("auth-fix")
    agents = [
        who(repo, CLAUDE_CODE_SESSION_ID="1"),
        who(second, CLAUDE_CODE_SESSION_ID="1"),
        who(repo, CLAUDE_CODE_SESSION_ID="1", CODEX_THREAD_ID="1"),
    ]
    assert [name[:-5] for name in agents] == [
        "ana+claude@atlas",
        "ana+claude@auth-fix",
        "ana+codex@atlas",
    ]
    assert who(repo / "src", CLAUDE_CODE_SESSION_ID="2") == agents[0]
    assert who(second, CLAUDECODE="1", DEVTWIN_ACTOR="") == "ana@example.com"


def test_a_lapsed_claim_from_another_clone_does_not_undo_a_live_one(team, pair):
    ana, ben = pair
    team.shared_task("t")
    yesterday = ana.store()
    yesterday.clock = lambda: datetime.now(UTC) - timedelta(hours=25)
    yesterday.claim(1)
    ben.store().create("raises his clock")
    ben.store().claim(1)
    team.sync_all()
    assert {each.store().task(1).claim.holder for each in (ana, ben)} == {"ben@example.com"}


def test_a_lapsed_claim_neither_hides_an_assignment_nor_gets_the_credit(at):
    at(0, "ana").claim(1)
    assert at(30, "lead").edit(1, assignee="cat").assignee == "cat"
    assert at(31, "lead").close(1).assignee == "cat"


@pytest.mark.parametrize("status", ["ready", "backlog", "in-progress"])
def test_an_edit_is_no_way_around_a_claim(at, status):
    at(0, "ana").claim(1)
    with pytest.raises(DevtwinError, match="claimed by ana"):
        at(1, "ben").edit(1, status=status)


def test_an_agent_cannot_close_what_another_holds(repo):
    repo.store("ben").claim(repo.store().create("t").id)
    error = repo.error("task", "close", "1", env={"CODEX_THREAD_ID": "1"})
    assert error["details"]["remedy"] == "devtwin task release 1 --force"


def test_a_short_name_is_enough_to_assign_a_task_to_an_agent(at):
    at(0, "lead").edit(1, assignee="codex")
    with pytest.raises(DevtwinError, match="someone else"):
        at(1, "ana+claude@auth-fix-3f2a").claim()
    at(1, "ana+codex@auth-fix-3f2a").claim()
    names = ("codex", "codex@auth-fix", "ana")
    assert [at(1, "lead").list_tasks(assignee=name).total for name in names] == [1, 1, 0]


def test_a_broken_pilot_does_not_fail_a_claim_that_was_made(repo):
    repo.store().create("t")
    assert repo.json("task", "claim", "1", "--pilot", repo.write("pilot", "{"))["num"] == 1
