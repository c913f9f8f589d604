"""Writes from a page that is out of date."""

import pytest

from devtwin import DevtwinError
from devtwin.verbs import guarded_writes


def test_edits_to_different_fields_and_to_one_list_all_survive(ana, ben):
    seen = guarded_writes.task_form(ana.create("Port the tests", body="one\ntwo", tags=["a", "b"]))
    ben.edit(1, body="newer", priority="high", tags=["c"])
    typed = {"title": "Port them", "tags": "b, d"}
    task = guarded_writes.revise_task(ana, "1", seen, typed)
    assert (task.title, task.body, task.priority) == ("Port them", "newer", "high")
    assert task.tags == ("b", "c", "d")


def test_an_edit_to_the_same_field_writes_nothing_until_it_has_seen_the_other(ana, ben):
    seen = guarded_writes.task_form(ana.create("Port the tests"))
    ben.edit(1, title="Ben's")
    typed = seen | {"title": "Ana's", "priority": "low"}
    with pytest.raises(DevtwinError) as refusal:
        guarded_writes.revise_task(ana, "1", seen, typed)
    assert refusal.value.details == {"now": {"title": "Ben's"}}
    assert (ana.task(1).title, ana.task(1).priority) == ("Ben's", "normal")
    assert guarded_writes.revise_task(ana, "1", seen | {"title": "Ben's"}, typed).title == "Ana's"


def test_a_form_sent_untouched_writes_nothing(ana):
    task = ana.create("Colours", body="\x1b[31mred\nblue")
    seen = guarded_writes.task_form(task)
    typed = seen | {"body": seen["body"].replace("\n", "\r\n")}
    assert guarded_writes.revise_task(ana, "1", seen, typed) == task


def test_a_card_that_was_claimed_meanwhile_is_not_moved(ana, ben):
    seen = guarded_writes.checksum(ana.create("Port the tests"))
    ben.claim(1)
    with pytest.raises(DevtwinError, match="the status of #1 changed"):
        guarded_writes.revise_task(ana, "1", {"status": "ready"}, {"status": "backlog"})
    with (
        pytest.raises(DevtwinError, match="#1 changed"),
        guarded_writes.unchanged(ana, "1", seen),
    ):
        ana.release(1, force=True)
    assert ana.task(1).assignee == "ben"


def test_a_record_that_was_disputed_meanwhile_is_not_confirmed(ana, ben):
    record = ana.add_record("Use tabs", kind="decision")
    ben.dispute(record.id, note="we use spaces")
    seen = guarded_writes.checksum(record)
    with (
        pytest.raises(DevtwinError) as refusal,
        guarded_writes.unchanged(ana, record.id, seen),
    ):
        ana.confirm(record.id)
    assert refusal.value.details["shown"] == {"status": "disputed", "note": "we use spaces"}


def test_revalidation_does_not_endorse_a_diff_that_nobody_saw(repo):
    store = repo.store()
    record = store.add_record("Pages hold 50", kind="fact", sources=["src/search.py"])
    repo.replace("src/search.py", "= 50", "= 50  # rows")
    seen = guarded_writes.checksum(store.record(record.id))
    repo.replace("src/search.py", "= 50", "= 500")
    later = repo.store()
    with (
        pytest.raises(DevtwinError, match="what it cites changed"),
        guarded_writes.unchanged(later, record.id, seen),
    ):
        later.revalidate(record.id)
