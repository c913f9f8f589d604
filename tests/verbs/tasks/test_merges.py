"""Tasks follow their branches to the main line."""

import pytest

from devtwin.render.digest import digest_text
from tests.sync.scenes import script


def brief(clone):
    store = clone.store()
    return digest_text(store.my_brief(), store.clock()).text


def work(clone, message="Fix it", branch="fix"):
    clone.git("switch", "-qC", branch)
    clone.write(f"{branch}.py", f"def fixed():\n    return {message!r}\n")
    return clone.commit(message)


def merge(clone, how, branch="fix"):
    clone.git("switch", "-q", "main")
    clone.write("other.txt", branch)
    clone.commit("Something else")
    if how == "squash":
        clone.git("merge", "-q", "--squash", branch)
        clone.git("commit", "-q", "--no-edit")
    else:
        clone.git(*how.split(), branch)
    clone.git("branch", "-qD", branch)
    return clone.git("rev-parse", "HEAD")


def any_write(clone):
    clone.store().create("unrelated")


WAYS = ["merge --no-edit", "squash", "cherry-pick"]


@pytest.mark.parametrize("how", WAYS)
def test_the_printed_trailer_closes_the_task_once_its_commit_is_on_main(repo, how):
    trailer = repo.store().claim(repo.store().create("t").id).trailer
    commit = work(repo, f"Fix it\n\n{trailer}")
    any_write(repo)
    assert (repo.store().task(1).status, repo.store().task(1).branch) == ("in-progress", "fix")
    tip = merge(repo, how)
    any_write(repo)
    task = repo.store().task(1)
    assert (task.status, task.assignee) == ("done", "ana@example.com")
    assert task.merges == (commit if how.startswith("merge") else tip,)
    repo.store().reopen(1)
    (repo.path / ".git/devtwin/arrivals/trailers.json").unlink()
    any_write(repo)
    assert repo.store().task(1).status == "ready"


def test_a_trailer_as_people_write_it(repo):
    for _ in range(5):
        any_write(repo)
    repo.commit(
        "Fix\r\n\r\ndevtwin-closes: #1, 2 and 3. See 4\r\nNot Devtwin-Closes: 5\nDevtwin-Closes: 99"
    )
    assert "Devtwin-Closes: 4" in repo.run("task", "claim", "--next")
    assert [repo.store().task(n).status for n in (1, 2, 3, 5)] == ["done"] * 3 + ["ready"]


def test_a_trailer_that_is_older_than_the_task_means_another(repo):
    long_ago = {"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"}
    repo.git("commit", "-q", "--allow-empty", "-m", "x\n\nDevtwin-Closes: 1", env=long_ago)
    any_write(repo)
    any_write(repo)
    assert repo.store().task(1).status == "ready"


@pytest.mark.hooks
@pytest.mark.parametrize("has_own_hook", [False, True])
def test_a_push_of_main_closes_nothing_until_the_server_takes_it(team, has_own_hook):
    (ana,) = team.clones(1)
    if has_own_hook:
        script(ana, ".git/hooks/pre-push", 'devtwin pre-push "$@"')
    ana.store().create("t")
    ana.write("new.py", "NEW = 1\n")
    record = ana.store().add_record("It is 1", kind="fact", sources=["new.py"])
    ana.commit("Fix\n\nDevtwin-Closes: 1")

    def logged():
        has_merged = any("merged" in each.what for each in ana.store().history(record.id).items)
        return ana.store().task(1).status, has_merged

    protection = script(team.remote, "hooks/update", '[ "$1" != refs/heads/main ]')
    ana.git("push", "-q", status=1)
    assert logged() == ("ready", False)
    protection.unlink()
    ana.git("push", "-q")
    assert (logged(), team.remote.tip()) == (("done", True), ana.tip())


def test_the_main_branch_of_a_fork_is_not_the_main_line(team):
    (ana,) = team.clones(1)
    ana.store().create("t")
    ana.store().share()
    ana.git("clone", "-q", "--bare", team.remote.path, fork := team.folder / "fork.git")
    ben = team.clone("ben")
    ben.git("remote", "set-url", "origin", fork)
    ben.git("remote", "add", "upstream", team.remote.path)
    assert ben.store().init().joined
    ben.commit("Fix\n\nDevtwin-Closes: 1")
    ben.git("push", "-q")
    ben.store().share()
    assert ben.store().task(1).status == "ready"
    ben.git("push", "-q", "upstream", "main")
    assert ben.store().task(1).status == "done"


def test_a_push_closes_it_for_the_team_and_a_second_clone_does_not_undo_a_reopening(team, pair):
    ana, ben = pair
    task = team.shared_task("t").id
    ana.commit("Fix\n\nDevtwin-Closes: 1")
    any_write(ana)
    assert ana.store().task(task).status == "ready"
    ana.git("push", "-q")
    ben.git("pull", "-q")
    assert ben.store().task(task).status == "done"
    ben.store().reopen(task)
    team.sync_all()
    assert [clone.store().task(task).status for clone in (ana, ben)] == ["ready"] * 2


@pytest.mark.parametrize("how", WAYS)
def test_a_task_in_review_closes_in_a_clone_that_never_had_its_branch(team, pair, how):
    ana, ben = pair
    ana.store().claim(team.shared_task("t").id)
    work(ana)
    ana.store().edit(1, status="review")
    team.sync_all()
    assert "(in review, from ana@example.com on fix)" in brief(ben)
    tip = merge(ana, how)
    team.remote.git("fetch", "-q", ana.path, "main:main")
    ben.git("pull", "-q")
    ben.store().share()
    task = ben.store().task(1)
    assert (task.status, task.assignee, task.merges) == ("done", "ana@example.com", (tip,))


def test_a_branch_with_no_work_or_only_old_work_closes_nothing(repo):
    work(repo)
    repo.git("branch", "-f", "main", "fix")
    for branch in ("fix", "empty"):
        repo.git("switch", "-qC", branch)
        repo.store().edit(repo.store().claim(repo.store().create("t").id).id, status="review")
    any_write(repo)
    assert repo.store().list_tasks(status="review").total == 2


def test_each_task_keeps_its_own_branch(repo):
    for branch in ("one", "two"):
        repo.git("switch", "-qc", branch, "main")
        repo.store().claim(repo.store().create(branch).id)
        work(repo, branch=branch)
    assert [repo.store().edit(n, status="review").branch for n in (1, 2)] == ["one", "two"]


@pytest.mark.parametrize("how", WAYS)
def test_a_task_in_progress_whose_branch_has_merged_is_pointed_out(repo, how):
    repo.git("switch", "-qc", "fix")
    repo.store().claim(repo.store().create("t").id)
    work(repo)
    assert "has merged" not in brief(repo)
    tip = merge(repo, how)
    any_write(repo)
    assert f"fix has merged in {tip[:7]}; if that was all of it: devtwin task close 1" in brief(
        repo
    )


def test_a_task_says_where_the_work_that_unblocked_it_is(repo):
    repo.store().claim(repo.store().create("first").id)
    repo.store().create("second", blocked_by=[1])
    work(repo)
    note = "#2 second\n    builds on work that has not merged: #1 on fix"
    assert note in repo.run("task", "close", 1)
    assert note in brief(repo)
    merge(repo, "squash")
    assert "builds on" not in brief(repo)


def test_other_clones_hear_that_a_worktree_is_gone(team, pair):
    ana, ben = pair
    second = ana.worktree("second")
    second.store().claim(team.shared_task("t").id)
    team.sync_all()
    assert ben.store().task(1).claim.branch == "second"
    ana.git("worktree", "remove", second.path)
    team.sync_all()
    assert ben.store().claim().num == 1


def test_a_trailer_whose_number_two_clones_gave_out_closes_its_authors_task(pair):
    ana, ben = pair
    own = {clone: clone.store().claim(clone.store().create("t").id).id for clone in (ana, ben)}
    ben.store().share()
    ana.store().share()
    ana.commit("Fix\n\nDevtwin-Closes: 1")
    ana.git("push", "-q")
    ben.git("pull", "-q")
    any_write(ben)
    assert [ben.store().task(own[each]).status for each in (ana, ben)] == ["done", "in-progress"]


def test_whoever_logs_a_closing_hears_of_it_too_and_the_log_names_the_commit(repo):
    repo.store().create("t", status="in-progress", assignee="ben")
    repo.run("brief")
    commit = repo.commit("Fix\n\nDevtwin-Closes: 1")
    any_write(repo)
    assert f"#1 t: merged, closed\n    > commit {commit[:12]}" in brief(repo)
    log = repo.run("log", 1)
    assert "handed over" in log
    assert commit[:12] in log


def in_review_and_in_conflict(repo):
    repo.store().claim(repo.store().create("t").id)
    work(repo, "Return a word")
    repo.store().edit(1, status="review")
    repo.git("switch", "-q", "main")
    repo.write("fix.py", "def other():\n    pass\n")
    repo.commit("Return a word count")
    any_write(repo)
    assert "merged" not in brief(repo)
    repo.git("merge", "--squash", "fix", status=1)


def test_a_squash_that_lists_its_commits_closes_the_task_whatever_its_conflicts_did(repo):
    in_review_and_in_conflict(repo)
    repo.write("fix.py", "def both():\n    pass\n")
    repo.git("commit", "-qa", "--no-edit")
    any_write(repo)
    assert repo.store().task(1).merges == (repo.git("rev-parse", "HEAD"),)


@pytest.mark.parametrize("sign", ["its subject", "some lines", "its branch is gone"])
def test_a_squash_that_git_cannot_prove_is_pointed_out_and_closes_nothing(repo, sign):
    in_review_and_in_conflict(repo)
    repo.write("fix.py", f"def {'fixed' if sign == 'some lines' else 'both'}():\n    pass\n")
    tip = repo.commit("Return a word (#7)" if sign == "its subject" else "Merge")
    if sign == "its branch is gone":
        assert "merged" not in brief(repo)
        repo.git("branch", "-qD", "fix")
    any_write(repo)
    assert repo.store().task(1).status == "review"
    note = f"fix may have merged in {tip[:7]}; if that was all of it: devtwin task close 1"
    assert note in brief(repo)
