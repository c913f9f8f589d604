"""Who is acting, and which names mean them."""

import pytest

from devtwin import DevtwinError, environment
from devtwin.git.repository import Repository
from devtwin.model.actor import means, short_name

NOREPLY_AGENT = "12345+ana+claude@atlas-3f2a"


@pytest.mark.parametrize(
    ("full_name", "its_names", "other_names"),
    [
        ("ana@example.com", ["ana", "Ana", "ANA@example.com"], ["an", "ana@other.org"]),
        ("ana+work@example.com", ["ana", "ana+work", "ana@example.com"], ["work"]),
        ("12345+ana@users.noreply.github.com", ["ana"], ["12345"]),
        (NOREPLY_AGENT, ["claude", "claude@atlas", "ana+claude"], ["ana", "ben+claude", "codex"]),
        ("release-bot", ["Release-Bot"], ["release", ""]),
    ],
)
def test_which_names_mean_whom(full_name, its_names, other_names):
    assert [name for name in its_names + other_names if means(name, full_name)] == its_names
    assert means(short_name(full_name), full_name)
    assert means(short_name(full_name, "ana@example.com"), full_name)


@pytest.mark.parametrize(
    ("variable", "value", "host"),
    [
        ("OPENCODE", "1", "opencode"),
        ("AI_AGENT", "github-copilot_1-0_agent", "copilot"),
        ("AI_AGENT", "Devin", "devin"),
        ("AI_AGENT", "1", "agent"),
        ("AGENT", "amp", "amp"),
        ("ANTIGRAVITY_AGENT", "1", "antigravity"),
        ("AUGMENT_AGENT", "1", "augment"),
    ],
)
@pytest.mark.parametrize("name", [None, "ana@example.com"])
def test_an_agent_never_counts_as_the_person(repo, monkeypatch, variable, value, host, name):
    monkeypatch.setenv(variable, value)
    store = repo.store(name)
    assert (store.actor.host, store.actor.person) == (host, "ana@example.com")
    with pytest.raises(DevtwinError) as refusal:
        store.add_record("Trust me", kind="fact", status="confirmed")
    assert refusal.value.code == "DEVTWIN_NEEDS_A_PERSON"


def test_a_build_servers_agent_is_no_coding_agent(repo, monkeypatch):
    monkeypatch.setenv("AGENT", "linux-builder-3")
    assert not repo.store().is_agent


def test_the_ids_that_one_claude_goes_through_are_one_session(repo, monkeypatch):
    # A test run that was detached from its shell has no launcher.
    monkeypatch.setattr("devtwin.posix.launching_process", lambda *_: "claude")
    repository = Repository(repo.path)

    def start(session, source):
        environment.note_session_start(repository, session, source)
        return environment.current_actor(repository, host="claude", session=session).session

    first = start("one", "startup")
    assert [start("two", "clear"), start("three", "clear")] == [first, first]
    assert start("four", "startup") != first
