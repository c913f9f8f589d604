import json

import pytest

from devtwin.model.errors import DevtwinError
from tests.support.importing import EXAMPLES, TOKEN, beads, bring, counts, edge, failures, issue


def test_an_issue_arrives_with_every_field_and_its_own_dates(repo):
    done = bring(repo, "beads", EXAMPLES)
    store = repo.store()
    task = store.task("AT-1.1")

    assert counts(done) == {"created": 5, "skipped": 2}
    assert (task.title, task.status, task.priority) == (
        "Write the CSV header",
        "in-progress",
        "critical",
    )
    assert (task.tags, task.assignee, task.author) == (("csv", "export"), "raj", "mia")
    assert task.created_at == "2026-03-01T09:30:00.123456Z"
    assert task.updated_at == "2026-03-04T10:00:00.000000Z"
    assert task.parent == store.task("at-1").id
    assert task.body == (
        "One row, in the order of the table.\n\n## Design\n\nUse the csv module.\n\n"
        "## Acceptance criteria\n\nOpens in Excel.\n\n## Notes\n\nMind the café’s name."
    )
    assert [(c.author, c.created_at[:10], c.text) for c in task.comments] == [
        ("raj", "2026-03-03", "Started on this.")
    ]
    assert store.task("at-2").blocked_by == (task.id,)
    assert store.task("at-2").body == "## Details\n\n- Related: at-3"
    (memory,) = store.list_records(kind="fact").items
    assert memory.title == "excel-needs-a-bom"


def test_only_what_beads_would_offer_is_ready(repo):
    statuses = "open in_progress hooked blocked deferred pinned closed triage".split()
    done = beads(
        repo,
        *(issue(f"s-{each}", each, status=each) for each in statuses),
        issue("x-1", "later", defer_until="2999-01-01T00:00:00Z"),
        issue("x-2", "due again", defer_until="2001-01-01T00:00:00Z"),
        issue("x-3", "waits", dependencies=[edge("x-4", "waits-for")]),
        issue("x-4", "only related", dependencies=[edge("s-open", "discovered-from")]),
    )
    store = repo.store()

    assert {task.title for task in store.ready().items} == {"open", "due again", "only related"}
    assert [store.task(f"s-{each}").status for each in statuses] == (
        "ready in-progress in-progress backlog backlog backlog done backlog".split()
    )
    assert done.notes == [
        "issues.jsonl:8: the status 'triage' is unknown; such tasks are in the backlog, "
        "with it as a tag"
    ]


def test_bad_lines_are_named_and_the_rest_comes_in(repo):
    done = beads(
        repo,
        issue("a-1", dependencies=[edge("a-3")]),
        '{"id": "a-2", "title": "cut',
        issue("a-3", notes=f"use {TOKEN}"),
        issue("a-4", description="x" * 300_000),
        "<<<<<<< HEAD",
        issue("a-5", labels="urgent"),
        issue("a-6", comments=[{"text": "fine"}, {"text": TOKEN}]),
        '{"id": "a-7", "title": "half a pair \\ud83d"}',
        "[" * 100_000,
        issue("a-8", dependencies=[edge("a-4")]),
    )

    assert [(place, reason[:34]) for place, reason in failures(done)] == [
        ("issues.jsonl:2", "not valid JSON (Invalid control ch"),
        ("issues.jsonl:3", "the text holds what looks like a G"),
        ("issues.jsonl:4", "the text has 300,000 bytes and the"),
        ("issues.jsonl:5", "it marks a merge conflict; resolve"),
        ("issues.jsonl:6", "the field labels is not a list of "),
        ("issues.jsonl:7", "comment 2: the text holds what loo"),
        ("issues.jsonl:8", "the text is not valid UTF-8; conve"),
        ("issues.jsonl:9", "the JSON is nested too deeply"),
    ]
    assert [(t.num, t.title) for t in repo.store().ready().items] == [
        (1, "about a-1"),
        (2, "about a-8"),
    ]
    assert [(link.name, link.target) for link in done.broken_links] == [
        ("a-1", "a-3"),
        ("a-8", "a-4"),
    ]


def test_a_link_comes_in_once_its_target_does(repo):
    waiting = issue("a-1", dependencies=[edge("a-2")])
    beads(repo, waiting, issue("a-2", notes=TOKEN))
    done = beads(repo, waiting, issue("a-2"))

    assert counts(done) == {"created": 1, "updated": 1}
    assert repo.store().task("a-1").waiting_for == ("#2",)


def test_a_link_may_lead_to_an_earlier_import(repo):
    beads(repo, issue("a-1"))
    done = beads(repo, issue("a-2", dependencies=[edge("a-1")]))

    assert done.broken_links == []
    assert repo.store().task("a-2").waiting_for == ("#1",)


def test_a_child_that_is_blocked_by_its_parent_can_still_start(repo):
    done = beads(repo, issue("a-1"), issue("a-1.1", dependencies=[edge("a-1"), edge("a-1.1")]))

    assert [task.title for task in repo.store().ready().items] == ["about a-1.1"]
    assert len(done.notes) == 1


def test_of_two_copies_that_a_merge_left_the_newer_counts(repo):
    made = {"created_at": "2026-01-01T00:00:00Z"}
    done = beads(
        repo,
        issue("a-1", "new", updated_at="2026-03-01T00:00:00Z", **made),
        issue("a-1", "old", updated_at="2026-02-01T00:00:00Z", **made),
    )

    assert counts(done) == {"created": 1, "skipped": 1}
    assert repo.titles() == ["new"]


def test_odd_values_cost_no_issue(repo):
    row = issue(7, "seven", priority="P1", labels=["status:odd", 3], created_at="01/02/2024")
    repo.write("issues.jsonl", "\ufeff" + json.dumps(row) + "\r\n\r\n")
    done = bring(repo, "beads", ".")
    task = repo.store().task("bd-7")

    assert (task.num, task.priority, task.tags) == (1, "high", ("3", "status/odd"))
    assert done.notes == [
        "issues.jsonl:1: '01/02/2024' is not a date like 2027-01-31, so it was left out"
    ]


def test_a_folder_with_only_a_database_asks_for_an_export(repo):
    repo.write(".beads/beads.db", b"\0")
    with pytest.raises(DevtwinError) as refused:
        bring(repo, "beads", ".beads")

    assert refused.value.remedy == (
        "bd export --include-memories -o .beads/issues.jsonl "
        "&& devtwin import beads .beads/issues.jsonl"
    )


def test_what_beads_withholds_is_not_ready(repo):
    kinds = "gate merge-request molecule message agent role rig bug".split()
    beads(
        repo,
        *(issue(f"k-{kind}", kind, issue_type=kind) for kind in kinds),
        issue("e-1", status="deferred"),
        issue("e-2", defer_until="2999-01-01T00:00:00Z"),
        issue("e-3", dependencies=[edge("k-gate")]),
        issue("e-4", status="blocked"),
        *(issue(f"e-{epic}{below}") for epic in "1234" for below in (".1", ".1.1")),
    )

    assert [task.title for task in repo.store().ready().items] == ["bug"]


def test_deferral_and_due_dates_keep_their_day_and_follow_the_source(repo):
    beads(
        repo, issue("a-1", defer_until="2999-03-01T00:00:00+09:00", due_at="2999-04-01T12:00:00Z")
    )
    task = repo.store().task("a-1")
    assert (task.status, task.defer, task.due) == ("ready", "2999-03-01", "2999-04-01")

    assert [item.reason for item in beads(repo, issue("a-1")).items] == ["defer, due"]
    assert repo.store().ready().total == 1
