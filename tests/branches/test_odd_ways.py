"""Merges that change the code on its way, and clones that see little of it."""

from datetime import UTC, datetime, timedelta

import pytest
from attrs import evolve

from devtwin.model.basis import Basis, Edit
from devtwin.model.events import RecordRetire, RecordTrack
from tests.support.branching import change, constraint, merge, seen, suggestions, with_code
from tests.support.world import new_repository

STALE = "needs-revalidation"
BEFORE = {"old": "current", "new": "pending", "retired": "current"}
AFTER = {"new": "current"}


@pytest.fixture
def ana(repo):
    return with_code(repo)


def days_from_now(clone, days):
    store = clone.store()
    store.clock = lambda: datetime.now(UTC) + timedelta(days)
    return store


def old_records(clone, source="a.py#limit"):
    return [constraint(clone, title, source).id for title in ("old", "retired")]


def outdate(clone, records, source="a.py#limit"):
    clone.store().supersede("new", targets=records[:1], sources=[source])
    clone.store().retire(records[1])


def fix(clone, **settings):
    records = old_records(clone)
    commit = change(clone, "return 3", "return 4", **{"branch": "fix"} | settings)
    outdate(clone, records)
    return commit


def test_a_change_to_a_constant_in_another_file(ana):
    ana.write("sizes.py", "MOST = 3\n")
    ana.replace(
        "a.py",
        "def limit():\n    return 3",
        "from sizes import MOST\n\n\ndef limit():\n    return MOST",
    )
    ana.commit()
    records = old_records(ana)
    ana.git("checkout", "-q", "-b", "fix")
    ana.write("a_scratch.py", "never = 'committed'\n")
    ana.replace("sizes.py", "3", "4")
    outdate(ana, records)
    ana.git("commit", "-qam", "Raise it")
    ana.git("checkout", "-q", "main")
    assert seen(ana) == BEFORE
    merge(ana, "fix", "squash")
    assert seen(ana) == AFTER


def test_a_formatter_runs_as_the_branch_is_merged(ana):
    fix(ana)
    ana.git("checkout", "-q", "main")
    ana.git("merge", "-q", "--squash", "fix")
    change(ana, "    return 4", "    return (4)  # four")
    assert seen(ana) == AFTER


@pytest.mark.parametrize("source", ["a.py#limit", "a.py:4-5", "a.py"])
def test_a_clone_that_never_had_the_branch_knows_its_lines_after_a_formatter(ana, source):
    records = old_records(ana, source)
    change(ana, "return 3", "return max(4, 'x')", branch="fix")
    outdate(ana, records, source)
    ana.git("checkout", "-q", "main")
    ana.git("branch", "-D", "fix")
    ana.git("reflog", "expire", "--expire=all", "--all")
    ana.git("gc", "-q", "--prune=now")
    change(ana, "    return 3", '  return max(\n    44,\n    "x",\n  )')
    assert seen(ana) == {"old": STALE, "new": "pending", "retired": STALE}
    change(ana, "44", "4")
    assert seen(ana).keys() == {"new"} and seen(ana)["new"] != "pending"
    change(ana, "4,", "5,")
    ana.call("rm", "-r", ".git/devtwin/arrivals")
    assert seen(ana) == {"new": STALE}


def test_main_renames_the_file_before_the_merge(ana):
    fix(ana)
    ana.git("checkout", "-q", "main")
    ana.git("mv", "a.py", "limits.py")
    ana.commit()
    assert seen(ana) == BEFORE
    merge(ana, "fix", "squash")
    assert seen(ana) == AFTER


def test_the_branch_renames_its_new_file_before_the_merge(ana):
    ana.git("checkout", "-q", "-b", "fix")
    ana.write("new.py", "def new():\n    return 1\n")
    ana.commit()
    constraint(ana, "new", "new.py#new")
    ana.git("mv", "new.py", "newer.py")
    ana.commit()
    ana.git("checkout", "-q", "main")
    assert seen(ana) == {"new": "pending"}
    merge(ana, "fix", "squash")
    assert seen(ana) == AFTER


def test_picking_one_commit_brings_only_the_writes_about_it(ana):
    first = fix(ana)
    change(ana, "[1, 2]", "[1]")
    constraint(ana, "later", "a.py#third")
    constraint(ana, "later, about the first", "a.py#limit")
    ana.git("checkout", "-q", "main")
    change(ana, '"a"', '"b"')
    ana.git("cherry-pick", first)
    assert seen(ana) == AFTER | {"later": "pending", "later, about the first": "current"}


def test_work_that_brings_back_old_code_has_not_arrived_with_that_old_code(ana):
    change(ana, "return 3", "return 4")
    change(ana, "return 4", "return 3")
    fix(ana)
    ana.git("checkout", "-q", "main")
    assert seen(ana) == BEFORE


def test_a_conflict_that_is_resolved_in_a_rebase(ana):
    fix(ana)
    ana.git("checkout", "-q", "main")
    change(ana, "return 3", "return 99")
    ana.git("checkout", "-q", "fix")
    ana.git("rebase", "main", status=1)
    ana.git("checkout", "--ours", "a.py")
    change(ana, "return 99", "return 100", commit=False)
    ana.git("add", "a.py")
    ana.git("rebase", "--continue", env={"GIT_EDITOR": "true"})
    assert seen(ana) == {"new": STALE}
    ana.git("checkout", "-q", "main")
    assert seen(ana) == {"old": STALE, "new": "pending", "retired": STALE}
    ana.git("merge", "-q", "fix")
    assert seen(ana) == {"new": STALE}


def test_a_branch_that_is_reset_to_a_main_with_a_rival_change_brings_nothing(ana):
    fix(ana)
    ana.git("checkout", "-q", "main")
    change(ana, "return 3", "return 99")
    ana.git("branch", "-f", "fix", "main")
    ana.store().create("any write logs what has arrived")
    assert seen(ana) == {"old": STALE, "new": "pending", "retired": STALE}


def test_an_agents_worktree_that_is_removed_with_its_uncommitted_work(ana):
    worktree = ana.worktree("fix")
    fix(worktree, branch=None, commit=False)
    assert (seen(ana), suggestions(ana)) == (BEFORE, set())
    ana.git("worktree", "remove", "--force", worktree.path)
    ana.git("branch", "-D", "fix")
    assert (seen(ana), suggestions(ana)) == (BEFORE, {("new", "abandoned")})


@pytest.mark.parametrize("looks_between", [True, False])
def test_the_next_change_is_not_taken_for_work_that_git_restore_discarded(ana, looks_between):
    records = old_records(ana)
    change(ana, "return 3", "return 4", commit=False)
    earlier = days_from_now(ana, -0.001)
    earlier.supersede("new", targets=records[:1], sources=["a.py#limit"])
    earlier.retire(records[1])
    ana.git("restore", "a.py")
    if looks_between:
        assert seen(ana) == BEFORE
    change(ana, "return 3", "return 99", commit=False)
    other_work = {"old": STALE, "new": "pending", "retired": STALE}
    if not looks_between:
        assert seen(ana) == other_work
    ana.commit()
    ana.store().create("any write logs what has arrived")
    assert (seen(ana), suggestions(ana)) == (other_work, {("new", "abandoned")})


def test_work_that_was_squashed_into_another_branch_is_not_abandoned(ana):
    ana.git("branch", "develop")
    fix(ana)
    ana.git("checkout", "-q", "develop")
    merge(ana, "fix", "squash")
    change(ana, "return 4", "return 5")
    ana.git("checkout", "-q", "main")
    ana.git("branch", "-D", "fix")
    assert (seen(ana), suggestions(ana)) == (BEFORE, set())
    ana.git("branch", "-D", "develop")
    assert (seen(ana), suggestions(ana)) == (BEFORE, {("new", "abandoned")})


@pytest.mark.parametrize("sources", [["none"], ["a.py#limit"]])
def test_work_that_may_have_merged_in_an_unseen_form_can_be_taken_in(ana, sources):
    old = constraint(ana, "old", "a.py#limit")
    change(ana, "return 3", "return 4", branch="fix")
    ana.store().supersede("new", targets=[old.id], sources=sources)
    ana.git("checkout", "-q", "main")
    ana.git("branch", "-D", "fix")
    change(ana, "3\n\n\n", "3\n# The line beside it.\n\n")
    assert len(ana.store().context_brief().suggestions[0].remedies) == 1
    change(ana, "return 3", "return 5")
    (offer,) = ana.store().context_brief().suggestions
    ana.paste(offer.remedies[1])
    assert (seen(ana), suggestions(ana)) == (AFTER, set())


def test_a_write_says_whether_it_waits_for_its_branch(ana):
    first, second = old_records(ana)
    ana.git("checkout", "-q", "-b", "fix")
    assert "on every branch at once" in ana.run("record", "retire", first)
    change(ana, "return 3", "return 4")
    assert "get this with the code from fix" in ana.run("record", "retire", second)


def test_an_older_stash_cannot_hold_discarded_work(ana):
    change(ana, '"a"', '"b"', commit=False)
    ana.git("stash", "-q", env={"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"})
    fix(ana, branch=None, commit=False)
    ana.git("restore", "a.py")
    assert suggestions(ana) == {("new", "abandoned")}


@pytest.mark.parametrize("option", ["--depth=1", "--single-branch"])
def test_a_clone_of_one_branch_offers_what_a_full_one_has_logged_as_abandoned(team, option):
    ana = with_code(team.join("ana"))
    ana.git("push", "-q")
    for branch in ("alive", "abandoned"):
        change(ana, "return 3", f"return {branch!r}", branch=branch)
        constraint(ana, branch, "a.py#limit")
        ana.git("push", "-q", "origin", branch)
        ana.git("checkout", "-q", "main")
    ana.git("push", "-q", "origin", ":abandoned")
    ana.git("branch", "-D", "abandoned")
    ana.store().share()
    cloud = team.join("cloud", option)
    assert days_from_now(cloud, 15).context_brief().suggestions == []
    days_from_now(ana, 15).share()
    cloud.store().share()
    offered = days_from_now(cloud, 16).context_brief().suggestions
    assert [(each.title, each.kind) for each in offered] == [("abandoned", "abandoned")]


def test_commits_on_main_that_are_not_pushed_yet(team):
    ana = with_code(team.join("ana"))
    ana.git("push", "-q")
    ben = team.join("ben")
    fix(ana, branch=None)
    change(ben, '"a"', '"b"')
    ben.git("push", "-q")
    team.sync_all()
    assert (seen(ben), suggestions(ben)) == (BEFORE, set())
    ana.git("pull", "-q", "--rebase")
    change(ana, "return 4", "return 5")
    ana.git("push", "-q")
    assert seen(team.join("cat", "--depth", "1")) == {"new": STALE}


def test_a_write_in_a_shallow_clone_of_one_branch(team):
    ana = with_code(team.join("ana"))
    ana.git("push", "-q")
    records = old_records(ana)
    change(ana, "return 3", "return 4", branch="fix")
    ana.git("push", "-q", "origin", "fix")
    cloud = team.join("cloud", "--depth", "1", "--branch", "fix")
    outdate(cloud, records)
    assert seen(cloud) == AFTER
    team.sync_all()
    ana.git("checkout", "-q", "main")
    assert seen(ana) == BEFORE
    change(ana, "return 3", "return 99", branch="rival")
    assert seen(ana) == {"old": STALE, "new": "pending", "retired": STALE}
    ana.git("checkout", "-q", "main")
    merge(ana, "fix", "squash")
    change(ana, "return 4", "return 5")
    assert seen(ana) == {"new": STALE}


def test_a_shallow_clone_that_is_behind_or_on_an_older_branch(team):
    ana = with_code(team.join("ana"))
    ana.git("push", "-q", "origin", "main", "main:release")
    behind = team.join("behind", "--depth", "1")
    fix(ana)
    ana.git("checkout", "-q", "main")
    merge(ana, "fix", "squash")
    ana.git("push", "-q")
    team.sync_all()
    assert seen(behind) == seen(team.join("old", "--depth", "1", "--branch", "release")) == BEFORE


def test_a_shallow_clone_knows_of_a_merge_that_was_reverted_within_the_second(team):
    ana = with_code(team.join("ana"))
    ana.git("push", "-q")
    change(ana, "return 3", "return 4", branch="fix")
    constraint(ana, "new", "a.py#limit")
    ana.git("checkout", "-q", "main")
    merge(ana, "fix", "squash")
    same_second = {"GIT_COMMITTER_DATE": ana.git("log", "-1", "--format=@%ct +0000")}
    ana.git("revert", "--no-edit", "HEAD", env=same_second)
    ana.git("push", "-q")
    team.sync_all()
    assert seen(ana) == seen(team.join("cloud", "--depth", "1")) == {"new": STALE}


def test_history_that_was_rewritten_hides_no_stale_record(ana):
    constraint(ana, "old", "a.py#limit")
    later = {"GIT_COMMITTER_DATE": "@4000000000 +0000"}
    ana.replace("a.py", "return 3", "return 4")
    ana.git("commit", "-qam", "Raise it", env=later)
    quiet = {"FILTER_BRANCH_SQUELCH_WARNING": "1"}
    ana.git("filter-branch", "--msg-filter", "echo rewritten", "main", env=quiet)
    ana.git("reflog", "expire", "--expire=all", "--all")
    assert seen(ana) == {"old": STALE}


def test_sha_256(tmp_path):
    ana = with_code(new_repository(tmp_path / "sha256", "--object-format=sha256"))
    ana.store().init()
    fix(ana)
    ana.git("checkout", "-q", "main")
    assert seen(ana) == BEFORE
    merge(ana, "fix", "squash")
    assert seen(ana) == AFTER


def test_purging_a_word_keeps_what_follows_the_branch(ana):
    old = constraint(ana, "old", "a.py#limit", body="hunter2", status="confirmed")
    change(ana, "return 3", "return 4", branch="fix")
    ana.store().revalidate(old.id)
    ana.run("purge", "--text", "-", "--yes", stdin="hunter2")
    for branch in ("fix", "main"):
        ana.git("checkout", "-q", branch)
        shown = ana.store().record(old.id)
        assert (shown.status, shown.freshness) == ("confirmed", "current")


def test_a_private_record_follows_its_branch_and_is_in_no_brief_for_a_change(ana):
    change(ana, "return 3", "return 4", branch="fix")
    constraint(ana, "mine", "a.py#limit", private=True)
    assert "mine" not in ana.run("brief", "--base", "main", "--format", "markdown")
    ana.git("checkout", "-q", "main")
    assert seen(ana) == {"mine": "pending"}
    merge(ana, "fix", "squash")
    assert seen(ana) == {"mine": "current"}


def test_a_basis_from_anyone_who_can_push_is_only_data(ana, tmp_path):
    source = constraint(ana, "old", "a.py#limit")
    trap = f"--output={tmp_path / 'written'}"
    blob = ana.git("rev-parse", "HEAD:a.py")
    edits = (Edit(trap.replace("/", "_"), ((1, -5, 2**70),), (-1,)), Edit(":(glob)*"), Edit("docs"))
    store = ana.store()
    with store.write() as draft:
        for name, commit in enumerate(("f" * 64, "0" * 40, blob)):
            basis = Basis(
                id=str(name), branch=trap, commit=commit, base=commit, time=0, edits=edits
            )
            draft.add(RecordRetire(id=source.id, basis=basis))
            draft.add(RecordTrack(id=source.id, sighting=evolve(basis, edits=())))
    ana.store().create("a write looks at them too")
    ana.run("check", "--base", "main")
    assert seen(ana) == {"old": "current"}
    assert not (tmp_path / "written").exists()
