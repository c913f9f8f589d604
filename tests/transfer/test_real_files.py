"""Other projects' own files, from the folder that DEVTWIN_SAMPLES names."""

import shutil
from collections import Counter

import pytest

from tests.support.importing import bring, counts


def statuses(clone):
    return Counter(task.status for task in clone.store().list_tasks(closed=True, limit=0).items)


def test_beads_with_memories(repo, samples):
    done = bring(repo, "beads", samples / "beads-memories")

    assert (done.tasks, done.comments, done.records, done.failed) == (419, 37, 50, 0)
    assert statuses(repo) == {"done": 239, "ready": 129, "in-progress": 50, "backlog": 1}


def test_beads_with_ephemeral_rows(repo, samples):
    done = bring(repo, "beads", samples / "beads-ephemeral")

    assert counts(done) == {"created": 152, "skipped": 552}
    assert ("bd-dgp", "bd-wisp-jtdkj") in [(link.name, link.target) for link in done.broken_links]


def test_two_backlogs_on_one_board(repo, samples):
    clean = bring(repo, "backlog", samples / "backlog-clean")
    aged = bring(repo, "backlog", samples / "backlog-aged")
    store = repo.store()

    assert (counts(clean), clean.comments) == ({"created": 64}, 13)
    assert (counts(aged), aged.records) == ({"created": 62, "skipped": 9}, 1)
    assert store.task("BACK-4.10").parent == store.task("BACK-4").id
    assert not [task for task in store.ready(limit=0).items if "draft" in task.tags]


@pytest.mark.parametrize(
    ("name", "expected", "noted"),
    [
        ("adr-nygard", {"confirmed": 30, "proposed": 7, "past": 1}, 1),
        ("adr-log4brains", {"confirmed": 8, "past": 1}, 0),
        ("adr-madr", {"confirmed": 7, "proposed": 1, "observed": 1, "past": 1}, 1),
    ],
)
def test_decisions(repo, samples, name, expected, noted):
    shutil.copytree(samples / name / "docs", repo.path / "docs", dirs_exist_ok=True)
    done = bring(repo, "adr", ".")
    records = repo.store().list_records(kind="decision", past=True, limit=0).items

    assert Counter(record.status if record.live else "past" for record in records) == expected
    assert (len(done.notes), done.broken_links) == (noted, [])
    assert all(record.body and record.freshness == "current" for record in records)
