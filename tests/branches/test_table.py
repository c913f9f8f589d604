"""Each write that a branch can make to a record: there, elsewhere, merged and abandoned."""

import pytest

from tests.support.branching import KINDS, change, constraint, merge, seen, suggestions, with_code

STALE = "needs-revalidation"
# A squash keeps least of a branch. The others take their turn in the longer scenes under stress.
SQUASH_FIRST = [k if k == "squash" else pytest.param(k, marks=pytest.mark.stress) for k in KINDS]
ON_THE_BRANCH = {
    "added": "current",
    "about main's code": "current",
    "about nothing": "current",
    "revalidated": "current",
    "successor": "current",
    "bare successor": "current",
}
ON_MAIN = {
    "added": "pending",
    "about main's code": "current",
    "about nothing": "current",
    "revalidated": "current",
    "superseded": "current",
    "successor": "pending",
    "superseded too": "current",
    "bare successor": "pending",
    "retired": "current",
}


def write_everything(clone, *, commit=True, branch="fix"):
    """Four records on main, and a branch that changes their code and makes every kind of write."""
    old = {
        title: constraint(clone, title, "a.py#limit").id
        for title in ("revalidated", "superseded", "superseded too", "retired")
    }
    change(clone, "return 3", "return 4", branch=branch, commit=commit)
    store = clone.store()
    constraint(clone, "added", "a.py#limit")
    constraint(clone, "about main's code", "a.py#third")
    constraint(clone, "about nothing")
    store.revalidate(old["revalidated"])
    store.supersede("successor", targets=[old["superseded"]], sources=["a.py#limit"])
    store.supersede("bare successor", targets=[old["superseded too"]], sources=["none"])
    store.retire(old["retired"])
    return old


def gone_stale(labels):
    return labels | dict.fromkeys({"added", "revalidated", "successor"} & labels.keys(), STALE)


@pytest.fixture
def ana(repo):
    return with_code(repo)


def test_on_the_branch_on_main_and_on_another_branch(ana):
    write_everything(ana)
    assert seen(ana) == ON_THE_BRANCH
    ana.git("checkout", "-q", "main")
    assert seen(ana) == ON_MAIN
    assert ana.store().check().items == []

    change(ana, "return 3", "return 99", branch="rival")
    broken = {"revalidated", "superseded", "superseded too", "retired"}
    assert seen(ana) == ON_MAIN | dict.fromkeys(broken, STALE)
    assert {each.title for each in ana.store().check(base="main").items} == broken


@pytest.mark.parametrize("kind", KINDS)
def test_after_a_merge_with_edits_around_it(ana, kind):
    write_everything(ana)
    ana.git("checkout", "-q", "main")
    change(ana, '"a"', '"b"')
    assert seen(ana) == ON_MAIN
    merge(ana, "fix", kind)
    ana.git("branch", "-D", "fix")
    assert seen(ana) == ON_THE_BRANCH
    change(ana, "return 4", "return 5")
    assert seen(ana) == gone_stale(ON_THE_BRANCH)
    # The same without what earlier commands have kept.
    ana.call("rm", "-r", ".git/devtwin/arrivals")
    assert seen(ana) == gone_stale(ON_THE_BRANCH)


@pytest.mark.parametrize("kind", SQUASH_FIRST)
def test_code_that_was_edited_again_before_the_merge(ana, kind):
    write_everything(ana)
    ana.replace("a.py", "return 4", "return 5")
    ana.git("commit", "-qa", "--amend", "--no-edit")
    assert seen(ana) == gone_stale(ON_THE_BRANCH)
    ana.git("checkout", "-q", "main")
    assert seen(ana) == ON_MAIN
    merge(ana, "fix", kind)
    ana.git("branch", "-D", "fix")
    assert seen(ana) == gone_stale(ON_THE_BRANCH)


def test_an_abandoned_branch_leaves_main_as_it_was_and_its_records_are_offered(ana):
    write_everything(ana)
    ana.git("checkout", "-q", "main")
    assert suggestions(ana) == set()
    ana.git("branch", "-D", "fix")
    assert seen(ana) == ON_MAIN
    left = {"added", "successor", "bare successor"}
    assert suggestions(ana) == {(title, "abandoned") for title in left}
    for suggestion in ana.store().context_brief().suggestions:
        ana.paste(suggestion.remedies[0])
    assert seen(ana) == {title: label for title, label in ON_MAIN.items() if title not in left}
    assert suggestions(ana) == set()


@pytest.mark.parametrize("branch", [None, "fix"])
def test_uncommitted_work_is_followed_into_the_branch_that_gets_it(ana, branch):
    write_everything(ana, commit=False, branch=branch)
    assert seen(ana) == ON_THE_BRANCH
    assert seen(ana.worktree("clean")) == ON_MAIN
    ana.replace("a.py", "return 4", "return 5")
    assert seen(ana) == gone_stale(ON_THE_BRANCH)
    ana.git("checkout", "-q", "-b", "later")
    ana.commit()
    assert seen(ana) == gone_stale(ON_THE_BRANCH)
    ana.git("checkout", "-q", "main")
    assert (seen(ana), suggestions(ana)) == (ON_MAIN, set())
    merge(ana, "later", "squash")
    assert seen(ana) == gone_stale(ON_THE_BRANCH)


def test_uncommitted_work_that_is_stashed_and_then_dropped(ana):
    write_everything(ana, commit=False, branch=None)
    ana.git("stash", "-q")
    assert (seen(ana), suggestions(ana)) == (ON_MAIN, set())
    ana.git("stash", "pop", "-q")
    assert seen(ana) == ON_THE_BRANCH
    ana.git("reset", "-q", "--hard")
    assert (seen(ana), len(suggestions(ana))) == (ON_MAIN, 3)
    change(ana, "return 3", "return 99")
    assert (seen(ana)["superseded"], seen(ana)["successor"]) == (STALE, "pending")


def test_stacked_branches_and_a_detached_head(ana):
    write_everything(ana)
    change(ana, '"a"', '"b"', branch="upper")
    constraint(ana, "upper", "a.py#other")
    constraint(ana, "about the lower", "a.py#limit")
    ana.git("checkout", "-q", "--detach", "fix")
    assert seen(ana) == ON_THE_BRANCH | {"upper": "pending", "about the lower": "current"}
    ana.git("checkout", "-q", "main")
    merge(ana, "fix", "squash")
    assert seen(ana) == ON_THE_BRANCH | {"upper": "pending", "about the lower": "current"}


def test_a_release_branch_keeps_what_is_true_of_its_own_code(ana):
    ana.git("branch", "release")
    write_everything(ana, branch=None)
    fix = ana.git("rev-parse", "HEAD")
    ana.git("checkout", "-q", "release")
    change(ana, '"a"', '"b"')
    assert seen(ana) == ON_MAIN
    change(ana, "return 3", "return 99", commit=False)
    assert (seen(ana)["retired"], seen(ana)["superseded too"]) == (STALE, STALE)
    ana.git("reset", "-q", "--hard")
    ana.git("cherry-pick", fix)
    assert seen(ana) == ON_THE_BRANCH


@pytest.mark.parametrize("kind", SQUASH_FIRST)
def test_a_merge_on_the_server_seen_by_full_shallow_and_behind_clones(team, kind):
    ana = with_code(team.join("ana"))
    ana.git("push", "-q")
    ben, server = team.join("ben"), team.clone("server")
    write_everything(ana)
    change(ana, "return 4", "return 5")
    ana.git("push", "-q", "origin", "fix")
    ben.store().share()
    assert (seen(ben), suggestions(ben)) == (ON_MAIN, set())

    server.git("fetch", "-q")
    merge(server, "origin/fix", kind)
    server.git("push", "-q", "origin", "main", ":fix")
    assert seen(team.join("cat", "--depth", "1")) == gone_stale(ON_THE_BRANCH)
    change(server, "return 5", "return 6")
    server.git("push", "-q")
    ben.git("fetch", "-q", "--prune")
    assert (seen(ben), suggestions(ben)) == (ON_MAIN, set())
    ben.git("merge", "-q")
    assert seen(ben) == gone_stale(ON_THE_BRANCH)
    ben.store().share()
    assert seen(team.join("dan", "--depth", "1")) == gone_stale(ON_THE_BRANCH)


def test_after_a_sync_without_a_pull(team):
    ana = with_code(team.join("ana"))
    ana.git("push", "-q")
    ben = team.join("ben")
    before = {t: constraint(ana, t, "a.py#limit").id for t in ("kept", "replaced", "ended")}
    change(ana, "return 3", "return 4")
    ana.write("b.py", "NEW = 1\n")
    ana.commit()
    ana.git("push", "-q")
    store = ana.store()
    store.revalidate(before["kept"])
    store.supersede("replacement", targets=[before["replaced"]])
    store.retire(before["ended"])
    new = constraint(ana, "new", "b.py")
    team.sync_all()

    waiting = {"new": "pending", "replacement": "pending"}
    assert seen(ben) == dict.fromkeys(before, "current") | waiting
    assert ben.error("record", "revalidate", new.id)["code"] == "DEVTWIN_PENDING"
    assert "2 records about code that is not here: from the main line" in ben.run("brief")
    ben.git("pull", "-q")
    assert seen(ben) == dict.fromkeys(["kept", "replacement", "new"], "current")


def test_a_stack_that_is_squashed_from_its_top_brings_the_lower_branchs_writes(ana):
    write_everything(ana)
    change(ana, "return 4", "return 5", branch="upper")
    ana.git("checkout", "-q", "main")
    assert seen(ana) == ON_MAIN
    merge(ana, "upper", "squash")
    assert seen(ana) == gone_stale(ON_THE_BRANCH)


def test_a_main_line_that_is_amended_keeps_its_writes_and_one_that_is_reset_loses_them(ana):
    write_everything(ana, branch=None)
    ana.git("reset", "-q", "--hard", "HEAD~")
    assert (seen(ana), len(suggestions(ana))) == (ON_MAIN, 3)
    ana.git("reset", "-q", "--hard", "HEAD@{1}")
    ana.replace("a.py", "return 4", "return 5")
    ana.git("commit", "-qa", "--amend", "--no-edit")
    assert (seen(ana), suggestions(ana)) == (gone_stale(ON_THE_BRANCH), set())


def test_a_branch_name_that_is_used_again_inherits_nothing(ana):
    write_everything(ana)
    ana.git("checkout", "-q", "main")
    ana.git("branch", "-D", "fix")
    change(ana, "return 3", "return 99", branch="fix")
    assert (seen(ana)["successor"], seen(ana)["retired"]) == ("pending", STALE)


@pytest.mark.parametrize("source", ["a.py", "a.py:4-5", "docs"])
def test_other_kinds_of_source_cross_a_squash_that_has_other_edits_too(ana, source):
    path = "docs/a.py" if source == "docs" else "a.py"
    ana.write(path, ana.read("a.py"))
    ana.commit()
    old = constraint(ana, "old", source)
    change(ana, "return 3", "return 4", branch="fix", path=path)
    ana.store().supersede("new", targets=[old.id], sources=[source])
    ana.git("checkout", "-q", "main")
    assert seen(ana) == {"old": "current", "new": "pending"}
    change(ana, "[1, 2]", "[1]", path=path)
    assert seen(ana)["new"] == "pending"
    merge(ana, "fix", "squash")
    assert seen(ana) == {"new": "current" if ":" in source else STALE}


def test_retiring_a_record_whose_file_the_branch_deletes(ana):
    record = constraint(ana, "about a", "a.py#limit")
    ana.git("checkout", "-q", "-b", "fix")
    ana.git("rm", "-q", "a.py")
    ana.commit()
    ana.store().retire(record.id)
    ana.git("checkout", "-q", "main")
    assert seen(ana) == {"about a": "current"}
    merge(ana, "fix", "squash")
    assert seen(ana) == {}


def test_the_main_line_can_be_named(ana):
    ana.git("checkout", "-q", "-b", "develop")
    ana.git("config", "devtwin.main", "develop")
    write_everything(ana)
    ana.git("checkout", "-q", "develop")
    merge(ana, "fix", "squash")
    ana.store().create("any write logs it")
    ana.git("checkout", "-q", "main")
    assert ana.store().context_brief().pending_by_branch == {"the main line": 3}
