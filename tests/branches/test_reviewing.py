"""`check --base` and `brief --base`, by hand, in CI and before a commit."""

import pytest

from devtwin.model.ids import short
from tests.support.branching import change, constraint, merge, with_code


@pytest.fixture
def ana(repo):
    return with_code(repo)


def writes(result):
    return sorted((each.record.title, each.action, each.author) for each in result.writes)


def test_one_branchs_revalidation_neither_clears_another_nor_fails_main(ana):
    record = constraint(ana, "The limit is 3", "a.py#limit", status="confirmed")
    change(ana, "return 3", "return 99", branch="pr2")
    ana.git("checkout", "-q", "main")
    change(ana, "limit():", "limit() -> int:", branch="pr1")
    ana.store().revalidate(record.id)
    assert ana.store().record(record.id).status == "confirmed"
    assert "revalidated by ana@example.com" in ana.run("check", "--base", "main")
    ana.git("checkout", "-q", "pr2")
    assert "revalidated" not in ana.run("check", "--base", "main", status=1)
    ana.git("checkout", "-q", "main")
    ana.run("check")


def test_every_write_of_the_branch_is_listed_also_after_a_rebase_and_detached(ana):
    old = {t: constraint(ana, t, "a.py#limit").id for t in ("renewed", "replaced")}
    early = constraint(ana, "retired before its code changed", "a.py#limit")
    ana.git("checkout", "-q", "-b", "topic")
    bot = ana.store("bot")
    bot.retire(early.id)
    change(ana, "return 3", "return 4")
    bot.revalidate(old["renewed"])
    bot.supersede("replacement", targets=[old["replaced"]], sources=["a.py#limit"])
    bot.add_record("about nothing", kind="fact")
    ana.git("checkout", "-q", "main")
    change(ana, '"a"', '"b"')
    constraint(ana, "written on main", "a.py#other")
    expected = [
        ("about nothing", "added", "bot"),
        ("renewed", "revalidated", "bot"),
        ("replaced", "superseded", "bot"),
        ("replacement", "added", "bot"),
        ("retired before its code changed", "retired", "bot"),
    ]
    for step in (["checkout", "-q", "topic"], ["rebase", "-q", "main"], ["checkout", "--detach"]):
        ana.git(*step)
        assert writes(ana.store().check(base="main")) == expected
    annotations = ana.run("check", "--base", "main", "--format", "github")
    assert f"::warning file=a.py,title=Record {short(old['renewed'])} revalidated::" in annotations

    ana.git("checkout", "-q", "main")
    merge(ana, "topic", "squash")
    change(ana, "[1, 2]", "[1]", branch="next")
    assert writes(ana.store().check(base="main")) == []


def test_a_brief_for_a_change(ana):
    constraint(ana, "Broken by it", "a.py#limit")
    constraint(ana, "Beside it @everyone `x`", "a.py#third", body="```\n<b>why</b>")
    constraint(ana, "Elsewhere", "src/search.py")
    ana.store().add_record("A mere fact", kind="fact", sources=["a.py#third"])
    change(ana, "return 3", "return 4", branch="topic")
    constraint(ana, "New", "a.py#limit")

    brief = ana.json("brief", "--base", "main")
    assert [each["title"] for each in brief["stale"]] == ["Broken by it"]
    assert {each["title"][:6] for each in brief["records"]} == {"Broken", "Beside", "New"}
    assert [(each["record"]["title"], each["action"]) for each in brief["writes"]] == [
        ("New", "added")
    ]
    assert "Made stale by this branch" in ana.run("brief", "--base", "main")
    markdown = ana.run("brief", "--base", "main", "--format", "markdown")
    assert "- `` Beside it @everyone `x` `` (constraint, observed;" in markdown
    assert "  ````text\n  ```\n  <b>why</b>\n  ````" in markdown
    assert "`added by ana@example.com`" in markdown


def test_merging_main_in_is_not_blamed_for_what_main_changed(ana):
    constraint(ana, "main breaks it", "a.py#limit")
    constraint(ana, "the resolution breaks it", "a.py#other")
    change(ana, "[1, 2]", "[1]", branch="topic")
    ana.git("checkout", "-q", "main")
    change(ana, "return 3", "return 4")
    ana.git("checkout", "-q", "topic")
    ana.git("merge", "-q", "--no-commit", "main")

    def blamed():
        return [[r.title for r in ana.store().check(base=base).items] for base in ("HEAD", "main")]

    assert blamed() == [[], []]
    ana.replace("a.py", '"a"', '"b"')
    assert blamed() == [["the resolution breaks it"]] * 2
    ana.commit()
    assert blamed() == [[], ["the resolution breaks it"]]


def test_as_a_pre_commit_hook_it_lets_a_teammate_without_a_board_commit(team):
    constraint(team.join("ana"), "Pages hold 50", "src/search.py#PAGE_SIZE")
    team.sync_all()
    ben = team.clone("ben")
    ben.write(".git/hooks/pre-commit", "#!/bin/sh\ndevtwin check --base main\n").chmod(0o755)
    change(ben, "50", "25", path="src/search.py")
    ben.run("check", "--base", "HEAD")
    assert ben.git("for-each-ref", "refs/devtwin*") == ""


@pytest.mark.parametrize("fetch_line", [False, True])
def test_check_finds_a_board_that_has_moved_to_a_branch(team, fetch_line):
    ana = team.join("ana")
    ana.git("config", "devtwin.remoteRef", "refs/heads/devtwin")
    ana.store().share()
    constraint(ana, "Pages hold 50", "src/search.py#PAGE_SIZE")
    ana.store().share()
    change(ana, "50", "25", path="src/search.py")
    ana.git("push", "-q")
    ci = team.clone("ci", "--depth", "1")
    if fetch_line:
        ci.git("fetch", "-q", "origin", "refs/devtwin/log:refs/devtwin/log")
    before = team.remote.git("for-each-ref")
    assert "Pages hold 50" in ci.run("check", status=1)
    assert team.remote.git("for-each-ref") == before
    assert "devtwin" not in ci.git("config", "--get-all", "remote.origin.fetch")


def test_a_shallow_checkout_that_lacks_the_base_is_told_how_to_get_it(team):
    ana = with_code(team.join("ana"))
    ana.git("push", "-q", "origin", "main", "main:release")
    ci = team.join("ci", "--depth", "1")
    said = ci.call("devtwin", "check", "--base", "origin/release", status=1).stderr
    ci.paste(said.rpartition("try: ")[2])
    assert "No record went stale" in ci.run("check", "--base", "origin/release")


def test_check_does_not_pass_in_ci_where_there_is_no_board(team):
    assert team.clone("ci").error("check")["code"] == "DEVTWIN_PROJECT_UNBOUND"
