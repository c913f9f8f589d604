from devtwin.agents.unpushed import unpushed_commits
from tests.support.agents import wired
from tests.support.world import Clone
from tests.sync.scenes import script


def unpushed(clone):
    return unpushed_commits(clone.store().worktree)


def test_commits_are_unpushed_until_they_are_pushed(pair):
    ana, _ = pair
    ana.commit("fix: fast-forward")
    ana.git("checkout", "-qb", "topic")
    ana.commit()
    assert "Push 2 unpushed commits." in ana.run("brief", "--stop")
    ana.git("push", "-q", "--no-verify", "origin", "topic")
    assert unpushed(ana) == 0


def test_with_no_remote_nothing_is_unpushed(plain_repo):
    assert unpushed(plain_repo) == 0


def test_a_first_commit_for_an_empty_remote_is_unpushed(tmp_path):
    Clone(tmp_path).git("init", "-q", "--bare", "empty.git")
    Clone(tmp_path).git("clone", "-q", "empty.git", "first")
    first = Clone(tmp_path / "first").known_as("ana")
    first.commit()
    assert unpushed(first) == 1


def test_a_shallow_clone_never_calls_a_pushed_branch_unpushed(team):
    ana = team.clone("ana", "--depth=1")
    ana.commit()
    assert unpushed(ana) == 1
    ana.git("checkout", "-qb", "topic")
    ana.git("push", "-q", "origin", "topic")
    assert unpushed(ana) == 0


def test_a_pull_request_or_a_tag_from_the_remote_is_not_unpushed(team):
    ana, ben = team.clone("ana"), team.clone("ben")
    ben.commit("proposed")
    ben.git("push", "-q", "origin", "HEAD:refs/pull/1/head", "HEAD:refs/tags/v1")
    ana.git("fetch", "-q", "origin", "pull/1/head:review")
    ana.git("fetch", "-q")
    ana.git("merge", "-q", "review")
    assert unpushed(ana) == 0
    ana.git("checkout", "-q", "--detach", "review")
    assert unpushed(ana) == 0
    ana.commit("mine")
    assert unpushed(ana) == 1


def test_rebased_commits_are_unpushed_but_a_branch_deleted_after_merging_is_not(team):
    ana, ben = team.clone("ana"), team.clone("ben")
    ben.commit("theirs")
    ben.git("push", "-q")
    ana.write("new.py", "")
    ana.commit("mine")
    ana.git("pull", "-q", "--rebase")
    assert unpushed(ana) == 1
    ana.git("checkout", "-qb", "topic")
    ana.git("push", "-qu", "origin", "topic")
    ana.git("push", "-q", "origin", ":topic")
    assert unpushed(ana) == 0


def test_a_worktree_of_a_bare_clone_never_calls_pushed_work_unpushed(team):
    tree = team.clone("ana", "--bare").worktree("topic")
    tree.commit()
    tree.git("push", "-q", "origin", "topic")
    assert unpushed(tree) == 0


def test_an_agents_push_that_moves_no_ref_here_counts(team):
    (ana,) = team.clones(1)
    agent = wired(ana)

    def after(command):
        ana.commit()
        agent.shell(command, ana.call("sh", "-c", command, status=None).stderr)
        return unpushed(ana)

    assert after(f"git push {team.url} 2>&1") == 0
    assert after("git push --dry-run origin HEAD:refs/for/main") == 1
    assert after(f"git push {team.url}-gone HEAD") == 2
    assert after("cd src && git -C .. push -q origin HEAD~:refs/for/main") == 1
    ana.git("config", "remote.origin.push", "HEAD:refs/for/main")
    assert after("git stash push") == 2
    assert after("git push") == 0


def test_a_pre_push_hook_sees_anyones_push_to_gerrit_and_without_one_doubt_means_pushed(team):
    (ana,) = team.clones(1)
    ana.store().deinit()
    ana.commit("Fix\n\nChange-Id: I0123")
    assert unpushed(ana) == 0
    script(ana, ".git/hooks/pre-push", 'devtwin pre-push "$@"')
    script(team.remote, "hooks/update", '[ "$1" != refs/heads/main ]')
    ana.git("push", "-q", status=1)
    assert unpushed(ana) == 1
    ana.git("push", "-q", "origin", "HEAD:refs/for/main")
    assert unpushed(ana) == 0


def test_a_refusal_takes_back_what_the_pre_push_hook_noted_but_no_earlier_push(team):
    (ana,) = team.clones(1)
    agent, command = wired(ana), "git push origin HEAD:refs/for/main"
    script(ana, ".git/hooks/pre-push", 'devtwin pre-push "$@"')
    script(team.remote, "hooks/update", '[ "$1" = refs/for/open ]')
    agent.shell(command, ana.call(*command.split(), status=1).stderr)
    assert unpushed(ana) == 1
    ana.git("push", "-q", "origin", "HEAD:refs/for/open")
    agent.shell(command, ana.call(*command.split(), status=1).stderr)
    assert unpushed(ana) == 0
