"""Who may not push the board reads it, and hands their writes over."""

import json
import os
import pty

import pytest

from devtwin import DevtwinError
from devtwin.verbs.joining import join
from tests.support.git_server import git_server
from tests.support.world import Clone, Team
from tests.sync.scenes import LOG, assert_sound, blob, creation, entry, folder, script, tree


@pytest.fixture
def server(team):
    team.clones(1)
    team.shared_task("the team's own")
    with git_server(team.folder) as server:
        yield server


def refusal(clone):
    return json.loads(clone.run("sync", "--json", status=1))["error"]


def clone_over_http(team, server, name, repository="atlas.git"):
    Clone(team.folder).git("clone", "-q", f"{server.url}/{repository}", name)
    return Clone(team.folder / name).known_as(name)


@pytest.fixture
def sandbox(team, server):
    server.pushable = "refs/heads/claude/"
    clone = clone_over_http(team, server, "box")
    clone.git("checkout", "-qb", "claude/fix")
    assert join(clone.store(), 60).joined
    clone.store().create("found in the sandbox", body="Line one\n\x1b[2Jline two")
    return clone


def test_a_sandbox_hands_over_on_a_branch_and_a_maintainer_takes_it_in(team, sandbox):
    (ana,) = team.members
    said = sandbox.call("git", "push", "origin", "claude/fix").stderr
    assert ("HTTP 403" in said, "try: devtwin offer" in said) == (True, True)
    command = sandbox.paste(refusal(sandbox)["details"]["remedy"]).splitlines()[-1]
    first = team.remote.git("for-each-ref", "--format=%(objectname)", "refs/heads/claude/dev*")
    sandbox.store().add_record("Exports are CSV", kind="fact", body="Never JSON.")
    assert sandbox.store().offer().writes == 2
    assert team.remote.git("for-each-ref", "--contains", first).count("claude/devtwin-offer-") == 1

    shown = ana.paste(command)
    for text in ("found in the sandbox", "> Line one", "Exports are CSV", "> Never JSON.", "box@"):
        assert text in shown
    assert ("\x1b" in shown, ana.titles()) == (False, ["the team's own"])
    assert "Took in 2 writes" in ana.paste(shown.rpartition("To do so: ")[2])
    ana.git("push")
    sandbox.run("sync")
    assert (sandbox.store().state.unshared, sandbox.store().offer().writes) == (0, 0)
    assert ana.store().accept(dry_run=True).offers == []
    assert_sound(ana, sandbox)


def test_a_contributor_reads_upstream_and_hands_over_only_their_writes_on_a_fork(team, server):
    (ana,) = team.members
    Clone(team.folder).git("clone", "-q", "--bare", "atlas.git", "fork.git")
    server.read_only.add("atlas.git")
    ben = clone_over_http(team, server, "ben", "fork.git")
    ben.git("remote", "add", "upstream", f"{server.url}/atlas.git")
    assert (ben.store().init().joined, ben.titles()) == (True, ["the team's own"])
    ben.store().comment(1, "I can do this")
    ben.git("push")
    fork = Clone(team.folder / "fork.git")
    error = refusal(ben)
    assert ("Permission to it denied." in error["message"], fork.tip()) == (True, "")
    command = ben.paste(error["details"]["remedy"]).splitlines()[-1]
    assert "the team's own" not in fork.git("log", "-p", "--all")

    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n")
    out, _ = ana.start("sh", "-c", command, stdin=terminal).communicate(timeout=60)
    for descriptor in (keyboard, terminal):
        os.close(descriptor)
    assert out.index("> I can do this") < out.index("Take these writes in?") < out.index("Took in")
    ana.store().create("news")
    ana.store().share()
    ben.git("fetch", "upstream")
    assert (ben.store().state.unshared, ben.titles()) == (0, ["news", "the team's own"])


def test_with_no_right_to_push_and_no_fork_the_remedy_is_a_fork_and_no_branch(team, server):
    server.read_only.add("atlas.git")
    ben = clone_over_http(team, server, "ben")
    ben.store().init()
    ben.store().create("kept")
    assert refusal(ben)["details"]["remedy"].startswith("git remote add fork URL")


def test_a_purge_leaves_the_offers_history_and_no_private_record_enters_it(team, sandbox):
    (ana,) = team.members
    sandbox.store().add_record("for my eyes", kind="fact", private=True)
    sandbox.store().offer()
    sandbox.run("purge", "--text", "-", "--yes", stdin="in the sandbox")
    sandbox.store().offer()
    history = team.remote.git("log", "-p", "--branches")
    assert [text in history for text in ("found", "in the sandbox", "eyes")] == [True, False, False]
    ana.store().accept()
    ana.store().share()
    assert (sandbox.store().share().sent, sandbox.titles()) == (0, ana.titles())


def test_only_what_was_shown_is_taken_in_and_only_by_a_person(team, sandbox):
    (ana,) = team.members
    sandbox.store().offer()
    (shown,) = ana.store().accept(dry_run=True).offers
    assert ana.error("accept", "--yes", env={"GEMINI_CLI": "1"})["code"] == "DEVTWIN_NEEDS_A_PERSON"
    sandbox.store().create("slipped in later")
    sandbox.store().offer()
    assert ana.error("accept", "--commit", shown.commit)["code"] == "DEVTWIN_OUTDATED"


def test_an_offer_brings_entries_and_records_and_nothing_else(team, sandbox):
    (ana,) = team.members
    ref, remote = f"refs/heads/{sandbox.store().offer().branch}", team.remote

    def offer_with(changes):
        root = tree(remote, folder(remote, ref) | changes)
        remote.git(
            "update-ref",
            ref,
            remote.known_as("eve").git("commit-tree", root, "-m", "devtwin: offer"),
        )

    more = ("100644", blob(remote, b'{"version":99}'))
    offer_with({"format.json": more, "erased": ("40000", tree(remote, {"all.json": more}))})
    ana.store().accept()
    assert ana.titles() == ["found in the sandbox", "the team's own"]
    assert ("erased" in folder(ana, LOG), ana.store().state.format_version) == (False, 2)

    ((path, data),) = entry(creation("ghp_" + "a1B2" * 9)).items()
    offer_with(
        {"log": ("40000", tree(remote, {path.split("/")[-1]: ("100644", blob(remote, data))}))}
    )
    (passed_over,) = ana.store().accept().offers
    assert ("GitHub token" in passed_over.problem, len(ana.titles())) == (True, 2)


def test_another_projects_offer_and_a_branch_of_code_are_passed_over(team, tmp_path):
    (ana,) = team.clones(1)
    other = Team(tmp_path / "other")
    ben = other.clone("ben")
    ben.git("commit", "-q", "--amend", "-m", "another project")
    ben.store().init()
    ben.store().offer()
    (offer,) = ana.store().accept(remote=str(other.url)).offers
    assert offer.problem == "it is for another project's board"
    assert ana.store().accept(branch="main").offers[0].problem == "it is not an offer"
    with pytest.raises(DevtwinError, match="other than an offer"):
        ben.store().offer(branch="main")
    assert not other.clone("cat").store().init().joined


def test_joining_never_asks_for_a_password(team, server, monkeypatch):
    ben = clone_over_http(team, server, "ben")
    server.need_login.add("atlas.git")
    monkeypatch.setenv("GIT_ASKPASS", str(script(ben, ".git/ask", 'echo >"$0.asked"')))
    assert "could not read Username" in join(ben.store(), 60).problem
    assert not (ben.path / ".git/ask.asked").exists()
