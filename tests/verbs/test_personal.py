"""Preferences, the profile and policies: in one person's briefs, and nowhere else."""

import json

import pytest

from devtwin import DevtwinError
from devtwin.environment import pilot_path
from devtwin.model.pilot import PolicyFile
from devtwin.verbs.pilot import personal


@pytest.fixture
def policy(tmp_path):
    hub = tmp_path / "hub"
    hub.mkdir()

    def add(name, text, required=False, scope="team"):
        (hub / name).write_bytes(text.encode())
        files = [PolicyFile(name, "hub", name, required)]
        personal.add_scope(pilot_path(), scope, hubs={"hub": str(hub)}, policies=files)
        return hub / name

    return add


def test_settings_come_from_the_pilot_that_is_named_and_never_enter_a_ref(repo, tmp_path):
    pilot = ("--pilot", tmp_path / "mine.json")
    (tmp_path / "style.md").write_bytes(b"\xef\xbb\xbfBe brief.\r\n")
    repo.run("init", "--preference", "tone=laconic", *pilot)
    repo.run("profile", "set", "I keep bees.", *pilot)
    repo.run(
        "scope", "add", "team", f"--hub=h={tmp_path}", "--policy=s=h:style.md:required", *pilot
    )

    brief = repo.json("context", "brief", *pilot)
    assert (brief["preferences"], brief["profile"]) == ({"tone": "laconic"}, "I keep bees.")
    assert [(p["id"], p["required"], p["text"]) for p in brief["policies"]] == [
        ("s", True, "Be brief.\n")
    ]
    assert "> I keep bees." in repo.run("brief", env={"DEVTWIN_PILOT": str(pilot[1])})
    assert repo.json("context", "brief", env={"DEVTWIN_PILOT": ""})["profile"] is None
    stored = repo.call("git", "log", "-p", "refs/devtwin/log").stdout
    assert "Atlas" in stored
    assert not [word for word in ("laconic", "bees", "Be brief", str(tmp_path)) if word in stored]


def test_required_policies_are_charged_first_and_optional_ones_last(repo, policy):
    store = repo.store()
    for number in range(12):
        store.add_record(f"rule {number}", kind="constraint")
    policy("optional", "o")
    policy("required", "r", required=True)
    personal.set_profile(pilot_path(), "a profile takes no item")
    brief = store.context_brief()
    assert ([p["id"] for p in brief.policies], brief.omitted_policy_ids) == (
        ["required"],
        ["optional"],
    )
    assert (len(brief.records), brief.profile) == (11, "a profile takes no item")


def test_the_profile_is_charged_before_records(repo, policy):
    policy("required", "r" * 24_000, required=True)
    personal.set_profile(pilot_path(), "p" * 576)
    empty = repo.store().add_record("no body", kind="fact")
    assert [record.id for record in repo.store().context_brief().records] == [empty.id]


def test_a_required_policy_is_never_left_out_silently(repo, policy):
    path = policy("rules", "r" * 24_577, required=True)
    assert repo.error("context", "brief")["code"] == "DEVTWIN_POLICY_TOO_LARGE"
    path.unlink()
    assert repo.error("context", "brief")["code"] == "DEVTWIN_POLICY_UNREADABLE"


def test_a_lost_optional_policy_is_a_warning(repo, policy):
    policy("tips", "t").unlink()
    brief = repo.store().context_brief()
    assert (brief.warnings, brief.omitted_policy_ids) == (["POLICY_UNREADABLE"], ["tips"])


def test_another_scopes_policies_stay_out(repo, policy):
    policy("secret", "s", scope="client")
    assert repo.store().context_brief().policies == []


def test_a_policy_cannot_leave_its_hub(tmp_path, policy):
    (tmp_path / "outside").write_text("x")
    policy("inside", "x")
    with pytest.raises(DevtwinError, match="outside its hub"):
        personal.add_scope(pilot_path(), "team", policies=[PolicyFile("p", "hub", "../outside")])


def test_a_mistake_in_the_pilot_is_named_and_the_file_is_left_alone(repo, tmp_path):
    pilot, text = tmp_path / "pilot.json", json.dumps({"profile": 3})
    pilot.write_text(text)
    error = repo.error("profile", "set", "new", "--pilot", pilot)
    assert (error["code"], "$.profile" in error["message"]) == ("DEVTWIN_PILOT_INVALID", True)
    assert pilot.read_text() == text
