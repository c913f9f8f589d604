"""Who holds a task, among sessions, worktrees and clocks."""

import json
import os
import shutil
import sys
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from devtwin import DevtwinError, MemoryLog, Store
from devtwin.render.digest import digest_text
from tests.support.world import Clone

AGENT = "ana+claude@auth-fix-3f2a"


@pytest.fixture
def claude(monkeypatch):
    """A store as a session of Claude would open it."""

    def opened(place, session="one"):
        with monkeypatch.context() as shell:
            shell.setenv("CLAUDE_CODE_SESSION_ID", session)
            return place.store()

    return opened


@pytest.fixture
def board():
    log = MemoryLog()
    Store(log, "lead").create("port the tests")
    return lambda who: Store(log, who)


def off_by(store, **difference):
    store.clock = lambda: datetime.now(UTC) + timedelta(**difference)
    return store


def test_of_eight_sessions_in_one_folder_one_wins(repo):
    repo.store().create("t")
    racing = [
        repo.start("devtwin", "task", "claim", 1, "--json", env={"CLAUDE_CODE_SESSION_ID": f"s{n}"})
        for n in range(8)
    ]
    answers = [json.loads(process.communicate()[0]) for process in racing]
    remedies = [answer["error"]["details"]["remedy"] for answer in answers if not answer["ok"]]
    assert remedies == ["devtwin task claim 1 --take"] * 7


@pytest.mark.parametrize("name", [None, "bot"])
def test_one_name_wins_in_one_worktree_and_a_person_finishes_from_any(repo, name):
    repo.store().create("t")
    second = repo.worktree("second")
    assert second.store(name).claim(1).claim.branch == "second"
    with pytest.raises(DevtwinError, match="in another worktree, on second"):
        repo.store(name).claim(1)
    assert second.store(name).claim(1).status == "in-progress"
    assert repo.store(name).release(1).status == "ready"


def test_a_later_session_is_told_how_to_carry_on(repo, claude):
    claude(repo).claim(repo.store().create("t").id)
    later = claude(repo, "two")
    brief = digest_text(later.my_brief(), later.clock()).text
    assert "(another session here, just now; to carry on: devtwin task claim 1 --take)" in brief
    with pytest.raises(DevtwinError, match="another session") as refusal:
        later.close(1)
    assert refusal.value.remedy == "devtwin task claim 1 --take"
    later.claim(1, take=True)
    with pytest.raises(DevtwinError, match="another session"):
        claude(repo).release(1)
    assert claude(repo, "two").close(1).status == "done"


# Like a host, it sets its variable for what it starts, and runs each line of its input in a shell.
HOST = """
import os, subprocess, sys
os.environ[sys.argv[1]] = "1"
for line in sys.stdin:
    print(subprocess.run(line, shell=True, capture_output=True).returncode, flush=True)
"""


def succeeds(host, command):
    print(command, file=host.stdin, flush=True)
    return host.stdout.readline() == "0\n"


@pytest.mark.parametrize("variable", ["GEMINI_CLI", "OPENCODE", "CURSOR_AGENT", "AI_AGENT"])
def test_sessions_with_no_id_are_told_apart_by_their_hosts_process(repo, variable):
    repo.store().create("t")
    start = partial(repo.start, sys.executable, "-c", HOST, variable)
    with start() as first, start() as second:
        assert succeeds(first, "devtwin task claim 1")
        assert not succeeds(second, "devtwin task claim 1")
        assert succeeds(first, "timeout 200 devtwin task close 1")


def test_a_program_that_only_wraps_the_command_is_no_session(repo):
    repo.store().create("t")
    for verb in ("claim", "close"):
        repo.call("timeout", "200", "env", "AI_AGENT=bot", "devtwin", "task", verb, "1")
    assert repo.store().task(1).status == "done"


def test_a_session_keeps_its_claim_when_another_process_resumes_it(repo):
    repo.store().create("t")
    start = partial(repo.start, sys.executable, "-c", HOST, "COPILOT_CLI")
    with start() as host:
        assert succeeds(host, "COPILOT_AGENT_SESSION_ID=a devtwin task claim 1")
    with start() as host:
        assert not succeeds(host, "COPILOT_AGENT_SESSION_ID=b devtwin task close 1")
        assert succeeds(host, "COPILOT_AGENT_SESSION_ID=a devtwin task close 1")


def test_a_shell_that_knows_its_session_shares_a_claim_with_a_server_that_does_not(repo):
    repo.store().create("t")
    with repo.start(sys.executable, "-c", HOST, "OPENCODE") as host:
        assert succeeds(host, "DEVTWIN_OPENCODE_SESSION=a devtwin task claim 1")
        assert not succeeds(host, "DEVTWIN_OPENCODE_SESSION=b devtwin task claim 1")
        assert succeeds(host, "devtwin task close 1")


def test_a_session_finishes_its_task_in_a_worktree_that_it_entered_and_in_no_other(repo, claude):
    claude(repo).claim(repo.store().create("t").id)
    with pytest.raises(DevtwinError, match="claimed by"):
        claude(repo.worktree("beside")).close(1)
    repo.git("worktree", "add", "-q", ".claude/worktrees/fix")
    entered = repo / ".claude/worktrees/fix"
    with pytest.raises(DevtwinError, match="claimed by"):
        claude(entered, "two").close(1)
    assert claude(entered).close(1).status == "done"


@pytest.mark.parametrize("by_git", [True, False])
def test_a_claim_ends_when_its_worktree_is_removed(repo, claude, by_git):
    second = repo.worktree("second")
    claude(second).claim(repo.store().create("t").id)
    repo.git("worktree", "remove", second.path) if by_git else shutil.rmtree(second.path)
    assert claude(repo).claim().claim.branch == "main"
    assert repo.store().my_brief().conflicts == []


def test_a_new_worktree_of_the_same_name_does_not_keep_the_claim_alive(repo, claude):
    slot = repo.worktree("slot")
    os.utime(repo.path / ".git/worktrees/slot/commondir", (0, 0))
    claude(slot).claim(repo.store().create("t").id)
    repo.git("worktree", "remove", slot.path)
    repo.git("worktree", "add", "-q", "--detach", slot.path)
    assert repo.store().task(1).status == "ready"
    assert claude(slot, "two").claim().claim.whose == "you"
    assert repo.store().my_brief().conflicts == []


def test_a_claim_survives_a_move_of_its_worktree_or_repository(repo, claude):
    second = repo.worktree("second")
    for place in (repo, second):
        claude(place).claim(repo.store().create("t").id)
    repo.git("worktree", "move", second.path, second.path.with_name("third"))
    moved = Clone(repo.path.rename(repo.path.with_name("moved")))
    moved.git("worktree", "repair")
    assert moved.store().ready().total == 0
    assert claude(moved).comment(1, "still at it").claim.holder.startswith("ana+claude@moved")
    assert claude(Clone(second.path.with_name("third"))).close(2).status == "done"


def test_a_claim_survives_a_move_that_git_was_not_told_of_but_no_removal_after_it(repo, claude):
    second = repo.worktree("second")
    claude(second).claim(repo.store().create("t").id)
    moved = Clone(second.path.rename(second.path.with_name("third")))
    repo.store().comment(1, "a write from another worktree")
    assert claude(moved).task(1).claim.whose == "you"
    shutil.rmtree(moved.path)
    assert repo.store().task(1).status == "ready"


def test_a_claim_from_a_clock_a_year_ahead_does_not_hold(board):
    off_by(board("ana"), days=365).claim(1)
    assert board("ben").claim().assignee == "ben"
    assert board("lead").task(1).claim.holder == "ben"


@pytest.mark.parametrize(("first", "second", "task_age"), [(-2, 0, 0), (-2, 0, 5), (0, -2, 0)])
def test_a_slow_clock_gives_a_synced_claim_no_second_winner(team, pair, first, second, task_age):
    ana, ben = pair
    off_by(ana.store(), days=-task_age).create("t")
    team.sync_all()
    off_by(ana.store(), days=first).claim(1, sync=True)
    for task, refusal in ((1, "CLAIMED"), (None, "NOTHING_READY")):
        with pytest.raises(DevtwinError) as error:
            off_by(ben.store(), days=second).claim(task, sync=True)
        assert error.value.code == f"DEVTWIN_{refusal}"
    assert off_by(ben.store(), hours=25).claim(1, sync=True).assignee == "ben@example.com"


@pytest.mark.parametrize(
    ("before", "edit", "holder"),
    [
        ("ben", {}, "ben"),
        ("ben", {"assignee": "none"}, "ana@example.com"),
        (None, {"assignee": "ana"}, "ana@example.com"),
        (None, {"assignee": "ME"}, "ana@example.com"),
        (None, {"assignee": "codex"}, "codex"),
    ],
)
def test_in_progress_means_that_someone_holds_it(board, before, edit, holder):
    board("lead").edit(1, assignee=before or "none")
    assert board("ana@example.com").edit(1, status="in-progress", **edit).claim.holder == holder
    added = board("ana@example.com").create(
        "t", status="in-progress", **{"assignee": before} | edit
    )
    assert added.claim.holder == holder


def test_a_task_started_for_a_short_name_goes_to_the_first_who_answers_to_it(board):
    board("lead").edit(1, status="in-progress", assignee="claude")
    assert board("12345+ana+claude@atlas-0001").claim(1).claim.whose == "you"
    with pytest.raises(DevtwinError, match="claimed by 12345"):
        board(AGENT).claim(1)


@pytest.mark.parametrize("status", ["ready", "in-progress"])
def test_work_that_is_sent_back_returns_to_its_agent(board, status):
    board(AGENT).claim(1)
    board(AGENT).edit(1, status="review")
    sent = board("ana@example.com").edit(1, status=status)
    assert (sent.assignee, sent.claim is None) == (AGENT, status == "ready")
    with pytest.raises(DevtwinError):
        board("ben+codex@atlas-0001").claim()
    freed = board("ana@example.com").release(1, force=True)
    assert (freed.status, freed.assignee) == ("ready", None)


def test_work_sent_back_to_a_worktree_that_is_gone_is_for_that_agent_anywhere(repo, claude):
    second = repo.worktree("second")
    claude(second).claim(repo.store().create("t").id)
    claude(second).edit(1, status="review")
    repo.git("worktree", "remove", second.path)
    assert repo.store().edit(1, status="ready").assignee == "ana+claude"
    assert claude(repo, "two").claim().num == 1


def test_releasing_an_absent_agents_task_frees_it(board):
    board("lead").edit(1, assignee="claude")
    board(AGENT).claim(1)
    board("lead").release(1, force=True)
    assert board("ben").claim().num == 1


def test_an_answer_obeys_the_claim(board):
    board("ben").claim(board("lead").ask("which?").id)
    with pytest.raises(DevtwinError, match="claimed by ben"):
        board(AGENT).answer(2, "that one")
    assert board("lead").task(2).comments == ()


def test_me_is_a_filter_in_any_case(board):
    board("lead").edit(1, assignee="claude")
    assert [board(who).list_tasks(assignee="Me").total for who in (AGENT, "ana")] == [1, 0]


def test_a_review_can_be_assigned_as_it_is_handed_in(board):
    board(AGENT).claim(1)
    assert board(AGENT).edit(1, status="review", assignee="ben").assignee == "ben"


def test_after_a_clear_the_shell_and_the_server_that_kept_its_id_are_one_holder(repo, claude):
    def start(session, source):
        payload = json.dumps({"session_id": session, "source": source})
        shell = {"CLAUDE_CODE_SESSION_ID": session}
        return repo.run("brief", "--hook", "claude", stdin=payload, env=shell)

    repo.store().create("t")
    start("first", "startup")
    claude(repo, "first").claim(1)
    assert "#1 t (you, just now)" in start("cleared", "clear")
    assert claude(repo, "cleared").close(1).status == "done"


def test_the_news_says_what_each_did_and_not_what_the_task_is_now(board):
    board(AGENT).claim(1)
    board(AGENT).edit(1, status="review")
    reader = board("cat")
    cursor = reader.my_brief().cursor
    board("ana").edit(1, status="ready")
    board("ben").claim(1, take=True)
    text = digest_text(board("cat").my_brief(since=cursor), reader.clock()).text
    assert f"assigned to {AGENT}, sent back by ana; claimed by ben" in text


def test_imported_work_in_progress_is_its_assignees_or_else_on_offer(repo, claude):
    rows = [{"id": "bd-1", "assignee": "carol"}, {"id": "bd-2"}]
    lines = (json.dumps(row | {"title": "t", "status": "in_progress"}) for row in rows)
    repo.write("beads.jsonl", "\n".join(lines))
    repo.run("import", "beads", "beads.jsonl")
    for attempt in (claude(repo).claim, claude(repo).close):
        with pytest.raises(DevtwinError, match="claimed by carol"):
            attempt(1)
    assert "#2 t (nobody; to take it: devtwin task claim 2)" in repo.run("brief")
    assert repo.store("carol@example.com").claim(1).claim.holder == "carol@example.com"
    assert claude(repo).claim(2).claim.whose == "you"


def test_imported_work_in_progress_lapses_a_day_after_the_import_and_can_be_released(repo):
    row = {"title": "t", "status": "in_progress", "assignee": "carol", "updated_at": "2020-01-01"}
    lines = (json.dumps(row | {"id": name}) for name in ("bd-1", "bd-2", "bd-3"))
    repo.store().import_from("beads", repo.write("beads.jsonl", "\n".join(lines)))
    assert off_by(repo.store(), hours=23).ready().total == 0
    released = repo.store().release(3, force=True)
    assert (released.status, released.assignee) == ("ready", None)

    later = off_by(repo.store(), hours=25)
    assert [task.assignee for task in later.ready().items] == ["carol", "carol", None]
    assert later.claim(1).claim.holder == "ana@example.com"
    assert (later.edit(2, assignee="ben").status, later.my_brief().conflicts) == ("ready", [])
