"""The board goes only where it belongs, and takes in no other project's."""

import pytest

from devtwin.git.repository import Repository
from devtwin.sync import urls
from tests.support.released import Released
from tests.support.world import Clone, Team
from tests.sync.scenes import assert_sound


@pytest.fixture
def ana(team):
    (ana,) = team.clones(1)
    ana.store().create("ours")
    return ana


@pytest.fixture
def elsewhere(team):
    Clone(team.folder).git("clone", "-q", "--bare", "atlas.git", "elsewhere.git")
    return Clone(team.folder / "elsewhere.git")


@pytest.fixture
def other(tmp_path):
    """Another project, whose repository has the same name."""
    other = Team(tmp_path / "other")
    clone = other.clone("eve")
    clone.git("commit", "-q", "--amend", "-m", "another start")
    clone.git("push", "-qf")
    other.eve = clone
    return other


def with_board(other, version="current"):
    eve = other.eve if version == "current" else Released(other.eve.path)
    for command in (["init"], ["task", "add", "theirs"], ["sync"]):
        eve.run(*command)
    return other.url


@pytest.mark.parametrize(
    "setting",
    [
        "remote set-url --push origin {fork}",
        "remote set-url --add origin {fork}",
        "config url.{fork}.pushInsteadOf file://{team}",
    ],
)
def test_the_board_goes_only_where_it_is_fetched_from(team, ana, elsewhere, setting):
    ana.git(*setting.format(fork=elsewhere.path, team=team.url).split())
    head = ana.commit()
    ana.git("push")
    assert (team.remote.tip(), elsewhere.git("rev-parse", "main")) == (ana.tip(), head)
    ben = team.join("ben")
    ana.store().claim(1, sync=True)
    assert "is claimed by" in ben.call("devtwin", "task", "claim", "1", "--sync", status=1).stderr
    assert elsewhere.tip() == ""


def test_a_new_url_gets_nothing_until_a_person_says_so(team, ana, elsewhere):
    ana.git("remote", "set-url", "origin", elsewhere.path)
    assert "devtwin sync --accept-url" in ana.call("git", "push").stderr
    assert "devtwin sync --accept-url" in ana.run("init")
    assert not ana.store().doctor(fix=True).healthy
    assert ana.error("task", "claim", "1", "--sync")["code"] == "DEVTWIN_NEW_URL"
    error = ana.error("sync", "--accept-url", env={"GEMINI_CLI": "1"})
    assert (error["code"], elsewhere.tip()) == ("DEVTWIN_NEEDS_A_PERSON", "")
    assert "readable by all" in ana.paste(ana.error("sync")["details"]["remedy"])
    ana.store().create("later")
    ana.git("push")
    assert elsewhere.tip() == ana.tip()


def test_a_url_that_holds_the_board_needs_no_step(team, ana):
    team.url.rename(moved := team.folder / "moved.git")
    ana.git("remote", "set-url", "origin", moved)
    ana.git("push")
    assert Clone(moved).tip() == ana.tip()


def test_a_clone_of_the_first_release_keeps_its_url_and_is_held_to_it(team, elsewhere):
    ana = team.clone("ana")
    for command in (["init"], ["sync"], ["task", "add", "ours"]):
        Released(ana.path).run(*command)
    ana.git("remote", "set-url", "origin", elsewhere.path)
    assert [ana.error("sync")["code"] for _ in range(2)] == ["DEVTWIN_NEW_URL"] * 2
    ana.git("remote", "set-url", "origin", team.url)
    ana.git("push")
    assert (team.remote.tip(), elsewhere.tip()) == (ana.tip(), "")


@pytest.mark.parametrize("version", ["current", "released"])
def test_a_fetch_from_another_project_merges_nothing_either_way(team, ana, other, version):
    ana.git("remote", "set-url", "origin", with_board(other, version))
    theirs = other.remote.tip()
    assert ana.error("sync")["code"] == "DEVTWIN_FOREIGN_BOARD"
    ana.git("fetch")
    ana.store().create("meanwhile")
    ana.store().doctor(fix=True)
    ana.git("remote", "set-url", "origin", team.url)
    assert ana.titles() == ["meanwhile", "ours"]
    ana.git("push", "origin", "main:side")
    assert (team.join("ben").titles(), other.remote.tip()) == (["meanwhile", "ours"], theirs)


def test_a_board_pushed_over_ours_is_merged_only_on_request(team, ana, other):
    with_board(other)
    other.eve.git("push", "-f", team.url, "refs/devtwin/log")
    ana.paste(ana.error("sync")["details"]["remedy"])
    assert (ana.titles(), team.remote.tip()) == (["ours", "theirs"], ana.tip())


@pytest.mark.parametrize("options", [[], ["--depth=1"]])
def test_two_inits_make_one_board_with_plain_git(team, options):
    first = team.clone("first")
    first.commit("so that a shallow clone lacks the first commit")
    first.git("push")
    ana, ben = team.clone("ana"), team.clone("ben", *options)
    for clone in (ana, ben):
        clone.store().init()
        clone.store().create(clone.path.name)
    ana.git("push")
    ben.git("pull")
    assert ben.titles() == ["ana", "ben"]
    ben.git("push")
    ana.git("pull")
    assert_sound(ana, ben)


@pytest.mark.parametrize("then", ["current", "released"])
def test_a_board_begun_by_the_first_release_meets_another_init(team, then):
    ana, ben = team.clone("ana"), team.clone("ben")
    Released(ana.path).run("init")
    (ben if then == "current" else Released(ben.path)).run("init")
    Released(ana.path).run("sync")
    for clone in (ben, ana):
        clone.store().share()
    assert_sound(ana, ben)


def test_an_init_from_before_there_was_a_remote_meets_the_teams_board(team, ana):
    ben = team.clone("ben")
    ben.git("remote", "remove", "origin")
    ben.store().init()
    ben.git("remote", "add", "origin", team.url)
    ben.store().share()
    team.sync_all()
    ben.store().share()
    assert_sound(ana, ben)


def test_spellings_of_one_repository_are_one_place(plain_repo):
    def places(*typed):
        return {urls.place(repository, url) for url in typed}

    repository = Repository(plain_repo.path)
    assert places(
        "https://ana:pw@Forge.example/acme/shop.git/",
        "git@forge.example:acme/shop",
        "ssh://git@forge.example:2222/acme/shop.git",
    ) == {"forge.example/acme/shop"}
    assert len(places("http://host:3000/a", "http://host:3001/a", "http://host:3000/b")) == 3
    assert len(places(f"file://{plain_repo.path.parent}/a%20b", "../a b/.git")) == 1


def test_a_worktree_of_a_bare_clone_pulls_and_pushes_as_before(team, ana):
    Clone(team.folder).git("clone", "-q", "--bare", "atlas.git", "bare.git")
    Clone(team.folder / "bare.git").git("worktree", "add", "-q", "../work", "main")
    work = Clone(team.folder / "work").known_as("ben")
    assert "only `devtwin sync` brings" in work.run("init")
    work.run("brief")
    head = ana.commit()
    ana.git("push")
    work.git("pull")
    assert work.git("rev-parse", "HEAD") == head
    work.commit()
    work.git("push", "origin", "main")
    work.git("config", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*")
    work.run("brief")
    work.git("fetch")
    assert (work.titles(), work.store().doctor().healthy) == (["ours"], True)


def test_a_lost_refspec_is_put_back_and_the_brief_says_that_news_was_missed(team, ana):
    ben = team.join("ben")
    ben.git("remote", "set-branches", "origin", "*")
    ana.git("push")
    ben.git("pull")
    assert "may be behind" in ben.run("brief")
    ben.git("pull")
    brief = ben.run("brief")
    assert ("ours" in brief, "may be behind" in brief) == (True, False)


@pytest.fixture
def mirror(team, ana):
    Clone(team.folder).git("clone", "-q", "--mirror", "atlas.git", "mirror.git")
    Clone(team.folder / "mirror.git").git("worktree", "add", "-q", "--detach", "../work")
    work = Clone(team.folder / "work").known_as("ben")
    work.store().init()
    return work


def test_a_mirror_clone_fetches_after_its_own_push(ana, mirror):
    mirror.git("push")
    ana.git("push")
    mirror.git("fetch")
    assert (mirror.titles(), mirror.store().doctor().healthy) == (["ours"], True)


def test_a_mirror_clone_drops_another_projects_board_that_a_fetch_put_in_its_place(mirror, other):
    mirror.store().create("mine")
    mirror.git("remote", "set-url", "origin", with_board(other))
    mirror.git("fetch")
    assert mirror.titles() == ["mine"]
