"""Agents observe and propose. People confirm, and undo what they confirmed."""

import re

import pytest


def id_in(text):
    return re.search(r"rec_\w+", text)[0]


@pytest.fixture
def confirmed(atlas):
    return atlas.store().list_records(status="confirmed").items[0].id[:12]


@pytest.fixture
def observed(atlas):
    return atlas.store().list_records(kind="constraint").items[0].id[:12]


def test_no_argument_makes_a_record_confirmed(agent, observed):
    for spelling in ("confirmed", " Confirmed\n"):
        for more in ({"kind": "fact"}, {"supersedes": [observed]}):
            assert "only a person" in agent.error("add_record", title="x", status=spelling, **more)
    assert agent.error("update_record", record=observed, action="Confirm") == (
        "DEVTWIN_NEEDS_A_PERSON: only a person confirms a record\n"
        f"  the user can run: devtwin record confirm {observed}"
    )
    assert "no argument 'status'" in agent.error(
        "update_record", record=observed, action="revalidate", status="confirmed"
    )
    assert "no argument 'confirm'" in agent.error("update_task", task=1, answer="a", confirm=True)


def test_superseding_a_confirmed_record_is_a_proposal_until_a_person_agrees(
    atlas, agent, confirmed, observed
):
    targets = [observed, confirmed]
    said = agent.call("add_record", title="New", supersedes=targets, status="observed")
    assert "proposed] New\n  cites src/export.py#PUBLIC_FIELDS\n" in said
    assert f"  supersedes {observed}, {confirmed} once a person confirms it" in said
    assert atlas.store().record(confirmed).live
    atlas.store().confirm(id_in(said))
    assert not atlas.store().record(confirmed).live


@pytest.mark.parametrize("disputed_first", [False, True])
def test_a_confirmed_record_is_not_removed_or_renewed_even_after_a_dispute(
    atlas, agent, confirmed, observed, disputed_first
):
    if disputed_first:
        agent.call("update_record", record=confirmed, action="dispute", note="too slow")
        assert "disputed: too slow" in agent.call("brief")
    atlas.replace("src/search.py", "page=0", "page=1")
    assert "If it still holds, the user can run: devtwin" in agent.call("show", id=confirmed)
    assert "proposed]" in agent.call("add_record", title="Client side", supersedes=[confirmed])
    refusals = [
        agent.error("update_record", record=confirmed, action=action, **more)
        for action, more in {"revalidate": {}, "supersede": {"by": observed}, "retire": {}}.items()
    ]
    for refusal in refusals:
        assert refusal.startswith(f"DEVTWIN_NEEDS_A_PERSON: {confirmed} is not yours to")
        atlas.paste(refusal.rpartition("the user can run: ")[2])
    assert atlas.store().record(confirmed).retired


def test_an_agent_withdraws_its_own_proposal_but_does_not_reject_anothers(atlas, agent):
    theirs = atlas.store().add_record("Theirs", kind="fact", status="proposed").id
    own = id_in(agent.call("add_record", title="Mine", kind="fact", status="proposed"))
    assert "someone else's proposal" in agent.error("update_record", record=theirs, action="retire")
    assert "rejected] Mine" in agent.call("update_record", record=own, action="retire")


def test_a_stale_observation_shows_its_diff_and_the_calls_that_repair_it(atlas, agent, observed):
    atlas.replace("src/export.py", '"city"', '"town"')
    shown = agent.call("show", id=observed)
    assert re.search(r'^  \| \+PUBLIC_FIELDS.*"town"', shown, re.MULTILINE)
    agent.follow(shown, "If it still holds")
    assert atlas.store().record(observed).freshness == "current"
    assert "[constraint, observed] TITLE" in agent.follow(shown, "If not")
    assert not atlas.store().record(observed).live


def test_a_near_duplicate_comes_with_the_call_that_replaces_the_older_one(atlas, agent, observed):
    said = agent.call("add_record", title="Exports never hold e-mail addresses", kind="constraint")
    agent.follow(said, "to replace that one")
    assert atlas.store().record(observed).superseded_by[0].startswith(id_in(said))
